"""Times the part of the first run that a plain run with bytecode would not have."""

from __future__ import annotations

from time import perf_counter
from typing import Any, Callable


class OwnTime:
    def __init__(self, is_on: bool) -> None:
        self.ms = 0.0
        self._is_on, self._depth = is_on, 0

    def watch(self, owner: Any, *names: str) -> None:
        """Counts the calls of those of its functions that it has."""
        for name in names:
            if self._is_on and hasattr(owner, name):
                setattr(owner, name, self._timed(getattr(owner, name)))

    def _timed(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any, **options: Any) -> Any:
            began = perf_counter()
            self._depth += 1
            try:
                return function(*arguments, **options)
            finally:
                self._depth -= 1
                self.ms += 0 if self._depth else (perf_counter() - began) * 1e3

        return timed
