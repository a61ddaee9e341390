"""An edit outside the bodies of functions costs the tests that need what it declares.

Each case has a function `twice`, and a test of it with a value that comes by way of declarations.
The mutant `n + 2` survives the value 2, and not 3. No test takes another path through the code
after the edit, so only names can tell that its cells are stale. `<a|b>` marks the edit."""

import re
from textwrap import dedent

import pytest
from harness import Matrix, Project, need
from shop import QUICK, findings

EDIT = re.compile(r"<([^<|>]*)\|((?:->|[^<|>])*)>")


def version(files: dict[str, str], edited: bool) -> dict[str, str]:
    return {name: EDIT.sub(rf"\{1 + edited}", text) for name, text in files.items()}


def cells_by_file(matrix: Matrix) -> dict[str, dict[str, object]]:
    cells: dict[str, dict[str, object]] = {}
    for name, mutant in matrix.mutants.items():
        cells.setdefault(mutant["edits"][0]["file"], {})[name] = mutant["status"], mutant["cells"]
    return cells


def assert_nothing_is_stale(project: Project, files: dict[str, str], cases: list[str]) -> None:
    """`cases` are the files whose cells the edits must change."""
    options = (*QUICK, "--operators", "binary")
    before = cells_by_file(project.write(version(files, False)).measure(*options))
    reused = cells_by_file(project.write(version(files, True)).measure(*options))
    fresh = cells_by_file(project.measure(*options, "--fresh"))
    assert [name for name in cases if before[name].items() <= fresh[name].items()] == []
    assert [name for name in fresh if reused[name] != fresh[name]] == []


USED = "def used():\n    return LIMIT\n"
# The code, the value's expression in the test, and a second module if there is one.
PYTHON = {
    "default": ("def value(n=<2|3>):\n    return n", "it.value()"),
    "named_default": ("N = <2|3>\ndef value(n=N):\n    return n", "it.value()"),
    "signature": ("def value(n=<2|3>):\n    return n", "it.value.__defaults__[0]"),
    "constants": ("A = <2|3>\nB = [A]\ndef value():\n    return B[0]", "it.value()"),
    "twice_bound": ("<N = 3\nN = 2|N = 2\nN = 3>\ndef value():\n    return N", "it.value()"),
    "read_outside": ("LIMIT = <2|3>\n" + USED, "it.LIMIT"),
    "inherited": ("class A:\n    n = <2|3>\n    def f(self): ...\nclass B(A): ...", "it.B().n"),
    "new_attribute": ("class A(dict):\n    n = 2\nclass B(A):\n    <m|n> = 3", "it.B().n"),
    "base": ("class A(dict): n = 2\nclass B(dict): n = 3\nclass C(<A|B>): ...", "it.C.n"),
    "docstring": ('def value():\n    "<2|3>"\n    return 1', "int(it.value.__doc__)"),
    "module_docstring": ('"<2|3>"', "int(it.__doc__)"),
    "imported": (
        "from other_{name} import LIMIT as L\ndef value():\n    return L",
        "it.value()",
        "LIMIT = <2|3>\n" + USED,
    ),
    "rebound": (
        "from math import <floor|ceil> as cut\ndef value():\n    return cut(2.5)",
        "it.value()",
    ),
    "passed_on": (
        "from other_{name} import cut\ndef value():\n    return cut(2.5)",
        "it.value()",
        "from math import <floor|ceil> as cut\ndef used():\n    return cut",
    ),
    "shadowed": (
        "<|from math import ceil as round>\ndef value():\n    return round(2.4)",
        "it.value()",
    ),
    "exported": (
        "from other_{name} import *\ndef value():\n    return round(2.4)",
        "it.value()",
        "from math import ceil as round\n__all__ = ['used'<|, 'round'>]\n"
        "def used():\n    return round",
    ),
    "computed_name": ("LIMIT = <2|3>\n" + USED, "getattr(it, 'limit'.upper())"),
    "module_dict": ("LIMIT = <2|3>\n" + USED, "it.__dict__['limit'.upper()]"),
    "own_globals": (
        "LIMIT = <2|3>\n" + USED + "def value():\n    return globals()['limit'.upper()]",
        "it.value()",
    ),
    "computed_import": (
        "import importlib\ndef value(name):\n"
        "    return getattr(importlib.import_module(name), 'limit'.upper())",
        "it.value('other_{name}')",
        "LIMIT = <2|3>\n" + USED,
    ),
    "setting": ("LIMIT = <2|3>", "pkgutil.resolve_name('{name}:' + 'limit'.upper())"),
    "app_settings": ("LIMIT = <2|3>\n" + USED, "pkgutil.resolve_name('{name}:' + 'limit'.upper())"),
    "newly_loaded": (
        "ALL = [0, 0]\n<|import other_{name}>\ndef used():\n"
        "    import other_{name}\n    return other_{name}.x",
        "len(it.ALL)",
        "import {name}\n{name}.ALL.append(0)",
    ),
    "subclasses": (
        "class A(dict): ...\nclass B(A): ...\nclass C(A): ...\n<|class D(A): ...>",
        "len(it.A.__subclasses__())",
    ),
    "hook": (
        "ALL = []\nclass A:\n    def __init_subclass__(cls):\n        ALL.append(cls)\n"
        "class B(A): ...\nclass C(B): ...\n<|class D(B): ...>",
        "len(it.ALL)",
    ),
    "registered": (
        "ALL = []\nadd = ALL.append\n@add\ndef a(): ...\n@add\ndef b(): ...\n<|@add\ndef c(): ...>",
        "len(it.ALL)",
    ),
    "call": ("ALL = [0, 0]\n<|DONE = ALL.append(0)>\ndef used():\n    return DONE", "len(it.ALL)"),
    "special_method": (
        "class A:\n    def f(self): ...\n    <|def __iter__(self): ...>",
        "2 + isinstance(it.A(), collections.abc.Iterable)",
    ),
    "method": (
        "class A:\n    def f(self): ...\n    <|def extra(self): ...>",
        "2 + hasattr(it.A(), 'extra')",
    ),
    "listed_method": (
        "class A:\n    def f(self): ...\n    def g(self): ...\n    <|def h(self): ...>",
        "sum(len(name) == 1 for name in dir(it.A))",
    ),
    "mixin": (
        "class M:\n    def f(self): ...\n    <|def other(self): ...>\nclass A(M, dict): ...",
        "2 + hasattr(it.A(), 'OTHER'.lower())",
    ),
    "overridden": (
        "class A(dict):\n    def f(self): ...\n    <|def other(self): ...>",
        "2 + hasattr(it.A(), 'OTHER'.lower())",
    ),
}
TWICE = "\ndef twice(n):\n    return n * 2\n"
TEST = """
import collections.abc, pkgutil, {name} as it
def test_it():
    n = {value}
    assert it.twice(n) == n + n
"""
# Here the edit matters only on a mutant.
DIVERTED = """
from math import <floor|ceil> as cut
def fallback(acts):
    return cut(2.5) if acts else 2
def value(n):
    return fallback(True) if n - 1 else 2
"""
PYTHON_FILES = {
    "pytest.ini": "[pytest]\naddopts = --doctest-modules --ignore-glob=*other_*\n",
    "diverted.py": DIVERTED,
    "test_diverted.py": "import diverted as it\ndef test_it():\n    assert it.value(1) == 2\n"
    "def test_other():\n    assert it.fallback(False)\n",
    "example.py": "LIMIT = <2|3>\n" + USED + 'def twice(n):\n    """\n'
    '    >>> twice(LIMIT) == LIMIT + LIMIT\n    True\n    """\n    return n * 2\n',
    "loaded.py": "LIMIT = 1 + 1\n" + USED,
    "loads.py": "from loaded import LIMIT\nSHARE = <1|1 // LIMIT>\ndef used():\n    return SHARE\n",
    "test_loads.py": "import loads\ndef test_it():\n    assert loads.__name__\n",
}


def test_no_edit_to_a_python_declaration_leaves_a_stale_cell(project: Project) -> None:
    files = dict(PYTHON_FILES)
    for name, (code, value, *other) in PYTHON.items():
        files[f"{name}.py"] = code.replace("{name}", name) + TWICE
        files[f"test_{name}.py"] = TEST.replace("{value}", value).replace("{name}", name)
        files.update({f"other_{name}.py": text.replace("{name}", name) + "\n" for text in other})
    cases = [*PYTHON, "diverted", "example", "loaded"]
    assert_nothing_is_stale(project, files, [f"{name}.py" for name in cases])


GO = {
    "constants": ("const A = <2|3>\nconst B = A\nfunc Value() int { return B }", "Value()"),
    "counted": ("const (\nA = iota\nB\n<|X>\nC\n)", "C"),
    "variable": ("var (\nA = 1\nB = []int{<2|3>}\n)", "B[0]"),
    "field": ("type T struct{ A, B<|, C> byte }", "int(reflect.TypeOf(T{}).Size())"),
    "alias": ("type T = <int16|[3]byte>\ntype U struct{ A T }", "int(reflect.TypeOf(U{}).Size())"),
    "method": (
        'type T struct{}\n<|func (T) Error() string { return "" }>\n'
        "func Value(v any) int { _, ok := v.(error); return map[bool]int{false: 2, true: 3}[ok] }",
        "Value(T{})",
    ),
    "asked": (
        "type T struct{}\n<|func (T) extra() {}>\ntype I interface{ extra() }\n"
        "func Value(v any) int { _, ok := v.(I); return map[bool]int{false: 2, true: 3}[ok] }",
        "Value(T{})",
    ),
    "listed": (
        "type T struct{}\nfunc (T) A() {}\nfunc (T) B() {}\n<|func (T) C() {}>",
        "reflect.TypeOf(T{}).NumMethod()",
    ),
    "imported": (
        'import x "<crypto/md5|crypto/sha1>"\nfunc Value() int { return x.Size / 6 }',
        "Value()",
    ),
    "acts": ("<|var done = copy(list, []int{3})>\nvar list = []int{2}", "list[0]"),
}


@pytest.mark.heavy
def test_no_edit_to_a_go_declaration_leaves_a_stale_cell(project: Project) -> None:
    need("go")
    files = {"go.mod": "module x\n\ngo 1.20\n"}
    for name, (code, value) in GO.items():
        files[f"{name}/it.go"] = (
            f"package it\n\n{code}\n\nfunc Twice(n int) int {{\n\treturn n * 2\n}}\n"
        )
        files[f"{name}/it_test.go"] = (
            'package it\n\nimport ("reflect"; "testing")\n\nvar _ reflect.Type\n\n'
            f"func TestIt(t *testing.T) {{ if n := {value}; Twice(n) != n+n {{ t.Fail() }} }}\n"
        )
    assert_nothing_is_stale(project, files, [f"{name}/it.go" for name in GO])


SIZE = "std::mem::size_of::<{}>()"
RUST = {
    "constants": ("const LOW: usize = <2|3>;\nconst HIGH: usize = LOW;", "HIGH"),
    "variant": ("enum Step { A, B, <|X,> Last }\nuse Step::*;", "Last as usize"),
    "local": ("enum Near { A, B, <|X,> End }", "{ use Near::*; End as usize }"),
    "field": ("struct Pair(u8, u8<|, u8>);", SIZE.format("Pair")),
    "associated": ("struct Own;\nimpl Own { const OWN: usize = <2|3>; }", "Own::OWN"),
    "overridden": (
        "trait Sized2 { const M: usize = 2; }\nstruct Mine;\n"
        "impl Sized2 for Mine { <|const M: usize = 3;> }",
        "Mine::M",
    ),
    "imported": (
        "mod a { pub const P: usize = 2; }\nmod b { pub const P: usize = 3; }\n"
        "use self::{<a|b>::P};",
        "P",
    ),
    "expanded": ("macro_rules! number { () => { <2|3> } }", "number!()"),
    "attribute": ("#[repr(align(<2|4>))]\nstruct Aligned(u8);", SIZE.format("Aligned")),
}


@pytest.mark.heavy
def test_no_edit_to_a_rust_declaration_leaves_a_stale_cell(project: Project) -> None:
    need("cargo")
    files = {
        "Cargo.toml": '[package]\nname = "x"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "".join(f"pub mod {name};\n" for name in (*RUST, "example")),
        "src/example.rs": "pub const SHOWN: usize = <2|3>;\n/// ```\n"
        "/// use x::example::*;\n/// assert_eq!(double(SHOWN), SHOWN + SHOWN);\n/// ```\n"
        "pub fn double(n: usize) -> usize {\n    n * 2\n}\n",
    }
    for name, (code, value) in RUST.items():
        files[f"src/{name}.rs"] = (
            f"{code}\npub fn twice(n: usize) -> usize {{\n    n * 2\n}}\n"
            f"#[test]\nfn test_{name}() {{ let n = {value}; assert_eq!(twice(n), n + n); }}\n"
        )
    assert_nothing_is_stale(project, files, [f"src/{name}.rs" for name in (*RUST, "example")])


# A pull request as people write them: `total` and its test need nothing of it.
REQUESTS = {
    "pytest": {
        "shop/__init__.py": """
            from .cart import Cart<|, rounded>
            <|from .tax import TaxError>
            __all__ = ["Cart"<|, "rounded", "TaxError">]
            """,
        "shop/tax.py": '''
            <|"""Taxes."""
            from __future__ import annotations
            class TaxError(ValueError): ...>
            ''',
        "shop/cart.py": '''
            import logging
            <|import re
            from math import floor
            CENTS = re.compile("[0-9]+")>
            STEP = 1 + 1
            logger = logging.getLogger(__name__)
            class Cart:
                def total(self, count):
                    return count * STEP + 3
                def label(self<|, short: bool = False>):
                    """<A label.|A label, which may be short.>"""
                    logger.info("asked")
                    return "cart"
                <|def is_empty(self):
                    return True>
            <|def rounded(text):
                return floor(float(CENTS.match(text)[0]))>
            ''',
        "test_shop.py": """
            from shop import Cart<|, rounded>
            def test_total():
                assert Cart().total(4) == 11
            def test_label():
                assert Cart().label() == "cart"
            <|def test_rounded():
                assert rounded("4") == 4>
            """,
    },
    "go": {
        "go.mod": "module x\n\ngo 1.20\n",
        "tax.go": """
            package x
            <|import "errors"
            var ErrTax = errors.New("tax")>
            """,
        "cart.go": """
            package x

            <|import "strings"

            type Style struct{ Short bool }>

            type Cart struct{}

            func (Cart) Total(count int) int {
                return count*2 + 3
            }

            func (Cart) Label(<|styles ...Style>) string {
                return <"cart"|lower("CART")>
            }

            <|func lower(text string) string {
                return strings.ToLower(text)
            }>
            """,
        "cart_test.go": """
            package x
            import (
                <|"strings">
                "testing"
            )
            func TestTotal(t *testing.T) { if (Cart{}).Total(4) != 11 { t.Fail() } }
            func TestLabel(t *testing.T) {
                if (Cart{}).Label() != <"cart"|strings.Clone("cart")> { t.Fail() }
            }
            """,
    },
    "cargo": {
        "Cargo.toml": '[package]\nname = "x"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/tax.rs": "<|#[derive(Debug)]\npub struct TaxError;>",
        "src/lib.rs": """
            <|pub mod tax;>
            use std::{hint<|, mem>};
            pub struct Cart;
            impl Cart {
                pub fn total(&self, count: usize) -> usize {
                    hint::black_box(count) * 2 + 3
                }
                <|#[must_use]>
                pub fn width(&self) -> usize {
                    <1|mem::size_of_val(&WIDE)>
                }
            }
            <|const WIDE: u8 = 0;>
            #[cfg(test)]
            mod tests {
                use super::*;
                <|fn cart() -> Cart { Cart }>
                #[test]
                fn totals() { assert_eq!(Cart.total(4), 11); }
                #[test]
                fn is_narrow() { assert_eq!(<Cart|cart()>.width(), 1); }
            }
            """,
    },
}


@pytest.mark.parametrize(
    "runner", ["pytest", *(pytest.param(name, marks=pytest.mark.heavy) for name in ("go", "cargo"))]
)
def test_a_pull_request_costs_only_the_tests_that_need_its_declarations(
    project: Project, runner: str
) -> None:
    if runner != "pytest":
        need(runner)
    files = {name: dedent(text) for name, text in REQUESTS[runner].items()}
    project.write(version(files, False)).measure(*QUICK)
    matrix = project.write(version(files, True)).measure(*QUICK)
    functions = [(mutant["function"] or "").lower() for mutant in matrix.mutants.values()]
    assert matrix.run["reused"] >= sum(name.endswith("total") for name in functions) > 0
    assert findings(matrix) == findings(project.measure(*QUICK, "--fresh"))


def test_an_example_that_no_test_loads_and_code_in_another_language_name_nothing(
    project: Project,
) -> None:
    files = {
        "it.py": "LIMIT = <2|3>\n" + USED + TWICE + "def load():\n    __import__('os')\n",
        "test_it.py": "import it\ndef test_it():\n    assert it.twice(3) == 6\n",
        "examples/show.py": "import it\nprint(it.LIMIT)\n",
        "page.js": "function main() { return LIMIT }\n",
        "native.c": "this is no C (\n",
    }
    project.write(version(files, False)).measure(*QUICK)
    matrix = project.write(version(files, True)).measure(*QUICK)
    functions = [mutant["function"] for mutant in matrix.mutants.values()]
    assert matrix.run["reused"] >= functions.count("twice") + functions.count("load") > 2
