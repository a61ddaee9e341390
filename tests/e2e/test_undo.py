"""Where a passing test leaves a simple change, it is undone, and the next test shares the fork."""

import pytest

# The state, how `is_new` looks at it, and how it changes it.
CHANGES = {
    "a dict": ("seen = {}", "not seen", "seen[n, 1] = n"),
    "a list": ("seen = [1, 2]", "seen == [1, 2]", "seen.insert(1, n)"),
    "a global": ("seen = 0", "not seen", "globals()['seen'] = n"),
    "a class": ("class Seen: old = 0", "not Seen.old", "Seen.old = Seen.new = n"),
    "an object": ("class Seen: old = 0\nseen = Seen()", "not seen.old", "seen.old = n"),
    "a closure": (
        "def make(n=0): return lambda: n\nseen = make()",
        "not seen()",
        "seen.__closure__[0].cell_contents = n",
    ),
}
NAMES = "abcdefgh"


def measure(project, log, state, is_new, change):
    """The red tests on a mutant that all pass alone, and the most that shared a process on it."""
    source = f"{state}\ndef is_new(n):\n    new = {is_new}\n    {change}\n    return new\n"
    tests = f"""
        import pytest, lib
        @pytest.mark.parametrize("name", "{NAMES}")
        def test_it(name):
            if lib.two() != 2:
                with open({str(log)!r}, "a") as file:
                    print(vars(__import__("copyreg")).setdefault("first", name), name, file=file)
                assert lib.is_new(5)
    """
    project.write({"lib.py": f"{source}def two():\n    return 2\n", "test_lib.py": tests})
    options = project.mutations("lib.py", three=("return 2", "return 3"))
    [row] = project.measure(*options, "--repeats", "2", "--jobs", "1").cells().values()
    # The run in order comes after these, and makes cells unknown.
    runs = [line.split() for line in log.read_text().splitlines()]
    processes = [process for process, _ in runs[: len(NAMES)]]
    red = [test for test, outcome in row.items() if outcome != "unknown"]
    return red, max(map(processes.count, processes))


@pytest.mark.parametrize("kind", CHANGES)
def test_a_simple_change_is_undone(project, tmp_path, kind):
    red, most = measure(project, tmp_path / "log", *CHANGES[kind])
    assert not red and most > 2


def test_what_a_library_keeps_of_a_change_fails_no_test(project, tmp_path):
    change = "seen.append(n); __import__('copyreg').dispatch_table[complex] = None"
    is_new = "__import__('copyreg').dispatch_table[complex] is not None"
    red, _ = measure(project, tmp_path / "log", "seen = []", is_new, change)
    assert not red


def test_nothing_is_undone_beside_a_connection(project, tmp_path):
    state = "import sqlite3\nseen = []\nconnection = sqlite3.connect(':memory:')"
    red, most = measure(project, tmp_path / "log", state, "not seen", "seen.append(n)")
    assert not red and most == 1
