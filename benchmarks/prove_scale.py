"""CPU time and memory of import, rank and prove on square matrices, 100 catches a mutant."""

from __future__ import annotations

import argparse
import random
import sys
import tempfile
from pathlib import Path

from harness import killrate, print_table

CATCHES = 100
LIMIT_CPU_S = 5
LIMIT_MB = 1024


def write_matrix(folder: Path, size: int) -> None:
    rng = random.Random(1)
    names = [f"tests/test_{test // 50}.py::test_{test}" for test in range(size)]
    costs = [f"{rng.lognormvariate(2, 1.5):.3f}" for _ in names]
    with (folder / "matrix.csv").open("w") as out:
        out.write("test,mutant,outcome,cost_ms\n")
        for mutant in range(size):
            tests = {mutant, *rng.sample(range(size), CATCHES - 1)}
            out.write("".join(f"{names[t]},m{mutant},fail,{costs[t]}\n" for t in tests))
    (folder / "kept.txt").write_text("\n".join(names[::5]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[12_500, 50_000])
    rows, within = [], True
    for size in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_matrix(folder, size)
            for command in (["import", "matrix.csv"], ["rank"], ["prove", "--keep-list=kept.txt"]):
                usage = killrate(folder, *command, codes=(0, 1))
                rows.append([size, command[0], f"{usage.cpu_s:.2f}", f"{usage.peak_mb:.0f}"])
                within &= usage.peak_mb < LIMIT_MB
                within &= command[0] == "import" or usage.cpu_s < LIMIT_CPU_S
    print_table(["tests and mutants", "command", "CPU s", "peak MB"], rows)
    if not within:
        sys.exit(f"over {LIMIT_CPU_S} s or {LIMIT_MB} MB")


if __name__ == "__main__":
    main()
