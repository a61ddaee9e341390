"""Tells whether loading one module changed another that was loaded already. Then a process that has
loaded many test files may differ from one that has loaded only a test's own."""

from __future__ import annotations

from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any, Callable

from .state import Graph, same

# Past so many objects, watching costs more than it saves, and imports count as interfering.
_MOST_HOLDERS = 150_000


class LoadWatch:
    def __init__(self, is_own: Callable[[str], bool]) -> None:
        self._after_import: list[tuple[Graph, list[Any]]] = []
        self._under_way: list[str] = []
        self._room = _MOST_HOLDERS
        self._unnoted: list[ModuleType] = []
        execute: Any = SourceFileLoader.exec_module

        def execute_and_note(loader: SourceFileLoader, module: ModuleType) -> None:
            self._under_way.append(f"{module.__name__}.")
            try:
                execute(loader, module)
            finally:
                self._under_way.pop()
            if is_own(loader.path):
                self._unnoted.append(module)
            self._note()

        SourceFileLoader.exec_module = execute_and_note  # type: ignore[assignment,method-assign]

    def _note(self) -> None:
        """Whoever imports a module runs its packages too, so what they do to it is part of it."""
        packages, waiting = tuple(self._under_way), []
        for module in self._unnoted:
            if module.__name__.startswith(packages):
                waiting.append(module)
            elif self._room > 0:
                graph = Graph({module.__name__: module}, ())
                self._room -= len(graph.holders) if graph.whole else _MOST_HOLDERS
                self._after_import.append((graph, graph.contents()))
        self._unnoted = waiting

    def finish(self) -> bool:
        del SourceFileLoader.exec_module
        noted, self._after_import = self._after_import, []
        return (self._room <= 0 or bool(self._unnoted)) or not all(
            graph.whole and same(graph.contents(), then) for graph, then in noted
        )
