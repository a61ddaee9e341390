"""Undoes a simple change to an object, such as a new entry in a cache, to spare a fork."""

from __future__ import annotations

from collections import defaultdict
from operator import is_
from types import CellType
from typing import Any


def _write_dict(holder: Any, keys: list[Any], values: list[Any], owner: type | None) -> bool:
    """Hashes no key but a string, since that could run the mutant."""
    now = list(holder.items())
    if len(now) < len(keys) or not all(map(is_, holder, keys)):
        return False
    # A class must hear of a change to its dict, or it would go on using the old value.
    for key, _ in reversed(now[len(keys) :]):
        if owner is not None:
            type.__delattr__(owner, key)
        else:
            holder.popitem()
    for (key, value), first in zip(now, values):
        if value is first:
            continue
        if type(key) is not str:
            return False
        if owner is not None:
            type.__setattr__(owner, key, first)
        else:
            holder[key] = first
    return True


def write_back(holder: Any, keys: list[Any] | None, values: list[Any], owner: type | None) -> bool:
    """False if it cannot. `values` are a dict's, or else in the collector's order. `owner` is the
    class whose dict it is."""
    kind = type(holder)
    if kind in (dict, defaultdict):
        return keys is None or _write_dict(holder, keys, values, owner)
    if kind is list:
        holder[:] = reversed(values)
    elif kind is CellType and values:
        holder.cell_contents = values[0]
    return kind in (list, CellType)
