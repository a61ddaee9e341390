"""Spares pytest its search for fixtures in a class or a test file that has none. A TestCase has a
hundred names, and looking up each is a quarter of a load."""

from __future__ import annotations

from functools import lru_cache
from types import FunctionType, ModuleType
from typing import Any, Mapping

import pytest


def _may_be_fixture(value: Any) -> bool:
    kind = type(value)
    if kind in (classmethod, staticmethod):
        return _may_be_fixture(value.__func__)
    if kind is FunctionType:
        return "_pytestfixturefunction" in vars(value)  # before pytest 8.4
    return kind.__module__ != "builtins" and hasattr(kind, "__get__")


def _may_hold_fixture(names: Mapping[str, Any]) -> bool:
    return "__dir__" in names or any(map(_may_be_fixture, names.values()))


@lru_cache(maxsize=None)
def _may_define_fixture(kind: type) -> bool:
    return _may_hold_fixture(vars(kind))


def _has_no_fixture(holder: Any) -> bool:
    kind = type(holder)
    if kind is pytest.Module:
        return type(holder.obj) is ModuleType and not _may_hold_fixture(vars(holder.obj))
    return (
        type(kind) is type
        and not issubclass(kind, (type, ModuleType, pytest.Collector))
        and not any(map(_may_define_fixture, kind.__mro__[:-1]))
    )


def skip_holders_without_fixtures(session: Any) -> None:
    search = session._fixturemanager.parsefactories

    def search_if_needed(*arguments: Any, **named: Any) -> None:
        if not _has_no_fixture(arguments[0] if arguments else named.get("holder")):
            search(*arguments, **named)

    session._fixturemanager.parsefactories = search_if_needed
