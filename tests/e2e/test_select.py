"""select on imported matrices. tests/unit/test_select.c has the rules of choosing."""

import random
import shutil

import pytest
from harness import public_data


def load(project, catches, costs=None):
    """Imports {test: mutants}, in that order."""
    lines = ["test,mutant,outcome" + (",cost_ms" if costs else "")]
    for test, mutants in catches.items():
        lines += [f"{test},{m},fail" + (f",{costs[test]}" if costs else "") for m in mutants]
    project.write({"matrix.csv": "\n".join(lines)}).killrate("import", "matrix.csv")


@pytest.fixture
def timed(project):
    catches = {"a.py::all": "12345", "b.py::low": "123", "b.py::high": "45", "c.py::one": "1"}
    load(
        project, catches, {"a.py::all": 70000, "b.py::low": 900, "b.py::high": 90, "c.py::one": 10}
    )
    return project


@pytest.mark.parametrize(
    ("budget", "ms"), [("1m30s", 90e3), ("1.5 s", 1500), ("250ms", 250), ("10%", 7100)]
)
def test_a_budget_is_a_time_or_a_share(timed, budget, ms):
    result = timed.json("select", "--budget", budget)
    assert result["cost_ms"] <= result["budget_ms"] == ms
    assert result["measured"] is None


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "one of --budget"),
        (("--count", "1", "--lossless"), "one of --budget"),
        (("--budget", "30"), "not a budget"),
        (("--budget", "150%"), "not a budget"),
        (("--budget", "nans"), "not a budget"),
        (("--budget", "1ms"), "fits the budget"),
        (("--lossless", "--pin", "b.py::lwo"), "b.py::low"),
    ],
)
def test_a_bad_goal_writes_no_list(timed, arguments, words):
    assert words in timed.killrate("select", "-o", "keep.txt", *arguments, code=2).stderr
    assert not (timed.root / "keep.txt").exists()


def test_lossless_gives_its_bound_and_a_list_that_proves(timed):
    result = timed.json("select", "--lossless", "-o", "keep.txt")
    assert (timed.root / "keep.txt").read_text() == "b.py::high\nb.py::low\n"
    assert result["cost_ms"] == result["lower_bound"] == 990
    timed.killrate("prove", "--keep-list", "keep.txt")


def test_a_pin_may_be_a_file_or_a_pattern(timed):
    timed.write({".killrate/config.yaml": "select:\n  budget: 1s\n  pin: ['*::one', b.py]\n"})
    assert timed.json("select", "--count", "3")["tests"] == ["b.py::high", "b.py::low", "c.py::one"]


def test_without_durations_a_share_counts_tests(project):
    load(project, {f"t{n}": [n] for n in range(10)})
    assert len(project.json("select", "--budget", "20%")["tests"]) == 2
    assert "no durations" in project.killrate("select", "--budget", "3s", code=2).stderr


def test_it_says_when_it_is_no_better_than_chance(project):
    load(project, {f"t{n}": [n] for n in range(40)})
    assert "no better than random" in project.killrate("select", "--count", "8").stdout
    load(project, {f"t{n}": range(40) if n == 7 else [n] for n in range(40)})
    assert project.json("select", "--count", "2")["held_out"]["site"]["beats_random"]


def test_the_order_of_the_matrix_does_not_matter(project):
    draw = random.Random(1)
    catches = [(f"t{n}", draw.sample(range(120), 6)) for n in range(80)]
    lists = []
    for order in (catches, catches[::-1]):
        load(project, dict(order))
        lists.append(
            [project.json("select", goal)["tests"] for goal in ("--count=9", "--lossless")]
        )
    assert lists[0] == lists[1]


def test_a_fifth_of_the_tests_exposes_most_real_bugs(project):
    shutil.unpack_archive(public_data("defects4j") / "bugs.tar.xz", project.root)
    exposed = []
    for answer in sorted(project.root.glob("*/*/triggers.txt")):
        triggers = set(answer.read_text().split())
        answer.unlink()
        project.killrate("import", answer.parent)
        tests = len(answer.with_name("testMap.csv").read_text().strip().splitlines()) - 1
        chosen = project.json("select", "--count", max(1, tests // 5))["tests"]
        exposed.append(bool(triggers & set(chosen)))
    print(f"{sum(exposed)} of {len(exposed)} bugs")
    assert sum(exposed) >= 0.7 * len(exposed) > 0
