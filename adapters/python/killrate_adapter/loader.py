"""Compiles each project file once, and notices the first one that is about to be loaded."""

from __future__ import annotations

import importlib
import warnings
from importlib.machinery import SourceFileLoader
from os import stat
from types import CodeType
from typing import Callable

from .paths import own_part


class _ProjectImport(BaseException):
    """Stops the preloading of a library that would load the project."""


def compile_file(path: str) -> CodeType:
    with open(path, "rb") as file:
        return compile(file.read(), path, "exec", dont_inherit=True)


class Loader:
    def __init__(self, top: str) -> None:
        self._top = top
        self._cache: dict[str, tuple[tuple[int, int, int], CodeType]] = {}
        self._first: dict[str, tuple[bytes, CodeType]] = {}
        self._own: dict[str, bool] = {}
        self.loaded: dict[str, CodeType] = {}
        self.before_first: Callable[[], None] | None = None
        self.on_load: Callable[[str], None] | None = None
        original = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            path = loader.path
            if not self.is_own(path):
                return original(loader, name)
            if self.before_first:
                self.before_first()
            if self.on_load:
                self.on_load(path)
            # A loader that rewrites the source keeps its own way.
            code = self.code(path) if type(loader) is SourceFileLoader else original(loader, name)
            if code:
                self.loaded[path] = code
            return code

        SourceFileLoader.get_code = get_code  # type: ignore[assignment,method-assign]

    def is_own(self, path: str) -> bool:
        own = self._own.get(path)
        if own is None:
            own = self._own[path] = own_part(self._top, path) is not None
        return own

    def code(self, path: str) -> CodeType:
        info = stat(path)
        version = (info.st_ino, info.st_mtime_ns, info.st_size)
        cached = self._cache.get(path)
        if cached and cached[0] == version:
            return cached[1]
        with open(path, "rb") as file:
            source = file.read()
        # A file goes back and forth between its clean text and one mutant after another.
        first = self._first.get(path)
        code = (
            first[1]
            if first and first[0] == source
            else compile(source, path, "exec", dont_inherit=True)
        )
        self._first.setdefault(path, (source, code))
        self._cache[path] = (version, code)
        return code

    def precompile(self, paths: list[str]) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for path in paths:
                try:
                    self.code(path)
                    self.is_own(path)
                except (OSError, SyntaxError, ValueError):
                    continue

    def preload(self, names: list[str]) -> None:
        """Imports the libraries that the suite uses, so that no fork has to."""

        def refuse() -> None:
            raise _ProjectImport

        waiting, self.before_first = self.before_first, refuse
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for name in names:
                try:
                    importlib.import_module(name)
                except (Exception, SystemExit, _ProjectImport):
                    continue
        self.before_first = waiting
