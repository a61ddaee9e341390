"""Times the parts of the first run that are not the suite's, or not one test's."""

from __future__ import annotations

import gc
from time import perf_counter
from typing import Any, Callable


class Collections:
    """Times the full collections of garbage, which the other runs spare the tests."""

    def __init__(self) -> None:
        self.ms = self._began = 0.0
        gc.callbacks.append(self._note)

    def _note(self, phase: str, details: dict[str, int]) -> None:
        if phase == "start":
            self._began = perf_counter()
        elif details["generation"] == 2:
            self.ms += (perf_counter() - self._began) * 1e3


class OwnTime:
    """Times what a plain run with bytecode would not have to do."""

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
