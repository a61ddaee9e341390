"""Tracing and reading state, through the native library if it loads, and else slowly in Python."""

from __future__ import annotations

import ctypes
import os
import sys
from array import array
from functools import partial
from gc import get_referents
from itertools import chain, compress, count
from operator import ne
from typing import Any, Callable, Iterator, NoReturn

_WORD = ctypes.sizeof(ctypes.c_void_p)
_TRAVERSE_IN_TYPE = object.__basicsize__ + 21 * _WORD
_HAVE_GC = 1 << 14
_COUNT_IN_DICT = object.__basicsize__ + _WORD if sys.version_info < (3, 13) else None


def _lines_flag_at() -> int:
    """The one byte of a frame that `f_trace_lines` sets."""
    frame, seen = sys._getframe(1), []
    for value in (False, True):
        frame.f_trace_lines = value
        seen.append(ctypes.string_at(id(frame), type(frame).__basicsize__))
    found = [at for at, pair in enumerate(zip(*seen)) if pair == (0, 1)]
    return found[0] if len(found) == 1 and sys.version_info < (3, 12) else 0


def _load() -> Any:
    if "KILLRATE_NO_NATIVE" in os.environ or object.__basicsize__ != 16:  # a special build
        return None
    try:
        library = ctypes.PyDLL(os.path.join(os.path.dirname(__file__), "python_native.so"))
    except OSError:  # the folder forbids programs, or Python is for another processor
        return None
    library.killrate_trace.argtypes, library.killrate_trace.restype = [ctypes.py_object], None
    library.killrate_digest.restype = library.killrate_system_digest.restype = ctypes.c_uint64
    library.killrate_forget()
    library.killrate_find_lines_flag(_lines_flag_at())
    return library


LIBRARY = _load()

set_trace: Callable[[Any], None] = LIBRARY.killrate_trace if LIBRARY else sys.settrace
"""As sys.settrace, but an event that the function has had may be left out until `forget_events`."""

forget_events: Callable[[], int] = LIBRARY.killrate_forget if LIBRARY else int
"""Returns whether the trace function has raised, and so missed something."""

use_huge_pages: Callable[[], object] = LIBRARY.killrate_use_huge_pages if LIBRARY else int
"""For the objects that are made from now on."""

go_back: Callable[[int], NoReturn] = LIBRARY.killrate_go_back if LIBRARY else os._exit
"""Given 0, it takes the process back to its checkpoint, or else ends it. See reused_fork.py."""


class _Places(ctypes.Structure):
    _fields_ = (("temp", ctypes.c_char_p), ("changes", ctypes.c_uint64))


def system_digest(temp: str, changes: int) -> Callable[[], int]:
    """Each call gives what system_state.c says, or 0 if that is not known."""
    places = ctypes.byref(_Places(os.fsencode(temp), changes))
    return partial(LIBRARY.killrate_system_digest, places) if LIBRARY else int


class Reading:
    """Each call gives a value that differs if an object holds others, or other bytes, than before.
    `spans` has the address and size of each stretch of bytes, one after the other."""

    def __init__(self, holders: list[Any], spans: list[int]) -> None:
        # The collector leaves out a dict's keys where they are all strings.
        self._dicts = [holder for holder in holders if isinstance(holder, dict)]
        self._holders = [
            holder
            for holder in holders
            if type(holder) is not dict and type(holder).__flags__ & _HAVE_GC
        ]
        self._spans = spans
        # While these are kept, no new object can get the address of one of them.
        self._keys = list(map(list, map(dict.keys, self._dicts)))
        self._values = list(map(list, map(dict.values, self._dicts)))
        self._referents = list(map(get_referents, self._holders))
        if LIBRARY:
            self._describe()
            self()
            self._first_hashes = self._hashes()

    def _describe(self) -> None:
        """Lays out the `struct watched` of objects.c."""
        dicts, holders = array("Q"), array("Q")
        for at in map(id, self._dicts):
            dicts.extend((at, at + _COUNT_IN_DICT if _COUNT_IN_DICT else 0, 0, 0))
        for holder in self._holders:
            traverse = ctypes.c_uint64.from_address(id(type(holder)) + _TRAVERSE_IN_TYPE)
            holders.extend((id(holder), traverse.value, 0))
        self._tables = ((dicts, 4), (holders, 3), (array("Q", self._spans), 2))
        self._watched = (ctypes.c_uint64 * 6)()
        for at, (table, width) in enumerate(self._tables):
            self._watched[2 * at : 2 * at + 2] = [table.buffer_info()[0], len(table) // width]

    def _hashes(self) -> list[Any]:
        return [table[width - 1 :: width] for table, width in self._tables[:2]]

    def changes(self) -> Iterator[tuple[Any, list[Any] | None, list[Any]]]:
        """Each object that the last call found changed, with its first keys, if it is a dict, and
        its first values. Without the native library there are none."""
        if not LIBRARY:
            return
        dicts, holders = (
            compress(count(), map(ne, now, then))
            for now, then in zip(self._hashes(), self._first_hashes)
        )
        yield from ((self._dicts[at], self._keys[at], self._values[at]) for at in dicts)
        yield from ((self._holders[at], None, self._referents[at]) for at in holders)

    def _contents(self) -> list[Any]:
        keys = chain.from_iterable(map(dict.keys, self._dicts))
        return [*keys, *get_referents(*self._dicts, *self._holders)]

    def __call__(self) -> Any:
        if LIBRARY:
            return LIBRARY.killrate_digest(self._watched)
        spans = map(ctypes.string_at, self._spans[::2], self._spans[1::2])
        return list(map(id, self._contents())), list(spans)
