"""The gate beside the project's own test command, for every runner."""

import json
import re
import subprocess
import sys

import pytest
from gating import append, edit
from harness import need, node_modules
from subjects import SUBJECTS

PYTHON = sys.executable
# The project's own command, and the arguments with which it names its tests.
COMMANDS = {
    "pytest": (f"{PYTHON} -m pytest", "-v"),
    "unittest": (f"{PYTHON} -m unittest", "-v"),
    "django": (f"{PYTHON} manage.py test", "-v2"),
    "command": ("sh build.sh && sh run.sh", ""),
    "ctest": ("cmake -B build >/dev/null && cmake --build build && cd build && ctest", ""),
    "go": ("go test ./...", "-v"),
    "cargo": ("cargo test", ""),
    "node": ("npm test --", ""),
    "jest": ("npm test --", "--verbose"),
    "vitest": ("npm test --", "--reporter=verbose"),
    "mocha": ("npm test --", ""),
    "maven": ("mvn -q test", ""),
    "gradle": ("gradle --no-daemon test", ""),
}
LIGHT = {"pytest", "unittest", "django", "ctest", "command"}
REPORTS = ("report.xml", "target/surefire-reports/*.xml", "build/test-results/test/*.xml")
ROLES = ("checks", "bystander")


def roles_shown(project, process):
    """The tests that the tool itself names, in its output or in its report."""
    reports = [path for pattern in REPORTS for path in project.root.glob(pattern)]
    text = "".join(path.read_text() for path in reports) or process.stdout + process.stderr
    for path in reports:
        path.unlink()
    return {role for role in ROLES if role in text.lower()}


def own(project, command):
    return subprocess.run(
        command, shell=True, cwd=project.root, env=project.env, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    "runner",
    [pytest.param(name, marks=() if name in LIGHT else pytest.mark.heavy) for name in COMMANDS],
)
def test_same_tests_and_same_result(project, request, runner):
    subject, (command, verbose) = SUBJECTS[runner], COMMANDS[runner]
    if runner in ("maven", "gradle"):
        request.getfixturevalue(runner)
    need(*subject.programs)
    if runner in ("jest", "vitest", "mocha"):
        (project.root / "node_modules").symlink_to(node_modules())
    project.write({**subject.files, ".killrate/config.yaml": json.dumps(subject.options)})
    project.env["PYTHONDONTWRITEBYTECODE"] = "1"  # an edit within the second would go unseen
    passed = ("--", verbose) if verbose else ()
    for code in (0, 1):
        theirs = own(project, f"{command} {verbose}")
        assert (min(theirs.returncode, 1), roles_shown(project, theirs)) == (code, set(ROLES))
        ours = project.killrate("gate", "--format", "json", *passed, code=code)
        result = json.loads(ours.stdout)
        ours.stdout = ""
        assert roles_shown(project, ours) == set(ROLES)
        (checks,) = [test for test in result["tests"] if "checks" in test.lower()]
        assert (len(result["tests"]), result["failed"]) == (2, [checks] * code)
        if not code:
            edit(project, subject.source, "act(0)", "act(1)")

    project.write({".killrate/nightly.txt": f"{checks}\nno such test\n"})
    less = project.killrate("gate", *passed).stderr
    assert "1 test; 1 demoted and 0 frozen are left out" in less
    assert "matched no test: 'no such test'" in less


def test_nightly_names_what_the_gate_would_miss_and_the_way_back(project):
    project.write({**SUBJECTS["pytest"].files, ".killrate/attic.txt": "# why\n"})
    append(project, ".killrate/attic.txt", "test_calc.py::test_checks  # slow\n")
    edit(project, "calc.py", "act(0)", "act(1)")
    project.killrate("gate")
    said = project.killrate("gate", "--nightly", code=1).stderr
    (command,) = re.findall(r"would have missed .* killrate (promote .*)", said)
    project.killrate(*command.replace("'", "").split())
    assert (project.root / ".killrate/attic.txt").read_text() == "# why\n"
    project.killrate("gate", code=1)
    assert "neither" in project.killrate("promote", "test_calc.py::test_checks", code=2).stderr


def test_a_threshold_that_fails_for_lack_of_demoted_tests_is_explained(project):
    threshold = """
        def pytest_sessionfinish(session):
            session.exitstatus = int(len(session.items) < 2)
    """
    project.write({**SUBJECTS["pytest"].files, "conftest.py": threshold}).killrate("gate")
    project.write({".killrate/nightly.txt": "test_calc.py::test_checks"})
    assert "coverage threshold" in project.killrate("gate", code=1).stderr


def test_xdist_groups_keep_their_ids(project):
    names = [f"test_red_{n}" for n in range(30)]  # one alone could be found by a lucky hash
    tests = "".join(f"@pytest.mark.xdist_group('db')\ndef {name}(): assert 0\n" for name in names)
    project.write({"test_a.py": f"import pytest\n{tests}def test_green(): pass\n"})
    as_pytest_8_with_xdist_3_8 = """
        import pytest

        pytest.Item.__hash__ = lambda item: hash(item.nodeid)

        def pytest_collection_modifyitems():
            plain = pytest.Item.nodeid.fget
            pytest.Item.nodeid = property(lambda item: plain(item) + "@db" * ("red" in item.name))
    """
    project.write({"conftest.py": as_pytest_8_with_xdist_3_8})
    project.write({".killrate/nightly.txt": "".join(f"test_a.py::{name}\n" for name in names)})
    result = project.json("gate", "--", "-p", "xdist.plugin", "-n1", "--dist=loadgroup")
    assert (result["tests"], result["demoted"]) == (["test_a.py::test_green"], 30)


def go_test(package, **bodies):
    tests = "".join(f"func {name}(t *testing.T) {{ {body} }}\n" for name, body in bodies.items())
    return f'package {package}\nimport "testing"\n{tests}'


@pytest.mark.heavy
def test_go_packages_that_share_a_name_or_have_nothing_to_run(project):
    need("go")
    others = """
        // func TestInComment(t *testing.T) {}
        var text = `
        func TestInString(t *testing.T) {}`
        func Example() {
            // Output:
        }
        func Example_silent() {}
    """
    project.write(
        {
            "go.mod": "module x\n\ngo 1.20\n",
            "a/a_test.go": go_test("a", TestNew="t.Fail()", TestOld="") + others,
            "b/b_test.go": go_test("b", TestNew="", TestOld="t.Fail()"),
            "c/c_test.go": go_test("c", TestIdle="") + 'func init() { panic("loaded") }\n',
            "cmd/main.go": "package main\nfunc main() {}\n",
            ".killrate/nightly.txt": "x/a::TestNew\nx/b::TestOld\nx/c::TestIdle\n",
        }
    )
    result = project.json("gate", "--", "-timeout", "1m")
    assert sorted(result["tests"]) == ["x/a::Example", "x/a::TestOld", "x/b::TestNew"]
    assert result["demoted"] == 3
    for name, flaw in [
        ("cmd/main.go", "var _ = missing\n"),
        ("c/c_test.go", 'func vetted(t *testing.T) { t.Logf("%d", "text") }\n'),
    ]:
        append(project, name, flaw)
        project.killrate("gate", code=1)
        edit(project, name, flaw, "")


@pytest.mark.heavy
def test_cargo_tells_targets_apart_and_leaves_out_doctests(project):
    need("cargo")
    library = """
        /// ```
        /// panic!();
        /// ```
        pub fn red() {}
        /// ```no_run
        /// panic!();
        /// ```
        pub fn compiled() {}
        #[test] fn same() { panic!(); }
        #[test] fn same_too() {}
    """
    demoted = ["src/lib.rs::same", "src/lib.rs - red (line 1)", "tests/plain.rs"]
    project.write(
        {
            "Cargo.toml": '[package]\nname = "x"\nversion = "0.1.0"\nedition = "2021"\n'
            '[[test]]\nname = "plain"\nharness = false\n',
            "src/lib.rs": library,
            "tests/outside.rs": "#[test] fn same() {}\n",
            "tests/plain.rs": "fn main() { panic!(); }\n",
            ".killrate/nightly.txt": "\n".join(demoted),
        }
    )
    result = project.json("gate")
    kept = ["src/lib.rs - compiled (line 5)", "src/lib.rs::same_too", "tests/outside.rs::same"]
    assert (sorted(result["tests"]), result["demoted"]) == (kept, 3)
    assert sorted(project.json("gate", "--list")["tests"]) == kept
    missed = project.json("gate", "--nightly", "--", "--no-fail-fast", code=1)["failed_demoted"]
    assert missed == demoted[:2]


def test_ctest_keeps_properties_and_what_a_kept_test_needs(project):
    need("cmake")
    lists = """
        cmake_minimum_required(VERSION 3.16)
        project(x NONE)
        enable_testing()
        add_test(NAME reads COMMAND rm made prepared)
        add_test(NAME red COMMAND false)
        add_test(NAME makes COMMAND touch made)
        add_test(NAME prepares COMMAND touch prepared)
        add_test(NAME slow COMMAND sleep 20)
        set_tests_properties(reads PROPERTIES DEPENDS makes FIXTURES_REQUIRED data)
        set_tests_properties(prepares PROPERTIES FIXTURES_SETUP data)
        set_tests_properties(slow PROPERTIES TIMEOUT 0.1)
    """
    project.write({"CMakeLists.txt": lists, ".killrate/attic.txt": "red\nmakes\nprepares\n"})
    red = project.killrate("gate", "--format", "json", code=1)
    result = json.loads(red.stdout)
    assert (result["failed"], result["demoted"]) == (["slow"], 1)
    assert "2 demoted or frozen ids cannot be left out" in red.stderr


@pytest.mark.heavy
def test_run_names_the_tests_that_only_the_own_command_has(project):
    need("node")
    subject = SUBJECTS["node"]
    script = "NODE_OPTIONS=--no-warnings npm run unit -- test/calc.test.js && sh more.sh"
    project.write(
        {
            **subject.files,
            "package.json": json.dumps({"scripts": {"test": script, "unit": "node --test"}}),
            "more.sh": "node --test test/more.js",
            "test/more.js": 'require("node:test").it("hidden", () => {});',
        }
    )
    mutants = project.mutations("calc.js", wrong=("act(0)", "act(1)"))
    said = project.killrate("run", *mutants, "--repeats", "1", "--audit", "0").stderr
    assert "not measured, and that stay in the gate (1): 'test/more.js > hidden'" in said
    assert len(project.json("gate")["tests"]) == 3


def stryker_report(*names):
    tests = [{"id": name, "name": name} for name in names]
    place = {"start": {"line": 1, "column": 1}, "end": {"line": 1, "column": 2}}
    mutant = {"id": "1", "mutatorName": "m", "status": "Killed", "location": place}
    mutant |= {"killedBy": names, "coveredBy": names}
    return json.dumps(
        {
            "schemaVersion": "1",
            "config": {"disableBail": True},
            "files": {"calc.js": {"language": "javascript", "source": "x", "mutants": [mutant]}},
            "testFiles": {"test/calc.test.js": {"tests": tests}},
        }
    )


@pytest.mark.heavy
def test_imported_ids_are_translated_or_refused(project):
    need("node")
    project.write({**SUBJECTS["node"].files, "keep.txt": "checks"})
    project.write({"report.json": stryker_report("checks", "bystander", "gone")})
    project.killrate("import", "report.json")
    project.killrate("apply", "--keep-list", "keep.txt")
    assert (project.root / ".killrate/nightly.txt").read_text() == "test/calc.test.js > bystander\n"
    project.write({"report.json": stryker_report("one", "other")}).killrate("import", "report.json")
    assert "fit none" in project.killrate("apply", code=2).stderr
