"""State that outlives a test: rows in a database, a lost server, a full disk, and order."""

import json
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest
from harness import KILLRATE, skip_for_lack_of

MEMBERS = {
    "members.py": """
        import os
        import sqlite3
        def run(*statement):
            return sqlite3.connect(os.environ["MEMBERS"], isolation_level=None).execute(*statement)
        def add(name):
            run("insert into members values (?)", [name])
        def remove(name):
            run("delete from members where name = ?", [name])
        def names():
            return [name for (name,) in run("select name from members limit 500")]
    """,
    "test_members.py": """
        import members
        def test_none_at_first():
            assert members.names() == []
        def test_removed():
            members.add("ann")
            members.remove("ann")
            assert "ann" not in members.names()
    """,
    "check.sh": "exec python3 -B -c 'import test_members as t; "
    "t.test_none_at_first(); t.test_removed()'",
    "reset.py": "import members\nmembers.run('delete from members')\n",
}
HARMLESS = {f"limit-{n}": ("limit 500", f"limit {n}") for n in range(501, 509)}
RUNNERS = {"pytest": (), "command": ("--test-command", "sh check.sh")}


def write_members(project):
    project.write(MEMBERS).env["MEMBERS"] = path = str(project.temp / "members.db")
    with closing(sqlite3.connect(path)) as database:
        database.execute("create table members (name)")
    garbles = ('(?)", [name]', '(?)", [name + "x"]')
    finds = ("return [name for", "return ['bob'] + [name for")
    mutants = project.mutations("members.py", garbles=garbles, finds=finds, **HARMLESS)
    return (*mutants, "--jobs", "1", "--repeats", "2", "--audit", "0")


def caught(project):
    return {name for name, status in project.export().statuses().items() if status == "caught"}


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_row_that_a_mutant_leaves_stops_the_run_and_is_no_catch(project, runner):
    options = (*write_members(project), *RUNNERS[runner])
    said = project.killrate("run", *options, code=2).stderr
    assert "has begun to fail on clean code" in said
    assert "'garbles'" in said
    assert "--reset-command" in said
    assert caught(project) <= {"finds"}


@pytest.mark.parametrize("runner", RUNNERS)
def test_with_a_reset_command_the_run_goes_on_to_the_true_matrix(project, runner):
    options = (*write_members(project), *RUNNERS[runner], "--reset-command", "python3 reset.py")
    assert "passes after a reset" in project.killrate("run", *options).stderr
    assert project.export().statuses() == {
        **dict.fromkeys((*HARMLESS, "garbles"), "survived"),
        "finds": "caught",
    }


def test_a_reset_command_that_fails_is_named(project):
    options = (*write_members(project), "--reset-command", "echo no such table >&2; exit 3")
    said = project.killrate("run", *options, code=2).stderr
    assert "--reset-command" in said
    assert "no such table" in said


def write_counter(project, postgres, name):
    project.write(
        {
            "counter.py": f"""
                import os
                import sqlalchemy
                engine = sqlalchemy.create_engine(
                    "{postgres.url("").replace("ql:", "ql+psycopg:")}" + {name}
                )
                def count():
                    with engine.connect() as connection:
                        return connection.exec_driver_sql("select 1 limit 500").scalar()
            """,
            "test_counter.py": """
                import counter
                def test_count():
                    assert counter.count() == 1
            """,
        }
    )
    harmless = {f"limit-{n}": ("limit 500", f"limit {n}") for n in range(501, 521)}
    return project.mutations("counter.py", two=("select 1", "select 2"), **harmless)


def has_survivor(project):
    exported = project.start("export", "--format", "json").communicate()[0]
    return exported and any(m["status"] == "survived" for m in json.loads(exported)["mutants"])


def test_a_server_that_dies_gives_no_catch_and_the_same_command_goes_on(project, postgres):
    postgres.execute("create database app")
    command = ("run", *write_counter(project, postgres, "'app'"), "--jobs", "2", "--repeats", "2")
    with project.start(*command) as run:
        while not has_survivor(project):
            assert run.poll() is None
            time.sleep(0.05)
        postgres.kill()
        said = run.communicate()[1]
    assert run.returncode == 2, said
    assert "the tests use the database 'app', so this run has one worker" in said
    assert "a server may be gone" in said
    assert caught(project) <= {"two"}
    postgres.start()
    project.killrate(*command)
    matrix = project.export()
    assert caught(project) == {"two"}
    assert matrix.run["reused"] > 0
    assert set(matrix.verdicts().values()) == {"KEEP"}
    assert postgres.databases() == {"app"}


def test_a_database_for_each_worker_keeps_them_all(project, postgres):
    for worker in (0, 1):
        postgres.execute(f"create database app_{worker}")
    write_counter(project, postgres, "'app_' + os.environ['KILLRATE_WORKER']")
    mutants = project.mutations("counter.py", two=("select 1", "select 2"))
    assert project.measure(*mutants, "--jobs", "2", "--repeats", "1").run["jobs"] == 2


def test_a_full_disk_gives_no_catch_and_the_same_command_goes_on(project):
    private = ["unshare", "--map-root-user", "--mount"]
    mount = ["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", project.temp]
    can_mount = shutil.which("unshare") and not subprocess.run([*private, *mount]).returncode
    skip_for_lack_of([] if can_mount else ["a mount namespace"])
    project.write(
        {
            "note.py": "def size(lines):\n    return lines * 2 + 3\n",
            "test_note.py": """
                import os, shutil, tempfile, note
                def test_saves(tmp_path):
                    filler = os.environ["FILLER"]
                    if note.size(1) != 5 and not os.path.exists(filler):
                        with open(filler, "wb") as out:
                            out.write(bytes(shutil.disk_usage(tmp_path).free - 1_000_000))
                    with tempfile.TemporaryFile() as out:
                        out.write(bytes(3_000_000))
            """,
        }
    )
    run = '"$KILLRATE" run --jobs 1 --repeats 2 --operators binary,number; echo "exit $?" >&2'
    script = f'"$@" && {run}; : >"$FILLER"; {run}'
    env = {**project.env, "KILLRATE": KILLRATE, "FILLER": str(project.temp / "filler")}
    said = subprocess.run(
        [*private, "sh", "-c", script, "sh", *mount],
        cwd=project.root,
        env=env,
        capture_output=True,
        text=True,
    ).stderr
    assert "is nearly full" in said
    assert [line for line in said.splitlines() if line.startswith("exit")] == ["exit 2", "exit 0"]
    assert set(project.export().statuses().values()) == {"survived"}


BOX = {
    "box.py": """
        items = []
        def add(x):
            items.append(x)
            return len(items)
        def drain():
            out = list(items)
            items.clear()
            return out
    """,
    "test_box.py": """
        import box
        def test_drain():
            box.add("a")
            assert box.drain() == ["a"]
        def test_add():
            assert box.add("b") == 1
    """,
}


@pytest.mark.parametrize("corpus", ["written", "generated"])
def test_a_mutant_that_fails_only_in_order_is_no_survivor(project, corpus):
    project.write({**BOX, "keep.txt": "test_box.py::test_drain\n"})
    options = project.mutations("box.py", keeps=("items.clear()", "pass"))
    if corpus == "generated":
        options = ("--operators", "remove-call")
    said = project.killrate("run", *options, "--repeats", "2").stderr
    assert "'test_box.py::test_add' fails on" in said
    for _ in range(2):  # as measured, and as reused
        matrix = project.export()
        assert set(matrix.statuses().values()) - {"caught"} == {"unknown"}
        assert "TAUTOLOGY" not in str(matrix.verdicts())
        project.killrate("prove", "--keep-list", "keep.txt", code=2)
        project.killrate("run", *options, "--repeats", "2")


def test_a_run_in_order_starts_with_the_first_test_that_leaves_something(project):
    log = project.temp / "runs"
    source = "seen = []\ndef note():\n    seen.append(1)\ndef quiet():\n    len([1])\n"
    tests = f"""
        import lib
        def ran(name): print(name, file=open("/proc/self/root{log}", "a"))
        def test_before(): ran("before")
        def test_note(): lib.note()
        def test_quiet(): lib.quiet()
        def test_after(): ran("after")
        """
    project.write({"lib.py": source, "test_a.py": tests})
    matrix = project.measure("--operators", "number", "--audit", "0")
    assert set(matrix.statuses().values()) == {"survived"}
    runs = log.read_text().split()
    assert runs.count("after") == runs.count("before") + 1  # for `note`, and not for `quiet`


def test_tidy_tests_that_each_need_a_fork_of_their_own_need_no_run_in_order(project):
    """Each collects the garbage of the one before, so its path differs in a shared fork."""
    log = project.temp / "runs"
    source = "def one():\n    len([1])\n    return 1\nclass Litter:\n    def __del__(self): pass\n"
    tests = f"""
        import gc, lib
        def ran(name): print(name, file=open("/proc/self/root{log}", "a"))
        def litter(): gc.collect(); it = lib.Litter(); it.me = it
        def test_before(): ran("before")
        def test_one(): litter(); assert lib.one() == 1
        def test_two(): litter(); assert lib.one() == 1
        def test_three(): litter(); assert lib.one() == 1
        def test_after(): ran("after")
        """
    project.write({"lib.py": source, "test_a.py": tests})
    matrix = project.measure("--operators", "number", "--audit", "0", "--jobs", "1")
    assert list(matrix.statuses().values()) == ["survived", "caught"]
    runs = log.read_text().split()
    assert runs.count("after") == runs.count("before")


CACHED = "import functools\n@functools.lru_cache({})\ndef get(n):\n    return {}\n"
RANDOM = "import random\nmade = random.Random({})\ndef get(n):\n    return made.random()\n"
URL = "import functools, urllib.parse as p\nsplit = {}\ndef get(n):\n    split(str(n))\n"
CONTEXT = "import contextvars\nnow = contextvars.ContextVar('now')\ndef get(n):\n    {}\n"
# Whether a later test could tell that `get` was called.
LEFT_BEHIND = {
    "values in the cache of a pure function": (CACHED.format("None", "abs(n), str(n)"), False),
    "values in a limited cache": (CACHED.format("8", "n and get(n - 1)"), False),
    "a list in a cache": (CACHED.format("None", "[n]"), True),
    "a list in a limited cache": (CACHED.format("8", "[n]"), True),
    "the cache of a function that reads a global": (
        CACHED.format("None", "n + len(__name__)"),
        True,
    ),
    "a cache that is asked its size": (
        CACHED.format("None", "n") + "size = get.cache_info\n",
        True,
    ),
    "a cache of Python's": (URL.format("p.urlsplit"), False),
    "the project's cache of a function of Python's": (
        URL.format("functools.lru_cache(None)(p.parse_qs)"),
        True,
    ),
    "a context variable that is set back": (CONTEXT.format("now.reset(now.set(n))"), False),
    "a context variable that stays set": (CONTEXT.format("now.set(n)"), True),
    "an unseeded generator": (RANDOM.format(""), False),
    "a seeded generator": (RANDOM.format("1"), True),
    "a generator that the test seeds": (RANDOM.format("").replace("random()", "seed(n)"), True),
}


@pytest.mark.parametrize("kind", LEFT_BEHIND)
def test_only_what_a_later_test_could_notice_needs_a_run_in_order(project, kind):
    log, (source, shows) = project.temp / "runs", LEFT_BEHIND[kind]
    tests = f"""
        import helper, lib
        def ran(name): print(name, file=open("/proc/self/root{log}", "a"))
        def test_before(): ran("before")
        def test_get(): lib.quiet(); helper.get(2)
        def test_after(): ran("after")
        """
    project.write(
        {"lib.py": "def quiet():\n    len([1])\n", "helper.py": source, "test_a.py": tests}
    )
    matrix = project.measure("--operators", "number", "--source", "lib.py", "--audit", "0")
    assert list(matrix.statuses().values()) == ["survived"]
    runs = log.read_text().split()
    assert runs.count("after") - runs.count("before") == shows


SHARED_ITEMS = {
    "pytest": """
        import pytest
        from box import drain
        @pytest.fixture(scope="module")
        def items(): return []
        def test_drain(items): items.append(1); assert drain(items) == 1
        def test_plain(): assert drain([]) == 0
        def test_then_empty(items): assert not items
    """,
    "unittest": """
        import unittest
        from box import drain
        items = []
        def tearDownModule(): items[:] = []
        class Box(unittest.TestCase):
            def test_drain(self): items.append(1); assert drain(items) == 1
            def test_plain(self): assert drain([]) == 0
            def test_then_empty(self): assert not items
    """,
}


@pytest.mark.parametrize("runner", SHARED_ITEMS)
def test_what_a_mutant_leaves_in_shared_set_up_is_met_in_order(project, runner):
    source = "def drain(items):\n    count = len(items)\n    items.clear()\n    return count\n"
    project.write({"box.py": source, "test_box.py": SHARED_ITEMS[runner]})
    options = project.mutations("box.py", keeps=("items.clear()", "pass"))
    said = project.killrate("run", *options, "--runner", runner, "--repeats", "2").stderr
    assert "test_then_empty' fails on" in said


DESK = {
    "desk.py": """
        guests = []
        def sign_in(name):
            guests.append(name)
        def fee(nights):
            return nights * 40
    """,
    "test_a.py": """
        import desk
        def test_fee():
            assert desk.fee(2) == 80
        def test_hollow():
            desk.fee(1)
    """,
}
SIGN_IN = "import desk\ndef test_sign_in():\n    desk.sign_in('guest')\n"
COUNT = "import desk\ndef test_count():\n    assert len(desk.guests) == 1\n"


@pytest.mark.parametrize(
    ("steps", "demoted"),
    [
        ({"test_b.py": SIGN_IN + COUNT}, ["test_a.py::test_hollow"]),
        ({"test_b.py": SIGN_IN, "test_c.py": COUNT}, []),
    ],
)
def test_apply_demotes_no_test_that_a_kept_one_may_need(project, steps, demoted):
    verdicts = project.write({**DESK, **steps}).measure("--repeats", "2").verdicts()
    assert verdicts["test_b.py::test_sign_in"].startswith("TAUTOLOGY")
    applied = project.killrate("apply")
    assert "may need it" in applied.stdout + applied.stderr
    assert sorted(set(verdicts) - set(project.killrate("gate", "--list").stdout.split())) == demoted
    project.killrate("gate")


@pytest.mark.parametrize(
    "cases", ["CASES", "list(CASES)", "[(*case,) for case in CASES]", "sorted(CASES)"]
)
def test_ids_that_shift_with_the_hash_seed_are_not_demoted(project, cases):
    project.write(
        {
            "post.py": 'def fee(kind):\n    return 9 if kind == "crate" else 1\n',
            "test_post.py": f"""
                import pytest
                from post import fee
                CASES = {{("crate", 9), *((kind, 1) for kind in "abcdefg")}}
                @pytest.mark.parametrize("case", {cases})
                def test_fee(case):
                    assert fee(case[0]) == case[1]
            """,
        }
    )
    project.measure("--operators", "number")
    project.killrate("select", "--lossless", "--no-run", "-o", project.temp / "keep.txt")
    project.killrate("apply", "--keep-list", project.temp / "keep.txt")
    kept = project.killrate("gate", "--list").stdout.split()
    assert len(kept) == (2 if cases == "sorted(CASES)" else 8)


@pytest.mark.parametrize(
    "header",
    [
        "# Generated by Django 5.2 on 2025-05-01 09:00",
        '"""Add stock\n\nRevision ID: 1a31ce608336\nRevises:\n"""',
        "# This file is automatically generated.",
    ],
)
def test_generated_files_are_not_mutated(project, header):
    code = "\ndef size():\n    return 1\n"
    project.write({"made.py": (header + code).encode(), "own.py": code, "test_own.py": ""})
    assert {m["edits"][0]["file"] for m in project.json("mutants")["mutants"]} == {"own.py"}


def test_cases_from_a_set_that_each_process_orders_anew_get_their_cells(project):
    """An object's hash is its address, as that of None was before Python 3.12."""
    tests = """
        import os, pytest
        from fees import fee
        class Note:
            def __hash__(self): return os.getpid()
        @pytest.mark.parametrize("nights, note", {(n, Note()) for n in range(1, 7)})
        def test_fee(nights, note): assert fee(nights) == 40 * nights
    """
    project.write({"fees.py": "def fee(nights):\n    return nights * 40\n", "test_fees.py": tests})
    matrix = project.measure("--operators", "arithmetic", "--repeats", "3")
    [row] = matrix.cells().values()
    assert list(row.values()) == ["fail"] * 6


def test_cases_that_need_another_file_are_not_each_tried_in_new_processes(project, tmp_path):
    log = tmp_path / "failures"
    tests = f"""
        import os, pytest, lib
        @pytest.mark.parametrize("number", range(10))
        def test_needs_a(number):
            if not lib.table:
                os.mkdir(f"{log}/{{os.urandom(8).hex()}}")
                raise KeyError("a")
        @pytest.mark.parametrize("number", range(3))
        def test_hash(number):
            assert os.environ["PYTHONHASHSEED"] != "0"
    """
    log.mkdir()
    first = "import lib\nlib.table['a'] = 1\ndef test_a(): assert lib.two() == 2\n"
    lib = "table = {}\ndef two():\n    return 2\n"
    project.write({"lib.py": lib, "test_a.py": first, "test_b.py": tests})
    verdicts = project.measure("--repeats", "2", "--jobs", "1").verdicts()
    needy, flaky = ["UNMEASURED/order-dependent"], ["QUARANTINE/flaky"]
    assert [verdicts[test] for test in sorted(verdicts)] == ["KEEP", *flaky * 3, *needy * 10]
    assert len(list(log.iterdir())) < 20
