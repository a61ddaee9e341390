"""Suites that `python -m unittest` runs, in an environment without pytest."""

import venv

import pytest

FILES = {
    "calc.py": """
        def add(a, b):
            return a + b
        def start():
            return 1
    """,
    "tests/test_calc.py": """
        import unittest
        import calc
        def setUpModule():
            global OPENED
            OPENED = True
        class Sums(unittest.TestCase):
            @classmethod
            def setUpClass(cls):
                assert OPENED
                cls.first = [0, 1][calc.start()]
            def test_add(self):
                self.assertEqual(calc.add(2, 1), 3)
            def test_parts(self):
                for a in (0, 1):
                    with self.subTest(a):
                        if not a:
                            self.skipTest("nothing to add")
                        self.assertEqual(calc.add(a, a), 2)
            def test_raises(self):
                with self.assertRaises(TypeError):
                    calc.add(None, 1)
            @unittest.expectedFailure
            def test_known(self):
                self.assertEqual(calc.add(1, 1), 0)
        class Elsewhere(unittest.TestCase):
            @classmethod
            def setUpClass(cls):
                raise unittest.SkipTest("no service")
            def test_one(self): ...
            def test_two(self): ...
    """,
}


@pytest.fixture
def plain(project):
    venv.create(project.temp / "env", symlinks=True)
    project.env["VIRTUAL_ENV"] = str(project.temp / "env")
    return project.write(FILES)


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_cases_get_their_outcomes(plain, engine):
    mutants = plain.mutations(
        "calc.py",
        minus=("a + b", "a - b"),
        late=("return 1", "return 2"),
        other=("a + b", "a + b if a else [][0]"),
        broken=("def start():", "1 / 0\ndef start():"),
    )
    matrix = plain.measure(*mutants, "--engine", engine, "--repeats", "2")
    assert matrix.run["runner"] == "unittest"
    red = {
        name: {test.rpartition("test_")[2]: cell for test, cell in cells.items() if cell != "skip"}
        for name, cells in matrix.cells().items()
    }
    sums = ("add", "parts", "raises", "known")
    assert red == {
        "minus": {"add": "fail", "parts": "fail", "known": "fail"},
        "late": dict.fromkeys(sums, "error"),
        "other": {"raises": "fail"},
        "broken": dict.fromkeys((*sums, "one", "two"), "load-error"),
    }
    assert matrix.verdicts()["test_calc.Elsewhere.test_two"] == "UNMEASURED/skipped"


def test_generated_mutants_agree_with_the_reference_and_the_gate_runs(plain):
    fast = plain.measure("--repeats", "2").catches()
    assert any(fast.values())
    assert fast == plain.measure("--repeats", "2", "--engine", "reference").catches()
    plain.write({".killrate/nightly.txt": "test_calc.Sums.test_add\n"})
    assert "Ran 3 tests" in plain.killrate("gate").stderr
    plain.write({"calc.py": "def add(a, b): return 7\ndef start(): return 1\n"})
    plain.killrate("gate", code=1)


def test_a_module_that_cannot_be_imported_is_named(plain):
    plain.write({"tests/test_more.py": "import missing\n"})
    assert "No module named 'missing'" in plain.killrate("run", code=2).stderr


def test_pytest_runs_the_cases_where_it_is_installed(project):
    matrix = project.write(FILES).measure("--repeats", "1", "--operators", "binary")
    assert matrix.run["runner"] == "pytest"


def test_cases_that_leave_nothing_behind_share_a_fork(project, tmp_path):
    log = tmp_path / "processes"
    tests = f"""
        import os, unittest, calc
        class Sums(unittest.TestCase):
            def check(self):
                if calc.add(1, 1) != 2:
                    with open({str(log)!r}, "a") as file:
                        print(os.getpid(), self._testMethodName, file=file)
                    self.fail()
            test_a = test_b = test_c = test_d = test_e = test_f = check
    """
    project.write({"calc.py": FILES["calc.py"], "test_calc.py": tests})
    options = project.mutations("calc.py", minus=("a + b", "a - b"))
    project.killrate("run", "--audit", "0", "--runner", "unittest", "--repeats", "2", *options)
    runs = {tuple(line.split()) for line in log.read_text().splitlines()}
    assert len({test for _, test in runs}) == 6
    assert len({process for process, _ in runs}) < len(runs)


def test_a_case_whose_subtests_are_all_skipped_is_not_condemned(project):
    tests = """
        import calc, unittest
        class Sums(unittest.TestCase):
            def check(self, *stores):
                for store in stores:
                    with self.subTest(store):
                        if store != "memory":
                            self.skipTest("no service")
                        self.assertEqual(calc.twice(3), 6)
            def test_all(self): self.check("near", "far")
            def test_some(self): self.check("memory", "far")
    """
    project.write({"calc.py": "def twice(n):\n    return n * 2\n", "test_calc.py": tests})
    verdicts = project.measure("--runner", "unittest", "--repeats", 2).verdicts()
    assert {test.rpartition(".")[2]: verdict for test, verdict in verdicts.items()} == {
        "test_all": "UNMEASURED/skipped",
        "test_some": "KEEP",
    }
