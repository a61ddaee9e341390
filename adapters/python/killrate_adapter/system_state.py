"""What a test may leave behind outside Python's objects."""

from __future__ import annotations

from _locale import LC_ALL, setlocale
from os import P_ALL, WEXITED, WNOHANG, WNOWAIT, getcwd, listdir, stat, utime, waitid
from resource import RUSAGE_CHILDREN, getrusage
from typing import Any

from .link import Link
from .native import system_digest


def has_had_children() -> tuple[int, bool]:
    """Changes whenever this process has started another."""
    try:
        waitid(P_ALL, 0, WEXITED | WNOHANG | WNOWAIT)
    except ChildProcessError:
        return getrusage(RUSAGE_CHILDREN).ru_minflt, False
    return getrusage(RUSAGE_CHILDREN).ru_minflt, True


class SystemState:
    """The working folder, the locale, the children, and the files in the copy and in `temp`."""

    def __init__(self, temp: str, link: Link) -> None:
        self._temp, self._link = temp, link
        self._digest = system_digest(temp, link.changes_descriptor)
        self._last_digest = 0
        self._last: tuple[Any, ...] = ()
        self._in_temp: list[str] | None = None

    def forget(self) -> None:
        """Another process may have been at the temporary folder."""
        self._last_digest, self._in_temp = 0, None

    def _list_temp(self) -> list[str]:
        """Its time is set to 0, which any new entry ends. That is far quicker to ask for."""
        if stat(self._temp).st_mtime_ns or self._in_temp is None:
            utime(self._temp, ns=(0, 0))
            self._in_temp = listdir(self._temp)
        return self._in_temp

    def read(self) -> tuple[Any, ...]:
        if not self._last_digest or self._digest() != self._last_digest:
            in_temp = self._list_temp()
            self._last_digest = self._digest()
            files = (getcwd(), in_temp, self._link.changes())
            self._last = (*files, has_had_children(), setlocale(LC_ALL))
        return self._last
