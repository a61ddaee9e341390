"""Finds the tests that can look at nothing but their own file and the standard library, as one does
that checks a copy of the project's logic. In doubt, a test is not among them."""

from __future__ import annotations

import ast
import builtins
import re
from functools import lru_cache
from typing import Iterator
from unittest import TestCase

# Nothing that a project does as it is imported shows in these.
_PLAIN_MODULES = {
    *("base64", "collections", "copy", "dataclasses", "datetime", "enum", "functools", "hashlib"),
    *("itertools", "json", "math", "operator", "pytest", "re", "string", "textwrap", "types"),
    *("typing", "unittest", "urllib.parse", "uuid", "__future__"),
}
LOOK_AROUND = {"open", "eval", "exec", "globals", "locals", "vars", "getattr", "__import__"}
# These find an object by its name in a string, or from another object.
_LOOK_UP = re.compile(r"patch|importorskip|lazy_fixture|main|__(globals|subclasses|builtins)__")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def _imports(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, with the dotted path of what it imports."""
    for alias in node.names if isinstance(node, (ast.Import, ast.ImportFrom)) else ():
        start = f"{'.' * node.level}{node.module}." if isinstance(node, ast.ImportFrom) else ""
        yield alias.asname or alias.name.partition(".")[0], start + alias.name


def _is_plain(path: str) -> bool:
    parts = path.split(".")
    is_known = parts[0] in _PLAIN_MODULES or ".".join(parts[:2]) in _PLAIN_MODULES
    return is_known and not any(map(_LOOK_UP.fullmatch, parts))


def _bound(node: ast.AST) -> Iterator[str]:
    for part in ast.walk(node):
        yield from (name for name, _ in _imports(part))
        if isinstance(part, ast.Name) and not isinstance(part.ctx, ast.Load):
            yield part.id
        elif isinstance(part, ast.arg):
            yield part.arg
        elif isinstance(part, (*_FUNCTIONS, ast.ClassDef, ast.ExceptHandler)) and part.name:
            yield part.name


def _mentioned(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


class Module:
    def __init__(self, tree: ast.Module) -> None:
        self._statements = tree.body
        self._mentioned = lru_cache(maxsize=None)(_mentioned)
        self._definitions: dict[str, list[ast.stmt]] = {}
        self._variables: set[str] = set()
        self._plain: dict[str, bool] = {}  # of each import
        for statement in tree.body:
            if isinstance(statement, (ast.Import, ast.ImportFrom)):
                for name, path in _imports(statement):
                    self._plain[name] = self._plain.get(name, True) and _is_plain(path)
                continue
            is_named = isinstance(statement, (*_FUNCTIONS, ast.ClassDef))
            for name in [statement.name] if is_named else _bound(statement):  # type: ignore[attr-defined]
                self._definitions.setdefault(name, []).append(statement)
                self._variables.update([] if is_named else [name])

    def _sources(self, name: str) -> Iterator[ast.stmt]:
        """Where its value may come from. Any statement that mentions a variable may fill it."""
        yield from self._definitions.get(name, ())
        if name in self._variables:
            yield from (each for each in self._statements if name in self._mentioned(each))

    def _stays_within(self, node: ast.AST, seen: set[ast.AST]) -> bool:
        if node in seen:
            return True
        seen.add(node)
        names = self._mentioned(node)
        return (
            names.isdisjoint(LOOK_AROUND)
            and all(self._plain.get(name, True) for name in names)
            and not names.difference(self._plain, self._definitions, vars(builtins), _bound(node))
            and all(_is_plain(path) for part in ast.walk(node) for _, path in _imports(part))
            and not any(_LOOK_UP.fullmatch(getattr(part, "attr", "")) for part in ast.walk(node))
            and all(
                self._stays_within(each, seen) for name in names for each in self._sources(name)
            )
        )

    def is_self_contained(self, test: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
        return _takes_no_fixture(test) and self._stays_within(test, set()) and _only_checks(test)


def _takes_no_fixture(test: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    given = {"self"}
    for mark in test.decorator_list:
        if (
            isinstance(mark, ast.Call)
            and getattr(mark.func, "attr", "") == "parametrize"
            and len(mark.args) == 2
            and all(keyword.arg == "ids" for keyword in mark.keywords)
        ):
            texts = (
                part.value for part in ast.walk(mark.args[0]) if isinstance(part, ast.Constant)
            )
            given.update(re.findall(r"\w+", " ".join(map(str, texts))))
    return all(part.arg in given for part in ast.walk(test.args) if isinstance(part, ast.arg))


def _only_checks(test: ast.AST) -> bool:
    """Whether it uses `self` only for the checks of unittest."""
    parts = list(ast.walk(test))
    checks = {
        part.value
        for part in parts
        if isinstance(part, ast.Attribute)
        and part.attr.startswith("assert")
        and hasattr(TestCase, part.attr)
    }
    return all(part in checks for part in parts if getattr(part, "id", "") in ("self", "super"))
