"""A Python test that checks how the source is written earns no catch from a mutant's spelling."""

import pytest

FILES = {
    "log.py": """
        seen = []


        def add(n):
            seen.append(n)
            return n + 1
    """,
    "test_log.py": """
        import subprocess
        import sys
        from pathlib import Path

        import log

        def test_style():
            assert "pass" not in Path("log.py").read_text()

        def test_linter():
            assert subprocess.run(["grep", "-q", "pass", "log.py"]).returncode

        def test_both():
            assert log.add(1) == 2 and "pass" not in Path("log.py").read_text()

        def test_child():
            subprocess.run([sys.executable, "-c", "import log; assert log.add(1) == 2"], check=True)
    """,
}


@pytest.mark.parametrize("engine", ["fast", pytest.param("reference", marks=pytest.mark.heavy)])
def test_a_form_check_catches_nothing_and_a_child_process_still_does(project, engine):
    corpus = project.write(FILES).mutations(
        "log.py", spelt=("seen.append(n)", "pass"), wrong=("n + 1", "n - 1")
    )
    run = project.killrate("run", *corpus, "--repeats", 1, "--audit", 0, "--engine", engine)
    assert run.stderr.count("checks how the source is written") == 3
    both = {"test_log.py::test_both": "unknown"}
    assert project.export().cells() == {
        "spelt": both,
        "wrong": {**both, "test_log.py::test_child": "error"},
    }


@pytest.mark.parametrize("at_load", ["import calc", ""], ids=["imported", "imported-by-the-test"])
def test_a_test_that_reads_no_source_costs_no_load_of_untidy_files(project, at_load):
    """Its first kill comes before its lone run. The untidy statement makes the file far longer."""
    numbers = range(6)
    code = "".join(f"def add_{n}(a):\n    return a + {n + 1}\n" for n in numbers)
    tests = "".join(
        f"def test_{n}():\n    import calc\n    assert calc.add_{n}(1) == {n + 2}\n"
        for n in numbers
    )
    log = project.temp / "untidy"
    watch = f"if os.path.getsize('calc.py') > {len(code) + 60}:\n    open({str(log)!r}, 'w')\n"
    project.write({"calc.py": code, "test_calc.py": f"import os\n{watch}{at_load}\n{tests}"})
    matrix = project.measure("--quick", "--audit", 0, "--max-time", "5m")
    assert set(matrix.verdicts().values()) == {"KEEP"}
    assert not log.exists()
