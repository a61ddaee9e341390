"""apply, gate and admit, on real pytest projects and a bench."""

import runpy
import shutil

import pytest
from gating import (
    SHIPPING,
    SHOP,
    SLOW,
    TOTAL,
    WEAK,
    append,
    edit,
    failing_on_run,
    gated,
    in_days,
    listed,
    snapshot,
)
from harness import need

QUICK = ("--audit", "0", "--repeats", "2")


def test_the_whole_story(project):
    project.write(SHOP).commit()
    project.killrate("run", *QUICK)

    selection = project.json("select", "--lossless", "-o", "keep.txt")
    assert selection["tests"] == [SHIPPING, TOTAL]
    assert selection["caught"] == selection["suite_caught"] > 0
    assert selection["measured"]["wall_ms"] > 0
    assert selection["measured"]["failed"] == selection["measured"]["missing"] == []

    project.killrate("apply", "--keep-list", "keep.txt")
    assert listed(project, "nightly.txt") == [SLOW]
    assert listed(project, "attic.txt") == [WEAK]
    project.commit("Apply the selection")

    shutil.rmtree(project.root / ".killrate-cache")
    assert "2 passed" in project.killrate("gate").stdout
    assert "4 passed" in project.killrate("gate", "--nightly").stdout

    project.git("checkout", "-q", "-b", "feature")
    good = "\n\ndef test_free():\n    assert shop.is_free(100) and not shop.is_free(99)\n"
    weak = "\n\ndef test_total_runs():\n    assert shop.total(1, 1) is not None\n"
    append(project, "test_shop.py", good + weak)
    project.commit("Add two tests")
    assert len(gated(project, "--since", "main")) == 4
    admit = ("admit", "--since", "main", "--runs", "3", *QUICK)
    comment = project.killrate(*admit, code=1).stdout
    assert "2 new tests, 1 admitted, 1 refused" in comment
    assert "| `test_shop.py::test_total_runs` | TAUTOLOGY |" in comment
    assert "| `test_shop.py::test_free` | KEEP |" in comment

    edit(project, "test_shop.py", weak, "")
    [verdict] = project.json(*admit)["tests"]
    assert {SLOW, WEAK} <= set(verdict["outranks"])
    assert verdict["only_catches"] and all("is_free" in name for name in verdict["only_catches"])

    project.killrate("freeze", "add", TOTAL, "--owner", "payments")
    assert TOTAL not in gated(project, "--nightly")
    [freeze] = (project.root / ".killrate/freezes").iterdir()
    edit(project, freeze, f"expires: {in_days(30)}", f"expires: {in_days(0)}")
    red = project.killrate("gate", code=1)
    assert TOTAL in red.stderr and "payments" in red.stderr and "passed" not in red.stdout
    project.killrate("freeze", "lift", TOTAL, "--runs", "2")
    assert "3 passed" in project.killrate("gate").stdout


def test_since_calls_back_the_demoted_tests_that_a_change_reaches(project):
    project.write(SHOP).killrate("run", *QUICK)
    project.killrate("apply", "--budget-ms", "25")
    project.commit()
    changes = [
        ("shop.py", "price * count", "count * price", {SLOW}),
        ("shop.py", "FEE + weight", "weight + FEE", {WEAK}),
        ("shop.py", ">= 100", "> 99", set()),
        ("shop.py", "FEE = 5", "FEE = 2 + 3", {SLOW, WEAK}),
        ("test_shop.py", "0.03", "0.04", {SLOW}),
        ("test_shop.py", "(3, 4)", "(4, 3)", set()),
        ("test_shop.py", "import time", "import time as time", {SLOW, WEAK}),
        ("pytest.ini", "[pytest]", "[pytest]\naddopts = -ra", {SLOW, WEAK}),
        (".killrate/reach.txt", WEAK, "another", {WEAK}),
    ]
    for name, old, new, expected in changes:
        edit(project, name, old, new)
        assert gated(project, "--since", "HEAD") == {TOTAL, SHIPPING} | expected, (name, old)
        project.git("checkout", "-q", ".")
    assert "nowhere" in project.killrate("gate", "--since", "nowhere", code=2).stderr


def test_apply_is_idempotent_reversible_and_refuses_a_stale_matrix(project):
    project.write(SHOP)
    append(project, "test_shop.py", "\n\ndef test_broken():\n    assert shop.total(1, 1) == 2\n")
    project.killrate("run", *QUICK)
    before = snapshot(project)
    assert SLOW in project.killrate("apply", "--budget-ms", "25", "--dry-run").stdout
    assert snapshot(project) == before

    project.write({".killrate/freezes": "a file is in the way"})
    project.killrate("apply", "--budget-ms", "25", code=2)
    (project.root / ".killrate/freezes").unlink()
    assert snapshot(project) == before

    project.killrate("apply", "--budget-ms", "25", "--owner", "payments")
    [freeze] = project.json("freeze", "list")["freezes"]
    assert (freeze["test"], freeze["owner"]) == ("test_shop.py::test_broken", "payments")
    assert freeze["expires"] == in_days(30)
    applied = snapshot(project)
    assert project.json("apply", "--budget-ms", "25")["files"] == []
    assert snapshot(project) == applied

    project.write({".killrate/nightly.txt": f"# Slow ones.\n{SLOW}\n", "README.md": "New."})
    project.killrate("apply")
    assert listed(project, "nightly.txt") == ["# Slow ones."]
    assert SLOW not in listed(project, "reach.txt")

    edit(project, "shop.py", "FEE = 5", "FEE = 6")
    assert "'shop.py' changed" in project.killrate("apply", code=2).stderr


def test_a_tautology_of_a_bench_moves_to_the_attic(project):
    project.copy("examples/pagination")
    verdicts = project.measure("--repeats", "2").verdicts()
    weak = {name for name, verdict in verdicts.items() if verdict.startswith("TAUTOLOGY")}
    assert weak
    project.killrate("apply")
    assert gated(project, "--nightly") == set(verdicts) - weak
    assert all(
        name in runpy.run_path(str(project.root / f"bench/attic/{name}.py")) for name in weak
    )
    applied = snapshot(project)
    assert "Nothing to change" in project.killrate("apply").stdout
    assert snapshot(project) == applied
    project.killrate("gate", cwd="bench/trees")


def test_the_gate_never_retries_and_is_never_green_on_nothing(project):
    source, counter = failing_on_run(project, 1)
    project.write(SHOP)
    append(project, "test_shop.py", source)
    del project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"]
    append(project, "pytest.ini", "addopts = --reruns 3\n")
    assert "1 failed" in project.killrate("gate", code=1).stdout
    assert counter.read_text() == "x"

    everything = [TOTAL, SLOW, SHIPPING, WEAK, "test_shop.py::test_flaky  # why", "gone.py::test"]
    project.write({".killrate/nightly.txt": "\r\n".join(everything).encode("utf-8-sig")})
    assert "runs no test" in project.killrate("gate", code=1).stderr


def test_admit_sees_new_parameters_and_rare_flakes_but_not_edits_or_moves(project):
    cases = "import pytest\nimport shop\n\n\n@pytest.mark.parametrize('n', [2])\n"
    cases += "def test_n(n):\n    assert shop.total(n, 3) == 3 * n\n"
    project.write({**SHOP, "test_cases.py": cases}).commit()
    edit(project, "test_shop.py", "shipping(1)", "shipping(3)")
    assert "no new tests" in project.killrate("admit", "--since", "HEAD").stdout

    project.git("mv", "test_shop.py", "test_moved.py")
    edit(project, "test_cases.py", "[2]", "[2, 7]")
    # The measurement's seeds are small numbers, and this fails on one of the later ones.
    flaky = "\n\ndef test_flaky():\n    import os\n    assert shop.total(2, 3) == 6\n"
    append(project, "test_cases.py", flaky + "    assert int(os.environ['PYTHONHASHSEED']) < 50\n")
    result = project.json("admit", "--since", "HEAD", "--runs", "3", *QUICK, code=1)
    assert {test["id"]: test["verdict"] for test in result["tests"]} == {
        "test_cases.py::test_n[7]": "KEEP",
        "test_cases.py::test_flaky": "QUARANTINE",
    }


@pytest.mark.heavy
def test_since_goes_by_functions_where_only_lines_are_traced(project):
    need("go")
    functions = "func Add(a, b int) int { return a + b }\n\nfunc Neg(a int) bool { return a < 0 }\n"
    tests = "func TestAdd(t *testing.T) {\n\tif Add(2, 3) != 5 || Neg(1) {\n\t\tt.Fail()\n\t}\n}\n"
    tests += "\nfunc TestWeak(t *testing.T) { Add(1, 1) }\n"
    project.write(
        {
            "go.mod": "module x\n\ngo 1.19\n",
            "x.go": f"package x\n\nconst Unit = 1\n\n{functions}",
            "x_test.go": f'package x\n\nimport "testing"\n\n{tests}',
        }
    ).killrate("run", *QUICK)
    project.killrate("apply")
    project.commit()
    changes = [
        ("x.go", "a + b", "b + a", True),
        ("x.go", "a < 0", "0 > a", False),
        ("x.go", "Unit = 1", "Unit = 2", True),
        ("x_test.go", "Add(1, 1)", "Add(2, 1)", True),
        ("x_test.go", "Add(2, 3)", "Add(3, 2)", False),
    ]
    for name, old, new, recalled in changes:
        edit(project, name, old, new)
        assert ("x::TestWeak" in gated(project, "--since", "HEAD")) == recalled, old
        project.git("checkout", "-q", ".")
