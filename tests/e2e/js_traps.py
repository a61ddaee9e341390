"""Sets up the traps of tests/projects/traps_js for a runner, and reads their matrices."""

import json
import shutil
from pathlib import Path

TRAPS = Path(__file__).resolve().parents[1] / "projects/traps_js"
SCRIPTS = {
    "vitest": "vitest run --globals",
    "jest": "NODE_OPTIONS=--experimental-vm-modules jest",
    "mocha": "mocha */*.test.*js",
    "node": "node --test */*.test.*js",
}
SNAPSHOT_HEADERS = {
    "vitest": "Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html",
    "jest": "Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing",
}


def names_for(runner):
    names = sorted(path.name for path in TRAPS.iterdir() if path.is_dir())
    return [name for name in names if name != "snapshots" or runner in SNAPSHOT_HEADERS]


def snapshot_header(runner, modules):
    if runner == "jest" and '"29.' in (modules / "jest/package.json").read_text()[:300]:
        return "Jest Snapshot v1, https://goo.gl/fbAQLP"
    return SNAPSHOT_HEADERS[runner]


def install(root, runner, names, modules):
    """`modules` is the folder with the runner; node:test needs none."""
    shutil.copy(TRAPS / "kit.cjs", root)
    for name in names:
        shutil.copytree(TRAPS / name, root / name)
    manifest = {"scripts": {"test": SCRIPTS[runner]}, "jest": {"testMatch": ["**/*.test.*js"]}}
    (root / "package.json").write_text(json.dumps(manifest))
    if runner != "node":
        (root / "node_modules").symlink_to(modules)
    if "snapshots" in names:
        path = root / "snapshots/__snapshots__/code.test.cjs.snap"
        path.parent.mkdir()
        entries = "".join(f'\nexports[`twice {n}`] = `"n{n}"`;\n' for n in (1, 2))
        path.write_text(f"// {snapshot_header(runner, modules)}\n{entries}")


def sources(names):
    return [f"--source={name}" for name in names]


def rows(exported):
    """Each mutant's red cells, under a name that says what it does."""
    return {
        f"{edit['file']}:{edit['line']} {mutant['id']}": {
            test.partition(" > ")[2]: outcome for test, outcome in mutant["cells"].items()
        }
        for mutant in exported["mutants"]
        for edit in mutant["edits"]
    }


def expected_path(runner):
    return TRAPS / f"expected-{runner}.json"
