"""Finds the loaded code that a mutant is to be swapped into."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from .loader import Loader
from .swap import Codes, Swapper


class Swaps:
    """Make it at the late point, with clean code on disk."""

    def __init__(self, loader: Loader, spec: dict[str, Any]) -> None:
        self._loader, self._root = loader, spec["root"]
        self._swapper, self._spellings = Swapper(loader.loaded), loader.spellings()
        self._planned: tuple[Any, Codes | None] = (None, None)
        paths = (Path(spec["top"], name) for name in spec["learnt"].get("own", []))
        self._unloaded = {
            str(path): path.read_bytes()
            for path in paths
            if str(path) not in self._spellings and path.is_file()
        }

    def is_unloaded(self, swap: dict[str, Any]) -> bool:
        """Whether only a test imports the mutant's file."""
        return os.path.join(self._root, swap["file"]) in self._unloaded

    def import_clean(self) -> None:
        """From now on such a file is imported without the mutant that is on disk."""
        self._loader.substitutes = self._unloaded

    def plan(self, swap: dict[str, Any]) -> Codes | None:
        """As Swapper.plan."""
        loader, path, swapper = self._loader, os.path.join(self._root, swap["file"]), self._swapper
        spellings = self._spellings.get(path, [])
        if path in loader.substitutes:
            spellings = loader.spellings().get(path, [])
            swapper = Swapper({spelling: loader.loaded[spelling] for spelling in spellings})
        elif self._planned[0] == swap:
            return self._planned[1]
        is_plain = loader.rewritten.keys().isdisjoint(spellings)
        self._planned = (swap, swapper.plan(path, swap, spellings) if is_plain else None)
        return self._planned[1]
