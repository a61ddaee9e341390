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

QUICK = ("--audit", "0", "--repeats", "2")


def test_the_whole_story(project):
    project.write(SHOP).commit()
    project.killrate("run", *QUICK)

    selection = project.json("select", "--lossless", "-o", "keep.txt")
    assert selection["tests"] == [SHIPPING, TOTAL]
    assert selection["gate_tests"] == 2
    assert selection["gate_ms"] == pytest.approx(
        selection["cost_ms"] + selection["startup_ms"], abs=0.01
    )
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


def test_the_gate_keeps_the_projects_retries_and_is_never_green_on_nothing(project):
    source, counter = failing_on_run(project, 1)
    project.write(SHOP)
    append(project, "test_shop.py", source)
    del project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"]
    append(project, "pytest.ini", "addopts = --reruns 3\n")
    assert "1 rerun" in project.killrate("gate").stdout
    assert counter.read_text() == "xx"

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
