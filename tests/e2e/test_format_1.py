"""A store that the first release wrote opens whole. tests/projects/format_1 has the project, the
store, and what that release exported from it."""

import json
import sqlite3

import pytest
from harness import Matrix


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
    assert format_of(store) == 2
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
