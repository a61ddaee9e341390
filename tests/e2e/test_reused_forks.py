"""A fork goes back to how it began after a test, or else it ends. No later test can tell."""

import os
import re

import pytest

LINUX = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
pytestmark = pytest.mark.skipif(LINUX < (6, 7), reason="forks are reused only from Linux 6.7")

# What is made at load, whether it is still new, and how a test spoils it.
PUT_BACK = {
    "a library's object": ("", "not hasattr(copyreg, 'seen')", "copyreg.seen = 1"),
    "an import": ("", "'_codecs_jp' not in sys.modules", "import _codecs_jp"),
    "a database in memory": (
        "db = sqlite3.connect(':memory:'); db.execute('create table t (n)')",
        "not db.execute('select * from t').fetchall()",
        "db.executemany('insert into t values (?)', zip(range(9999))); db.commit()",
    ),
    "much memory": ("rows = []", "not rows", "rows.extend([n] for n in range(50_000))"),
    "a large block": (
        "blocks = [b'x' * 3_000_000]",
        "blocks[0].count(b'x') == 3_000_000",
        "assert not any(bytes(3_000_000))",
    ),
    "discarded pages": (
        "pages = mmap.mmap(-1, 8192, mmap.MAP_PRIVATE); pages[5000] = 7",
        "pages[5000] == 7",
        "pages.madvise(mmap.MADV_DONTNEED)",
    ),
    "C's environment": ("", "not libc.getenv(b'SEEN')", "os.putenv('SEEN', '1')"),
    "a descriptor": ("", "not os.path.exists('/proc/self/fd/77')", "os.dup2(0, 77)"),
    "a place in a file": ("file = open(__file__, 'rb', 0)", "not file.tell()", "file.read()"),
    "a lock": (
        "file = open(__file__)",
        "'lock:' not in open(f'/proc/self/fdinfo/{file.fileno()}').read()",
        "fcntl.lockf(file, fcntl.LOCK_SH)",
    ),
    "a timer": ("", "not signal.getitimer(signal.ITIMER_REAL)[0]", "signal.alarm(500)"),
    "an ignored signal": (
        "",
        "libc.signal(signal.SIGUSR1, 0) == 0",
        "signal.signal(signal.SIGUSR1, signal.SIG_IGN)",
    ),
    "a blocked signal": (
        "",
        "not signal.pthread_sigmask(signal.SIG_BLOCK, [])",
        "signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])",
    ),
    "a deep stack": (
        "def down(n): return n and sum(map(down, [n - 1]))",
        "sys.getrecursionlimit() < 9000",
        "sys.setrecursionlimit(9000); down(400)",
    ),
}
ENDS_THE_FORK = {
    "a thread": (
        "",
        "len(os.listdir('/proc/self/task')) == 1",
        "threading.Thread(target=time.sleep, args=[500], daemon=True).start()",
    ),
    "a child": ("", "not resource.getrusage(resource.RUSAGE_CHILDREN)[6]", "os.system(':')"),
    "the folder": ("", "os.getcwd() != '/'", "os.chdir('/')"),
    "the umask": ("", "os.umask(0o22) != 0o71", "os.umask(0o71)"),
    "a limit": (
        "",
        "resource.getrlimit(resource.RLIMIT_NOFILE)[0] != 333",
        "resource.setrlimit(resource.RLIMIT_NOFILE, (333, 333))",
    ),
    "a replaced descriptor": (
        "file = open(__file__)",
        "os.fstat(file.fileno()).st_size",
        "os.dup2(0, file.fileno())",
    ),
    "a closed mapping": ("pages = mmap.mmap(-1, 8192)", "pages[0] == 0", "pages.close()"),
    "a mapping made anew": (
        "pages = [mmap.mmap(-1, 8192)]; pages[0][0] = 7",
        "pages[0][0] == 7",
        "pages[0].close(); pages[0] = mmap.mmap(-1, 8192)",
    ),
}
MODULES = "copyreg, ctypes, fcntl, mmap, os, resource, signal, sqlite3, sys, threading, time"
COUNT = 12


def measure(project, log, state, body, limit=("--timeout", "20")):
    """The row of a mutant on which each test calls `body`, and the pids of the tests in turn."""
    source = f"import {MODULES}\nlibc = ctypes.CDLL(None)\nnumbers = set()\n{state}\n"
    source += f"def body(number):\n    numbers.add(number)\n    {body}\ndef two():\n    return 2\n"
    tests = f"""
        import os, pytest, lib
        @pytest.mark.parametrize("number", range({COUNT}))
        def test_it(number):
            if lib.two() != 2:
                with open({str(log)!r}, "a") as file:
                    print(os.getpid(), file=file)
                lib.body(number)
    """
    project.write({"lib.py": source, "test_lib.py": tests})
    options = project.mutations("lib.py", three=("return 2", "return 3"))
    matrix = project.measure(*options, *limit, "--repeats", "2", "--jobs", "1", "--audit", "0")
    [row] = matrix.cells().values()
    return {test[-2:-1]: outcome for test, outcome in row.items()}, log.read_text().split()[:COUNT]


@pytest.mark.parametrize("kind", [*PUT_BACK, *ENDS_THE_FORK])
def test_no_test_meets_what_another_left(project, tmp_path, kind):
    state, is_new, spoil = {**PUT_BACK, **ENDS_THE_FORK}[kind]
    body = f"assert {is_new}\n    {spoil}\n    assert number != 9"
    row, pids = measure(project, tmp_path / "log", state, body)
    assert row == {"9": "fail"}
    assert len(set(pids)) < COUNT / 2 if kind in PUT_BACK else len(set(pids)) == COUNT


def test_a_fork_goes_back_from_a_hang(project, tmp_path):
    body = "assert len(numbers) == 1\n    while number in (6, 7): pass"
    row, pids = measure(project, tmp_path / "log", "", body, limit=())
    assert row == {"6": "timeout", "7": "timeout"}
    assert len(set(pids[5:])) == 1


def test_a_crash_in_a_reused_fork_stands_only_if_a_new_one_has_it_too(project, tmp_path):
    log = tmp_path / "log"
    is_reused = f"open({str(log)!r}).read().split().count(str(os.getpid())) > 1"
    row, _ = measure(project, log, "", f"if number == 9 or {is_reused}: ctypes.string_at(0)")
    assert row == {"9": "crash"}


def test_each_test_draws_its_own_random_numbers(project, tmp_path):
    drawn = tmp_path / "drawn"
    body = f"print(random.random(), os.urandom(8).hex(), file=open({str(drawn)!r}, 'a'))"
    _, pids = measure(project, tmp_path / "log", "import random", body)
    words = drawn.read_text().split()
    assert len(set(words)) == len(words) and len(set(pids)) < COUNT / 2


# Each test finds the pages as they were, and then changes some at random.
PAGES = """
import random
libc.mmap.restype = ctypes.c_void_p
def fresh(at, count):
    flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | (0x10 if at else 0)  # MAP_FIXED
    return libc.mmap(ctypes.c_void_p(at), count * 4096, 3, flags, -1, ctypes.c_long(0))
start = fresh(0, 64)
for page in range(0, 64, 2):
    ctypes.memset(start + page * 4096, page + 1, 4096)
def is_new():
    return ctypes.string_at(start, 64 * 4096)[::4096] == bytes(
        0 if page % 2 else page + 1 for page in range(64)
    )
def spoil(draw):
    for _ in range(20):
        at, count = start + draw.randrange(60) * 4096, draw.randint(1, 4)
        draw.choice([
            lambda: ctypes.memset(at, 99, count * 4096),
            lambda: libc.madvise(ctypes.c_void_p(at), count * 4096, mmap.MADV_DONTNEED),
            lambda: fresh(at, count),
            lambda: ctypes.string_at(at, count * 4096),
            lambda: ctypes.memset(fresh(0, count), 1, 1),
        ])()
"""


@pytest.mark.parametrize("seed", range(3))
def test_memory_comes_back_however_it_was_written_or_given_up(project, tmp_path, seed):
    body = f"assert is_new()\n    spoil(random.Random(number * 3 + {seed}))\n    assert number != 9"
    row, pids = measure(project, tmp_path / "log", PAGES, body)
    assert row == {"9": "fail"} and len(set(pids)) < COUNT / 2
