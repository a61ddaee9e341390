"""Makes forks cheap. Most of a fork's cost is the pages that it maps, and those that it writes."""

from __future__ import annotations

import ctypes
import os
import random
import re
import sys
from contextlib import suppress
from typing import Any, Callable

# Their fork handlers only renew locks and forget other threads, or are redone here.
_PLAIN_HANDLERS = ("threading", "logging", "random", "asyncio.events", "concurrent.futures.thread")
_MADV_COLLAPSE, _HUGE_PAGE = 25, 2 << 20
_ANONYMOUS = re.compile(
    r"^(\w+)-(\w+) rw-p \w+ 00:00 0 *(?:\[heap\])?\n(?:.*\n)*?Rss: *(\d+) kB", re.MULTILINE
)


class Forker:
    """Create it before libraries are loaded, so that it sees their fork handlers."""

    def __init__(self) -> None:
        self._libc = ctypes.PyDLL(None)
        self._bare, self._python, self._reseed = self._libc.fork, os.fork, random.seed
        self._handlers_matter = False
        self._skips_handlers = False
        register: Callable[..., None] = os.register_at_fork

        def register_seen(**handlers: Any) -> None:
            owner = sys._getframe(1).f_globals.get("__name__")
            if owner not in _PLAIN_HANDLERS and not str(owner).startswith(__package__):
                self._handlers_matter, self._skips_handlers = True, False
            register(**handlers)

        os.register_at_fork = register_seen

    def settle(self, many: bool) -> None:
        """Call it at a fork point. `many` forks repay a few milliseconds more."""
        self._skips_handlers = not self._handlers_matter and len(os.listdir("/proc/self/task")) == 1
        if many:
            with suppress(OSError):
                self._use_huge_pages()

    def _use_huge_pages(self) -> None:
        """A fork maps one of these as fast as one small page. Old kernels refuse, to no harm."""
        with open("/proc/self/smaps", encoding="latin-1") as file:
            regions = _ANONYMOUS.findall(file.read())
        for start, end, resident_kb in regions:
            first, last = int(start, 16), int(end, 16)
            is_dense = int(resident_kb) << 11 >= last - first  # the gaps would be filled
            first, last = first + -first % _HUGE_PAGE, last - last % _HUGE_PAGE
            if is_dense and first < last:
                size = ctypes.c_size_t(last - first)
                self._libc.madvise(ctypes.c_void_p(first), size, _MADV_COLLAPSE)

    def fork(self) -> int:
        """With one thread, Python's own work after a fork changes nothing but 200 pages."""
        child: int = self._bare() if self._skips_handlers else -1
        if child < 0:
            return self._python()
        if not child:
            self._reseed()
        return child
