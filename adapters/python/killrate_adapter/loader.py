"""Compiles each project file once, and notices the first one that is about to be loaded."""

from __future__ import annotations

import importlib
import warnings
from importlib.machinery import SourceFileLoader
from os import stat
from os.path import realpath
from types import CodeType
from typing import Any, Callable

from .bytecode import SharedCode
from .paths import own_part


class _ProjectImport(BaseException):
    """Stops the preloading of a library that would load the project."""


def compile_file(path: str) -> CodeType:
    with open(path, "rb") as file:
        return compile(file.read(), path, "exec", dont_inherit=True)


class Loader:
    def __init__(self, top: str, shared: SharedCode) -> None:
        self._top, self._shared = top, shared
        self._cache: dict[str, tuple[tuple[int, int, int], CodeType]] = {}
        self._first: dict[str, tuple[bytes, CodeType]] = {}
        self._compiled: dict[str, tuple[bytes, CodeType]] = {}  # the last of each file
        self._own: dict[str, bool] = {}
        self._real: dict[str, str] = {}
        self.loaded: dict[str, CodeType] = {}
        self.before_first: Callable[[], None] | None = None
        self.on_load: list[Callable[[str], None]] = []
        # May give other code for a file than the compiler would.
        self.translate: Callable[[str, bytes], CodeType | None] = lambda path, source: None
        self.substitutes: dict[str, bytes] = {}  # what to compile instead, by a file's real path
        self.rewritten: dict[str, str] = {}  # by which import hook
        # Calls a function that reads a source file; it returns whether that was only to compile it.
        self.reading: Callable[[Callable[[], bool]], object] = lambda read: read()
        original, translate = SourceFileLoader.get_code, SourceFileLoader.source_to_code

        def source_to_code(loader: SourceFileLoader, data: Any, path: Any, **options: Any) -> Any:
            """A hook that leaves a file as it is ends up here, and need not compile it again."""
            is_plain = type(data) is bytes and options.get("_optimize", -1) == -1
            if is_plain and type(path) is str and self.is_own(path):
                return self._compile(path, data)
            return translate(loader, data, path, **options)

        def load(loader: SourceFileLoader, name: str) -> bool:
            path = loader.path
            if type(loader) is SourceFileLoader:  # it reads again what a mutant was put into
                self.loaded[path] = self.code(path)
                return True
            code = original(loader, name)
            assert code
            self.loaded[path] = code
            if code is not self._compiled.get(path, (b"", None))[1]:
                self.rewritten[path] = type(loader).__name__
            return path not in self.rewritten

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            path = loader.path
            if not self.is_own(path):
                return original(loader, name)
            if self.before_first:
                self.before_first()
            for note in self.on_load:
                note(path)
            self.reading(lambda: load(loader, name))
            return self.loaded[path]

        SourceFileLoader.get_code = get_code  # type: ignore[assignment,method-assign]
        SourceFileLoader.source_to_code = source_to_code  # type: ignore[assignment,method-assign]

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
            code = self._compile(path, file.read())
        self._cache[path] = (version, code)
        return code

    def _compile(self, path: str, source: bytes) -> CodeType:
        """A file goes back and forth between its clean text and one mutant after another."""
        source = self.substitutes.get(realpath(path), source) if self.substitutes else source
        known = (self._first.get(path), self._compiled.get(path))
        pair = next((pair for pair in known if pair and pair[0] == source), None)
        pair = self._compiled[path] = pair or (
            source,
            self.translate(path, source) or self._shared.compile(path, source),
        )
        self._first.setdefault(path, pair)
        return pair[1]

    def spellings(self) -> dict[str, list[str]]:
        """By its real path, the paths that each file was loaded by."""
        found: dict[str, list[str]] = {}
        for path in self.loaded:
            real = self._real.get(path) or self._real.setdefault(path, realpath(path))
            found.setdefault(real, []).append(path)
        return found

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
