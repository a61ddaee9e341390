"""A small shop with a test of every verdict, and helpers for the tests of the gate."""

import datetime

SHOP = {
    "pytest.ini": "[pytest]\npythonpath = .\n",
    ".gitignore": "__pycache__/\n.pytest_cache/\n",
    "shop.py": """
        FEE = 5


        def total(price, count):
            return price * count


        def shipping(weight):
            return FEE + weight


        def is_free(amount):
            return amount >= 100
        """,
    "test_shop.py": """
        import time

        import shop


        def test_total():
            assert shop.total(3, 4) == 12


        def test_total_slowly():
            time.sleep(0.03)
            assert shop.total(2, 5) == 10


        def test_shipping():
            assert shop.shipping(2) == 7


        def test_shipping_runs():
            assert shop.shipping(1) is not None
        """,
}
TOTAL, SLOW, SHIPPING, WEAK = (
    f"test_shop.py::test_{name}" for name in ("total", "total_slowly", "shipping", "shipping_runs")
)


def in_days(days):
    return str(datetime.date.today() + datetime.timedelta(days))


def edit(project, name, old, new):
    path = project.root / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def append(project, name, text):
    with (project.root / name).open("a") as file:
        file.write(text)


def gated(project, *arguments):
    return set(project.killrate("gate", "--list", *arguments).stdout.splitlines())


def listed(project, name):
    return (project.root / ".killrate" / name).read_text().splitlines()


def snapshot(project):
    """Every file but the caches, with its content."""
    return {
        str(path.relative_to(project.root)): path.read_bytes()
        for path in project.root.rglob("*")
        if path.is_file() and not any("cache" in part for part in path.parts[-2:])
    }


def failing_on_run(project, number):
    """A test that fails on its run of that number, and the file that gets a byte for each run."""
    counter = project.root.parent / "runs"
    source = f"""

def test_flaky():
    with open({str(counter)!r}, "a") as runs:
        runs.write("x")
        assert runs.tell() != {number}
    assert shop.total(2, 3) == 6
"""
    return source, counter
