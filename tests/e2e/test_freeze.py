"""The ledger: freeze files as people write them, and what a freeze does."""

import pytest
from gating import SHOP, SLOW, TOTAL, append, failing_on_run, in_days
from reports import import_cells

FREEZE = "test: t.py::test_a\nreason: races\nowner: payments\nopened: 2025-01-01\nexpires: {}\n"


def write_freeze(project, content, name="a.yaml"):
    project.write({f".killrate/freezes/{name}": content, "sub/folder/file": ""})


@pytest.mark.parametrize(
    ("date", "day"),
    [
        ("2026-01-31", "2026-01-31"),
        ("'2026-01-31'", "2026-01-31"),
        ('"2026-2-1"', "2026-02-01"),
        ("2026/02/01  # a comment", "2026-02-01"),
        ("31.01.2026", "2026-01-31"),
    ],
)
def test_a_freeze_is_read_however_it_was_saved(project, date, day):
    text = FREEZE.format(date.replace("2026", "2020")).replace("\n", "\r\n")
    write_freeze(project, text.encode("utf-8-sig"), "a.yml")
    error = project.killrate("freeze", "check", code=1, cwd="sub/folder").stderr
    assert f"t.py::test_a (owner payments, expired {day.replace('2026', '2020')}" in error


def test_a_freeze_expires_on_its_day(project):
    write_freeze(project, FREEZE.format(in_days(2)))
    project.write({".killrate/freezes/README.md": "Notes.", ".killrate/freezes/.gitkeep": ""})
    project.killrate("freeze", "check")
    write_freeze(project, FREEZE.format(in_days(0)))
    project.killrate("freeze", "check", code=1)
    project.killrate("freeze", "add", "t.py::test_a", "--days", "7")
    [freeze] = project.json("freeze", "list")["freezes"]
    assert (freeze["owner"], freeze["opened"]) == ("payments", "2025-01-01")
    assert freeze["expires"] == in_days(7)


@pytest.mark.parametrize(
    ("text", "field"),
    [
        (FREEZE.format("01/02/2026"), "'expires': '01/02/2026' is ambiguous"),
        (FREEZE.format("never"), "'expires': 'never'"),
        (FREEZE.format("2999-02-30"), "'expires'"),
        (FREEZE.format(""), "'expires' is missing"),
        (FREEZE.format("2999-01-01").replace("expires", "expiry"), "'expires' is missing"),
        (FREEZE.format("2999-01-01").replace("payments", "' '"), "'owner' is missing"),
        (FREEZE.format("2999-01-01").replace("test: t.py::test_a\n", ""), "'test' is missing"),
        (FREEZE.format("2999-01-01") + "yield: 3\n", "'yield'"),
        (FREEZE.format("2999-01-01") + "property: other\n", "contradicts"),
        ("", "'owner'"),
    ],
)
def test_a_bad_freeze_never_passes(project, text, field):
    write_freeze(project, text)
    for command in (("freeze", "check"), ("gate",), ("rank",)):
        error = project.killrate(*command, code=2).stderr
        assert "a.yaml" in error and field in error


def test_any_id_survives_file_names_and_yaml(project):
    ids = [
        "a/b.py::T::t[x/y: z]",
        "a/b.py::T::t[x/y; z]",
        "t['q' \"d\" \\n #c]",
        "../../up",
        "T",
        "t",
        "no",
        "1e3",
        "two\nlines\u2028\x85",
        "t[größe 🙂]",
        "long" * 100,
    ]
    for test in ids:
        project.killrate("freeze", "add", test, "--owner", "@team: a", "--reason", "# it's {odd}")
    freezes = project.json("freeze", "list")["freezes"]
    assert sorted(freeze["test"] for freeze in freezes) == sorted(ids)
    assert {(freeze["owner"], freeze["reason"]) for freeze in freezes} == {
        ("@team: a", "# it's {odd}")
    }
    for test in ids:
        project.killrate("freeze", "lift", test, "--force")
    assert not [path for path in project.root.rglob("*") if path.is_file()]


def test_a_short_name_is_resolved_or_refused(project):
    import_cells(project, [(f"t.py::{name}", "m", "fail", 1) for name in ["net", "a[1]", "a[2]"]])
    assert project.json("freeze", "add", "net")["freezes"][0]["test"] == "t.py::net"
    for name in ["t.py::a", "t.py::ne"]:
        assert "only a part" in project.killrate("freeze", "add", name, code=2).stderr
    assert "found no test" in project.killrate("freeze", "add", "t.py::newer").stderr
    project.killrate("freeze", "add", "t.py::ne", "--force")
    assert "2 freezes without a test" in project.killrate("report").stdout
    assert project.json("freeze", "lift", "net", "--force")["lifted"][0]["test"] == "t.py::net"


def test_a_freeze_needs_an_owner(project):
    del project.env["GIT_AUTHOR_NAME"], project.env["GIT_AUTHOR_EMAIL"]
    project.env["GIT_CONFIG_NOSYSTEM"] = "1"
    project.git("init", "-q")
    assert "--owner" in project.killrate("freeze", "add", "t", code=2).stderr
    project.git("config", "user.name", "payments")
    assert project.json("freeze", "add", "t")["freezes"][0]["owner"] == "payments"


def test_a_frozen_test_yields_nothing_and_has_no_vote(project):
    assert project.write(SHOP).measure("--repeats", "2").tests[SLOW]["unique"] == 0
    project.killrate("freeze", "add", TOTAL)
    tests = project.export().tests
    assert (tests[TOTAL]["reason"], tests[TOTAL]["kills"]) == ("frozen", 0)
    assert tests[SLOW]["unique"] > 0
    assert "QUARANTINE" in project.killrate("select", "--count", 1, "--pin", TOTAL, code=2).stderr


def test_lift_runs_the_test_29_times(project):
    # One run within the whole suite comes first.
    source, counter = failing_on_run(project, 1 + 29)
    project.write(SHOP)
    append(project, "test_shop.py", source)
    project.killrate("freeze", "add", "test_shop.py::test_flaky")
    error = project.killrate("freeze", "lift", "test_shop.py::test_flaky", code=1).stderr
    assert "failed on run 29 of 29" in error
    assert len(counter.read_text()) == 30
    assert len(project.json("freeze", "list")["freezes"]) == 1
