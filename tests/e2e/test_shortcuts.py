"""More ways for a shortcut to go wrong: each project must get the reference engine's catches."""

import pytest

LEAK = """
    import contextlib, {module}
    @contextlib.contextmanager
    def changed():
        old = {get}
        {set_new}
        yield
        {set_old}
    def three():
        made = []
        made.append(1)
        made.append(2)
        made.append(3)
        return made
"""
# Each test kills three mutants of `three`. With fewer, confirmation would mend a leak's false kill.
LEAK_TESTS = """
    import lib, {module}
    BEFORE = repr({get})
    def test_changes():
        with lib.changed(): pass
    def check(): assert (repr({get}), lib.three()) == (BEFORE, [1, 2, 3])
    def test_sees_no_change(): check()
    def test_nor_this():
        check()
        with lib.changed(): pass
    def test_nor_that():
        check()
        with lib.changed(): pass
"""


def leak(module, get, setter, new):
    words = {
        "module": module,
        "get": get,
        "set_new": setter.format(new),
        "set_old": setter.format("old"),
    }
    return {"lib.py": LEAK.format(**words), "test_lib.py": LEAK_TESTS.format(**words)}


EQUAL_SETTER = "pickle.DEFAULT_PROTOCOL = {}"
LEAKS = {
    "decimal": leak("decimal", "decimal.getcontext().prec", "decimal.getcontext().prec = {}", 3),
    "patch": leak("json", "json.dumps", "json.dumps = {}", "repr"),
    "logger": leak(
        "logging", "logging.getLogger('a').level", "logging.getLogger('a').setLevel({})", 10
    ),
    "an equal value": leak("pickle", "pickle.DEFAULT_PROTOCOL", EQUAL_SETTER, "float(old)"),
    "folder": leak("os", "os.getcwd()", "os.chdir({})", "'/'"),
}


@pytest.mark.parametrize("kind", LEAKS)
def test_state_that_one_test_leaks_fails_no_other(project, kind):
    matrix = project.write(LEAKS[kind]).measure("--repeats", "2", "--operators", "removed-call")
    # Without the call that restores the state, the suite is red only in its own order.
    assert list(matrix.statuses().values()) == ["survived", "unknown"] + ["caught"] * 3


CAUGHT = {
    "another file's import did the same": (
        {
            "lib.py": "table = {}\ndef enter(name):\n    table[name] = 1\n",
            "test_a.py": "import lib\nlib.enter('x')\ndef test_a(): pass\n",
            "test_b.py": "import lib\ndef test_b():\n    lib.enter('x')\n    assert lib.table\n",
        },
        "remove-statement",
        ["test_b.py::test_b"],
    ),
    "a package fills a table in its own module": (
        {
            "pkg/__init__.py": "from . import table\ntable.enter('x')\n",
            "pkg/table.py": "rows = {}\ndef enter(name):\n    rows[name] = 1\n",
            "test_a.py": "import pkg\ndef test_a(): pass\n",
            "test_b.py": "def test_b():\n    from pkg.table import rows\n    assert rows\n",
        },
        "remove-statement",
        ["test_b.py::test_b"],
    ),
    "a cache credits the first caller": (
        {
            "lib.py": "import functools\n@functools.lru_cache\ndef add(a):\n    return a + 1\n",
            "test_a.py": "import lib\ndef test_a(): lib.add(1)\n"
            "def test_b(): assert lib.add(1) == 2\n",
        },
        "binary",
        ["test_a.py::test_b"],
    ),
    "a closure was made at import": (
        {
            "lib.py": "def adder(n):\n    def add(a):\n        return a + n\n    return add\n"
            "inc = adder(1)\n",
            "test_a.py": "from lib import inc\ndef test_a(): assert inc(1) == 2\n",
        },
        "binary",
        ["test_a.py::test_a"],
    ),
    "a private name in a class": (
        {
            "lib.py": "class A:\n\tclass B:\n\t\t__n = 1\n\t\tdef f(self):\n"
            "\t\t\tsuper().__init__()\n\t\t\treturn self.__n + 1\n",
            "test_a.py": "import lib\ndef test_a(): assert lib.A.B().f() == 2\n"
            "def test_b(): lib.A.B().f()\n",
        },
        "binary",
        ["test_a.py::test_a"],
    ),
    "a forked child runs it": (
        {
            "lib.py": "def add(a):\n    return a + 1\n",
            "test_a.py": "import lib, multiprocessing as m\ndef test_a():\n"
            "    with m.get_context('fork').Pool(1) as pool:\n"
            "        assert pool.map(lib.add, [1]) == [2]\n",
        },
        "binary",
        ["test_a.py::test_a"],
    ),
    "only a forked child imports it": (
        {
            "lib.py": "def add(a):\n    return a + 1\n",
            "test_a.py": "import multiprocessing as m\ndef work(a):\n    import lib\n"
            "    return lib.add(a)\ndef test_a():\n"
            "    with m.get_context('fork').Pool(1) as pool:\n"
            "        assert pool.map(work, [1]) == [2]\n",
        },
        "binary",
        ["test_a.py::test_a"],
    ),
    "a child that was forked at import runs it": (
        {
            "lib.py": "def add(a):\n    return a + 1\n",
            "test_a.py": "import lib, multiprocessing as m\npool = m.get_context('fork').Pool(1)\n"
            "def test_a(): assert pool.map(lib.add, [1]) == [2]\n",
        },
        "binary",
        ["test_a.py::test_a"],
    ),
    "a test reads the source": (
        {
            "lib.py": "def add(a):\n    return a + 1\n",
            "test_a.py": "import inspect, lib\n"
            "def test_a(): assert '+' in inspect.getsource(lib.add)\n",
        },
        "binary",
        ["test_a.py::test_a"],
    ),
    "a test turns tracing off": (
        {
            "lib.py": "def add(a):\n    return a + 1\n",
            "test_a.py": "import sys, lib\ndef test_a():\n    sys.settrace(None)\n"
            "    assert lib.add(1) == 2\n",
        },
        "binary",
        ["test_a.py::test_a"],
    ),
    "only one folder's conftest breaks": (
        {
            "pytest.ini": "[pytest]\npythonpath = .\ntestpaths = tests/a tests/b\n",
            "lib.py": "N = 1 + 1\n",
            "tests/a/conftest.py": "import lib\n1 / lib.N\n",
            "tests/a/test_a.py": "def test_a(): pass\n",
            "tests/b/test_b.py": "import lib\ndef test_b(): pass\n",
        },
        "binary",
        ["tests/a/test_a.py::test_a"],
    ),
}


@pytest.mark.parametrize("kind", CAUGHT)
def test_the_catch_is_found(project, kind):
    files, operator, catchers = CAUGHT[kind]
    matrix = project.write(files).measure("--repeats", "2", "--operators", operator)
    assert list(matrix.catches().values()) == [catchers]


def test_a_test_that_forks_reaches_only_what_its_child_runs(project):
    files, operator, catchers = CAUGHT["a forked child runs it"]
    files = {**files, "lib.py": files["lib.py"] + "def unused(a):\n    return a - 1\n"}
    matrix = project.write(files).measure("--repeats", "2", "--operators", operator)
    assert sorted(matrix.statuses().values()) == ["caught", "unreached"]
    assert matrix.tests[catchers[0]]["reached"] == 1


@pytest.mark.parametrize("tracer", ["native", "python"])
def test_a_key_that_replaces_another_is_a_leak(project, tracer):
    if tracer == "python":
        project.env["KILLRATE_NO_NATIVE"] = "1"
    files = leak("json", "max(json.table)", "json.table[{}] = json.table.popitem()[1]", "'b'")
    files["conftest.py"] = "import json\ntable = json.table = {'a': 1}\n"
    matrix = project.write(files).measure("--repeats", "2", "--operators", "remove-statement")
    assert list(matrix.catches().values()) == [[], []]


def test_subtests_stop_at_the_first_failed_check(project):
    project.write(
        {
            "lib.py": "def one():\n    return 1\n",
            "test_lib.py": """
                import time, unittest, lib
                class Case(unittest.TestCase):
                    def test_it(self):
                        with self.subTest(): [0, 0][lib.one()]
                        with self.subTest(): self.assertEqual(lib.one(), 1)
                        with self.subTest(): time.sleep(600 * (lib.one() - 1))
            """,
        }
    )
    for engine in ("fast", "reference"):
        matrix = project.measure("--repeats", "2", "--operators", "number", "--engine", engine)
        assert list(matrix.cells().values()) == [{"test_lib.py::Case::test_it": "fail"}]


def test_tracing_stays_on_after_a_busy_loop_and_a_doctest(project):
    project.write(
        {
            "lib.py": "def f(n):\n    for i in range(n):\n        if i == n - 1:\n"
            "            return i + n\n",
            "test_a.py": "import doctest, lib\ndef test_a():\n"
            "    doctest.run_docstring_examples('>>> 1\\n1', {})\n"
            "    assert lib.f(50000) == 99999\ndef test_b(): lib.f(0)\n",
        }
    )
    matrix = project.measure("--repeats", "2", "--operators", "binary")
    assert list(matrix.catches().values()) == [["test_a.py::test_a"]] * 2
    assert [matrix.tests[f"test_a.py::test_{name}"]["reached"] for name in "ab"] == [2, 0]


# Each runs at import, so that its tests are loaded anew for each mutant.
LOADED_ANEW = {
    "a package's set-up": {
        "pkg/__init__.py": "from .hooks import *\n",
        "pkg/hooks.py": "N = [1][-1]\ndef setup_module():\n    assert N == 1\n",
        "pkg/test_a.py": "def test_a(): pass\n",
    },
    "a package that answers for any name": {
        "pkg/__init__.py": "def __getattr__(name):\n    if name == 'x':\n        return 1\n"
        "    raise AttributeError(name)\nfrom . import x\n",
        "pkg/test_a.py": "def test_a(): pass\nclass TestB:\n    def test_b(self): pass\n",
    },
    "a mutant that marks, decorates or drops a test": {
        "lib.py": "N = abs(1)\n",
        "test_a.py": "import lib, pytest\ndef test_a(): assert lib.N == 1\n"
        "class TestB:\n    def test_b(self): assert lib.N == 1\n"
        "def test_c(): assert lib.N == 1\ndef test_d(): pass\n"
        "if lib.N != 1:\n    pytest.mark.skip(test_a), pytest.mark.xfail(TestB)\n"
        "    del test_d\n",
    },
}


@pytest.mark.parametrize("kind", LOADED_ANEW)
def test_a_load_that_makes_no_items_agrees_with_the_reference(project, kind):
    fast = project.write(LOADED_ANEW[kind]).measure("--repeats", "2").cells()
    assert any(fast.values())
    assert fast == project.measure("--repeats", "2", "--engine", "reference").cells()


@pytest.mark.parametrize("own_check", ["pass", "assert lib.twice(4) == 8"])
def test_a_test_gets_no_kill_from_the_clean_up_that_a_red_one_missed(project, own_check):
    """No snapshot sees the default time limit of sockets."""
    tests = f"""
        import socket, lib
        def test_total():
            socket.setdefaulttimeout(5)
            assert lib.total(1, 2, 3) == 30
            socket.setdefaulttimeout(None)
        def test_waits():
            lib.total(1, 1, 1)
            assert socket.getdefaulttimeout() is None
            {own_check}
        """
    lib = "def total(a, b, c):\n    return a * 2 + b * 3 + c * 5 + 7\n"
    lib += "def twice(n):\n    return n * 2\n"
    catches = project.write({"lib.py": lib, "test_a.py": tests}).measure("--repeats", "2").catches()
    of_total = [tests for mutant, tests in catches.items() if mutant.startswith("total")]
    assert len(of_total) > 5
    assert all(tests == ["test_a.py::test_total"] for tests in of_total)


def test_a_cache_that_another_file_fills_costs_a_load_only_for_the_code_that_fills_it(
    project, tmp_path
):
    lib = """
        class Rates:
            def __getattr__(self, name):
                setattr(self, name, 3)
                return 3
        rates = Rates()
        def price(amount):
            return amount * rates.tax + 1 + 2 + 4 + 8 + 16 + 32
    """
    loads = tmp_path / "loads"
    project.write(
        {
            "lib.py": lib,
            "test_a.py": "import lib\nlib.rates.tax\ndef test_a(): pass\n",
            "test_b.py": f"import lib\nif lib.__file__: open('{loads}', 'a').write('.')\n"
            "def test_b(): assert lib.price(1) == 66\n",
        }
    )
    options = ("--repeats", "2", "--jobs", "1", "--operators", "number,binary")
    fast = project.measure(*options)
    assert len(loads.read_text()) < len(fast.mutants)
    # Alone, the test gets what the method returns, and not what it stores.
    assert [bool(fast.catches()[name]) for name in fast.mutants][:2] == [False, True]
    assert fast.catches() == project.measure(*options, "--engine", "reference").catches()


def test_a_package_that_fails_to_load_is_tried_once_for_all_of_its_test_files(project):
    log = project.temp / "loads"
    package = f"""
        from shop import prices
        open({str(log)!r}, "a").write("broken " * (prices.RATE == 2))
        SHARE = 1 / (prices.RATE - 2)
    """
    files = {f"shop/tests/test_{name}.py": "def test_it(): pass\n" for name in "abcd"}
    project.write(
        {
            "shop/__init__.py": package,
            "shop/prices.py": "RATE = 1\n",
            "shop/tests/__init__.py": "",
            **files,
            "suite/__init__.py": "",
            "suite/test_a.py": "import shop\ndef test_it(): pass\n",
            "suite/test_b.py": "try: import shop\nexcept Exception: pass\ndef test_it(): pass\n",
        }
    )
    options = ("--repeats", "2", "--audit", "0", "--source", "shop/prices.py")
    fast = project.measure(*options).cells()
    loads = len(log.read_text().split())
    broken = {f"{file}::test_it": "load-error" for file in (*files, "suite/test_a.py")}
    assert list(fast.values()) == [broken]
    assert loads == 3
    assert fast == project.measure(*options, "--engine", "reference").cells()
