"""Measures the Java traps with the reference engine, and compares the fast engine with it.

With --write, the reference's matrix becomes the one that the tests expect.
"""

from __future__ import annotations

import argparse
import importlib
import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import REPOSITORY, export, killrate

sys.path.append(str(REPOSITORY / "tests/e2e"))
traps: Any = importlib.import_module("jvm_traps")

# The reference runs every test on every mutant, so it takes the classes with their own tests.
GROUPS = {
    "StateTest,FourTest": ("Background", "Coin", "Tables"),
    "SyntaxTest,HookTest": ("Commands", "Limits", "Span"),
    "LeftoverTest": ("Flow", "Registry"),
}


def measure(*options: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(shutil.copytree(traps.TRAPS, Path(folder, "traps")))
        killrate(root, "run", "--repeats=2", "--audit=0", *options)
        return dict(traps.rows(export(root)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--jobs", default="2", help="for the reference")
    options = parser.parse_args()
    reference: dict[str, Any] = {}
    for tests, classes in GROUPS.items():
        sources = (f"--source=src/main/java/traps/{name}.java" for name in classes)
        reference |= measure(
            "--engine=reference", f"--jobs={options.jobs}", *sources, "--", f"-Dtest={tests}"
        )
    if options.write:
        traps.EXPECTED.write_text(json.dumps(reference, indent=1, sort_keys=True) + "\n")
    fast = measure()
    wrong = [name for name in reference | fast if reference.get(name) != fast.get(name)]
    for name in wrong:
        print(f"  {name}: reference {reference.get(name)}, fast {fast.get(name)}")
    print(f"{len(reference)} mutants, {len(wrong)} differ")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
