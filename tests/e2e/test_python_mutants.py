"""What the Python operators make, and what they leave alone. No tests are run."""

import pytest


def mutants_of(project, source, *options):
    project.write({"code.py": source})
    return project.json("mutants", *options)["mutants"]


def mutated(project, mutant):
    (edit,) = mutant["edits"]
    source = (project.root / edit["file"]).read_bytes()
    return source[: edit["start"]] + edit["text"].encode() + source[edit["end"] :]


@pytest.mark.parametrize(
    ("source", "kind", "result"),
    [
        ("ok = a < b", "off-by-one", "ok = a <= b"),
        (
            "def f(n):\n    if n: raise E",
            "missing-validation",
            "def f(n):\n    if False and (n): raise E",
        ),
        (
            "def f(self):\n    return self.g()",
            "missing-validation",
            "def f(self):\n    try: return self.g()\n    except Exception: return",
        ),
        ("raise E(1) from e", "missing-validation", "raise Exception(E(1)) from e"),
        ("raise(E)", "missing-validation", "raise(Exception(E))"),
        ("raise", "missing-validation", "raise Exception()"),
        ("def f(n=0x1F): pass", "wrong-default", "def f(n=0x20): pass"),
        ("ok = a is not b", "negated-condition", "ok = a is b"),
        ("ok = a not in b", "negated-condition", "ok = a in b"),
        (
            "n: Annotated[int, Field(le=3)]",
            "missing-validation",
            "n: Annotated[__import__('typing').Union[int, list], Field(le=3)]",
        ),
        ("def f(d):\n    n = d.get('a')", "logic", "def f(d):\n    n = d.pop('a', None)"),
        ("n = a * b", "arithmetic", "n = a + b"),
        ("ok = a and b", "logic", "ok = a or b"),
        ("class C:\n    rate = 1.5", "constant", "class C:\n    rate = 2.5"),
        ("é = 'ü'; n = 1_000", "constant", "é = 'ü'; n = 1001"),
        ("@retry(3)\ndef f(): pass", "constant", "@retry(4)\ndef f(): pass"),
        ("save(x)", "removed-call", "False and save(x)"),
        ("def f(x):\n    return x", "return-value", "def f(x):\n    return None and (x)"),
        (
            'def f():\n    "Doc."\n    yield x',
            "emptied-body",
            'def f():\n    "Doc."\n    return\n    yield x',
        ),
        ("def f(): g()", "emptied-body", "def f(): return; g()"),
    ],
)
def test_operator(project, source, kind, result):
    made = {(m["class"], mutated(project, m).decode()) for m in mutants_of(project, source)}
    assert (kind, result) in made


def test_what_cannot_matter_is_skipped(project):
    source = '''
        """Module, version 1."""
        __all__ = ["f"]
        if TYPE_CHECKING:
            n = 1
        def f(x: Literal[1] | None) -> tuple[int, Annotated[A | B, "a", Field(1)]]:
            """Doc."""
            pass
        logger.info("at %d", 1 + 2)
        self.log.debug("x")
        a = 1  # killrate: skip
        b = 2  # pragma: no mutate
        last = 3
    '''
    assert [m["edits"][0]["line"] for m in mutants_of(project, source)] == [12]


def test_every_mutant_of_real_code_compiles_and_differs(project):
    import argparse
    import ast
    from pathlib import Path

    source = Path(argparse.__file__).read_bytes().replace(b"\n", b"\r\n")
    mutants = mutants_of(project, source, "--sample", "40")
    clean = ast.dump(ast.parse(source))
    assert len(mutants) == 40
    assert all(ast.dump(ast.parse(mutated(project, mutant))) != clean for mutant in mutants)


SHAPES = """
import dataclasses, datetime, enum, pathlib
@dataclasses.dataclass(frozen=True)
class User:
    name: str
    boss: object
    _key: int
class Slotted:
    __slots__ = ("n",)
class Colour(enum.Enum):
    RED = 1
"""


@pytest.mark.parametrize(
    ("value", "check"),
    [
        ("User('ab', None, 1)", "wrong == User('baX', 1, 1) and value == User('ab', None, 1)"),
        ("User('', iter('a'), 1)", "wrong.name == 'X' and list(wrong.boss) == ['a']"),
        ("Slotted()", "wrong is not value"),
        ("Colour.RED", "Colour.RED.value == 1"),
        ("pathlib.Path('/a/b')", "wrong != value"),
        ("datetime.datetime(2020, 2, 29)", "wrong > value"),
        ("frozenset()", "wrong != value"),
    ],
)
def test_a_wrong_value_keeps_its_type_and_leaves_the_right_one_alone(project, value, check):
    (mutant,) = mutants_of(project, "def f(v):\n    return v\n", "--operators", "wrong-value")
    names = {"__name__": __name__}
    exec(f"{SHAPES}{mutated(project, mutant).decode()}value = {value}\nwrong = f(value)", names)
    assert type(names["wrong"]) is type(names["value"])
    assert eval(check, names)


def test_only_emptied_bodies_and_null_returns_are_blunt(project):
    mutants = mutants_of(project, "def f(x):\n    g()\n    return x + 1\n")
    assert {m["operator"] for m in mutants if m["blunt"]} == {"empty-body", "return-none"}


def test_ids_outlast_edits_elsewhere(project):
    function = "def f(a):\n    g(a + 1)\n    g(a + 1)\n    return a < 2\n"
    before = [m["id"] for m in mutants_of(project, function)]
    after = [
        m["id"] for m in mutants_of(project, f"import x\n\ndef e(a):\n    g(a + 1)\n{function}")
    ]
    assert len(set(before)) == len(before)
    assert after[-len(before) :] == before


def test_the_source_is_found_and_tests_are_left_alone(project):
    names = ["src/pkg/a.py", "src/pkg/test_a.py", "src/pkg/tests/b.py", "src/pkg/_vendor/c.py"]
    names += ["src/pkg/ignored.py", "conftest.py", "setup.py", "docs/conf.py", ".venv/lib/d.py"]
    project.write(dict.fromkeys(names, "N = 1\n"))
    project.write(
        {
            "src/pkg/checks.py": "import pytest\ndef test_a(): assert 1\n",
            ".gitignore": "ignored.py\n",
        }
    )
    project.commit()
    assert {m["edits"][0]["file"] for m in project.json("mutants")["mutants"]} == {"src/pkg/a.py"}
    assert "found no mutants" in project.killrate("mutants", "--exclude", "a.py", code=2).stderr


@pytest.mark.parametrize(
    ("statement", "imports"),
    [
        ("import scripts.tool as t", True),
        ("def test_a():\r\n    from scripts.tool import N", True),
        ("from scripts import other, tool", True),
        ("from scripts import (\n    other,\n    tool,\n)", True),
        ("from scripts import (other)\ntool = 1", False),
        ("from scripts import tools", False),
        ("from pkg import tool", False),
        ("# import scripts.tool", False),
    ],
)
def test_a_script_is_mutated_if_a_test_imports_it(project, statement, imports):
    project.write({"src/a.py": "N = 1\n", "scripts/tool.py": "N = 1\n", "test_a.py": statement})
    files = {m["edits"][0]["file"] for m in project.json("mutants")["mutants"]}
    assert files == {"src/a.py", *["scripts/tool.py"] * imports}
