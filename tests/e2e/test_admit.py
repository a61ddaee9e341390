"""admit on a suite that is too slow to measure whole."""

import pytest
from gating import append, edit

FILES = {
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "shop.py": """
        def total(price, count):
            return price * count


        def is_free(amount):
            return amount >= 100


        def fee(weight):
            return weight + 5
    """,
    "test_total.py": """
        import shop


        def test_total():
            assert shop.total(3, 4) == 12


        def test_free():
            assert shop.is_free(500)
    """,
    "test_slow.py": """
        import os
        import time

        import shop

        if not os.path.exists(os.environ["KILLRATE_TEST_LOG"]):
            time.sleep(float(os.environ["KILLRATE_TEST_PAUSE"]))
        open(os.environ["KILLRATE_TEST_LOG"], "w").close()


        def test_fee():
            assert shop.fee(1) == 6
    """,
}
NEW = """

def test_fee_too():
    assert shop.fee(2) == 7


def test_idle():
    shop.total(1, 1)
"""


@pytest.fixture
def change(project):
    """Weakens a test, adds two, and edits a line that no test checks well."""

    def make():
        edit(project, "shop.py", "amount >= 100", "amount > 99")
        edit(project, "test_total.py", "assert shop.is_free(500)", "shop.is_free(500)")
        append(project, "test_total.py", NEW)

    project.env.update(KILLRATE_TEST_PAUSE="0", KILLRATE_TEST_LOG=str(project.root.parent / "log"))
    project.write(FILES).commit()
    return make


def check_verdicts(result):
    assert {test["id"]: test["verdict"] for test in result["tests"]} == {
        "test_total.py::test_fee_too": "KEEP",
        "test_total.py::test_idle": "TAUTOLOGY",
    }
    (edited,) = result["edited"]
    assert (edited["id"], edited["kills"]) == ("test_total.py::test_free", 0)
    assert [(line["file"], line["line"]) for line in result["uncaught"]] == [("shop.py", 6)]


def test_without_a_store_a_small_project_gets_exact_answers(project, change):
    change()
    result = project.json("admit", "--since", "HEAD", "--audit", "0", "--max-time", "5m", code=1)
    check_verdicts(result)
    assert result["left_open"] == []


def test_with_the_store_of_a_slow_suite_other_test_files_are_not_loaded(project, change):
    # A suite is slow from three seconds, of which a traced run is credited with only a share.
    project.env["KILLRATE_TEST_PAUSE"] = "4"
    project.killrate("run", "--repeats", "1", "--audit", "0", "--quick", "--jobs", "1")
    assert project.export().run["suite_ms"] > 3500
    (project.root.parent / "log").unlink()
    stored = project.export().cells()
    change()
    admit = ("admit", "--since", "HEAD", "--max-time", "5m")
    result = project.json(*admit, code=1)
    check_verdicts(result)
    assert not (project.root.parent / "log").exists() and project.export().cells() == stored
    # The test that was not loaded catches all that this one does.
    (kept,) = [test for test in result["tests"] if test["admitted"]]
    assert kept["only_catches"] == [] and "it is open whether a current test" in str(result)

    edit(project, "test_total.py", NEW, "")
    comment = project.killrate(*admit).stdout
    assert "no new tests" in comment and "edits `test_total.py::test_free`" in comment
    assert "- `shop.py:6`: " in comment


def test_a_partial_answer_ranks_in_the_stored_ranking_and_leaves_it_in_place(project):
    code = "def total(n):\n    return n" + "".join(f" + n * {k}" for k in range(2, 30)) + "\n"
    tests = "import time, shop\n\ndef test_total():\n    assert shop.total(1) == 435\n"
    tests += "\ndef test_idle():\n    shop.total(1)\n"
    project.write({"shop.py": code, "test_shop.py": tests}).commit()
    stored = project.measure("--repeats", "1", "--audit", "0").cells()
    # Its row of cells would take several times the budget.
    slow = "\ndef test_slow():\n    time.sleep(0.4)\n    assert shop.total(2) == 870\n"
    append(project, "test_shop.py", slow)
    options = ("--repeats", "1", "--runs", "1", "--audit", "0")
    (new,) = project.json("admit", "--since", "HEAD", *options)["tests"]
    assert new["estimated"] and (new["rank"], new["ranked"]) == (2, 3)
    assert new["outranks"] == ["test_shop.py::test_idle"]
    assert project.export().cells() == stored


def test_an_uncaught_change_of_value_is_put_into_words(project):
    test = "import shop\n\ndef test_runs():\n    assert shop.ready()\n    shop.pick(1, 2)\n"
    code = "def ready():\n    return True\n\ndef pick(a, b):\n    b += 1\n    return a\n"
    project.write({"shop.py": code, "test_shop.py": test}).commit()
    edit(project, "shop.py", "return a", "return b")
    comment = project.killrate("admit", "--since", "HEAD", "--operators", "wrong-value").stdout
    assert "- `shop.py:6`: 1 mutant, such as `b -> (another value)`" in comment


def test_a_costly_fixture_is_not_made_for_each_repeat(project):
    conftest = """
        import os
        import time

        import pytest

        import shop


        @pytest.fixture(scope="session")
        def rate():
            with open(os.environ["KILLRATE_TEST_LOG"], "a") as log:
                log.write("x")
            time.sleep(0.11)
            return shop.rate()
    """
    log = project.root.parent / "log"
    project.env["KILLRATE_TEST_LOG"] = str(log)
    files = {"shop.py": "def rate():\n    return 7\n", "test_old.py": "def test_old():\n    pass\n"}
    project.write({**files, "conftest.py": conftest}).commit()
    project.write({"test_new.py": "def test_rate(rate):\n    assert rate == 7\n"})
    result = project.json("admit", "--since", "HEAD", "--runs", "100", "--jobs", "1")
    assert [test["verdict"] for test in result["tests"]] == ["KEEP"]
    assert len(log.read_text()) < 60
