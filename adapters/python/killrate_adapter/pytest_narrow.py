"""Makes pytest collect only the files and tests that a load is for."""

from __future__ import annotations

import os
from functools import partial
from typing import Any, Generator

import pytest
from _pytest.doctest import DoctestModule

from .pytest_bare import Bare, find_bare


class Narrow:
    def __init__(self, root: str, load: dict[str, Any], learnt: dict[str, Any]) -> None:
        self._root = root
        files, tests = load["files"], load["tests"]
        doctest_files = learnt.get("doctest_files", files)
        self.bare: dict[str, Bare] = {}
        self._were_bare = set(learnt.get("bare", ()) if load["direct"] else ())
        self._by_holder: dict[str, list[str]] = {}  # the tests of each function or class
        for test in tests:
            self._by_holder.setdefault("::".join(test.split("[")[0].split("::")[:2]), []).append(
                test
            )
        self._files = [os.path.normpath(os.path.join(root, name)) for name in files]
        self._doctests = {os.path.normpath(os.path.join(root, name)) for name in doctest_files}
        self._names = {
            test.split("[")[0].split("::")[1] for test in tests if "::" in test.split("[")[0]
        }
        self._all_names = not tests or any("[" in test.split("::")[0] for test in tests)
        self._wanted = set(self._files)
        for path in self._files:
            while path != "/":
                path = os.path.dirname(path)
                self._wanted.add(path)

    def arguments(self, given: list[str]) -> list[str]:
        """For each file that is named, pytest lists its whole folder again; a walk does so once."""
        by_walk = all(os.path.isdir(argument) for argument in given) and all(
            path.startswith(self._root + "/") for path in self._files
        )
        return [self._root] if by_walk and len(self._files) > 1 else self._files

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Any) -> bool:
        return str(collection_path) not in self._wanted

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collect_file(self, file_path: Any) -> Generator[None, Any, None]:
        collectors = (yield).get_result()
        if str(file_path) not in self._doctests:
            collectors[:] = [each for each in collectors if type(each) is not DoctestModule]
        for each in collectors:
            if type(each) is pytest.Module and self._were_bare and not self._all_names:
                each.collect = partial(self._collect_module, each)  # type: ignore[method-assign]

    def _find_bare(self, module: Any, name: str, value: Any) -> list[Bare] | None:
        tests = self._by_holder.get(f"{module.nodeid}::{name}")
        is_bare = tests and self._were_bare.issuperset(tests)
        return find_bare(module, name, value, tests) if tests and is_bare else None

    def _collect_module(self, module: Any) -> Any:
        """Where all tests are bare, pytest need not look at each name for fixtures and tests."""
        prefix, values = f"{module.nodeid}::", vars(module.obj)
        names = [holder[len(prefix) :] for holder in self._by_holder if holder.startswith(prefix)]
        found = [self._find_bare(module, name, values.get(name)) for name in names]
        if not (found and all(found)) or "__test__" in values:
            return pytest.Module.collect(module)
        self.bare.update((bare.nodeid, bare) for each in found for bare in each or ())
        return []

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: Any, name: str, obj: Any) -> list[Any] | None:
        if self._all_names or not isinstance(collector, pytest.Module):
            return None
        if name not in self._names:
            return []
        found = self._find_bare(collector, name, obj)
        self.bare.update((bare.nodeid, bare) for bare in found or ())
        return [] if found else None
