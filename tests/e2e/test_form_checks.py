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
