"""The warm, switched engine for JavaScript gives the cells that fresh processes give."""

import json

import js_traps
import pytest
from harness import need, node_modules

pytestmark = pytest.mark.heavy

QUICK = "--repeats", "2", "--jobs", "1"


def install(project, script, files, **manifest):
    need("node")
    if not script.startswith("node"):
        (project.root / "node_modules").symlink_to(node_modules())
    project.write({"package.json": json.dumps({"scripts": {"test": script}, **manifest}), **files})


def measure_warm(project, *options):
    """Each mutant's red cells, by what it puts in and by the tests' titles."""
    warned = project.killrate("run", "--audit", "0", *QUICK, *options).stderr
    assert "switched build" not in warned
    return {
        mutant["edits"][0]["text"]: "unviable"
        if mutant["status"] == "unviable"
        else {test.rpartition(" > ")[2]: outcome for test, outcome in mutant["cells"].items()}
        for mutant in project.export().mutants.values()
    }


@pytest.mark.parametrize("runner", js_traps.SCRIPTS)
def test_traps_give_the_matrix_of_the_reference_engine(project, runner):
    """After a change to the operators, run `./dev bench javascript_traps --write`."""
    need("node")
    names = js_traps.names_for(runner)
    js_traps.install(project.root, runner, names, None if runner == "node" else node_modules())
    project.measure(*QUICK, *js_traps.sources(names))
    expected = json.loads(js_traps.expected_path(runner).read_text())
    assert js_traps.rows(project.json("export")) == expected


@pytest.mark.parametrize("runner", js_traps.SCRIPTS)
def test_file_that_cannot_be_loaded_twice_gets_a_restart(project, runner, tmp_path):
    project.env["LOG"] = str(tmp_path / "log")
    test = """
        const { it } = globalThis.it ? globalThis : require("node:test");
        Object.defineProperty(globalThis, "once", { value: {} });
        const { LIMIT } = require("./code.cjs");
        const way = globalThis.__killrate ? "switched " : "on-disk ";
        if (LIMIT !== 6) require("node:fs").appendFileSync(process.env.LOG, way);
        it("limit", () => require("node:assert").equal(LIMIT, 6));
    """
    script = js_traps.SCRIPTS[runner]
    files = {"a/code.cjs": "exports.LIMIT = 2 * 3;", "a/code.test.cjs": test}
    install(project, script, files, jest={"testMatch": ["**/*.test.cjs"]})
    cells = measure_warm(project, "--source=a", "--operators", "binary")
    assert [sorted(row) for row in cells.values()] == [["limit"]]
    assert set((tmp_path / "log").read_text().split()) == {"switched"}


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_file_of_two_projects_is_warm_and_red_if_it_is_so_in_either(project, runner, tmp_path):
    project.env["LOG"] = str(tmp_path / "log")
    code = "exports.size = (way, n) => { if (way === 'a') return n + 1; return n * 2; };"
    test = """
        const { size } = require("./code.cjs");
        it("sizes", () => {
          const found = size(WAY, 3);
          const where = globalThis.__killrate ? "switched " : "on-disk ";
          if (found !== EXPECTED) require("node:fs").appendFileSync(process.env.LOG, where);
          expect(found).toBe(EXPECTED);
        });
    """
    files = {"src/code.cjs": code, "src/code.test.js": test}
    projects = []
    for way, expected in ("a", 4), ("b", 6):
        files[f"{way}.setup.js"] = f"globalThis.WAY = '{way}'; globalThis.EXPECTED = {expected};"
        projects.append({"setupFiles": [f"./{way}.setup.js"]})
    named = [{"test": {**each, "name": str(n), "globals": True}} for n, each in enumerate(projects)]
    files["vitest.config.mjs"] = f"export default {json.dumps({'test': {'projects': named}})};"
    install(project, runner, files, jest={"projects": projects})
    cells = measure_warm(project, "--source=src", "--operators", "arithmetic")
    assert cells == {"-": {"sizes": "fail"}, "/": {"sizes": "fail"}}
    assert set((tmp_path / "log").read_text().split()) == {"switched"}


def test_file_that_fails_to_load_on_the_switched_build_is_named_and_measured(project):
    test = """
        const { double } = require("../code.js");
        if (globalThis.__killrate) throw new Error("no switch here");
        it("doubles", () => require("node:assert").equal(double(3), 6));
    """
    install(project, "mocha", {"code.js": "exports.double = (n) => n * 2;", "test/code.js": test})
    warned = project.killrate("run", "--quick", "--operators", "arithmetic", *QUICK).stderr
    assert "'test/code.js' does not load on the switched build" in warned
    assert "no switch here" in warned
    assert list(project.export().statuses().values()) == ["caught"]


def test_build_that_the_tests_do_without_is_never_made(project):
    """Their script only checks types, and one of them reads the source."""
    test = """
        const text = require("node:fs").readFileSync("src/code.js", "utf8");
        it("doubles", () => require("node:assert").equal(require("../src/code.js")(3), 6));
    """
    options = {"noEmit": True, "allowJs": True, "types": [], "lib": ["es5"], "skipLibCheck": True}
    files = {
        "src/code.js": "module.exports = (n) => n * 2;",
        "test/code.js": test,
        "check.json": json.dumps({"compilerOptions": options, "include": ["src"]}),
    }
    scripts = {"test": "tsc -p check.json && mocha", "build": "exit 1"}
    install(project, "mocha", files, main="dist/code.js", scripts=scripts)
    assert measure_warm(project, "--operators", "arithmetic") == {"/": {"doubles": "fail"}}


def test_leak_that_mocha_checks_for_fails_each_test_that_makes_it(project):
    code = "exports.keep = (n) => { if (n > 5) kept = n; return n; };"
    test = """
        const { keep } = require("../code.js");
        for (const n of [5, 1, 5]) it(`keeps ${n}`, () => void keep(n));
    """
    install(project, "mocha --check-leaks", {"code.js": code, "test/code.js": test})
    cells = measure_warm(project, "--operators", "boundary")
    assert sorted(cells[">="]) == ["keeps 5", "keeps 5 [2]"]


def test_what_an_earlier_run_left_in_the_file_makes_no_test_pass(project):
    code = "exports.tell = (listener) => { listener(); };"
    test = """
        const { tell } = require("./code.js");
        const spy = jest.fn();
        let told = false;
        it("calls", () => { tell(spy); expect(spy).toHaveBeenCalled(); });
        it("sets", () => { tell(() => { told = true; }); expect(told).toBe(true); });
    """
    install(project, "jest", {"src/code.js": code, "src/code.test.js": test})
    [row] = measure_warm(project, "--operators", "remove-call").values()
    assert row == {"calls": "fail", "sets": "fail"}


def test_filled_cache_hides_no_mutant_in_a_quick_run(project):
    code = """
        let cache;
        exports.find = () => { if (cache === undefined) cache = [1]; return cache[0]; };
    """
    test = 'it("finds", () => require("node:assert").equal(require("../code.js").find(), 1));'
    files = {"code.js": code, "test/code.js": f'require("../code.js");\n{test}'}
    install(project, "mocha", files)
    run = project.killrate("run", "--quick", "--audit", "20", "--operators", "skip-branch", *QUICK)
    assert "in a fresh process;" not in run.stderr
    assert list(project.export().statuses().values()) == ["caught"]


@pytest.mark.parametrize(("when", "catchers"), [("=== 1", "abcdefgh"), ("!== 1", "")])
def test_what_a_mutant_leaves_in_its_file_reaches_no_other_test(project, when, catchers):
    """Alone, each test is the first to be counted. Its other kills spare it a confirmation."""
    others = " || ".join(["n < 5"] * 12)
    code = f"""
        let count = 0;
        exports.same = (n) => ({others} || (n > 5 && ++count {when}) ? -1 : n);
    """
    test = """
        const { same } = require("../code.js");
        for (const name of "abcdefgh") it(name, () => require("node:assert").equal(same(5), 5));
    """
    install(project, "mocha", {"code.js": code, "test/code.js": test})
    project.killrate("run", "--audit", "0", "--operators", "boundary", *QUICK)
    [row] = (row for row in project.export().mutants.values() if row["edits"][0]["text"] == ">=")
    red = (test[-1] for test, outcome in row["cells"].items() if outcome != "unknown")
    assert "".join(sorted(red)) == catchers


def test_supertest_checks_are_kills_and_a_missing_reply_is_a_timeout(project):
    app = """
        module.exports = (request, response) => {
          response.statusCode = 201;
          response.end();
        };
    """
    test = """
        const request = require("supertest");
        it("creates", (done) => void request(require("../app.js")).post("/").expect(201, done));
    """
    install(project, "mocha --exit --timeout 0", {"app.js": app, "test/app.js": test})
    cells = measure_warm(project, "--operators", "number,remove-call")
    assert sorted(row["creates"] for row in cells.values()) == ["fail", "timeout"]


SWC = {"jsc": {"parser": {"syntax": "typescript", "tsx": True}}}


@pytest.mark.parametrize("script", ["vitest run --globals", "jest"])
def test_typescript_and_jsx_are_switched(project, script):
    source = """
        /** @jsx h */
        const h = (tag: string, props: object, ...children: unknown[]) => ({ props, children });
        export const Price = ({ net }: { net: number }) => (
          <b wide={net > 9}>{(net * 2) as number}</b>
        );
    """
    test = """
        import { Price } from "./price";
        it("doubles", () => expect(Price({ net: 3 }).children).toEqual([6]));
        it("is narrow", () => expect(Price({ net: 9 }).props).toEqual({ wide: false }));
    """
    files = {"src/price.tsx": source, "src/price.test.ts": test}
    install(project, script, files, jest={"transform": {r"\.tsx?$": ["@swc/jest", SWC]}})
    cells = measure_warm(project, "--operators", "arithmetic,boundary")
    assert cells == {"/": {"doubles": "fail"}, ">=": {"is narrow": "fail"}}


def test_mutant_that_ts_jest_refuses_is_no_catch(project):
    test = """
        import { expect, it } from "@jest/globals";
        import { count } from "./count";
        it("counts", () => expect(count([4, 5])).toBe(2));
    """
    options = {"strict": True, "skipLibCheck": True, "lib": ["es2020"], "esModuleInterop": True}
    files = {
        "src/count.ts": "export function count(all: number[]): number {\n  return all.length;\n}",
        "src/count.test.ts": test,
        "tsconfig.json": json.dumps({"compilerOptions": {**options, "types": []}}),
    }
    install(project, "jest", files, jest={"preset": "ts-jest"})
    cells = measure_warm(project)
    assert cells.pop("null") == "unviable"
    assert {"counts": "fail"} in cells.values()
    assert all(row in ("unviable", {"counts": "fail"}) for row in cells.values())


def test_reuse_and_the_gate_go_by_function(project):
    source = (
        "function double(a) {\n  return a * 2;\n}\n\nconst more = (a) => a + 1;\n"
        "module.exports = { more };\nmodule.exports.double = double;\n"
    )
    test = """
        const code = require("./code.js");
        require("node:test")("%s", () => require("node:assert").ok(code.%s));
    """
    files = {
        "a.test.js": test % ("twice", "double(3) > 5"),
        "b.test.js": test % ("more", "more(3) === 4"),
    }
    install(project, "node --test", {"code.js": source, **files})
    options = *QUICK, "--operators", "arithmetic"
    project.measure(*options)
    project.write({"keep.txt": "a.test.js > twice\n"})
    project.killrate("apply", "--keep-list", "keep.txt", "--owner", "tester")
    project.commit()

    def after(old, new):
        project.write({"code.js": source.replace(old, new)})
        gate = project.killrate("gate", "--since", "HEAD", "--list").stdout
        return project.measure(*options).run["measured"], "more" in gate

    assert after("\n\n", "\n\n// A comment.\n") == (0, False)
    assert after("a * 2", "a * 3") == (1, False)
    assert after("a + 1", "1 + a") == (1, True)
