"""Measures the JavaScript traps with the reference engine, and compares the fast engine with it.

With --write, the reference's matrices become those that the tests expect.
"""

from __future__ import annotations

import argparse
import importlib
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import REPOSITORY, export, killrate

sys.path.append(str(REPOSITORY / "tests/e2e"))
traps: Any = importlib.import_module("js_traps")


def measure(runner: str, names: list[str], modules: Path, *options: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        traps.install(root, runner, names, modules)
        killrate(root, "run", "--repeats=2", "--audit=0", *traps.sources(names), *options)
        return dict(traps.rows(export(root)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runners", nargs="*", default=list(traps.SCRIPTS))
    parser.add_argument("--modules", type=Path, default=REPOSITORY / "build/node/node_modules")
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    differing = 0
    for runner in options.runners:
        names = traps.names_for(runner)
        reference: dict[str, Any] = {}
        # The reference runs every test on every mutant, so each trap is a project of its own.
        for name in names:
            reference |= measure(runner, [name], options.modules, "--engine=reference")
        if options.write:
            text = json.dumps(reference, indent=1, sort_keys=True)
            traps.expected_path(runner).write_text(text + "\n")
        fast = measure(runner, names, options.modules)
        wrong = [name for name in reference | fast if reference.get(name) != fast.get(name)]
        for name in wrong:
            print(f"  {name}: reference {reference.get(name)}, fast {fast.get(name)}")
        print(f"{runner}: {len(reference)} mutants, {len(wrong)} differ", flush=True)
        differing += len(wrong)
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
