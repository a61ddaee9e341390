"""Finds tests whose ids, such as `test_fee[case0]`, change their meaning with the hash seed."""

from __future__ import annotations

import re
from gc import get_referents
from types import FunctionType, ModuleType
from typing import Any, Iterator
from zlib import crc32

import pytest

_PLAIN = (str, bytes, int, float, bool)
_DEPTH, _MOST_PARTS = 4, 200
# For each test function that is given a set: whether its ids come from a list.
_given_sets: dict[str, bool] = {}


def _digest(value: Any, depth: int) -> int:
    """The same for equal data in any process. It calls none of the project's code."""
    if type(value) in _PLAIN:
        return crc32(ascii(hash(value) if type(value) is int else value).encode())
    if not depth or issubclass(type(value), (type, ModuleType, FunctionType)):
        return 0
    parts = get_referents(value)
    return sum(_digest(part, depth - 1) for part in parts) if len(parts) < _MOST_PARTS else 0


def order_sets() -> None:
    """Each process orders a set anew. With one order for all, every cell finds its test."""
    parametrize = pytest.Metafunc.parametrize

    def in_order(metafunc: Any, argnames: Any, argvalues: Any, *rest: Any, **options: Any) -> None:
        if type(argvalues) in (set, frozenset):
            argvalues = sorted(argvalues, key=lambda value: _digest(value, _DEPTH))
            has_list = type(options.get("ids")) in (list, tuple)
            _given_sets[metafunc.definition.nodeid] = has_list
        parametrize(metafunc, argnames, argvalues, *rest, **options)

    pytest.Metafunc.parametrize = in_order  # type: ignore[method-assign,assignment]


def _by_function(items: list[Any]) -> Iterator[list[Any]]:
    groups: dict[str, list[Any]] = {}
    for item in items:
        if hasattr(item, "callspec"):
            groups.setdefault(item.nodeid.partition("[")[0], []).append(item)
    return (group for group in groups.values() if len(group) > 1)


def _is_numbered_from_set(item: Any) -> bool:
    """This shows in the first run already, where two runs could agree by chance."""
    function = item.nodeid.partition("[")[0]
    is_numbered = _given_sets.get(function) or any(
        re.search(rf"\b{re.escape(name)}\d", item.callspec.id) for name in item.fixturenames
    )
    if not is_numbered or function in _given_sets:
        return bool(is_numbered)
    given = [mark.args[1] for mark in item.iter_markers("parametrize") if len(mark.args) > 1]
    sets = [value for value in vars(item.module).values() if type(value) in (set, frozenset)]
    return any(
        list(map(id, values)) == list(map(id, members))
        for values in given
        for members in sets
        if type(values) in (list, tuple) and len(values) > 1
    )


def find_shifting(items: list[Any], first: dict[str, int]) -> tuple[list[str], dict[str, int]]:
    """Those ids, and the digests that are `first` for later runs."""
    shifting = []
    digests: dict[Any, Any] = {}
    for group in _by_function(items):
        now = [_digest(item.callspec.params, _DEPTH) for item in group]
        then = [first.get(item.nodeid, -1) for item in group]
        if (now != then and sorted(now) == sorted(then)) or _is_numbered_from_set(group[0]):
            shifting += [item.nodeid for item in group]
        digests.update(zip((item.nodeid for item in group), now))
    return shifting, digests
