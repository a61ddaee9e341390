"""Makes forks cheap."""

from __future__ import annotations

import ctypes
import os
import random
import sys
from typing import Any, Callable, NamedTuple

from .huge_pages import HugePages

# Their fork handlers only renew locks and forget other threads, or are redone here.
_PLAIN_HANDLERS = ("threading", "logging", "random", "asyncio.events", "concurrent.futures.thread")


class Ending(NamedTuple):
    status: int  # as `wait` gives it
    peak_mb: int
    is_doubtful: bool = False  # a crash that a new fork is to show again


def wait_for(child: int) -> Ending:
    _, status, usage = os.wait4(child, 0)
    return Ending(status, usage.ru_maxrss >> 10)


class Forker:
    """Create it before libraries are loaded, so that it sees their fork handlers."""

    def __init__(self) -> None:
        self._pages: HugePages | None = None
        self._bare, self._python, self.reseed = ctypes.PyDLL(None).fork, os.fork, random.seed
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
            self._pages = HugePages()

    def fork(self, kind: int | None) -> int:
        """With one thread, Python's own work after a fork changes nothing but 200 pages. Forks of
        one `kind` do like work, and call `end_work` after it."""
        child: int = self._bare() if self._skips_handlers else -1
        if child < 0:
            child = self._python()
        elif not child:
            self.reseed()
        if not child and self._pages:
            self._pages.begin_work(kind)
        return child

    def end_work(self) -> None:
        if self._pages:
            self._pages.end_work()
