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

    def _list_temp(self) -> list[str]:
        """While it is empty its time is 0, which any new entry ends. That is far quicker to ask."""
        if not stat(self._temp).st_mtime_ns:
            return []
        utime(self._temp, ns=(0, 0))
        names = listdir(self._temp)
        if names:
            utime(self._temp)
        return names

    def read(self) -> tuple[Any, list[str]]:
        digest = self._digest()
        if digest:
            return digest >> 1, self._list_temp() if digest & 1 else []
        rest = (getcwd(), setlocale(LC_ALL), has_had_children(), self._link.changes())
        return rest, self._list_temp()
