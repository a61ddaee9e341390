"""What a test's source shows of its checks."""

from __future__ import annotations

import ast
import inspect
import re
import tokenize
from functools import lru_cache
from typing import Any, Iterator

from .names import names_in
from .self_contained import Module

_DEFINITION = re.compile(r"\s*(async +)?def ")
_CHECKING = re.compile("assert|raises|warns|fail|expect|check|verify|match|compare|valid", re.I)
_WEAK_CALLS = ("isinstance", "callable", "hasattr", "assertIsInstance", "assertIsNotNone")
_CATCH_ALL = (None, "AssertionError", "Exception", "BaseException")
_UNREADABLE = (OSError, RuntimeError, SyntaxError, ValueError)


def _callee(node: ast.AST) -> str:
    callee = node.func if isinstance(node, ast.Call) else None
    return str(getattr(callee, "attr", None) or getattr(callee, "id", ""))


def _is_check(node: ast.AST) -> bool:
    return isinstance(node, (ast.Assert, ast.Raise)) or bool(_CHECKING.search(_callee(node)))


def _checks_in(node: ast.AST) -> Iterator[ast.AST]:
    """Not those whose failure the test catches."""
    if _is_check(node):
        yield node
    catches = isinstance(node, ast.Try) and any(
        getattr(handler.type, "id", handler.type) in _CATCH_ALL for handler in node.handlers
    )
    for child in ast.iter_child_nodes(node):
        if not (catches and child in node.body):  # type: ignore[attr-defined]
            yield from _checks_in(child)


def _always_holds(options: list[ast.expr]) -> bool:
    """Whether one is a true constant, or the opposite of another."""
    given = set(map(ast.dump, options))
    return any(
        (isinstance(option, ast.Constant) and option.value)
        or ast.dump(ast.UnaryOp(ast.Not(), option)) in given
        for option in options
    )


def _compares_weakly(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> bool:
    if isinstance(operator, (ast.Eq, ast.Is)):
        return isinstance(right, ast.Name) and ast.dump(left) == ast.dump(right)
    if isinstance(operator, ast.GtE):
        return _callee(left) == "len" and isinstance(right, ast.Constant) and not right.value
    if isinstance(operator, ast.In):
        options = [part for part in getattr(right, "elts", ()) if isinstance(part, ast.Constant)]
        return {"True", "False"} <= {repr(option.value) for option in options}
    return isinstance(operator, ast.IsNot) and isinstance(right, ast.Constant)


def _is_weak(node: ast.AST) -> bool:
    if isinstance(node, ast.Assert):
        return _is_weak(node.test)
    if isinstance(node, ast.BoolOp):
        if isinstance(node.op, ast.And):
            return all(map(_is_weak, node.values))
        return _always_holds(node.values)
    if isinstance(node, ast.Compare):
        return len(node.ops) == 1 and _compares_weakly(node.left, node.ops[0], node.comparators[0])
    return isinstance(node, ast.Constant) or _callee(node) in _WEAK_CALLS


def _describe_functions(tree: ast.Module) -> dict[int, dict[str, Any]]:
    module, classes = Module(tree), [node for node in tree.body if isinstance(node, ast.ClassDef)]
    return {
        min(part.lineno for part in (function, *function.decorator_list)): {
            "weak": all(map(_is_weak, _checks_in(function))),
            **({"names": ""} if module.is_self_contained(function) else {}),
        }
        for body in (tree.body, *(node.body for node in classes))
        for function in body
        if isinstance(function, (ast.FunctionDef, ast.AsyncFunctionDef))
    }


@lru_cache(maxsize=None)
def _read_functions(path: str) -> dict[int, dict[str, Any]]:
    """By the first line of each function, what its source adds to `describe`."""
    try:
        with open(path, "rb") as file:
            return _describe_functions(ast.parse(file.read()))
    except _UNREADABLE:
        return {}


def describe(function: Any, reads_source: bool) -> dict[str, Any]:
    """The fields `names` and `weak` of a test. A weak one checks at most a value's type or
    presence. By that guess it meets its mutants sooner, and fewer of those that run at import.
    """
    code = getattr(function, "__code__", None)
    known = _read_functions(code.co_filename) if code and reads_source else {}
    return {"names": names_in(function), **known.get(code.co_firstlineno if code else 0, {})}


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
