"""Compares the two engines on every generated mutant of the trap projects."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import REPOSITORY, export, killrate, print_table

NOT_CAUGHT = ("skip", "unknown")


def measure(folder: Path, engine: str) -> dict[str, Any]:
    options = ["--engine", engine, "--audit", "0", "--repeats", "2", "--python", sys.executable]
    killrate(folder, "run", *options)
    return dict(export(folder))


def catchers(mutant: dict[str, Any]) -> set[str]:
    return {test for test, outcome in mutant["cells"].items() if outcome not in NOT_CAUGHT}


def compare(trap: Path) -> list[int]:
    with tempfile.TemporaryDirectory() as temp:
        folder = Path(shutil.copytree(trap, Path(temp, trap.name)))
        fast, reference = measure(folder, "fast"), measure(folder, "reference")
    statuses = cells = 0
    for ours, truth in zip(fast["mutants"], reference["mutants"], strict=True):
        differing = catchers(ours) ^ catchers(truth)
        statuses += ours["status"] != truth["status"]
        cells += len(differing)
        if differing or ours["status"] != truth["status"]:
            print(trap.name, ours["id"], ours["cells"], truth["cells"], file=sys.stderr)
    return [len(fast["mutants"]), statuses, len(fast["mutants"]) * len(fast["tests"]), cells]


def main() -> None:
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    traps = [path for path in sorted((REPOSITORY / "tests" / "traps").iterdir()) if path.is_dir()]
    rows = {
        trap.name: compare(trap) for trap in traps if trap.name in sys.argv[1:] or not sys.argv[1:]
    }
    rows["all"] = [sum(column) for column in zip(*rows.values(), strict=True)]
    headings = ["project", "mutants", "statuses that differ", "cells", "cells that differ"]
    print_table(headings, [[name, *row] for name, row in rows.items()])
    sys.exit(bool(rows["all"][1] or rows["all"][3] > rows["all"][2] / 100))


if __name__ == "__main__":
    main()
