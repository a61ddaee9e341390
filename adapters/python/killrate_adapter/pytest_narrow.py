"""Makes pytest collect only the files and tests that a load is for."""

from __future__ import annotations

import os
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

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: Any, name: str, obj: Any) -> list[Any] | None:
        if self._all_names or not isinstance(collector, pytest.Module):
            return None
        if name not in self._names:
            return []
        tests = self._by_holder.get(f"{collector.nodeid}::{name}")
        is_bare = tests and self._were_bare.issuperset(tests)
        found = find_bare(collector, name, obj, tests) if tests and is_bare else None
        self.bare.update((bare.nodeid, bare) for bare in found or ())
        return [] if found else None
