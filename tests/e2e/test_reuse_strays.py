"""A mutant can send a test into a function that it never runs on clean code. In each module here,
the mutants of `is_ready` do so with `fallback`, which another test runs."""

from textwrap import dedent

import pytest
from harness import Matrix, Project, need
from shop import QUICK, edit, findings

HEAD = """
import functools, os, subprocess, sys, threading
def is_ready():
    return True
"""
FALLBACK = "def fallback(acts=True):\n    if acts:\n        return 1\n    return 1\n"
CHOICE = "1 if is_ready() else fallback()"
VALUE = f"def value():\n    return {CHOICE}\n"
AT_LOAD = f"VALUE = {CHOICE}\ndef value():\n    return VALUE\n"
TESTS = """
import time, pytest, {0} as it
def test_value():
    assert it.value() == 1
def test_fallback():
    assert it.fallback(False) == 1
"""


def acting(action: str) -> str:
    return FALLBACK.replace("        return 1", f"        {action}\n        return 1")


def by_way_of(call: str, more: str = "") -> str:
    return FALLBACK + dedent(more) + VALUE.replace("fallback()", call)


MODULES = {
    "plain": FALLBACK + VALUE,
    "loading": FALLBACK + AT_LOAD,
    "unloadable": acting("raise OSError") + AT_LOAD,
    "crashing": acting("os._exit(3)") + VALUE,
    "hanging": acting("while acts: pass") + VALUE,
    "threaded": by_way_of(
        "aside([])",
        """
        def aside(found):
            thread = threading.Thread(target=lambda: found.append(fallback()))
            thread.start(), thread.join()
            return found[0]
        """,
    ),
    "recursive": by_way_of(
        "down(400)", "def down(depth):\n    return down(depth - 1) if depth else fallback()\n"
    ),
    "busy": by_way_of("[idle() for _ in range(110_000)] and fallback()", "def idle():\n    pass\n"),
    "spawning": by_way_of(
        "subprocess.call([sys.executable, '-c', 'import spawning as s; exit(s.fallback())'])"
    ),
    "forking": by_way_of("os.wait()[1] >> 8 if os.fork() else os._exit(fallback())"),
    "cached": "@functools.lru_cache\n" + FALLBACK + VALUE,
    "shared": FALLBACK + VALUE,
    "untested": (FALLBACK + VALUE).replace("fallback", "spare"),
    "decorated": "compile = lambda it: lambda: it.__code__.co_consts[-1]\n"
    + "@compile\ndef kernel():\n        return 1\n"
    + VALUE.replace("fallback", "kernel"),
    # As for a library that compiles it, no trace ever shows this function.
    "compiled": "def fallback():\n        return 1\n"
    + "def value():\n    return 1 if is_ready() else fallback.__code__.co_consts[-1]\n",
}
OWN_TESTS = {
    "cached": """
import cached as it
def test_first():
    assert it.is_ready() in (True, False, None) and it.fallback()
def test_value():
    assert it.value() == 1
""",
    "shared": TESTS.format("shared")
    + """
@pytest.fixture(scope="module")
def made():
    time.sleep(0.1)
    return it.value()
def test_first(made):
    assert made
def test_second(made):
    assert made == 1
""",
    **{
        name: f"import {name} as it\ndef test_value():\n    assert it.value() == 1\n"
        for name in ("compiled", "untested", "decorated")
    },
}


def diverting(matrix: Matrix, name: str) -> list[dict[str, str]]:
    return [
        mutant["cells"]
        for mutant in matrix.mutants.values()
        if (mutant["edits"][0]["file"], mutant["function"]) == (f"{name}.py", "is_ready")
    ]


def test_no_way_into_an_edited_function_leaves_a_stale_cell(project: Project) -> None:
    for name, code in MODULES.items():
        tests = OWN_TESTS.get(name, TESTS.format(name))
        project.write({f"{name}.py": HEAD + code, f"test_{name}.py": tests})
    corpus = project.json("mutants")["mutants"]
    only = [f"--only={mutant['id']}" for mutant in corpus if mutant["function"] == "is_ready"]
    before = project.measure(*QUICK, *only)
    project.write({"README.md": "What a cell entered must outlast a run that reuses it."})
    assert project.measure(*QUICK, *only).run["measured"] == 0

    for name in MODULES:
        old, new = ("if acts:", "if acts:\n        return 2\n    if acts:")
        edit(
            project,
            f"{name}.py",
            *(("return 1", "return 2") if name in ("compiled", "decorated") else (old, new)),
        )
    reused = project.measure(*QUICK, *only)
    fresh = project.measure(*QUICK, *only, "--fresh")
    assert [name for name in MODULES if diverting(before, name) == diverting(fresh, name)] == []
    assert [name for name in MODULES if diverting(reused, name) != diverting(fresh, name)] == []


@pytest.mark.parametrize("calls", [1, 110_000])
def test_a_function_that_a_test_only_names_costs_just_the_cells_that_entered_it(
    project: Project, calls: int
) -> None:
    code = "def usual():\n    return 3 + 4\n" + VALUE.replace("1 if", "usual() - 6 if")
    busy = f"all(map(lambda _: 1, range({calls}))) and it.value()"
    tests = TESTS.format("it").replace("it.value()", busy)
    project.write({"it.py": HEAD + FALLBACK + code, "test_it.py": tests})
    project.measure(*QUICK)
    edit(project, "it.py", "acts:\n        return 1", "acts:\n        return 2")
    matrix = project.measure(*QUICK)
    assert matrix.run["reused"] >= count_in(matrix, "usual") > 0
    assert matrix.run["measured"] > count_in(matrix, "fallback")


def test_a_python_function_that_no_test_runs_costs_just_the_cells_that_entered_it(
    project: Project,
) -> None:
    code = "def usual():\n    return 3 + 4\n" + VALUE.replace("1 if", "usual() - 6 if")
    tests = "import it\ndef test_value():\n    assert it.value() == 1\n"
    project.write({"it.py": HEAD + FALLBACK + code, "test_it.py": tests}).measure(*QUICK)
    edit(project, "it.py", "acts:\n        return 1", "acts:\n        return 2")
    matrix = project.measure(*QUICK)
    assert matrix.run["reused"] >= count_in(matrix, "usual") > 0
    assert findings(matrix) == findings(project.measure(*QUICK, "--fresh"))


def count_in(matrix: Matrix, function: str) -> int:
    return sum(mutant["function"].lower() == function for mutant in matrix.mutants.values())


COMPILED = {
    "go": {
        "x.go": """
            package x

            func Fallback() int {
                return 1
            }

            func Usual() int {
                return 3 + 4
            }

            func Value(ready bool) int {
                if ready {
                    return Usual() - 6
                }
                return Fallback()
            }
            """,
        "go.mod": "module x\n\ngo 1.20\n",
        "x_test.go": """
            package x
            import "testing"
            func TestOne(t *testing.T) { if Value(true) != 1 { t.Fail() } }
            func TestOther(t *testing.T) { if Fallback() < 1 { t.Fail() } }
            """,
    },
    "cargo": {
        "src/lib.rs": """
            pub fn fallback() -> i32 {
                return 1;
            }

            pub fn usual() -> i32 {
                3 + 4
            }

            pub fn value(ready: bool) -> i32 {
                if ready {
                    return usual() - 6;
                }
                fallback()
            }

            #[test]
            fn one() {
                assert_eq!(value(true), 1);
            }

            #[test]
            fn other() {
                assert!(fallback() >= 1);
            }
            """,
        "Cargo.toml": '[package]\nname = "x"\nversion = "0.1.0"\nedition = "2021"\n',
    },
}


@pytest.mark.heavy
@pytest.mark.parametrize("runner", COMPILED)
def test_a_switched_build_tells_which_cells_entered_it(project: Project, runner: str) -> None:
    need(runner)

    def survivors(matrix: Matrix) -> int:
        mutants = [m for m in matrix.mutants.values() if m["function"].lower() == "value"]
        return sum(mutant["status"] == "survived" for mutant in mutants)

    assert survivors(project.write(COMPILED[runner]).measure(*QUICK))
    edit(project, next(iter(COMPILED[runner])), "return 1", "return 2")
    matrix = project.measure(*QUICK)
    assert not survivors(matrix)
    assert matrix.run["reused"] >= count_in(matrix, "usual") > 0


@pytest.mark.heavy
def test_a_function_that_the_build_runs_counts_for_the_tests_that_can_name_it(
    project: Project,
) -> None:
    need("cargo")
    crate = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n'
    project.write(
        {
            "Cargo.toml": crate.format("x")
            + '[dependencies]\nmade = { path = "made" }\n'
            + '[workspace]\ndefault-members = [".", "made"]\n',
            "src/lib.rs": """
                pub fn double(a: i32) -> i32 {
                    a * 2
                }
                #[test]
                fn doubles() {
                    assert_eq!(double(made::sample!()), made::sample!() + made::sample!());
                }
                """,
            "made/Cargo.toml": crate.format("made") + "proc-macro = true\n",
            "made/src/lib.rs": """
                fn number() -> i32 {
                    return 0;
                }
                #[proc_macro]
                pub fn sample(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
                    number().to_string().parse().unwrap()
                }
                #[test]
                fn is_small() {
                    assert!(number() < 9);
                }
                """,
        }
    )
    options = (*QUICK, "--source", "src")
    assert "survived" in project.measure(*options).statuses().values()
    edit(project, "made/src/lib.rs", "return 0", "return 5")
    assert "survived" not in project.measure(*options).statuses().values()


@pytest.mark.heavy
def test_the_code_of_a_derive_macro_counts_though_nothing_names_its_function(
    project: Project,
) -> None:
    need("cargo")
    crate = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n'
    project.write(
        {
            "Cargo.toml": crate.format("x") + '[dependencies]\nmade = { path = "made" }\n',
            "src/lib.rs": """
                #[derive(made::Sample)]
                struct Marker;
                pub fn double(a: i32) -> i32 {
                    a * 2
                }
                #[test]
                fn doubles() {
                    assert_eq!(double(SAMPLE), SAMPLE + SAMPLE);
                }
                """,
            "made/Cargo.toml": crate.format("made") + "proc-macro = true\n",
            "made/src/lib.rs": """
                const MORE: i32 = 0;
                struct Numbers;
                impl Iterator for Numbers {
                    type Item = i32;
                    fn next(&mut self) -> Option<i32> { None }
                    fn fold<B, F: FnMut(B, i32) -> B>(self, b: B, mut f: F) -> B { f(b, 1) }
                }
                #[proc_macro_derive(Sample)]
                pub fn expand(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
                    format!("const SAMPLE: i32 = {};", 1 + MORE + Numbers.sum::<i32>())
                        .parse().unwrap()
                }
                """,
        }
    )
    options = (*QUICK, "--source", "src", "--operators", "binary")
    assert "survived" in project.measure(*options).statuses().values()
    edit(project, "made/src/lib.rs", "1 + MORE", "2 + MORE")
    assert "survived" not in project.measure(*options).statuses().values()
    edit(project, "made/src/lib.rs", "i32 = 0", "i32 = -1")
    assert "survived" in project.measure(*options).statuses().values()
    edit(project, "made/src/lib.rs", "f(b, 1)", "f(b, 2)")
    assert "survived" not in project.measure(*options).statuses().values()


def test_a_computed_import_does_not_make_the_readme_of_setup_py_count(project: Project) -> None:
    project.write(
        {
            "it.py": "def value():\n    return len(__import__('os').sep)\n",
            "test_it.py": "import it\ndef test_value():\n    assert it.value() == 1\n",
            "setup.py": "TEXT = open('README.md').read()\n",
            "README.md": "One sentence.",
        }
    )
    project.measure(*QUICK)
    project.write({"README.md": "Another."})
    assert project.measure(*QUICK).run["measured"] == 0
    edit(project, "setup.py", "TEXT", "WORDS")
    assert project.measure(*QUICK).run["reused"] == 0
