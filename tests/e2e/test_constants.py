"""A mutant of a constant or a default runs only the tests that may read it, however they do."""

import pytest

DEFAULT = "def f(n=7):\n    return n\n"
# The module `lib`, the top of the test file, and an expression that the test compares with 7.
WAYS = {
    "attribute": ("N = 7\n", "import lib", "lib.N"),
    "imported": ("N = 7\n", "from lib import N", "N"),
    "renamed": ("N = 7\n", "from lib import N as M", "M"),
    "star": ("N = 7\n", "from lib import *", "N"),
    "late_import": ("N = 7\n", "def get():\n    from lib import N as M\n    return M", "get()"),
    "function": ("N = 7\ndef get():\n    return N\n", "from lib import get", "get()"),
    "global": ("N = 7\nM = N\ndef set():\n    global N\n", "import lib", "lib.M"),
    "derived": ("N = 7\nM = [N]\n", "import lib", "lib.M.pop()"),
    "class_body": ("N = 7\nclass C:\n    N = N\n", "from lib import C", "C.N"),
    "nested": ("N: dict = {None: [(7,)]}\n", "import lib", "max(max(lib.N[None]))"),
    "computed_name": ("N = 7\n", "import lib", "getattr(lib, chr(78))"),
    "vars": ("N = 7\n", "import lib", "vars(lib)[chr(78)]"),
    "globals": (
        "N = 7\ndef get(name):\n    return globals()[name]\n",
        "import lib",
        "lib.get('N')",
    ),
    "locals": ("N = 7\nM = dict(locals())\n", "from lib import M", "M['N']"),
    "frame": ("N = 7\ndef f(): pass\n", "from lib import f", "f.__globals__['N']"),
    "eval": ("N = 7\ndef get(text):\n    return eval(text)\n", "from lib import get", "get('N')"),
    "library": ("N = 7\n", "import lib, operator", "operator.attrgetter('N')(lib)"),
    "members": ("N = 7\n", "import lib, inspect", "dict(inspect.getmembers(lib))['N']"),
    "static": ("N = 7\n", "import lib, inspect", "inspect.getattr_static(lib, 'N')"),
    "copied_at_load": ("N = 7\n", "import lib\nALL = {**vars(lib)}", "ALL['N']"),
    "kept_for_later": (
        "def f():\n    return globals()\nG = f()\nN = 7\n",
        "import lib",
        "lib.G['N']",
    ),
    "deleted": ("N = 7\nM = {**globals()}\ndel N\n", "import lib", "lib.M['N']"),
    "run_path": ("N = 7\n", "import runpy", "runpy.run_path('lib.py')['N']"),
    "run_module": ("N = 7\n", "import runpy", "runpy.run_module('lib')['N']"),
    "own_class": (
        "import sys, types\nN = 7\nclass M(types.ModuleType): pass\n"
        "sys.modules[__name__].__class__ = M\n",
        "import lib",
        "getattr(lib, chr(78))",
    ),
    "thread": (
        "N = 7\ndef get():\n    return N\n",
        "from lib import get\nfrom concurrent.futures import ThreadPoolExecutor",
        "ThreadPoolExecutor().submit(get).result()",
    ),
    "fork": (
        "N = 7\ndef get():\n    return N\n",
        "import os\nfrom lib import get",
        "os.wait()[1] >> 8 if os.fork() else os._exit(get())",
    ),
    "child": (
        "N = 7\n",
        "import subprocess, sys",
        "subprocess.call([sys.executable, '-c', 'import lib; exit(lib.N)'])",
    ),
    "default": (DEFAULT, "from lib import f", "f()"),
    "default_on_one_line": ("def f(n=7): return n\n", "from lib import f", "f()"),
    "default_at_load": (DEFAULT + "N = f()\n", "import lib", "lib.N"),
    "default_of_generator": ("def f(n=7):\n    yield n\nN = f()\n", "import lib", "next(lib.N)"),
    "default_in_signature": (
        "def f(*, n: int = 7):\n    pass\n",
        "import inspect, lib",
        "inspect.signature(lib.f).parameters['n'].default",
    ),
    "default_read_by_decorator": (
        "def first(f):\n    return max(f.__defaults__)\n@first\n" + DEFAULT,
        "import lib",
        "lib.f",
    ),
}
BYSTANDER = """
    import lib_attribute, lib_default
    exec("def f(n=7): pass\\nf.__defaults__")  # another function of the same name
    from lib_function import *
    def test_it():
        with open({log!r}, "a") as log:
            log.write("ran\\n")
"""


def ways(names):
    files = {}
    for name in names:
        lib, top, value = WAYS[name]
        test = f"{top}\ndef test_it():\n    assert ({value}) == 7\n"
        files[f"lib_{name}.py"] = lib
        files[f"test_{name}.py"] = test.replace("lib", f"lib_{name}")
    return files


def catchers_by_file(matrix):
    catches = matrix.catches()
    return {mutant["edits"][0]["file"]: catches[name] for name, mutant in matrix.mutants.items()}


@pytest.mark.parametrize("tracer", ["native", "python"])
def test_each_way_of_reading_is_seen(project, tracer):
    if tracer == "python":
        project.env["KILLRATE_NO_NATIVE"] = "1"
    matrix = project.write(ways(WAYS)).measure("--repeats", "2", "--operators", "number")
    assert catchers_by_file(matrix) == {
        f"lib_{name}.py": [f"test_{name}.py::test_it"] for name in WAYS
    }


def test_a_test_that_only_imports_it_is_not_run(project, tmp_path):
    log = tmp_path / "log"
    project.write(ways(["attribute", "default", "function"]))
    project.write({"test_by.py": BYSTANDER.format(log=str(log))})
    matrix = project.measure("--repeats", "2", "--operators", "number")
    assert list(matrix.statuses().values()) == ["caught"] * 3
    # On clean code: in the suite, in the traced suite, alone, and as a control.
    assert log.read_text() == "ran\n" * 4


def test_nor_is_one_that_needs_a_fork_of_its_own(project, tmp_path):
    log = tmp_path / "log"
    tests = f"""
        import os, lib, pytest
        @pytest.mark.parametrize("turn", range(3))
        def test_that_may_end_a_fork(turn):
            pass
        def test_first():
            os.umask(0o27)  # no comparison sees this
        def test_second():
            lib.branch(os.umask(0o22) == 0o27)
            with open({str(log)!r}, "a") as log:
                print(os.path.getsize(lib.__file__), file=log)
    """
    lib = "N = 9\ndef branch(is_taken):\n    if is_taken:\n        return\n"
    project.write({"lib.py": lib, "test_a.py": tests})
    # Two workers would divide the control run by the tests' times, and might part the two.
    matrix = project.measure("--repeats", 2, "--operators", "number", "--audit", 0, "--jobs", 1)
    assert list(matrix.statuses().values()) == ["survived"]
    sizes = log.read_text().split()
    assert len(sizes) > 4, "the control run did not see the other path"
    assert set(sizes) == {str(len(lib))}  # the mutant is longer


def test_a_doctest_reads_its_modules_constant(project):
    project.write({"lib.py": '"""\n>>> N\n7\n"""\nN = 7\nUNREAD = 1\n'})
    matrix = project.measure("--repeats", "2", "--operators", "number", "--", "--doctest-modules")
    assert list(matrix.catches().values()) == [["lib.py::lib"], []]
    assert list(matrix.statuses().values()) == ["caught", "survived"]


@pytest.mark.parametrize(
    "value", ["1 / (2 - 1)", "[None][0]", "int('7')", "1 << 3 + 4", "2.0**1023", "range(0, 5, 1)"]
)
def test_a_mutant_that_fails_as_it_is_bound_meets_every_test(project, value):
    project.write({"lib.py": f"N = [{value}]\n", "test_a.py": "import lib\ndef test_a(): pass\n"})
    fast = project.measure("--repeats", "2").cells()
    assert {"test_a.py::test_a": "load-error"} in fast.values()
    assert fast == project.measure("--repeats", "2", "--engine", "reference").cells()
