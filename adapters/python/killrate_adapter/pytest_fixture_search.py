"""Spares pytest its search for fixtures in a class that has none. A TestCase has a hundred names,
and looking up each is a quarter of a load."""

from __future__ import annotations

from functools import lru_cache
from types import FunctionType, ModuleType
from typing import Any

import pytest


def _may_be_fixture(value: Any) -> bool:
    kind = type(value)
    if kind in (classmethod, staticmethod):
        return _may_be_fixture(value.__func__)
    if kind is FunctionType:
        return "_pytestfixturefunction" in vars(value)  # before pytest 8.4
    return kind.__module__ != "builtins" and hasattr(kind, "__get__")


@lru_cache(maxsize=None)
def _may_define_fixture(kind: type) -> bool:
    return "__dir__" in vars(kind) or any(map(_may_be_fixture, vars(kind).values()))


def skip_classes_without_fixtures(session: Any) -> None:
    search = session._fixturemanager.parsefactories

    def search_if_needed(*arguments: Any, **named: Any) -> None:
        kind = type(arguments[0] if arguments else named.get("holder"))
        is_plain = (
            type(kind) is type
            and not issubclass(kind, (type, ModuleType, pytest.Collector))
            and not any(map(_may_define_fixture, kind.__mro__[:-1]))
        )
        if not is_plain:
            search(*arguments, **named)

    session._fixturemanager.parsefactories = search_if_needed
