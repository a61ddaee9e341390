"""A search keeps slow shared set-up from one test to the next."""

import re

import pytest

COUNT = 8
VAULT = """
    def scramble(word):
        return word[::-1] + "x"
    """ + "".join(
    f"""
    def price_{n}(amount):
        return amount * 3 + {n}
    """
    for n in range(COUNT)
)
# It has a file and a thread. Making a folder is a way to log that workers do not contend for.
SESSION = """
    import os, tempfile, threading, time, vault
    def log(word):
        os.mkdir(os.path.join(os.environ["LOG"], f"{time.time_ns()} {word}"))
    class Session:
        def __init__(self):
            log("<")
            time.sleep(0.03)
            self.path, self.ended = tempfile.mkstemp()[1], threading.Event()
            threading.Thread(target=self.ended.wait, daemon=True).start()
            self.secret = vault.scramble("ab")
        def amount(self):
            log(".")
            return os.path.getsize(self.path) + 5
        def close(self):
            self.ended.set()
            log(">")
"""
CHECKS = {
    **{f"price_{n}": f"vault.price_{n}(session.amount()) == {15 + n}" for n in range(COUNT)},
    # It would fail on any mutant of `scramble`, if the set-up had been made without that.
    "secret": "vault.scramble('ab') == session.secret",
}
TESTS = {
    "pytest": """
import pytest, vault
from testing.session import Session
@pytest.fixture(scope="session")
def session():
    made = Session()
    yield made
    made.close()
"""
    + "".join(f"def test_{name}(session): assert {check}\n" for name, check in CHECKS.items()),
    "unittest": """
import unittest, vault
from testing.session import Session
class Test(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        global session
        session = Session()
        cls.addClassCleanup(session.close)
"""
    + "".join(f"    def test_{name}(self): assert {check}\n" for name, check in CHECKS.items()),
}


@pytest.mark.parametrize("runner", TESTS)
def test_kills_are_those_of_lone_runs_and_each_set_up_is_torn_down(project, tmp_path, runner):
    log = tmp_path / "log"
    log.mkdir()
    project.env["LOG"] = str(log)
    project.write({"vault.py": VAULT, "testing/session.py": SESSION, "test_it.py": TESTS[runner]})
    options = ("--runner", runner, "--source", "vault.py", "--operators", "binary,string")
    matrix = project.measure(*options, "--quick", "--max-time", "10m", "--jobs", "1")
    killers = {name.rpartition("test_")[2] for name, test in matrix.tests.items() if test["kills"]}
    assert killers == set(CHECKS) - {"secret"}

    events = "".join(path.name.split()[1] for path in sorted(log.iterdir()))
    assert re.fullmatch(r"(<\.*>)+", events)
    assert "." * (COUNT + 1) in events  # more uses than a run of the suite makes


def measure_with_table(project, log, tests):
    """`table` is a slow session fixture, and adds a word to the log each time that it is made."""
    table = f"""
        import pytest, time, lib
        @pytest.fixture(scope="session")
        def table():
            print("made", file=open("{log}", "a"))
            time.sleep(0.05)
            return [1, 2]
    """
    lib = "def total(rows):\n    return sum(rows) + 0\n"
    project.write({"lib.py": lib, "test_lib.py": table + tests})
    return project.measure("--operators", "number", "--repeats", "2", "--jobs", "1")


def test_a_session_fixture_that_costs_several_forks_is_not_made_for_each_test(project, tmp_path):
    log = tmp_path / "made"
    tests = """
        @pytest.mark.parametrize("number", range(20))
        def test_it(table, number):
            assert lib.total(table) == 3
    """
    matrix = measure_with_table(project, log, tests)
    assert set(matrix.verdicts().values()) == {"KEEP"}
    assert len(log.read_text().split()) < 20


def test_a_session_fixture_that_a_class_fixture_asks_for_counts_for_all_of_the_class(
    project, tmp_path
):
    """pytest-django asks for its database in this way."""
    log = tmp_path / "made"
    tests = """
        @pytest.fixture(scope="class", autouse=True)
        def database(request):
            request.getfixturevalue("table")
        class TestTotal:
            @pytest.mark.parametrize("number", range(20))
            def test_it(self, number):
                assert lib.total([1, 2]) == 3
        class TestAgain(TestTotal):
            pass
    """
    matrix = measure_with_table(project, log, tests)
    assert min(test["setup_ms"] for test in matrix.tests.values()) >= 50
    assert len(log.read_text().split()) < 20
