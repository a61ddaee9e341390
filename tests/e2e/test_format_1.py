"""What the first release (3c67981) wrote opens whole. tests/projects/format_1 has a project with
its stores and an export. format_1_applied has one after `freeze add`, `select` and `apply`, and in
saved/, its store and what that release printed about it."""

import json
import shutil
import sqlite3

import pytest
from harness import REPOSITORY, Matrix

SAVED = REPOSITORY / "tests/projects/format_1_applied/saved"


@pytest.fixture
def old(project):
    return project.copy("tests/projects/format_1")


def holds(new, old):
    """Whether `new` says all that `old` does; it may have further fields."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def format_of(path):
    database = sqlite3.connect(path)
    (number,) = database.execute("PRAGMA user_version").fetchone()
    database.close()
    return number


def test_reading_changes_neither_the_answer_nor_the_file(old):
    store = old.root / "whole.db"
    before = store.read_bytes()
    expected = json.loads((old.root / "whole.json").read_text())
    assert holds(old.json("export", "--store", store), expected)
    assert {test["verdict"] for test in expected["tests"]} == {"KEEP", "TAUTOLOGY", "QUARANTINE"}
    assert store.read_bytes() == before


def test_a_writer_migrates_it_with_the_matrix_whole(old):
    store = old.root / "whole.db"
    assert format_of(store) == 1
    old.killrate("run", "--store", store, "--", "-k", "no_such_test", code=2)
    assert format_of(store) == 5
    expected = json.loads((old.root / "whole.json").read_text())
    assert holds(old.json("export", "--store", store), expected)
    old.killrate("run", "--store", store, "--repeats", "2", "--audit", "0")
    assert Matrix(old.json("export", "--store", store)).verdicts() == Matrix(expected).verdicts()


def test_an_old_sample_condemns_no_test(old):
    verdicts = Matrix(old.json("export", "--store", "sample.db")).verdicts()
    assert verdicts["test_cart.py::test_nothing"] == "UNMEASURED/thin-evidence"


def test_old_shards_merge(old):
    old.killrate("merge", "shard-1.db", "shard-2.db")
    assert old.export().cells() == Matrix(json.loads((old.root / "whole.json").read_text())).cells()


@pytest.fixture
def applied(project):
    return project.copy("tests/projects/format_1_applied/project")


def saved(name):
    return json.loads((SAVED / name).read_text())


def test_the_config_lists_freezes_and_store_give_the_answers_they_gave(applied):
    shutil.copytree(SAVED, applied.root / ".killrate-cache")
    assert holds(applied.json("export"), saved("export.json"))
    assert holds(applied.json("prove", "--keep-list", "keep.txt", code=1), saved("prove.json"))
    assert holds(applied.json("freeze", "list"), saved("freezes.json"))
    assert applied.killrate("gate", "--list").stdout == (SAVED / "gate.txt").read_text()
    nightly = applied.killrate("gate", "--list", "--nightly").stdout
    assert nightly == (SAVED / "nightly.txt").read_text()
    # The config's budget also holds for a matrix that was not measured with it.
    applied.killrate("import", SAVED / "export.csv", "--store", "imported.db")
    verdicts = Matrix(applied.json("export", "--store", "imported.db")).verdicts()
    assert verdicts["test_cart.py::test_slow"] == "DEFER"


def test_its_reach_brings_back_the_demoted_test_that_a_change_needs(applied):
    applied.commit()
    applied.write({"cart.py": (applied.root / "cart.py").read_text().replace("+ 5", "+ 6")})
    listed = applied.killrate("gate", "--list", "--since", "HEAD").stdout.split()
    assert "test_cart.py::test_slow" in listed
    assert "test_cart.py::test_broken" not in listed


@pytest.mark.parametrize(
    ("name", "kind"), [("export.csv", "csv"), ("export.stryker.json", "stryker")]
)
def test_its_exports_import_as_they_did(applied, name, kind):
    applied.killrate("import", SAVED / name)
    assert holds(applied.json("export"), saved(f"imported-{kind}.json"))
