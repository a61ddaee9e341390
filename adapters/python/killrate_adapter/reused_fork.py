"""A fork that goes back to how it began after each run, and waits for the next. That spares a new
fork, its page faults and its end. The work is in checkpoint.c."""

from __future__ import annotations

import ctypes
import marshal
import mmap
import os
import signal
from contextlib import suppress
from typing import Any, Iterable, Tuple

from .forking import Ending
from .native import LIBRARY
from .swap import Codes

_MOST_BYTES = 16 << 20  # of a request
# A fork puts back all that it has ever written, and that grows.
_MOST_RUNS = 200
# Making a checkpoint costs about half a fork. So the first forks of a fork point make none, and
# after each that served nothing more, ever more forks make none.
_FIRST_PAUSE, _LONGEST_PAUSE = 3, 64
_HANG_SIGNALS = (signal.SIGPROF, signal.SIGVTALRM)
_CRASH_SIGNALS = (signal.SIGSEGV, signal.SIGBUS, signal.SIGILL, signal.SIGABRT, signal.SIGFPE)
_WORKING, _READY, _CALLED = range(3)

Work = Tuple[Any, Codes]  # a request, and what to swap in for it


class _Notes(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_int32) for name in ("copy", "state", "ending"))


def _numbers(values: Iterable[int]) -> Any:
    listed = list(values)
    return (ctypes.c_int * len(listed))(*listed)


class ReusedFork:
    """Create it at a fork point."""

    def __init__(self) -> None:
        self._shared = mmap.mmap(-1, ctypes.sizeof(_Notes) + _MOST_BYTES)
        self._notes = _Notes.from_buffer(self._shared)
        self._work = memoryview(self._shared)[ctypes.sizeof(_Notes) :]
        self._child = self._runs = 0
        self._pause = self._last_pause = _FIRST_PAUSE

    def takes_next_fork(self) -> bool:
        """Whether that is to call `checkpoint`, and its parent `adopt`."""
        self._notes.state = _WORKING
        self._pause = max(self._pause, 0) - 1
        return self._pause < 0 and LIBRARY is not None

    def checkpoint(self, descriptors: Iterable[int]) -> Work | None:
        """Returns None, and later again with each further work."""
        kept = _numbers(sorted(descriptors))
        hangs, count = _numbers((*_HANG_SIGNALS, 0)), ctypes.c_size_t(len(kept))
        if not LIBRARY.killrate_checkpoint(ctypes.byref(self._notes), hangs, kept, count):
            return None
        request, codes = marshal.loads(self._work)
        # The parent has held these functions since before the fork.
        return request, [(ctypes.cast(at, ctypes.py_object).value, code) for at, code in codes]

    def adopt(self, child: int) -> Ending:
        self._child, self._runs = child, 0
        return self._wait()

    def resume(self, request: Any, plan: Codes) -> Ending | None:
        """None if no fork was waiting."""
        if not self._child:
            return None
        work = marshal.dumps((request, [(id(function), code) for function, code in plan]))
        if len(work) > _MOST_BYTES or self._runs == _MOST_RUNS:
            self.end()
            return None
        self._work[: len(work)] = work
        self._notes.state = _CALLED
        os.kill(self._child, signal.SIGCONT)
        self._runs += 1
        ending = self._wait()
        # killrate may have ended it for a hang from which it was just going back.
        return None if self._notes.state == _CALLED else ending

    def _wait(self) -> Ending:
        while True:
            _, status, usage = os.wait4(self._child, os.WUNTRACED)
            if not os.WIFSTOPPED(status):
                crashed = os.WIFSIGNALED(status) and os.WTERMSIG(status) in _CRASH_SIGNALS
                self._forget()
                return Ending(status, usage.ru_maxrss >> 10, crashed and self._runs > 0)
            if self._notes.state == _READY:
                return Ending(self._notes.ending, usage.ru_maxrss >> 10)

    def _forget(self) -> None:
        if self._notes.copy:
            _kill(self._notes.copy)
        self._child = self._notes.copy = 0
        self._pause = self._last_pause = (
            0 if self._runs else min(2 * self._last_pause + 1, _LONGEST_PAUSE)
        )

    def end(self) -> None:
        """Call it when this process has changed in a way that its forks must see."""
        if self._child:
            _kill(self._child)
            self._forget()


def _kill(child: int) -> None:
    with suppress(OSError):
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
