"""Keeps a fork point's memory in huge pages, since most of a fork's cost is its page faults."""

from __future__ import annotations

import ctypes
import mmap
import re
from contextlib import suppress

_MADV_POPULATE_WRITE, _MADV_COLLAPSE = 23, 25
_HUGE_PAGE, _SMALL_PAGE = 2 << 20, 4096
_ANONYMOUS = re.compile(
    r"^(\w+)-(\w+) rw-p \w+ 00:00 0 *(?:\[heap\])?\n(?:.*\n)*?Rss: *(\d+) kB", re.MULTILINE
)
# Copying a huge page at once takes as long as the faults of this many of its small pages.
_LEAST_WRITTEN = 110
_SAMPLES = 3
_KINDS = 32
_madvise = ctypes.PyDLL(None).madvise


def _advise(start: int, size: int, advice: int) -> bool:
    """Old kernels refuse, to no harm."""
    return not _madvise(ctypes.c_void_p(start), ctypes.c_size_t(size), advice)


def _collapse_all() -> list[int]:
    """Returns the huge pages. A fork maps one of them as fast as one small page."""
    pages: list[int] = []
    with suppress(OSError), open("/proc/self/smaps", encoding="latin-1") as file:
        for start, end, resident_kb in _ANONYMOUS.findall(file.read()):
            first, last = int(start, 16), int(end, 16)
            is_dense = int(resident_kb) << 11 >= last - first  # the gaps would be filled
            first, last = first + -first % _HUGE_PAGE, last - last % _HUGE_PAGE
            if is_dense and first < last and _advise(first, last - first, _MADV_COLLAPSE):
                pages += range(first, last, _HUGE_PAGE)
    return pages


class HugePages:
    """Create it at a fork point. The first forks of each kind of work show which huge pages such
    work writes much of, and later ones copy those whole."""

    def __init__(self) -> None:
        self._pages = _collapse_all()
        self._width = 1 + len(self._pages)
        # For each kind: its samples so far, and then for each page whether one of them spared it.
        self._shared = mmap.mmap(-1, _KINDS * self._width)
        self._sampled: int | None = None

    def begin_work(self, kind: int | None) -> None:
        """Call it in each new fork, with a small number for the work that it will do, if known."""
        self._sampled = None
        if kind is None:
            return
        samples, *spared = self._shared[kind * self._width : (kind + 1) * self._width]
        if samples < _SAMPLES:
            self._sampled = kind
            return
        for page, is_spared in zip(self._pages, spared):
            if not is_spared and _advise(page, _SMALL_PAGE, _MADV_POPULATE_WRITE):
                _advise(page, _HUGE_PAGE, _MADV_COLLAPSE)

    def end_work(self) -> None:
        if self._sampled is None:
            return
        row, self._sampled = self._sampled * self._width, None
        with suppress(OSError), open("/proc/self/pagemap", "rb", buffering=0) as file:
            for at, page in enumerate(self._pages, row + 1):
                file.seek(page // _SMALL_PAGE * 8)
                # Bit 56 of an entry says that no other process maps the small page.
                own = sum(byte & 1 for byte in file.read(_HUGE_PAGE // _SMALL_PAGE * 8)[7::8])
                self._shared[at] |= own < _LEAST_WRITTEN
            self._shared[row] += 1
