"""Notices, in the first run of the suite, which servers and databases the tests connect to."""

from __future__ import annotations

import re
import sys
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any, Callable

from .link import Link

OWN_MARK = "_killrate_"
# The first run is that of worker 0.
_ONE_WORKERS = re.compile(rf"{OWN_MARK}|(^|[_-])(gw|w)?0($|[_-])|gw0")
_MAINTENANCE = {"postgres", "template1", "mysql"}


def _named_by_sqlalchemy(call: tuple[Any, ...], options: dict[str, Any], made: Any) -> Any:
    is_file = call[0].name == "sqlite"
    return None if is_file else next(filter(None, map(options.get, ("dbname", "database", "db"))))


# For each module: what holds the function that connects, that function, and how to get the name.
_DRIVERS: dict[str, tuple[str, str, Callable[[tuple[Any, ...], dict[str, Any], Any], Any]]] = {
    "psycopg": ("BaseConnection", "__init__", lambda call, options, made: call[0].info.dbname),
    "psycopg2": ("", "_connect", lambda call, options, made: made.info.dbname),
    "sqlalchemy.engine.default": ("DefaultDialect", "connect", _named_by_sqlalchemy),
}


class DatabaseUse:
    def __init__(self) -> None:
        self._names: set[str] = set()
        self._connects = False
        execute: Any = SourceFileLoader.exec_module

        def execute_and_watch(loader: SourceFileLoader, module: ModuleType) -> None:
            __tracebackhide__ = True
            execute(loader, module)
            self._watch(module.__name__)

        SourceFileLoader.exec_module = execute_and_watch  # type: ignore[assignment,method-assign]
        for name in _DRIVERS:
            self._watch(name)
        sys.addaudithook(self._audit)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.connect":
            self._connects = True

    def _watch(self, module: str) -> None:
        if module not in _DRIVERS or module not in sys.modules:
            return
        holder_name, function, name_of = _DRIVERS[module]
        holder = getattr(sys.modules[module], holder_name, sys.modules[module])
        connect = getattr(holder, function)

        def connect_watched(*call: Any, **options: Any) -> Any:
            made = connect(*call, **options)
            with suppress(AttributeError, StopIteration):  # a mock, or a driver's own words
                name = name_of(call, options, made)
                self._names.update([name] if isinstance(name, str) else [])
            return made

        setattr(holder, function, connect_watched)

    def report(self, link: Link) -> None:
        used = self._names - _MAINTENANCE or self._names
        if used or self._connects:
            shared = sorted(name for name in used if not _ONE_WORKERS.search(name))
            link.event("server", shared=shared[0] if shared else None)
