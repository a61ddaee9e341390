"""gate --since, and the reach that it goes by."""

import os
import random
import subprocess
import sys

import pytest
from dependent_project import Dependent
from gating import SHIPPING, SHOP, SLOW, TOTAL, WEAK, append, edit, gated, listed
from harness import need, node_modules
from subjects import SUBJECTS

QUICK = ("--audit", "0", "--repeats", "2")
SEEDS = range(int(os.environ.get("KILLRATE_TEST_SEEDS", "1")))


def demote(project, *tests):
    project.write({".killrate/nightly.txt": "\n".join(tests) + "\n"}).commit()
    assert project.json("reach")["unknown"] == []
    project.commit()


def undo(project):
    project.git("reset", "-q", "--hard", "main")
    project.git("clean", "-qfd")


def added(project, *options):
    return set(project.json("gate", "--list", "--since", "main", *options)["recalled"])


@pytest.mark.parametrize("seed", SEEDS)
def test_whenever_the_whole_suite_is_red_the_gate_is_red(project, seed):
    chance, subject = random.Random(seed), Dependent(project)
    tests = [subject.add_test(way) for way in subject.ways()]
    subject.install()
    demote(project, *tests)
    assert project.json("gate", "--since", "main")["demoted"] == len(tests)
    spared = 0
    for commit in range(5):
        if commit:
            del subject.breakers[:]
            subject.refactor(chance)
            subject.refactor(chance)
            project.commit()
            if chance.random() < 0.5:
                project.killrate("reach")
                project.commit()
        suite = [sys.executable, "-m", "pytest", "-q"]
        subprocess.run(suite, cwd=project.root, env=project.env, check=True, capture_output=True)
        project.git("checkout", "-q", "-B", "change")
        for way, change in subject.breakers:
            change()
            if chance.random() < 0.5:
                project.commit()
            subject.install()
            with project.start("gate", "--since", "main") as gate:
                said = gate.communicate()[1]
            assert gate.returncode == 1, f"{way}: {said}"
            assert "the gate is red" in said
            spared += "; 0 demoted" not in said
            undo(project)
            project.git("submodule", "update", "-q")
            subject.install()
        project.git("checkout", "-q", "main")
    assert spared >= 8, "a gate that runs everything would pass too"


def test_only_the_tests_that_a_change_may_affect_are_added(project):
    project.write({**SHOP, "README.md": "Prose.\n", "unused.py": "", "notes/a.txt": ""})
    project.killrate("run", *QUICK)
    project.killrate("apply", "--budget-ms", "25")
    project.commit()
    assert not project.json("reach")["changed"]
    both = {SLOW, WEAK}
    changes = [
        ("shop.py", "price * count", "count * price", {SLOW}),
        ("shop.py", "FEE + weight", "weight + FEE", {WEAK}),
        ("shop.py", ">= 100", "> 99", set()),
        ("shop.py", "FEE = 5", "# A comment.\nFEE = 5", set()),
        ("shop.py", "FEE = 5", "FEE = 2 + 3", both),
        ("test_shop.py", "0.03", "0.04", {SLOW}),
        ("test_shop.py", "(3, 4)", "(4, 3)", set()),
        ("test_shop.py", "assert shop.total(3, 4) == 12", "test_total_slowly()", both),
        ("test_shop.py", "import time", "import time as time", both),
        ("pytest.ini", "[pytest]", "[pytest]\naddopts = -ra", both),
        ("README.md", "Prose", "More prose", set()),
        ("unused.py", "", "VALUE = 1", set()),
        ("notes/a.txt", "", "unknown", both),
        (".killrate/reach.txt", "\n", "\r\n", set()),
        (".killrate/reach.txt", " =+", " =-", both),
    ]
    for name, old, new, expected in changes:
        edit(project, name, old, new)
        assert gated(project, "--since", "main") == {TOTAL, SHIPPING} | expected, (name, new)
        undo(project)
    project.write({"test_new.py": "import shop\n\ndef test_new():\n    assert shop.FEE\n"})
    assert added(project) == set()
    assert "nowhere" in project.killrate("gate", "--since", "nowhere", code=2).stderr

    edit(project, "shop.py", "price * count", "count * price")
    assert project.killrate("gate", "--why", "--since", "main").stdout.splitlines()[1:] == [
        f"{TOTAL}  # it is not demoted",
        f"{SLOW}  # shop.py::total changed",
        f"{SHIPPING}  # it is not demoted",
        f"# {WEAK}  # left out: it is in attic.txt",
    ]
    project.commit()
    assert project.json("gate", "--list", "--since", "main")["reasons"] == {
        SLOW: "shop.py::total changed since its reach was traced"
    }
    before = set(listed(project, "reach.txt"))
    project.killrate("reach")
    assert len(set(listed(project, "reach.txt")) - before) <= 4
    assert added(project) == set()


def test_users_say_which_paths_matter(project):
    config = "affects-none: [notes, '*.log']\naffects-all: README.md\n"
    project.write({**SHOP, "README.md": "", "notes/a.txt": "", ".killrate/config.yaml": config})
    demote(project, SLOW)
    project.write({"notes/a.txt": "edited", "notes/new.txt": "", "tests.log": ""})
    assert added(project) == set()
    project.write({"README.md": "Edited."}).commit()
    assert added(project) == {SLOW}


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
def test_a_file_with_no_chosen_test_is_not_loaded_until_that_may_fail(project, runner):
    idle = SUBJECTS["unittest"].files["test_calc.py"].replace("import calc", "import calc, loud")
    loud = "print('LOADED')\n"
    project.write({**SUBJECTS["unittest"].files, "test_idle.py": idle, "loud.py": loud})
    project.write({".killrate/config.yaml": f"runner: {runner}\n", ".gitignore": "__pycache__"})
    demote(project, *(test for test in gated(project) if "idle" in test))
    edit(project, "calc.py", "mode + 1", "1 + mode")
    quiet = project.killrate("gate", "--", *(["-s"] if runner == "pytest" else []))
    assert "LOADED" not in quiet.stdout and "2 tests; 2 demoted" in quiet.stderr
    append(project, "loud.py", "import missing\n")
    project.killrate("gate", code=1)


def test_a_reach_file_of_format_1_still_counts(project):
    reach = f"""
        # What each demoted test reaches. 'killrate apply' writes this file.
        # First, the functions that none of them reaches.
          shop.py::is_free

        {SLOW}
          shop.py
          shop.py::total
          test_shop.py

        {WEAK}
          *
    """
    project.write({**SHOP, "other.py": "", ".killrate/reach.txt": reach})
    project.write({".killrate/nightly.txt": f"{SLOW}\n{WEAK}\n"}).commit()
    append(project, "other.py", "VALUE = 1\n")
    assert added(project) == {WEAK}
    edit(project, "shop.py", "price * count", "count * price")
    assert added(project) == {SLOW, WEAK}
    project.commit()
    assert added(project) == {SLOW, WEAK}


@pytest.mark.heavy
@pytest.mark.parametrize("runner", ["node", "jest", "vitest", "mocha"])
def test_scripts_go_by_functions(project, runner):
    need("node")
    if runner != "node":
        (project.root / "node_modules").symlink_to(node_modules())
    files = SUBJECTS[runner].files
    other = files["test/calc.test.js"].replace("../calc.js", "../other.js")
    project.write({**files, "other.js": files["calc.js"], "test/other.test.js": other})
    demoted = {f"test/other.test.js > {name}" for name in ("checks", "bystander")}
    project.write({".gitignore": "node_modules"})
    demote(project, *demoted)
    edit(project, "calc.js", "mode + 1", "1 + mode")
    result = project.json("gate", "--since", "main")
    assert (result["demoted"], result["unloaded"]) == (2, ["test/other.test.js"])
    edit(project, "other.js", "act(0)", "act(1)")
    assert set(project.json("gate", "--since", "main", code=1)["recalled"]) == {
        "test/other.test.js > checks"
    }


@pytest.mark.heavy
def test_go_goes_by_functions(project):
    need("go")
    functions = "func Add(a, b int) int { return a + b }\n\nfunc Neg(a int) bool { return a < 0 }\n"
    functions += "\nfunc half(a int) int { return a / 2 }\n\nvar One = half(2)\n"
    tests = "func TestAdd(t *testing.T) {\n\tif Add(2, 3) != 5 || Neg(1) {\n\t\tt.Fail()\n\t}\n}\n"
    tests += "\nfunc TestWeak(t *testing.T) { Add(1, 1) }\n"
    tests += "\ntype suite struct{}\n\nfunc (suite) TestPart() { Add(4, 4) }\n"
    tests += "\nfunc testValue() int { return 5 }\n"
    project.write(
        {
            "go.mod": "module x\n\ngo 1.19\n",
            "x.go": f"package x\n\nconst Unit = 1\n\n{functions}",
            "x_test.go": f'package x\n\nimport "testing"\n\n{tests}',
            "testdata/page.md": "Text.",
        }
    )
    demote(project, "x::TestWeak")
    changes = [
        ("x.go", "a + b", "b + a", True),
        ("x.go", "a < 0", "0 > a", False),
        ("x.go", "a / 2", "a >> 1", True),
        ("x.go", "Unit = 1", "Unit = 2", True),
        ("x_test.go", "Add(1, 1)", "Add(2, 1)", True),
        ("x_test.go", "Add(2, 3)", "Add(3, 2)", False),
        ("x_test.go", "Add(4, 4)", "Add(4, 5)", True),
        ("x_test.go", "return 5", "return 6", True),
        ("testdata/page.md", "Text", "Other", True),
    ]
    for name, old, new, expected in changes:
        edit(project, name, old, new)
        assert bool(added(project)) == expected, old
        undo(project)
