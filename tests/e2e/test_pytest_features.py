"""What passes under pytest is measured, with the outcome that pytest gives."""

import tempfile

import pytest

CALC = "def square(n):\n    return n * n\n"
WRONG_SUM = "--operators", "binary", "--repeats", "2"


@pytest.mark.parametrize("marker", ["flaky", "forked", "random_order"])
def test_the_marker_of_a_plugin_that_is_turned_off_stays_valid(project, marker):
    plugin = "pytest_forked" if marker == "forked" else marker
    project.write(
        {
            "calc.py": CALC,
            "pytest.ini": f"[pytest]\naddopts = --strict-markers -p {plugin}\n",
            f"{plugin}.py": f"""
                def pytest_configure(config):
                    config.addinivalue_line("markers", "{marker}")
            """,
            "test_calc.py": f"""
                import calc, pytest

                @pytest.mark.{marker}
                def test_three():
                    assert calc.square(3) == 9
            """,
        }
    )
    assert project.measure(*WRONG_SUM).verdicts() == {"test_calc.py::test_three": "KEEP"}


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_subtests_skip_their_test_only_if_they_are_all_skipped(project, engine):
    tests = """
        import calc, pytest, unittest

        def test_fixture(subtests):
            with subtests.test():
                assert calc.square(3) == 9
            with subtests.test():
                pytest.skip()

        def test_fixture_none(subtests):
            for _ in range(2):
                with subtests.test():
                    calc.square(3), pytest.skip()

        class Cases(unittest.TestCase):
            def test_none(self):
                for skip in (self.skipTest, pytest.skip):
                    with self.subTest():
                        calc.square(3), skip("not here")

            def test_one(self):
                with self.subTest():
                    self.skipTest("not here")
                with self.subTest():
                    self.assertEqual(calc.square(3), 9)
                with self.subTest():
                    pytest.skip()

            def test_whole(self):
                with self.subTest():
                    calc.square(3)
                self.skipTest("not here")
    """
    project.write({"calc.py": CALC, "test_calc.py": tests})
    assert project.measure(*WRONG_SUM, "--engine", engine).verdicts() == {
        "test_calc.py::test_fixture": "KEEP",
        "test_calc.py::test_fixture_none": "UNMEASURED/skipped",
        "test_calc.py::Cases::test_none": "UNMEASURED/skipped",
        "test_calc.py::Cases::test_one": "KEEP",
        "test_calc.py::Cases::test_whole": "UNMEASURED/skipped",
    }


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_a_pool_that_starts_new_interpreters_sees_the_mutant(project, method):
    tests = f"""
        import calc, multiprocessing

        def test_pool():
            with multiprocessing.get_context("{method}").Pool(1) as pool:
                assert pool.apply(calc.square, [3]) == 9

        def test_second_pool():
            test_pool()
    """
    project.write({"calc.py": CALC, "test_calc.py": tests})
    with tempfile.TemporaryDirectory() as short:  # the path of a socket has a limit
        project.env["TMPDIR"] = short
        matrix = project.measure(*WRONG_SUM)
    assert list(matrix.cells().values()) == [
        {"test_calc.py::test_pool": "fail", "test_calc.py::test_second_pool": "fail"}
    ]


def test_a_test_that_drops_stdout_breaks_no_later_one(project):
    tests = """
        import calc, sys

        def test_exit():
            del sys.stdout
            assert calc.square(3) == 9

        def test_print():
            sys.stdout.write("squaring")
            assert calc.square(3) == 9
    """
    project.write({"calc.py": CALC, "test_calc.py": tests})
    assert set(project.measure(*WRONG_SUM, "--jobs", "1").verdicts().values()) == {"KEEP"}
