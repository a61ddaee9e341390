"""Tests that are only a function to call. Making pytest's items for them is a third of a load."""

from __future__ import annotations

from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR
from types import FunctionType
from typing import Any, Callable, NamedTuple

from _pytest.python import pytest_pycollect_makeitem

_SUSPENDS = CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR


class Bare(NamedTuple):
    """Stands in for an item."""

    nodeid: str
    parent: Any  # the node of its file
    name: str  # of the function or its class
    value: Any
    method: str

    def function(self) -> Callable[[], Any]:
        function: Callable[[], Any] = (
            getattr(self.value(), self.method) if self.method else self.value
        )
        return function

    def item(self) -> Any:
        """What pytest would have collected."""
        made: Any = pytest_pycollect_makeitem(self.parent, self.name, self.value)
        items = made.collect() if self.method else made
        return next(item for item in items if item.nodeid == self.nodeid)


def _is_undecorated(function: Any, arguments: int) -> bool:
    return (
        type(function) is FunctionType
        and not (vars(function) or function.__code__.co_flags & _SUSPENDS)
        and function.__code__.co_argcount + function.__code__.co_kwonlyargcount == arguments
    )


def _is_inert_class(kind: Any) -> bool:
    """Neither making one nor looking into it runs any of the project's code."""
    return type(kind) is type and all(
        name not in ("__init__", "__new__", "__getattr__", "__getattribute__", "pytestmark")
        and type(value).__module__ == "builtins"
        for base in kind.__mro__[:-1]
        for name, value in vars(base).items()
    )


def find_bare(parent: Any, name: str, value: Any, tests: list[str]) -> list[Bare] | None:
    """The tests, which were bare on clean code, if the mutant has left them all so."""
    found = [Bare(test, parent, name, value, "".join(test.split("::")[2:])) for test in tests]
    if all(bare.method for bare in found):
        still = _is_inert_class(value) and all(
            _is_undecorated(getattr(value, bare.method, None), 1) for bare in found
        )
    else:
        still = _is_undecorated(value, 0)
    return found if still and "pytestmark" not in vars(parent.obj) else None
