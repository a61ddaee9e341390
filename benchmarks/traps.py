"""Compares the two engines on every generated mutant of the trap projects.

`--write` instead records the reference engine's catches in each trap's generated.json. Other
arguments name traps.
"""

from __future__ import annotations

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import CATCHES, REPOSITORY, export, killrate, print_table


def measure(trap: Path, engine: str, *options: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as temp:
        folder = Path(shutil.copytree(trap, Path(temp, trap.name)))
        usual = ["--engine", engine, "--audit", "0", "--repeats", "2", "--python", sys.executable]
        killrate(folder, "run", *usual, *options)
        return dict(export(folder))


def catchers(mutant: dict[str, Any]) -> set[str]:
    return {test for test, outcome in mutant["cells"].items() if outcome in CATCHES}


def write(trap: Path) -> None:
    """A line for each test and each mutant, so that a change is easy to read."""
    truth = measure(trap, "reference", "--jobs", "1")
    tests = sorted(test["id"] for test in truth["tests"])
    rows = {
        mutant["id"]: [mutant["status"], *sorted(map(tests.index, catchers(mutant)))]
        for mutant in truth["mutants"]
    }
    names = ",\n".join(f"  {json.dumps(test)}" for test in tests)
    lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(row)}" for name, row in rows.items())
    text = f'{{"tests": [\n{names}\n], "mutants": {{\n{lines}\n}}}}\n'
    (trap / "generated.json").write_text(text, encoding="utf-8")


def compare(trap: Path) -> list[int]:
    fast, reference = measure(trap, "fast"), measure(trap, "reference")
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
    named = set(sys.argv[1:]) - {"--write"}
    traps = [
        path
        for path in sorted((REPOSITORY / "tests" / "traps").iterdir())
        if path.is_dir() and (path.name in named or not named)
    ]
    if "--write" in sys.argv:
        for trap in traps:
            write(trap)
        return
    rows = {trap.name: compare(trap) for trap in traps}
    rows["all"] = [sum(column) for column in zip(*rows.values(), strict=True)]
    headings = ["project", "mutants", "statuses that differ", "cells", "cells that differ"]
    print_table(headings, [[name, *row] for name, row in rows.items()])
    sys.exit(bool(rows["all"][1] or rows["all"][3] > rows["all"][2] / 100))


if __name__ == "__main__":
    main()
