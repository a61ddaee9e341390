"""The JavaScript runners, on real Vitest, Jest, Mocha and node:test."""

import json
import os
from pathlib import Path

import pytest
from harness import REPOSITORY, need

pytestmark = pytest.mark.heavy

# Another node_modules folder tries other versions of the runners.
MODULES = Path(os.environ.get("KILLRATE_NODE_MODULES", REPOSITORY / "build/node/node_modules"))
CART = 'const cart = require("../src/cart.js");'
ASSERT = 'const { equal } = require("node:assert/strict");'
EXPECT = "const equal = (a, b) => expect(a).toBe(b), before = beforeAll;"
PREAMBLES = {
    "vitest": 'import { beforeAll, describe, expect, it } from "vitest"; '
    f'import cart from "../src/cart.js"; {EXPECT}',
    "jest": f"{CART} {EXPECT}",
    "mocha": f"{CART} {ASSERT}",
    "node": f'const {{ before, describe, it }} = require("node:test"); {CART} {ASSERT}',
}
# Each asks for things that killrate must turn off.
SCRIPTS = {
    "vitest": "vitest run --bail 1 --coverage",
    "jest": "jest --bail --coverage --maxWorkers 2",
    "mocha": "mocha --bail --retries 2 test/*.js",
    "node": "node --test --test-reporter tap test/*.js",
}
FILE = "test/cart.test.js > "
QUICK = "--repeats", "2"


def install(project, runner, tests=None):
    need("node")
    if runner != "node":
        if not MODULES.is_dir():
            pytest.skip("needs the JavaScript test runners; ./dev test --all installs them")
        (project.root / "node_modules").symlink_to(MODULES)
    project.copy("tests/projects/cart_js")
    path = project.root / "test/cart.test.js"
    path.write_text(f"{PREAMBLES[runner]}\n{tests or path.read_text()}")
    scripts = {"test": "npm run lint && npm run unit", "lint": "false", "unit": SCRIPTS[runner]}
    return project.write({"package.json": json.dumps({"scripts": scripts})})


def short(by_test):
    return {name.removeprefix(FILE): value for name, value in by_test.items()}


@pytest.mark.parametrize("runner", SCRIPTS)
def test_cells_and_verdicts(project, runner):
    install(project, runner)
    mutants = project.mutations(
        "src/cart.js",
        minus=("sum += price", "sum -= price"),
        start=("sum = 0", "sum = 1"),
        hook=("{ hours: [9, 17] }", "null"),
        late=("[9,", "[10,"),
        hang=("from -= 1", "from -= 2"),
    )
    matrix = project.measure(*mutants, *QUICK)
    assert {name: short(cells) for name, cells in matrix.cells().items()} == {
        "minus": {"strong": "fail", "twin [2]": "fail"},
        "start": {"strong": "fail", "twin": "fail"},
        "hook": {"shop > opens at nine": "error"},
        "late": {"shop > opens at nine": "fail"},
        "hang": {"hangs": "timeout"},
    }
    verdicts = short(matrix.verdicts())
    assert verdicts.pop("tautology") == "TAUTOLOGY"
    assert list(verdicts.values()) == ["KEEP"] * 5
