"""Runs on a part of the matrix: --quick, --max-time and a corpus that is cut down."""

from collections import Counter

import pytest

CLIENT = """
    LIMIT = 3


    class Client:
        retries = 2

        def __init__(self, rate):
            self.rate = rate + 1

        def ping(self):
            return 7

    """ + "".join(
    f"""
        def price_{n}(self, amount):
            return amount * self.rate + {n}
    """
    for n in range(8)
)
SOUND = "".join(
    f"def test_price_{n}(client): assert client.price_{n}(5) == {15 + n}\n" for n in range(8)
)
FILES = {
    "client.py": CLIENT,
    "conftest.py": """
        import pytest
        from client import Client
        @pytest.fixture
        def client(): return Client(2)
        """,
    "test_client.py": "from client import LIMIT, Client\n"
    + SOUND
    + "def test_constant(): assert LIMIT == 3\n"
    + "def test_attribute(): assert Client(1).retries == 2\n"
    + "def test_fixture(client): assert client.rate == 3\n",
    "test_hollow.py": """
        CASES = []
        def test_true(): assert True
        def test_no_assertion(client): client.price_0(5)
        def test_ping(client): client.ping()
        def test_not_none(client): assert client.price_1(5) is not None
        def test_no_cases():
            for case in CASES:
                assert case
        """,
}
# The limit takes the place of the budget, so that a busy machine changes nothing.
QUICK = ("--quick", "--max-time", "10m")


def condemned(matrix):
    return {name for name, verdict in matrix.verdicts().items() if "TAUTOLOGY" in verdict}


def test_quick_gives_the_verdicts_of_the_whole_run_and_each_reuses_the_other(project):
    quick = project.write(FILES).measure(*QUICK)
    assert quick.run["partial"]
    assert "unknown" in quick.statuses().values()
    assert condemned(quick) == {name for name in quick.tests if name.startswith("test_hollow")}
    assert all(test["estimated"] for test in quick.tests.values())
    assert "estimated" in quick.tests["test_hollow.py::test_not_none"]["notes"]
    assert "~" in project.killrate("rank").stdout.splitlines()[1]
    assert "estimate " in project.killrate("why", "test_price_3").stdout

    whole = project.measure()
    assert not whole.run["partial"]
    assert whole.run["reused"]
    assert whole.verdicts() == quick.verdicts()
    assert not any(test["estimated"] for test in whole.tests.values())
    for name, test in quick.tests.items():
        assert test["kills"] <= whole.tests[name]["kills"]
    assert project.measure(*QUICK).run["measured"] == 0
    assert project.measure("--fresh", "--engine", "fast").cells() == whole.cells()


def test_a_check_of_what_was_made_at_import_is_not_condemned(project):
    project.write(
        {
            "cli.py": """
                def usage(name):
                    return "usage: " + name
                TEXTS = [usage("tool")]
                def show(out):
                    out.extend(TEXTS)
                    print(len(out) + 1)
                """,
            "test_cli.py": """
                from cli import show
                def test_shows():
                    show(out := ["usage: tool"])
                    assert out[-1] == "usage: tool"
                def test_prints(capsys):
                    show([])
                    assert capsys.readouterr().out == "2\\n"
                """,
        }
    )
    assert set(project.measure(*QUICK).verdicts().values()) == {"KEEP"}


def test_a_check_of_a_copy_of_the_logic_is_condemned_without_the_whole_matrix(project):
    tests = """
        from client import Client
        def price(amount): return amount * 3
        def test_price(): assert Client(2).price_0(5) == 15
        def test_copy(): assert price(5) == 15
        """
    quick = project.write({"client.py": CLIENT, "test_a.py": tests}).measure(*QUICK)
    assert quick.run["partial"]
    assert quick.verdicts() == {
        "test_a.py::test_price": "KEEP",
        "test_a.py::test_copy": "TAUTOLOGY/no-code",
    }


def test_a_test_whose_only_kill_is_a_hang_is_not_condemned(project):
    source = "def count(n):\n    while n:\n        n -= 1\n"
    tests = "import lib\ndef test_ends(): lib.count(3)\n"
    project.write({"lib.py": source, "client.py": CLIENT, "test_a.py": tests})
    quick = project.measure(*QUICK, "--operators", "number")
    assert quick.verdicts() == {"test_a.py::test_ends": "KEEP"}
    assert "timeout" in [row.get("test_a.py::test_ends") for row in quick.cells().values()]


def test_cases_find_the_mutants_at_import_that_bear_their_names(project):
    names = [f"{verb}_{noun}" for verb in ("add", "drop") for noun in ("user", "page", "label")]
    tools = "TOOLS = {}\ndef tool(function):\n    TOOLS[function.__name__] = function\n"
    tools += "".join(f"@tool\ndef {name}(size=5):\n    return size + 1\n" for name in names)
    tests = f"""
        import pytest, tools
        @pytest.mark.parametrize("name", {names})
        def test_default(name): assert tools.TOOLS[name].__defaults__ == (5,)
        """
    quick = project.write({"tools.py": tools, "test_tools.py": tests}).measure(*QUICK, "--audit", 0)
    assert quick.run["partial"]
    assert set(quick.verdicts().values()) == {"KEEP"}


def test_a_check_of_a_keyword_that_a_fixture_passes_is_not_condemned(project):
    project.write(
        {
            "users.py": """
                def first():
                    return dict(
                        is_admin=True,
                    )
                def visit(user):
                    user["visits"] = 1
            """,
            "test_users.py": """
                import pytest, users
                @pytest.fixture
                def user(): return users.first()
                def test_admin(user):
                    users.visit(user)
                    assert user.get("is_admin")
            """,
        }
    )
    matrix = project.measure(*QUICK, "--operators", "truth,number")
    assert matrix.verdicts() == {"test_users.py::test_admin": "KEEP"}


def test_a_search_serves_a_module_that_only_the_tests_import(project):
    numbers, log = range(20), project.temp / "runs"
    unshared = f"/proc/self/root{log}"  # a test that writes to a shared file gets no search
    test = "def test_{}():\n    import calc\n    note()\n    assert calc.add_{}(1) {}\n"
    project.write(
        {
            "calc.py": "".join(f"def add_{n}(a):\n    return a + {n + 1}\n" for n in numbers),
            "test_calc.py": "import os\n"
            + f"def note(): print(os.getpid(), file=open({unshared!r}, 'a'))\n"
            + "".join(test.format(n, n, f"== {n + 2}") for n in numbers)
            + test.format("weak", 0, "is not None"),
        }
    )
    verdicts = project.measure("--quick", "--audit", 0, "--jobs", 1, "--max-time", "5m").verdicts()
    assert verdicts.pop("test_calc.py::test_weak") == "TAUTOLOGY"
    assert set(verdicts.values()) == {"KEEP"}
    runs_of_forks = sorted(Counter(log.read_text().split()).values())
    assert runs_of_forks[-1] > len(numbers) + 1  # more than a run of the suite, so a search


def test_the_other_commands_work_on_a_partial_matrix(project):
    project.write(FILES).measure(*QUICK)
    project.killrate("report", "-o", "report.html")
    selected = project.killrate("select", "--lossless", "--no-run", "-o", "keep.txt")
    assert "may lose" in selected.stdout
    assert "nothing could be held out" in selected.stdout
    assert "It would probably catch" in project.json("report")["headline"]
    proof = project.json("prove", "--keep-list", "keep.txt", code=2)
    assert (proof["control"]["beats_chance"], proof["control"]["p_value"]) == (False, None)
    project.killrate("apply")
    assert all("test_hollow" not in name for name in project.json("gate", "--list")["tests"])


def test_a_report_and_a_keep_list_cost_no_cell_of_a_quick_run(project):
    quick = project.write(FILES).measure(*QUICK)
    project.killrate("report", "-o", "report.html")
    project.killrate("select", "--count", "2", "--no-run", "-o", "keep.txt")
    project.write({"by_hand.txt": "test_client.py::test_price_0\n"})
    project.killrate("prove", "--keep-list", "by_hand.txt", "--quick", "--audit", "0", code=1)
    assert project.export().verdicts() == quick.verdicts()


def test_any_other_change_drops_the_cells_of_a_quick_run(project):
    test = "import lib\ndef test_size(): assert lib.size() in (2, int(open('n.txt').read()))\n"
    project.write({"lib.py": "def size():\n    return 2\n", "test_a.py": test, "n.txt": "0"})
    options = (*QUICK, "--operators", "number")
    assert project.measure(*options).tests["test_a.py::test_size"]["kills"] == 1
    assert (
        project.write({"n.txt": "3"}).measure(*options).tests["test_a.py::test_size"]["kills"] == 0
    )


def test_a_test_without_a_verdict_stays_in_the_gate(project):
    project.write(FILES).measure("--max-time", "1x")
    assert set(project.export().verdicts().values()) == {"UNMEASURED/incomplete"}
    project.killrate("apply")
    assert len(project.json("gate", "--list")["tests"]) == len(project.export().tests)


@pytest.mark.parametrize(
    "cut",
    [("--sample", "8"), ("--operators", "return-none"), ("--source", "other.py")],
    ids=lambda cut: cut[0],
)
def test_a_corpus_that_is_cut_down_condemns_no_sound_test(project, cut):
    other = "def double(n):\n    return n + n\n"
    uses_both = "import other\ndef test_both(client): assert client.price_0(5) > other.double(0)\n"
    project.write({**FILES, "other.py": other, "test_other.py": uses_both})
    matrix = project.measure("--repeats", "2", *cut)
    assert all(name.startswith("test_hollow") for name in condemned(matrix))
    assert "UNMEASURED/thin-evidence" in matrix.verdicts().values()


def test_a_test_that_fails_alone_or_when_run_again_earns_no_kill(project):
    tests = """
        from client import Client
        ready, runs = [], []
        def test_first():
            ready.append(1)
        def test_needs_the_first():
            Client(1).price_0(1)
            assert ready
        def test_only_once():
            runs.append(Client(1).price_0(1))
            assert len(runs) == 1
        def test_never_the_first():
            ready.append(Client(1).price_0(1))
            assert len(ready) > 1
        """
    matrix = project.write({"client.py": CLIENT, "test_a.py": tests}).measure(*QUICK)
    assert [test["kills"] for test in matrix.tests.values()] == [0, 0, 0, 0]
    assert matrix.verdicts()["test_a.py::test_needs_the_first"] == "UNMEASURED/order-dependent"


def test_a_quick_proof_agrees_with_the_whole_one(project):
    project.write({**FILES, "keep.txt": "test_client.py::test_price_0\n"})
    quick = project.json("prove", "--keep-list", "keep.txt", "--quick", "--audit", "0", code=1)
    assert quick["control"]["claim"] == "partial"
    assert all(name.startswith("test_hollow") for name in condemned(project.export()))
    project.measure()
    whole = project.json("prove", "--keep-list", "keep.txt", code=1)
    findings = [{row["id"]: row["finding"] for row in proof["mutants"]} for proof in (quick, whole)]
    assert findings[0] == findings[1]
    assert {"kept", "lost"} <= set(findings[0].values())


def test_a_proof_that_runs_out_of_time_gives_a_range(project):
    source = "".join(f"def f_{n}(a):\n    return a + {n} + 1\n" for n in range(200))
    tests = """
        import time, lib
        def check(names):
            time.sleep(0.1)
            for n in names:
                assert getattr(lib, f"f_{n}")(1) == n + 2
        def test_even(): check(range(0, 200, 2))
        def test_odd(): check(range(1, 200, 2))
        """
    project.write({"lib.py": source, "test_a.py": tests, "keep.txt": "test_a.py::test_even\n"})
    options = ("--keep-list", "keep.txt", "--quick", "--audit", "0", "--max-time", "4s")
    for _ in range(10):  # each goes on from the last, so a busy machine gets there too
        estimate = project.json("prove", *options, code=2)["estimate"]
        if estimate and estimate["drawn"] >= 20:
            break
    assert 0 < estimate["loss_low"] < estimate["lost"] / estimate["drawn"] < estimate["loss_high"]
    assert "not a proof" in project.killrate("prove", *options, code=2).stdout


def test_a_row_that_outlasts_the_limit_still_gets_done(project):
    tests = "".join(f"def test_{n}(): assert lib.wait() == 1\n" for n in range(12))
    project.write({"lib.py": "def wait():\n    return 1\n", "test_a.py": f"import lib\n{tests}"})
    slow = project.mutations("lib.py", slow=("return 1", "return __import__('time').sleep(0.5)"))
    options = (*slow, "--repeats", "2", "--jobs", "1", "--timeout", "60", "--max-time", "0m4s")
    done = [len(project.measure(*options).cells()["slow"])]
    while done[-1] < 12 and len(done) < 20:
        done.append(len(project.measure(*options).cells()["slow"]))
    assert done == sorted(done)
    assert done[0] < done[-1] == 12


def test_a_file_that_held_a_mutant_before_the_lone_runs_keeps_its_reach(project):
    project.write(
        {
            "lib.py": "def double(n):\n    return n * 2\ndef unused(n):\n    return n * 3\n",
            "test_a.py": "import lib\ndef test_sound(): assert lib.double(3) == 6\n",
            "test_b.py": "import lib\ndef test_hollow(): assert lib.double(1) is not None\n",
        }
    )
    matrix = project.measure("--repeats", "2", "--jobs", "1")
    statuses = {status for name, status in matrix.statuses().items() if name.startswith("unused")}
    assert statuses == {"unreached"}


SESSION_FIXTURE = """
    import os, time, pytest, lib
    @pytest.fixture(scope="session")
    def table():
        with open(os.environ["KILLRATE_TEST_LOG"], "a") as log:
            log.write("made\\n")
        time.sleep(0.15)
        return {"size": lib.size()}
    """


def test_a_costly_fixture_is_not_made_for_each_test(project):
    tests = "".join(f"def test_{n}(table): assert lib.add(table['size']) == 3\n" for n in range(40))
    lib = "def size():\n    return 1 + 1\ndef add(a):\n    return a + 1\n"
    others = "def test_without(): assert lib.add(1) == 2\n"
    files = {
        "lib.py": lib,
        "conftest.py": SESSION_FIXTURE,
        "test_a.py": f"import lib\n{tests}{others}",
    }
    project.write(files).env["KILLRATE_TEST_LOG"] = str(log := project.temp / "log")
    matrix = project.measure("--repeats", "2", "--operators", "binary", "--jobs", "1")
    assert len(log.read_text().split()) < 15
    assert [len(tests) for tests in matrix.catches().values()] == [40, 41]
    assert matrix.tests["test_a.py::test_0"]["reached"] == 2


HOOK = """
    import ast, sys
    from importlib import machinery
    class Loader(machinery.SourceFileLoader):
        def source_to_code(self, data, path, *, _optimize=-1):
            if REWRITES and path.endswith("lib.py"):
                data = ast.parse(data.replace(b"a + b", b"a + b + 10"))
            return super().source_to_code(data, path, _optimize=_optimize)
    sys.path_hooks.insert(0, machinery.FileFinder.path_hook(
        (Loader, [".py"]), (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES)))
    sys.path_importer_cache.clear()
    REWRITES = """


@pytest.mark.parametrize("rewrites", [False, True])
def test_an_import_hook_loses_reach_only_if_it_rewrites_and_then_says_so(project, rewrites):
    lib = "def add(a, b):\n    return a + b + 1\ndef unused(a):\n    return a - 1\n"
    test = f"import lib\ndef test_add(): assert lib.add(1, 1) == {13 if rewrites else 3}\n"
    project.write({"lib.py": lib, "conftest.py": f"{HOOK}{rewrites}\n", "test_a.py": test})
    warned = project.killrate(
        "run", "--repeats", "2", "--audit", "0", "--operators", "binary"
    ).stderr
    assert ("rewrites 'lib.py'" in warned) == rewrites
    statuses = list(project.export().statuses().values())
    assert statuses == ["caught", "caught", "survived" if rewrites else "unreached"]
