"""Tests that misbehave get the right outcome, and harm neither other cells nor the machine."""

import os
import signal
import sys
import time
from pathlib import Path

import pytest

MODES = [
    "hang",
    "sleep",
    "deadlock",
    "memory",
    "segfault",
    "exit",
    "stdin",
    "flood",
    "latin",
    "write",
    "orphan",
]
SUITE = """
    import ctypes, os, subprocess, sys, time
    import pytest
    import flag

    def misbehave(mode):
        if mode == "hang":
            while True: pass
        if mode == "sleep":
            time.sleep(1000)
        if mode == "deadlock":
            lock = __import__("threading").Lock()
            lock.acquire(), lock.acquire()
        if mode == "memory":
            hoard = []
            while True: hoard.append(bytes(10**7))
        if mode == "segfault":
            ctypes.string_at(0)
        if mode == "exit":
            os._exit(0)
        if mode == "stdin":
            input()
        if mode == "flood":
            while True: print("x" * 1000)
        if mode == "latin":
            os.write(1, b"caf\\xe9\\xff")
            os.write(2, "caf\\xe9".encode("utf-16"))
        if mode == "write":
            open("litter.txt", "w").close()
            open("data.txt", "w").write("spoilt")
            os.remove("flag.py")
        if mode == "orphan":
            subprocess.Popen(["sleep", "1000"], start_new_session=True)

    @pytest.mark.parametrize("mode", MODES)
    def test_unruly(mode):
        if flag.is_set():
            misbehave(mode)

    def test_bystander():
        flag.is_set()
        assert open("data.txt").read() == "whole" and not os.path.exists("litter.txt")
"""


def files_of(project):
    return {
        path: path.read_bytes()
        for path in project.root.rglob("*")
        if path.is_file() and ".killrate-cache" not in path.parts
    }


def processes_in(project):
    """Those that work in one of the project's copies."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if os.readlink(entry / "cwd").startswith(str(project.temp)):
                found.append(int(entry.name))
        except OSError:
            continue
    return found


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def write_suite(project, modes):
    project.write(
        {
            "flag.py": "def is_set():\n    return False\n",
            "data.txt": "whole",
            "test_unruly.py": SUITE.replace("MODES", repr(modes)),
        }
    )


@pytest.mark.parametrize(
    "corpus",
    [
        ["--operators", "truth"],
        ["--mutations", "mutations.json"],
        pytest.param(["--operators", "truth", "--engine", "reference"], marks=pytest.mark.heavy),
    ],
    ids=["swapped", "on-disk", "reference"],
)
def test_each_gets_its_outcome(project, corpus):
    write_suite(project, MODES)
    project.mutations("flag.py", set=("False", "True"))
    before = files_of(project)
    (cells,) = project.measure("--repeats", "2", *corpus).cells().values()
    assert {name.partition("[")[2][:-1]: outcome for name, outcome in cells.items()} == {
        "hang": "timeout",
        "sleep": "timeout",
        "deadlock": "timeout",
        "memory": "memory",
        "segfault": "crash",
        "exit": "crash",
        "stdin": "error",
        "flood": "timeout",
    }
    assert files_of(project) == before
    assert not processes_in(project)
    assert not list(project.temp.iterdir())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "sigkill"])
def test_nothing_outlives_a_stopped_run(project, stop):
    write_suite(project, ["orphan"])
    with (project.root / "test_unruly.py").open("a") as file:
        file.write(
            "def test_stuck():\n    if flag.is_set():\n        misbehave('orphan')\n"
            "        open(os.environ['TMPDIR'] + '/stuck', 'w').close()\n"
            "        misbehave('sleep')\n"
        )
    before = files_of(project)
    with project.start("run", "--operators", "truth", "--repeats", "2", "--timeout", "500") as run:
        wait_until(lambda: run.poll() is not None or list(project.temp.glob("*/*/tmp/stuck")))
        assert len(processes_in(project)) >= 2
        os.killpg(run.pid, stop)
        assert run.wait() == (130 if stop == signal.SIGINT else -stop)
    wait_until(lambda: not processes_in(project))
    assert files_of(project) == before
    assert bool(list(project.temp.iterdir())) == (stop == signal.SIGKILL)
    project.killrate(
        "run", "--operators", "truth", "--repeats", "2", "--audit", "0", "--", "-k", "bystander"
    )
    assert not list(project.temp.iterdir())


def test_a_test_that_crashes_on_clean_code_hides_no_other(project):
    project.write(
        {
            "calc.py": "def one():\n    return 1\n",
            "test_calc.py": """
                import os, time, calc
                def test_dies(): os._exit(0)
                def test_stalls(): time.sleep(1000)
                def test_one(): assert calc.one() == 1
            """,
        }
    )
    assert project.measure("--repeats", "2", "--timeout", "2").verdicts() == {
        "test_calc.py::test_one": "KEEP",
        "test_calc.py::test_dies": "QUARANTINE/broken",
        "test_calc.py::test_stalls": "QUARANTINE/broken",
    }


def test_a_hang_ends_at_its_limit_of_calls_and_much_work_is_no_hang(project):
    log = project.temp / "steps"
    source = """
        def step(): pass
        def is_endless(): return False
        def is_long(): return False
    """
    tests = f"""
        import pytest, lib
        LOG = "/proc/self/root{log}"
        @pytest.mark.parametrize("name", "abcd")
        def test_it(name):
            for count in range(10**9 if lib.is_endless() else 5000 * lib.is_long()):
                lib.step()
                if count == 4000 and lib.is_endless():
                    print(name, file=open(LOG, "a"))
    """
    project.write({"lib.py": source, "test_lib.py": tests})
    # Hand-written mutants come after the clean runs, which count the calls.
    edits = {f: (f"{f}(): return False", f"{f}(): return True") for f in ("is_endless", "is_long")}
    options = project.mutations("lib.py", **edits)
    cells = project.measure(*options, "--repeats", "2", "--jobs", "1").cells()
    rows = {name: list(row.values()) for name, row in cells.items()}
    assert rows == {"is_endless": ["timeout"] * 4, "is_long": []}
    if (3, 11, 7) <= sys.version_info < (3, 13):  # other releases may hide calls
        assert len(set(log.read_text().split())) < 4  # only a confirmation gets so far


def test_a_slow_test_that_fills_the_memory_beside_a_hang_gets_no_kill(project):
    tests = """
        import time, lib
        def test_spins():
            while lib.is_endless(): pass
        def test_hoards():
            time.sleep(0.2)
            hoard = []
            while lib.is_endless(): hoard.append(b"x" * 20_000)
    """
    project.write({"lib.py": "def is_endless(): return False\n", "test_lib.py": tests})
    options = ("--operators", "truth", "--repeats", "2", "--jobs", "1", "--memory", "400")
    (cells,) = project.measure(*options).cells().values()
    assert cells == {"test_lib.py::test_spins": "timeout", "test_lib.py::test_hoards": "memory"}
