"""JavaScript projects: CPU for each mutant beside StrykerJS, quick runs, and audits."""

from __future__ import annotations

import argparse
import json
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import (
    CACHE,
    adopt_orphans,
    children_cpu_s,
    empty_store,
    export,
    judged_share,
    killrate,
    print_table,
    timed,
    viable,
)

STRYKER = "10.1.1"
# The most that a mutant may cost, as a share of what StrykerJS pays.
TARGETS = {"vitest": 0.5, "jest": 0.5, "mocha": 1.0}
Row = tuple[list[object], bool]  # for the table, and whether it meets the target


def cpu_of(work: Callable[[], object]) -> float:
    before = children_cpu_s()
    work()
    return children_cpu_s() - before


def stryker_packages() -> Path:
    folder = CACHE / f"stryker-{STRYKER}"
    if not (folder / "node_modules").is_dir():
        names = ["core", *(f"{runner}-runner" for runner in TARGETS)]
        packages = [f"@stryker-mutator/{name}@{STRYKER}" for name in names]
        timed(["npm", "install", "--prefix", folder, "--ignore-scripts", *packages, "typescript@5"])
    return folder / "node_modules/@stryker-mutator"


def run_stryker(folder: Path, runner: str, sources: list[str]) -> tuple[float, list[Any]]:
    packages = stryker_packages()
    with tempfile.TemporaryDirectory() as temp:
        report, config = Path(temp, "report.json"), Path(temp, "stryker.json")
        settings = {
            "testRunner": runner,
            "plugins": [str(packages / f"{runner}-runner/dist/src/index.js")],
            "mutate": sources,
            "disableBail": True,
            "concurrency": 1,
            "cleanTempDir": "always",
            "ignorePatterns": [".killrate-cache"],
            "reporters": ["json"],
            "jsonReporter": {"fileName": str(report)},
        }
        config.write_text(json.dumps(settings))
        command: list[str | Path] = ["node", packages / "core/bin/stryker.js", "run", config]
        cpu_s = cpu_of(lambda: timed(command, folder))
        files = json.loads(report.read_text())["files"].values()
    return cpu_s, [mutant for file in files for mutant in file["mutants"]]


def speed(folder: Path) -> Row:
    store = empty_store(folder.name)
    ours_s = cpu_of(lambda: killrate(folder, "run", "--store", store, "--jobs=1", "--audit=0"))
    matrix = export(folder, "--store", store)
    runner, mutants = matrix["run"]["runner"], viable(matrix)
    sources = sorted({edit["file"] for mutant in mutants for edit in mutant["edits"]})
    theirs_s, theirs = run_stryker(folder, runner, sources)
    hangs = sum("timeout" in mutant["cells"].values() for mutant in mutants)
    their_hangs = sum(mutant["status"] == "Timeout" for mutant in theirs)
    ours_ms, theirs_ms = 1000 * ours_s / len(mutants), 1000 * theirs_s / len(theirs)
    return [
        *(folder.name, runner, len(matrix["tests"])),
        *(f"{len(mutants)} ({hangs})", f"{ours_ms:.0f} ms"),
        *(f"{len(theirs)} ({their_hangs})", f"{theirs_ms:.0f} ms"),
        f"{ours_ms / theirs_ms:.2f}",
    ], ours_ms <= TARGETS[runner] * theirs_ms


def quick(folder: Path) -> Row:
    store, plain = empty_store(folder.name), ["npm", "test", "--ignore-scripts"]
    timed(plain, folder, codes=(0, 1))
    suite_s = cpu_of(lambda: timed(plain, folder, codes=(0, 1)))
    times = cpu_of(lambda: killrate(folder, "run", "--quick", "--store", store)) / suite_s
    matrix = export(folder, "--store", store)
    judged = judged_share(matrix)
    return [
        *(folder.name, len(matrix["tests"]), len(matrix["mutants"])),
        *(f"{suite_s:.1f} s", f"{judged:.0%}", f"{times:.1f}"),
    ], judged >= 0.9 and times <= 10


def audit(folder: Path) -> Row:
    """Goes on from the store of the last `speed`, if there is one. Otherwise it is a quick run."""
    store = CACHE / "stores" / folder.name / "matrix.db"
    whole = store.exists() and not export(folder, "--store", store)["run"]["partial"]
    store = store if whole else empty_store(f"{folder.name}-audit")
    run = killrate(folder, "run", "--store", store, "--audit=300", *([] if whole else ["--quick"]))
    print(*re.findall(r".*audit: '.*", run.err), sep="\n")
    facts = export(folder, "--store", store)["run"]
    cells, wrong = facts["audited"], facts["audit_disagreed"]
    return [folder.name, cells, wrong], cells >= 300 and not wrong


PARTS: dict[str, tuple[Callable[[Path], Row], str]] = {
    "speed": (
        speed,
        "project,runner,tests,mutants (hangs),killrate,mutants (hangs),StrykerJS,ratio",
    ),
    "quick": (quick, "project,tests,mutants,suite-time,verdicts,suite-times"),
    "audit": (audit, "project,cells,wrong"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("folders", nargs="+", type=Path, help="with their packages installed")
    options = parser.parse_args()
    adopt_orphans()
    measure, headings = PARTS[options.part]
    rows = [measure(folder.resolve()) for folder in options.folders]
    print_table(headings.split(","), [row for row, _ in rows])
    if missed := [str(row[0]) for row, met in rows if not met]:
        raise SystemExit(f"missed the target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
