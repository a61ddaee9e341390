"""A small project for the tests of reuse, shards and clusters. Its tests depend on their files in
several ways, and note each of their runs in the file that KILLRATE_TEST_LOG names."""

import time

FILES = {
    "pytest.ini": "[pytest]\n",
    "prices.py": """
        def total(amount, count):
            return amount * count + 2


        def is_free(amount):
            return amount > 50
        """,
    "names.py": """
        from pathlib import Path


        def greeting(known):
            if known:
                return "hello"
            return Path(__file__).with_name("fallback.txt").read_text()
        """,
    "fallback.txt": "hello",
    "cases.txt": "3 4 14\n",
    "conftest.py": """
        import os
        import time

        import pytest

        OFFSET = 1


        @pytest.fixture
        def above():
            return 50 + OFFSET


        @pytest.fixture(autouse=True)
        def noted(request):
            if "KILLRATE_TEST_LOG" in os.environ:
                with open(os.environ["KILLRATE_TEST_LOG"], "a") as log:
                    log.write(request.node.name + "\\n")
            time.sleep(float(os.environ.get("KILLRATE_TEST_PAUSE", 0)))
        """,
    "test_prices.py": """
        from pathlib import Path

        from prices import is_free, total


        def test_total():
            for line in Path(__file__).with_name("cases.txt").read_text().splitlines():
                amount, count, expected = map(int, line.split())
                assert total(amount, count) == expected


        def test_free(above):
            assert is_free(above)


        def test_nothing():
            is_free(1)
        """,
    "test_names.py": """
        from names import greeting


        def test_greeting():
            assert greeting(True) == "hello"
        """,
}
QUICK = ("--repeats", "2", "--audit", "0")


def findings(matrix):
    """All of a matrix that does not depend on timing, in its order."""
    kept = ("verdict", "reason", "stability", "kills", "catches", "unique", "reached")
    tests = {name: [test[key] for key in kept] for name, test in matrix.tests.items()}
    return tests, list(matrix.mutants.values())


def edit(project, name, old, new):
    path = project.root / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def wait_for(condition, seconds=120):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.03)
    return value


def rows_done(project, *store):
    """How many finished mutants the store holds, while a run may be writing to it."""
    with project.start("export", "--format", "json", *store) as process:
        return process.communicate()[0].replace(" ", "").count('"complete":true')
