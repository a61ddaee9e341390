"""The JavaScript runners, on real Vitest, Jest, Mocha and node:test."""

import json
import os

import pytest
from harness import need, node_modules

pytestmark = pytest.mark.heavy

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
        (project.root / "node_modules").symlink_to(node_modules())
    project.copy("tests/projects/cart_js")
    path = project.root / "test/cart.test.js"
    path.write_text(f"{PREAMBLES[runner]}\n{tests or path.read_text()}")
    scripts = {"test": "npm run lint && npm run unit", "lint": "true", "unit": SCRIPTS[runner]}
    return project.write({"package.json": json.dumps({"scripts": scripts})})


def use_plain_script(project, runner):
    script = "node --test" if runner == "node" else runner
    project.write({"package.json": json.dumps({"scripts": {"test": script}})})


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
    cells = {name: short(row) for name, row in matrix.cells().items()}
    assert cells == {
        "minus": {"strong": "fail", "twin [2]": "fail"},
        "start": {"strong": "fail", "twin": "fail"},
        "hook": {"shop > opens at nine": "error"},
        "late": {"shop > opens at nine": "fail"},
        "hang": {"hangs": "timeout"},
    }
    verdicts = short(matrix.verdicts())
    assert verdicts.pop("tautology") == "TAUTOLOGY"
    assert list(verdicts.values()) == ["KEEP"] * 5

    project.killrate("select", "--lossless", "-o", "keep.txt")
    project.killrate("apply", "--keep-list", "keep.txt", "--owner", "tester")
    kept = (project.root / "keep.txt").read_text().splitlines()
    assert FILE + "tautology" not in kept
    use_plain_script(project, runner)
    assert sorted(project.killrate("gate", "--list").stdout.splitlines()) == sorted(kept)


RETRIES = {
    "vitest": 'it("second try", { retry: 2 }, second);',
    "jest": 'jest.retryTimes(2); it("second try", second);',
    "mocha": 'it("second try", function () { this.retries(2); second(); });',
    "node": 'it("second try", async (t) => { await t.test("inner", second); });',
}


@pytest.mark.parametrize("runner", SCRIPTS)
def test_gate_keeps_retries_and_parts_equal_titles(project, runner):
    tests = f"""
        let tries = 0;
        const second = () => equal(++tries, 2);
        it("twin", () => equal(1, 1));
        it("twin", () => equal(1, 2));
        {RETRIES[runner]}
    """
    install(project, runner, tests)
    use_plain_script(project, runner)
    project.write({".killrate/attic.txt": f"{FILE}twin [2]\n"})
    result = project.json("gate", code=int(runner == "node"))  # it has no retries
    assert result["failed"] == [FILE + "second try"] * (runner == "node")
    assert result["demoted"] == 1


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_snapshot_is_a_check_and_is_never_written(project, runner):
    install(project, runner, 'it("total", () => { expect(cart.total([2])).toMatchSnapshot(); });')
    mutants = project.mutations("src/cart.js", start=("sum = 0", "sum = 1"))
    project.killrate("run", *mutants, "--", "-u", code=2)
    assert not list(project.root.glob("test/**/*.snap"))
    header = {
        "vitest": "Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html",
        "jest": "Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing",
    }[runner]
    if runner == "jest" and "29." in (node_modules() / "jest/package.json").read_text()[:200]:
        header = "Jest Snapshot v1, https://goo.gl/fbAQLP"
    project.write(
        {"test/__snapshots__/cart.test.js.snap": f"// {header}\n\nexports[`total 1`] = `2`;\n"}
    )
    mutants = project.mutations("src/cart.js", minus=("sum += price", "sum -= price"))
    assert project.measure(*mutants, *QUICK).cells() == {"minus": {FILE + "total": "fail"}}


# The other runners are slow at this, so they take part only when named.
@pytest.mark.parametrize("runner", os.environ.get("KILLRATE_RUNNERS", "node").split())
def test_stray_rejections_and_leaks(project, runner):
    tests = """
        it("first", () => equal(cart.total([1]), 1));
        it("second", async () => {
          cart.openShop();
          await new Promise((resolve) => setTimeout(resolve, 20));
        });
        it("third", () => equal(cart.countDown(1), 1));
    """
    install(project, runner, tests)
    mutants = project.mutations(
        "src/cart.js",
        rejects=("return { hours", 'Promise.reject(new Error("stray")); return { hours'),
        hoards=("return steps;", "for (const all = []; ; ) all.push(new Array(1e6).fill(0));"),
    )
    matrix = project.measure(*mutants, *QUICK, "--memory", "128", "--timeout", "20")
    assert {name: short(row) for name, row in matrix.cells().items()} == {
        "rejects": {} if runner == "mocha" else {"second": "error"},  # Mocha lets it pass
        "hoards": {"third": "memory"},
    }


def test_value_that_passes_through_rewards_only_a_test_of_the_value(project):
    tests = """
        const values = [true, 1, "a", [1], { n: 1 }];
        const { deepStrictEqual } = require("node:assert");
        it("value", () => values.forEach((v) => deepStrictEqual(cart.same(v), v)));
        it("type", () => values.forEach((v) => equal(typeof cart.same(v), typeof v)));
    """
    install(project, "node", tests)
    project.write({"src/cart.js": "exports.same = (value) => value;"})
    assert short(project.measure(*QUICK).verdicts()) == {"value": "KEEP", "type": "TAUTOLOGY"}


def test_a_test_whose_subtests_are_all_skipped_is_not_condemned(project):
    tests = """
        const stored = (t) => t.skip("no database");
        const checked = () => equal(cart.twice(3), 6);
        it("all", async (t) => { await t.test("a", (t) => t.test("b", stored)); });
        it("some", async (t) => { await t.test("a", stored); await t.test("b", checked); });
    """
    install(project, "node", tests)
    project.write({"src/cart.js": "exports.twice = (n) => n * 2;"})
    verdicts = short(project.measure(*QUICK).verdicts())
    assert verdicts == {"all": "UNMEASURED/skipped", "some": "KEEP"}


def test_admit_judges_the_tests_that_a_change_adds(project):
    install(project, "node", 'it("old", () => equal(cart.total([]), 0));').commit()
    path = project.root / "test/cart.test.js"
    path.write_text(path.read_text() + '\nit("new", () => equal(cart.total([2, 3]), 5));')
    mutants = project.mutations("src/cart.js", minus=("sum += price", "sum -= price"))
    options = "--since", "HEAD", "--runs", "2", *mutants, *QUICK
    assert FILE + "new" in project.killrate("admit", *options).stdout


def test_missing_runner_and_broken_file_are_named(project):
    need("node")
    project.write({"package.json": '{"scripts": {"test": "jest"}}', "a.js": "exports.a = 1;"})
    assert "jest is not installed" in project.killrate("run", code=2).stderr
    project.write({".pnp.cjs": ""})
    assert "nodeLinker: node-modules" in project.killrate("run", code=2).stderr
    project.write({"package.json": '{"scripts": {"test": "jest",}}'})
    assert "package.json', line 1" in project.killrate("run", code=2).stderr
    install(project, "node", 'require("./gone.js");')
    assert "cannot load 'test/cart.test.js'" in project.killrate("run", code=2).stderr
