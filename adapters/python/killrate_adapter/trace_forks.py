"""Carries the lines that a test's forks execute back to the test's own process."""

from __future__ import annotations

import mmap
import os
from typing import Callable, Iterable


class ForkLines:
    """A byte for each line, in memory that forks share, so that a killed fork loses nothing."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._spans: dict[str, range] = {}
        end = 0
        for path in paths:
            try:
                self._spans[path] = range(end, end + os.path.getsize(path) + 2)
            except OSError:
                continue
            end = self._spans[path].stop
        self._memory = mmap.mmap(-1, end + 2)

    def recorder(self, path: str) -> Callable[[int | None], None]:
        """For a fork to call with each line of the file that it executes."""
        span, memory = self._spans.get(path, range(0)), self._memory

        def record(line: int | None) -> None:
            if line and line < len(span):
                memory[span.start + line] = 1
            elif line:
                memory[-1] = 1

        return record

    def note_more(self) -> None:
        """For a fork to call as it starts a program, or takes what workers share."""
        self._memory[-2] = 1

    def did_more(self) -> bool:
        return bool(self._memory[-2])

    def read(self) -> dict[str, set[int]] | None:
        """None if a fork executed a line that has no byte, as of a file that it loaded itself."""
        lines: dict[str, set[int]] = {}
        for path, span in self._spans.items():
            at = self._memory.find(b"\1", span.start, span.stop)
            while at >= 0:
                lines.setdefault(path, set()).add(at - span.start)
                at = self._memory.find(b"\1", at + 1, span.stop)
        return None if self._memory[-1] else lines
