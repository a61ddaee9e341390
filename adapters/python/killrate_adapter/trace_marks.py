"""The rough trace of a whole run of the suite. Python's tracing slows libraries and pytest too, to
half their speed, so here each statement of the project's functions leaves a mark instead."""

from __future__ import annotations

import ast
import builtins
import os
import sys
import unittest
from bisect import bisect
from contextlib import contextmanager
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType
from typing import Any, Iterator

from .trace import Tracer

_MARKS = "_killrate_marks_"
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def _blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    for name in ("body", "orelse", "finalbody"):
        yield getattr(node, name, [])
    for part in (*getattr(node, "handlers", ()), *getattr(node, "cases", ())):
        yield part.body


def _mark(statement: ast.stmt, offset: int) -> ast.stmt:
    line = statement.lineno
    at: dict[str, Any] = {"lineno": line, "end_lineno": line, "col_offset": 0, "end_col_offset": 0}
    index: Any = ast.Constant(offset + line, **at)
    if sys.version_info < (3, 9):
        index = ast.Index(index)
    target = ast.Subscript(ast.Name(_MARKS, ast.Load(), **at), index, ast.Store(), **at)
    return ast.Assign([target], ast.Constant(1, **at), **at)


def _add_marks(node: ast.AST, offset: int, in_function: bool, at_load: set[int]) -> None:
    """Statements outside functions get none, and are added to `at_load`."""
    for block in _blocks(node):
        marked: list[ast.stmt] = []
        for statement in block:
            is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
            if not in_function:
                at_load.add(statement.lineno)
            elif not is_text and not isinstance(node, ast.ClassDef):
                marked.append(_mark(statement, offset))
            marked.append(statement)
            _add_marks(statement, offset, in_function or isinstance(statement, _FUNCTIONS), at_load)
        block[:] = marked


class MarkTracer(Tracer):
    def _start(self) -> None:
        self._marks = bytearray()
        self._offsets: list[int] = []  # where each file's marks start
        self._paths: list[str] = []
        self._at_load: dict[str, set[int]] = {}
        self._test_files = set(self._spec["learnt"].get("test_files", ()))
        setattr(builtins, _MARKS, self._marks)
        self._loader.translate = self._compile
        execute: Any = SourceFileLoader.exec_module
        call_test: Any = vars(unittest.TestCase)["_callTestMethod"]

        def execute_as_loading(loader: SourceFileLoader, module: ModuleType) -> None:
            __tracebackhide__ = True
            if not self._loader.is_own(loader.path):
                return execute(loader, module)  # type: ignore[no-any-return]
            with self._importing(loader.path):
                execute(loader, module)

        def call_body(*arguments: Any) -> Any:
            self.start_body()
            return call_test(*arguments)

        SourceFileLoader.exec_module = execute_as_loading  # type: ignore[assignment,method-assign]
        unittest.TestCase._callTestMethod = call_body  # type: ignore[attr-defined]

    def _stop(self) -> bool:
        return True

    def _resume(self) -> None:
        """Marks are always made."""

    def _compile(self, path: str, source: bytes) -> CodeType | None:
        # The first run has yet to learn which files hold tests.
        if self._relative(path) in self._test_files or (
            self._spec["learns"] and os.path.basename(path).startswith("test_")
        ):
            return None
        tree = ast.parse(source, path)
        self._offsets.append(len(self._marks))
        self._paths.append(path)
        self._marks.extend(bytes(len(source.splitlines()) + 1))
        _add_marks(tree, self._offsets[-1], False, self._at_load.setdefault(path, set()))
        return compile(tree, path, "exec", dont_inherit=True)

    @contextmanager
    def _importing(self, path: str) -> Iterator[None]:
        before = self._take()
        try:
            yield
        finally:
            self.replay({path: self._at_load.get(path, set())})
            self._add_imported(self._take())
            self.replay(before)

    def start_body(self) -> None:
        self.replay_setup(self._take())

    def recorded(self) -> dict[str, set[int]]:
        at = self._marks.find(1)
        while at >= 0:
            file = bisect(self._offsets, at) - 1
            self._lines.setdefault(self._paths[file], set()).add(at - self._offsets[file])
            self._marks[at] = 0
            at = self._marks.find(1, at)
        return super().recorded()
