"""Bad usage and bad projects end with exit 2, the cause and a next step."""

import sys

import pytest

CODE = {"calc.py": "def one():\n    return 1\n"}
TESTS = {"test_calc.py": "import calc\ndef test_one():\n    assert calc.one() == 1\n"}
CONFIG = ".killrate/config.yaml"
WHOLE = {**CODE, **TESTS}


@pytest.mark.parametrize(
    ("files", "arguments", "cause", "step"),
    [
        ({}, ["run"], "found no tests", "--runner"),
        (CODE, ["run"], "found no tests", "without killrate"),
        (TESTS, ["run"], "found no mutants", "--source"),
        (
            {**CODE, "test_calc.py": "import absent"},
            ["run"],
            "No module named 'absent'",
            "--python",
        ),
        ({**WHOLE, "conftest.py": "1 / 0"}, ["run"], "ZeroDivisionError", "--python"),
        (WHOLE, ["run", "--", "--no-such"], "--no-such", "mend"),
        ({**CODE, "test_calc.py": "def test_no(): assert 0"}, ["run"], "no test passes", "first"),
        ({**CODE, "test_calc.py": "def test_idle(): pass"}, ["run"], "see none", "--source"),
        (WHOLE, ["run", "--python", "absent/python"], "absent/python", "PATH"),
        (WHOLE, ["run", "--job", "2"], "no option '--job'", "--jobs"),
        (WHOLE, ["run", "--jobs", "0"], "--jobs cannot be '0'", "at least 1"),
        (WHOLE, ["run", "--engine"], "needs a value", "fast|reference"),
        (WHOLE, ["run", "--runner", "nose"], "no runner is called", "pytest"),
        (WHOLE, ["run", "--operators", "boundry"], "'boundry'", "boundary"),
        (WHOLE, ["run", "--source", "lib"], "does not exist", "below"),
        (WHOLE, ["run", "--only", "x"], "no mutant is called", "killrate mutants"),
        (WHOLE, ["rnak"], "no command", "killrate rank"),
        (WHOLE, ["rank"], "nothing is measured", "killrate run"),
        (
            {**WHOLE, CONFIG: "jobs: 1\nrepeat: 3\n"},
            ["rank"],
            ":2: unknown key 'repeat'",
            "repeats",
        ),
        ({**WHOLE, CONFIG: "jobs: many\n"}, ["run"], ":1: --jobs cannot be", "number"),
        ({**WHOLE, CONFIG: "jobs: 1\njobs: 2\n"}, ["run"], "given twice", "key: value"),
        ({**WHOLE, CONFIG: "jobs:1\n"}, ["run"], "holds no keys", "space after"),
        ({**WHOLE, CONFIG: "rank:\n  jobs: 1\n"}, ["run"], "unknown key 'jobs'", ""),
    ],
)
def test_refusal(project, files, arguments, cause, step):
    result = project.write(files).killrate(*arguments, code=2)
    message, _, hint = result.stderr.partition("\nhint: ")
    assert cause in message
    assert hint
    assert step in hint
    assert not result.stdout


def test_a_failed_import_shows_none_of_killrates_own_frames(project):
    project.write({**WHOLE, "conftest.py": "import needy", "needy.py": "import absent"})
    message = project.killrate("run", "--quick", code=2).stderr
    assert "needy.py" in message and "killrate_adapter" not in message


def test_a_python_without_pytest_is_named(project):
    bare = (
        project.write({**WHOLE, "bare": f'#!/bin/sh\nexec {sys.executable} -S "$@"\n'}).root
        / "bare"
    )
    bare.chmod(0o755)
    assert "pytest is not installed" in project.killrate("run", "--python", bare, code=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_config_is_read_as_people_save_it(project, encoding):
    text = "# ours\r\nsource: [lib]\r\nbudget_ms: 5\r\nmutants:\r\n  operators: number\r\n"
    project.write(
        {**WHOLE, "lib/two.py": "def two():\n    return 2\n", CONFIG: text.encode(encoding)}
    )
    listed = project.killrate("mutants", cwd="lib").stdout.splitlines()[1:]
    assert [line.split()[1:3] for line in listed] == [["constant", "lib/two.py:2"]]
    assert "calc.py" in project.killrate("mutants", "--source", "calc.py").stdout
