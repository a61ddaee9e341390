"""killrate's own CPU time and memory on a generated project, at one size and at a tenth of it."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from harness import KILLRATE, export, print_table

FUNCTIONS_A_MODULE = 20
MUTANTS_A_TEST = 4
MOST_OWN_SHARE = 0.05
MOST_MB = 300
MOST_GROWTH = 15  # ten times the size, with room for noise


@dataclass(frozen=True)
class Cost:
    tests: int
    mutants: int
    own_s: float
    total_s: float
    peak_mb: float


def generate(folder: Path, tests: int) -> None:
    """One function for each test, which checks it and the next two of its module."""
    (folder / "pytest.ini").write_text("[pytest]\npythonpath = src\n")
    (folder / "src").mkdir()
    (folder / "tests").mkdir()
    for module in range(tests // FUNCTIONS_A_MODULE):
        code, checks = "", f"import part{module} as part\n"
        for n in range(FUNCTIONS_A_MODULE):
            code += f"def step{n}(x):\n    return x * {n + 2} + 7\n\n\n"
            checks += f"\n\ndef test_step{n}():\n"
            for k in ((n + i) % FUNCTIONS_A_MODULE for i in range(3)):
                checks += f"    assert part.step{k}(5) == {5 * (k + 2) + 7}\n"
        (folder / "src" / f"part{module}.py").write_text(code)
        (folder / "tests" / f"test_part{module}.py").write_text(checks)


def watch(process: subprocess.Popen[bytes]) -> tuple[float, float, float]:
    """The process's own CPU time, that with all of its descendants', and its own peak in MB."""
    peak_kb = 0
    while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT | os.WNOHANG):
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                peak_kb = int(line.split()[1])
        time.sleep(0.01)
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    user, system, *children = (int(ticks) / os.sysconf("SC_CLK_TCK") for ticks in fields[11:15])
    return user + system, user + system + sum(children), peak_kb / 1024


def measure(tests: int) -> Cost:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        generate(folder, tests)
        command = [KILLRATE, "run", "--audit", "0", "--python", sys.executable]
        command += ["--sample", str(tests * MUTANTS_A_TEST)]
        env = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL) as process:
            own_s, total_s, peak_mb = watch(process)
        if process.returncode:
            sys.exit(f"killrate exited with {process.returncode}")
        matrix = export(folder)
    return Cost(len(matrix["tests"]), matrix["run"]["measured"], own_s, total_s, peak_mb)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tests", type=int, default=1000, help="the full size is 5000")
    tests = parser.parse_args().tests
    small, large = measure(tests // 10), measure(tests)
    print_table(
        ("Tests", "Mutants", "Own CPU s", "All CPU s", "Own share", "Own peak MB"),
        [
            (
                cost.tests,
                cost.mutants,
                f"{cost.own_s:.2f}",
                f"{cost.total_s:.1f}",
                f"{cost.own_s / cost.total_s:.1%}",
                f"{cost.peak_mb:.0f}",
            )
            for cost in (small, large)
        ],
    )
    growth = large.own_s / small.own_s, large.peak_mb / small.peak_mb
    print(f"\nAt ten times the size: CPU x{growth[0]:.1f}, memory x{growth[1]:.1f}")
    share = large.own_s / large.total_s
    if share >= MOST_OWN_SHARE or large.peak_mb >= MOST_MB or max(growth) > MOST_GROWTH:
        sys.exit("over the target")


if __name__ == "__main__":
    main()
