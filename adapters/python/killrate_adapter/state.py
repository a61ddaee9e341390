"""Tells whether a test left anything behind that the next one in the same process could meet."""

from __future__ import annotations

import _thread
import builtins
import os
import random
import sys
import types
from _signal import getsignal  # type: ignore[import-not-found]
from contextlib import suppress
from contextvars import ContextVar, copy_context
from copyreg import _slotnames  # type: ignore[attr-defined]
from gc import get_referents
from operator import is_
from signal import SIGALRM, SIGINT, SIGTERM
from typing import Any, Iterable

from .harmless import Harmless
from .native import Reading
from .system_state import SystemState
from .write_back import write_back

# A larger graph costs more to compare than a fork does.
_MOST_OBJECTS = 200_000
_HEAP_TYPE = 1 << 9
_HEADER = object.__basicsize__
_LEAVES = frozenset(
    [
        *map(type, (None, True, 0, 0.0, 0j, "", b"", ..., NotImplemented, range(0), object(), len)),
        *(types.CodeType, types.ModuleType, types.GetSetDescriptorType, types.MemberDescriptorType),
        *(types.WrapperDescriptorType, types.MethodDescriptorType, types.ClassMethodDescriptorType),
        *(types.FrameType, types.TracebackType),
    ]
)
# Their objects are constants, or caches that change no result.
_INERT_MODULES = {
    *("typing", "_abc", "re", "datetime", "decimal", "pathlib", "weakref", "__future__"),
    *("_frozen_importlib", "_frozen_importlib_external", "hypothesis"),
    *("_pytest.assertion.rewrite", "_pytest.mark.structures", "_pytest.fixtures"),
}
# pytest itself changes these around each test.
_BUSY_MODULES = ("sys", "warnings", "pytest", "tempfile", "builtins")
_CONSTANT = (tuple, frozenset, types.MethodType, property, staticmethod, classmethod)
_VALUES = (int, float, str, bytes)
# A context variable's own bytes only remember its last lookup. Its value is read from the context.
_PLAIN = (dict, list, set, tuple, int, str, ContextVar)
_TRANSPARENT = (dict, list, set, types.CellType)


def same(now: list[Any], then: list[Any]) -> bool:
    """Never asks the objects: their `__eq__` may be lax, or be the mutant."""
    return len(now) == len(then) and (
        all(map(is_, now, then))
        or all(
            a is b or (type(a) is type(b) and type(a) in _VALUES and a == b)
            for a, b in zip(now, then)
        )
    )


def _logging_state() -> int:
    """A sum that a logger adds nothing to until it is configured."""
    logging: Any = sys.modules.get("logging")
    if not logging:
        return 0
    total: int = logging.root.manager.disable
    for logger in (logging.root, *logging.root.manager.loggerDict.values()):
        if type(logger) is not logging.PlaceHolder:
            total += logger.level + len(logger.handlers) + logger.disabled + (not logger.propagate)
    return total


def _opaque_size(kind: type) -> int:
    """How much of such an object is native code's; 0 if the collector shows all that it holds."""
    native = next(
        base
        for base in kind.__mro__
        if "__module__" not in vars(base)
        or not base.__flags__ & _HEAP_TYPE
        or base.__module__.startswith("_")
    )
    is_plain = native.__basicsize__ <= _HEADER or native in _PLAIN
    return 0 if is_plain else native.__basicsize__


def _is_namespace(names: dict[Any, Any]) -> bool:
    name = names.get("__name__")
    module = sys.modules.get(name) if type(name) is str else None
    return type(module) is types.ModuleType and vars(module) is names


class Graph:
    """The objects that can be reached from the project's modules and can change."""

    def __init__(
        self,
        modules: dict[str, types.ModuleType],
        roots: Iterable[Any],
        harmless: Harmless | None = None,
    ) -> None:
        self.harmless = harmless
        self.holders: list[Any] = []
        # These are only the surface of what the process or a library holds.
        self.surfaces: list[Any] = [os.environ._data]  # type: ignore[attr-defined]
        self.opaque: list[Any] = []
        self.holds_closable = False
        self.classes: dict[int, type] = {}  # by the address of their dicts
        self._opaque_sizes: dict[int, int] = {}
        self._names = set(modules)
        self._seen = {id(vars(module)) for module in modules.values()}
        self._pending = list(roots)
        # Each fork seeds this anew, unless the project did; then it is among the roots.
        if not any(root is random._inst for root in self._pending):
            self._seen.add(id(random._inst))
        for module in modules.values():
            # Warnings would add this to the module, and pytest voids it for each test.
            self._seen.add(id(vars(module).setdefault("__warningregistry__", {})))
            self._hold(vars(module))
        while self._pending and len(self._seen) < _MOST_OBJECTS:
            item = self._pending.pop()
            if type(item) not in _LEAVES and id(item) not in self._seen:
                self._seen.add(id(item))
                self._visit(item)
        self.whole = not self._pending

    def widen(self, modules: dict[str, types.ModuleType]) -> None:
        """Adds the import machinery, and the names in the libraries that the project imports."""
        used = {
            id(value): value
            for module in modules.values()
            for value in vars(module).values()
            if type(value) is types.ModuleType
        }
        libraries = [
            value for value in used.values() if value.__name__ not in (*_BUSY_MODULES, *modules)
        ]
        self.surfaces += [sys.path, sys.meta_path, vars(builtins), *map(vars, libraries)]

    def contents(self) -> list[Any]:
        """What the holders refer to, apart from modules: importing one adds it to its package."""
        referents = get_referents(*self.holders, *self.surfaces)
        return [item for item in referents if type(item) is not types.ModuleType]

    def _hold(self, holder: Any) -> None:
        self.holders.append(holder)
        self._pending += get_referents(holder)

    def _visit(self, item: Any) -> None:
        kind = type(item)
        if kind in _TRANSPARENT:
            if not (kind is dict and _is_namespace(item)):
                self._hold(item)
        elif kind in _CONSTANT:
            self._pending += get_referents(item)
        elif kind is types.FunctionType:
            self._visit_function(item)
        elif issubclass(kind, type):
            self._visit_class(item)
        elif self.harmless and self.harmless.takes(item):
            self._pending.append(vars(item))
        elif kind.__module__ == "logging":
            self.surfaces += [vars(item), getattr(item, "handlers", [])]
        elif str(kind.__module__) not in _INERT_MODULES and not str(kind.__module__).startswith(
            "hypothesis."
        ):
            self._visit_instance(item, kind)

    def _visit_function(self, function: types.FunctionType) -> None:
        if hasattr(function, "is_hypothesis_test"):
            return
        self._pending += [function.__defaults__, function.__kwdefaults__, function.__closure__]
        self._pending.append(function.__dict__)

    def _visit_class(self, kind: type) -> None:
        if vars(kind).get("__module__") in self._names:
            _slotnames(kind)  # pickle and copy would cache this in the class
            if hasattr(kind, "doClassCleanups"):  # unittest would set these around the first test
                kind._classSetupFailed = False  # type: ignore[attr-defined]
                kind.tearDown_exceptions = []  # type: ignore[attr-defined]
            names = get_referents(vars(kind))[0]
            self.classes[id(names)] = kind
            self._hold(names)

    def _visit_instance(self, item: Any, kind: type) -> None:
        with suppress(AttributeError):
            object.__getattribute__(item, "__dict__")  # it is made on first use
        self._hold(item)
        size = self._opaque_sizes.get(id(kind))
        if size is None:
            size = self._opaque_sizes[id(kind)] = _opaque_size(kind)
            self.holds_closable |= any("close" in vars(base) for base in kind.__mro__)
        if size:
            self.opaque.append((item, size))


def _bytes_of(buffer: Any) -> Any:
    return bytes(buffer) if type(buffer) is bytearray else buffer.tobytes()


class Snapshot:
    """Compare it in a fork of the process that took it, or in that process. Without `system`, any
    test may have left something."""

    def __init__(self, graph: Graph, system: SystemState | None) -> None:
        self._graph, self._system = graph, system
        # An iterator's place or a generator's seed is in no Python object, only in its bytes.
        spans = [
            word for item, size in graph.opaque for word in (id(item) + _HEADER, size - _HEADER)
        ]
        holders = graph.holders + graph.surfaces
        self._read_objects = Reading(holders, spans) if graph.whole else Reading([], [])
        self._surfaces = set(map(id, graph.surfaces))
        # A file or a connection may have changed too, and that would stay.
        self._may_undo = graph.whole and not graph.holds_closable
        self._buffers = [
            item
            for item, _ in graph.opaque
            if hasattr(type(item), "tobytes") or type(item) is bytearray
        ]
        self._armed: tuple[Any, ...] = ()
        self._last: tuple[Any, ...] | None = None  # what `changed` read

    def _read(self, system: SystemState) -> tuple[Any, ...]:
        decimal: Any = sys.modules.get("decimal")
        context = decimal and decimal.getcontext()
        return (
            self._read_objects(),
            self._buffers and list(map(_bytes_of, self._buffers)),
            system.read(),
            (_thread._count(), len(sys.modules), sys.getrecursionlimit()),
            (sys.stdin, sys.stdout, sys.stderr, tuple(sys.argv), sys.excepthook),
            (getsignal(SIGINT), getsignal(SIGTERM), getsignal(SIGALRM)),
            (context and (context.prec, context.rounding), list(copy_context().values())),
            _logging_state(),
        )

    def arm(self) -> None:
        """Call it in the process that will run the tests, before the first."""
        if self._graph.whole and self._system:
            self._armed = self._read(self._system)

    def changed(self) -> bool:
        self._last, graph = None, self._graph
        try:
            if graph.whole and self._system and (not graph.harmless or graph.harmless.clear()):
                self._last = self._read(self._system)
            return self._last != self._armed
        except Exception:  # a folder that is gone, a context value that refuses to be compared
            return True

    def undo(self) -> bool:
        """Call it after `changed`. Returns whether all is as before again."""
        try:
            if not (self._may_undo and self._last) or self._last[1:] != self._armed[1:]:
                return False
            for holder, keys, values in self._read_objects.changes():
                owner = self._graph.classes.get(id(holder))
                # A surface is not undone. One that a trace changed before `arm` is no obstacle.
                if id(holder) not in self._surfaces and not write_back(holder, keys, values, owner):
                    return False
        except Exception:
            return False
        return not self.changed()
