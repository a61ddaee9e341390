"""What a test's source shows of its checks."""

from __future__ import annotations

import ast
import inspect
import re
import tokenize
from functools import lru_cache
from typing import Iterator

_DEFINITION = re.compile(r"\s*(async +)?def ")
_CHECKING = re.compile("assert|raises|warns|fail|expect|check|verify|match|compare|valid", re.I)
_WEAK_CALLS = ("isinstance", "callable", "hasattr", "assertIsInstance", "assertIsNotNone")
_UNREADABLE = (OSError, RuntimeError, SyntaxError, ValueError)


def _callee(node: ast.AST) -> str:
    callee = node.func if isinstance(node, ast.Call) else None
    return str(getattr(callee, "attr", None) or getattr(callee, "id", ""))


def _is_check(node: ast.AST) -> bool:
    return isinstance(node, (ast.Assert, ast.Raise)) or bool(_CHECKING.search(_callee(node)))


def _is_weak(node: ast.AST) -> bool:
    if isinstance(node, ast.Assert):
        return isinstance(node.test, ast.Constant) or _is_weak(node.test)
    if isinstance(node, ast.Compare):
        other = node.comparators[0]
        return isinstance(node.ops[0], ast.IsNot) and isinstance(other, ast.Constant)
    return _callee(node) in _WEAK_CALLS


@lru_cache(maxsize=None)
def weak_functions(path: str) -> set[int]:
    """The first lines of the functions that check at most a value's type or presence. This is only
    a guess, by which such tests meet their mutants sooner, and fewer of those that run at import.
    """
    try:
        with open(path, "rb") as file:
            tree = ast.parse(file.read())
    except _UNREADABLE:
        return set()
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    return {
        min(part.lineno for part in (function, *function.decorator_list))
        for body in (tree.body, *(node.body for node in classes))
        for function in body
        if isinstance(function, (ast.FunctionDef, ast.AsyncFunctionDef))
        and all(map(_is_weak, filter(_is_check, ast.walk(function))))
    }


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
    except _UNREADABLE:
        return True
