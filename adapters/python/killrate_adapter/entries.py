"""Tells which of the project's functions a run on a mutant entered. The work is in entries.c."""

from __future__ import annotations

import ctypes
import mmap
import os
import signal
import struct
import sys
from typing import Any

from . import entries_probe
from .native import LIBRARY
from .paths import below
from .system_state import has_had_children

_IS_KNOWN = (3, 9) <= sys.version_info[:2] <= (3, 13)
_WARMING_CALLS = 100


def _field_offsets() -> list[int]:
    """Where a code object holds its path, its first line and its flags."""
    path, line, flags = "a path", 0x1234567, 0x1000043
    code = (lambda: None).__code__.replace(co_filename=path, co_firstlineno=line, co_flags=flags)
    memory = ctypes.string_at(id(code), type(code).__basicsize__)
    values = struct.pack("P", id(code.co_filename)), *(struct.pack("i", n) for n in (line, flags))
    return [memory.index(value) for value in values]


class Entries:
    """Create it before the first fork. Its texts are lines for runners/python/server.h."""

    def __init__(self, root: str, sources: list[str | None]) -> None:
        self._root = os.path.join(root, "")
        self._numbers = {name: number for number, name in enumerate(sources) if name}
        self._numbers.update({self._root + name: number for name, number in self._numbers.items()})
        self._memory = mmap.mmap(-1, LIBRARY.killrate_entries_size())
        address = ctypes.addressof(ctypes.c_char.from_buffer(self._memory))
        watch = (address, id(self._numbers), id(self._root), *_field_offsets(), signal.SIGVTALRM)
        LIBRARY.killrate_entries_open((ctypes.c_size_t * len(watch))(*watch))
        self.begin: Any = LIBRARY.killrate_entries_begin
        self.calls: Any = LIBRARY.killrate_entries_calls
        self.calls.restype = ctypes.c_uint64
        self._take = LIBRARY.killrate_entries_take
        self._take.restype = ctypes.c_char_p
        self._forks: list[bool] = []  # that this process has made since it last told
        os.register_at_fork(
            before=lambda: self._forks.append(True), after_in_child=self._forks.clear
        )

    def sees_all(self) -> bool:
        path = entries_probe.call_all.__code__.co_filename
        for _ in range(_WARMING_CALLS):
            entries_probe.call_all()
        self._numbers[path] = 0
        self.begin(0)
        entries_probe.call_all()
        entered = self._take(True) or b""
        LIBRARY.killrate_entries_stop()
        del self._numbers[path]
        return len(entered) == 16 * entries_probe.FUNCTIONS

    def add_spelling(self, path: str) -> None:
        """A file may be loaded by a path with a link or a `..` in it."""
        if path not in self._numbers:
            name = below(self._root[:-1], os.path.realpath(path))
            if name in self._numbers:
                self._numbers[path] = self._numbers[name]

    def _line(self, letter: str, text: bytes | None) -> str:
        return "" if text is None else f"{letter}{text.decode()}\n"

    def take(self, letter: str, may_have_children: bool = True) -> str:
        """Empty if it is not known. What another program runs is not, but a fork shares the memory.
        A test that starts both on clean code depends on all code anyway."""
        text = self._take(True)
        has_children = may_have_children and has_had_children() != (0, False)
        is_known = bool(self._forks) or not has_children
        self._forks.clear()
        return self._line(letter, text if is_known else None)

    def take_from_ended_fork(self) -> str:
        return self._line("E", self._take(False))


def entries_for(spec: dict[str, Any]) -> Entries | None:
    entries = Entries(spec["root"], spec["sources"]) if LIBRARY and _IS_KNOWN else None
    return entries if entries and entries.sees_all() else None
