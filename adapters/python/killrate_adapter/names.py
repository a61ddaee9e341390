"""What a test may check without running any of the project's code."""

from __future__ import annotations

import ast
import builtins
import inspect
import re
import tokenize
from types import CodeType
from typing import Any, Iterator

_LOOK_AROUND = {"open", "eval", "exec", "globals", "locals", "vars", "getattr", "__import__"}
_DEFINITION = re.compile(r"\s*(async +)?def ")
_CHECKING = re.compile("assert|raises|warns|fail|expect|check|verify|match|compare|valid", re.I)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _keys(constants: tuple[Any, ...]) -> Iterator[str]:
    """Strings that could be the name of a field."""
    for constant in constants:
        if isinstance(constant, tuple):
            yield from _keys(constant)
        elif isinstance(constant, str) and constant.isidentifier():
            yield constant


def _is_outward(name: str) -> bool:
    """Not what pytest's rewriting of `assert` adds, a method that asserts, or a plain builtin."""
    added = name.startswith(("@", "_call_", "_saferepr", "_format_", "_should_repr", "assert"))
    return name in _LOOK_AROUND or not (added or hasattr(builtins, name))


def names_in(function: Any) -> str | None:
    """Divided by spaces; empty if it can look at nothing but itself. None if it is no function."""
    code = getattr(inspect.unwrap(function), "__code__", None) if callable(function) else None
    if not isinstance(code, CodeType):
        return None
    names = set(_names(code))
    if "@pytest_ar" in names:  # a rewritten assert asks these what is a local name
        names -= {"locals", "append"}
    arguments = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    found = {*filter(_is_outward, names), *arguments, *code.co_freevars} - {"self"}
    return " ".join(sorted({*found, *_keys(code.co_consts)})) if found else ""


def _is_check(node: ast.AST) -> bool:
    callee = node.func if isinstance(node, ast.Call) else None
    name = getattr(callee, "attr", None) or getattr(callee, "id", "")
    return isinstance(node, (ast.Assert, ast.Raise)) or bool(_CHECKING.search(str(name)))


def _pieces(source: list[str], lines: set[int]) -> Iterator[tuple[int, list[str]]]:
    """Each function that holds some of the lines, after the number of the line before it."""
    end = 0
    for line in sorted(lines):
        if line > end:
            start = next(n for n in range(line, 0, -1) if _DEFINITION.match(source[n - 1])) - 1
            block = inspect.getblock(source[start:])
            end = start + len(block)
            if line > end:
                raise ValueError("the line is not in the function above it")
            yield start, block


def runs_check(path: str, lines: set[int]) -> bool:
    """Whether any of those lines of the file asserts, raises, or calls what sounds like a check."""
    try:
        with tokenize.open(path) as file:
            source = file.readlines()
        return any(
            _is_check(node)
            and not lines.isdisjoint(range(before + node.lineno - 1, before + node.end_lineno))  # type: ignore[attr-defined]
            for before, block in _pieces(source, lines)
            for node in ast.walk(
                ast.parse(("if 1:\n" if block[0][0].isspace() else "\n") + "".join(block))
            )
        )
    except (OSError, RuntimeError, SyntaxError, ValueError):
        return True
