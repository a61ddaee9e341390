"""Workspaces, in which one package's tests load another package."""

import json

import pytest
from harness import need

pytestmark = pytest.mark.heavy

APP, MATH = "packages/app/app.test.js > checks", "packages/math/math.test.js > checks"
TEST = """
    import { equal } from "node:assert/strict";
    import test from "node:test";
    import { %s as f } from "./src/index.js";
    test("checks", () => equal(f(3), %d));
"""
DOUBLE = "export function double(n) { return n * 2; }"


def install(project, root_files, main, **math_scripts):
    need("node", "npm")

    def manifest(name, scripts, **more):
        scripts = {"test": "node --test", **scripts}
        return json.dumps({"name": name, "type": "module", "scripts": scripts, **more})

    project.write(
        {
            **root_files,
            "packages/math/package.json": manifest("math", math_scripts, main=main),
            "packages/math/src/index.js": DOUBLE,
            "packages/math/math.test.js": TEST % ("double", 6),
            "packages/app/package.json": manifest("app", {}, dependencies={"math": "*"}),
            "packages/app/src/index.js": 'import { double } from "math";\n'
            "export function price(n) { return double(n) + 1; }",
            "packages/app/app.test.js": TEST % ("price", 7),
            f"packages/math/{main}": DOUBLE,
        }
    )
    (project.root / "packages/app/node_modules").mkdir()
    (project.root / "packages/app/node_modules/math").symlink_to("../../math")


def measure(project):
    options = "--operators", "arithmetic", "--repeats", "2", "--audit", "0", "--jobs", "1"
    warned = project.killrate("run", *options).stderr
    return {name.split(".")[0]: tests for name, tests in project.export().catches().items()}, warned


NPM = {
    "package.json": '{"workspaces": ["packages/*"], "scripts": {"test": "npm test --workspaces"}}'
}
PNPM = {
    "package.json": '{"scripts": {"test": "pnpm -r test"}}',
    "pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n",
}


@pytest.mark.parametrize("root_files", [NPM, PNPM], ids=["npm", "pnpm"])
def test_tests_load_our_copy_of_a_sibling(project, root_files):
    install(project, root_files, "src/index.js")
    assert measure(project)[0] == {"double": [APP, MATH], "price": [APP]}


def test_sibling_is_measured_through_its_build(project):
    install(project, NPM, "dist/index.js", build="cp src/index.js dist/")
    assert measure(project)[0] == {"double": [APP, MATH], "price": [APP]}
    assert (project.root / "packages/math/dist/index.js").read_text() == DOUBLE


def test_build_that_no_script_makes_leaves_its_mutants_unknown(project):
    install(project, NPM, "dist/index.js")
    project.write({"packages/math/math.test.js": TEST.replace("f(3)", "f(0)") % ("double", 0)})
    assert "no 'build' script makes it" in measure(project)[1]
    assert sorted(project.export().statuses().values()) == ["caught", "unknown"]
