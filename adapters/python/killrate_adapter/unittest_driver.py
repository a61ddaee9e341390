"""Loads a suite through `python -m unittest` or `manage.py test`, and takes over as it starts."""

from __future__ import annotations

import importlib
import os
import sys
import traceback
import unittest
from types import ModuleType
from typing import Any, NoReturn

from . import paths
from .checks import describe
from .expectations import watch_expectations
from .seeding import steady_hypothesis
from .server import Server
from .unittest_cases import Cases
from .unittest_command import COMMANDS, Build, cases_in, load_failure, skipping


def _method(case: Any) -> Any:
    return getattr(type(case), case._testMethodName, None)


class Loading:
    def __init__(self, server: Server) -> None:
        self._server, self._root = server, server.spec["root"]
        self._cases: dict[str, list[Any]] = {}
        self._modules: dict[str, ModuleType] = {}  # whose loading gave each test
        server.own_time.watch(self, "_list")

    def _give_up(self, detail: str, loading: list[str]) -> NoReturn:
        self._server.link.event("unloaded", detail=detail, loading=loading)
        os._exit(1)

    def _import(self, files: list[str] | None) -> list[str] | None:
        """The names of those files' modules; None if it takes the whole suite to find the tests."""
        names = self._server.spec["learnt"].get("modules", {})
        if not files or not all(file in names for file in files):
            return None
        for count, file in enumerate(files, 1):
            depth = names[file].count(".") + 1 + file.endswith("__init__.py")
            top = os.path.normpath(os.path.join(self._root, file, *[".."] * depth))
            if top not in sys.path:  # as discovery does
                sys.path.insert(0, top)
            self._server.link.put("C\n")
            try:
                importlib.import_module(names[file])
            except unittest.SkipTest:
                return None
            except BaseException:
                self._give_up(traceback.format_exc(), files[:count])
        return [names[file] for file in files]

    def _build(self, build: Build, modules: list[str] | None) -> Any:
        from_module: Any = unittest.TestLoader.loadTestsFromModule

        def note_module(loader: Any, module: ModuleType, *more: Any, **options: Any) -> Any:
            suite = from_module(loader, module, *more, **options)
            for case in cases_in(suite):
                self._modules.setdefault(case.id(), module)
            return suite

        unittest.TestLoader.loadTestsFromModule = note_module  # type: ignore[method-assign,assignment]
        skipped = {os.path.join(self._root, name) for name in self._server.spec["skipped_files"]}
        try:
            with skipping(skipped.__contains__):
                return build(modules)
        finally:
            unittest.TestLoader.loadTestsFromModule = from_module  # type: ignore[method-assign]

    def load(self, build: Build) -> Any:
        server = self._server
        assert server.load
        if server.spec["driver"] == "django":
            from .django_databases import Databases

            server.databases = Databases(server)
        suite = self._build(build, self._import(server.load["files"]))
        for case in cases_in(suite):
            if load_failure(case):
                self._give_up(str(load_failure(case)), [])
            known = self._cases.setdefault(case.id(), [])
            # A class that two modules import gives the same case twice.
            if not any(vars(case) == vars(other) for other in known):
                known.append(case)
        held = unittest.TestSuite([suite])
        held.run = lambda *_, **__: self._start()  # type: ignore[method-assign]
        return held

    def _list(self) -> None:
        server, lines = self._server, []
        modules = server.learnt["modules"] = {}
        test_files = set()
        for test, (case, *_) in self._cases.items():
            home = sys.modules.get(type(case).__module__)
            module = self._modules.get(test, home)
            path = getattr(module, "__file__", None)
            file = paths.own_part(self._root, path) if path else None
            method = _method(case)
            code = getattr(method, "__code__", None)
            if file and module:
                modules[file] = module.__name__
            if file and module is home:
                test_files.add(file)
            is_own = code is not None and paths.own_part(self._root, code.co_filename) is not None
            lines.append(
                server.link.format(
                    "test",
                    id=test,
                    file=file,
                    line=code.co_firstlineno if code and code.co_filename == path else 0,
                    test_code=module is home,
                    **describe(method if is_own else None, server.spec["learns"]),
                )
            )
        server.learnt["test_files"] = sorted(test_files)
        server.link.put("".join(lines))

    def _start(self) -> NoReturn:
        server = self._server
        if server.mode == "suite":
            self._list()
        methods = [_method(case) for cases in self._cases.values() for case in cases]
        steady_hypothesis(server.spec["seed"], methods)
        server.late_point(Cases(server, self._cases))


def main(server: Server) -> None:
    sys.path.insert(0, server.spec["root"])  # as both commands do
    watch_expectations()
    loading = Loading(server)
    server.early_point()
    try:
        COMMANDS[server.spec["driver"]](server.spec["args"], loading.load, one_process=True)
    except BaseException:
        traceback.print_exc()
