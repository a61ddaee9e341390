"""Runs `python -m unittest` or `manage.py test` for `killrate gate`."""

from __future__ import annotations

import os
import sys
import unittest
from typing import Any

from .gate_order import leaves_out, leaves_unloaded, note, order
from .unittest_command import COMMANDS, Build, cases_in, load_failure


def _note_failures(method: str) -> None:
    """The last argument of each of these methods is the error, which a subtest may lack."""
    theirs = getattr(unittest.TestResult, method)

    def ours(result: Any, test: Any, *more: Any) -> Any:
        if not more or more[-1] is not None:
            note("fail", test.id())
        return theirs(result, test, *more)

    setattr(unittest.TestResult, method, ours)


def _load(build: Build) -> Any:
    suites: Any = unittest.BaseTestSuite
    loaders: Any = unittest.TestLoader
    add, match = suites.addTest, loaders._match_path

    def add_if_chosen(suite: Any, test: Any) -> None:
        is_case = isinstance(test, unittest.TestCase) and not load_failure(test)
        if not is_case or not leaves_out(test.id()):
            add(suite, test)

    def match_unless_idle(loader: Any, name: str, path: str, pattern: str) -> bool:
        return match(loader, name, path, pattern) and not leaves_unloaded(os.path.abspath(path))

    suites.addTest, loaders._match_path = add_if_chosen, match_unless_idle
    suite = build(None)
    suites.addTest, loaders._match_path = add, match
    chosen = list(cases_in(suite))
    for case in chosen:
        note("test", case.id())
    if order["list_only"]:
        sys.exit(next(filter(None, map(load_failure, chosen)), 0))  # type: ignore[arg-type]
    return suite


def run() -> int:
    for method in ("addError", "addFailure", "addSubTest", "addUnexpectedSuccess"):
        _note_failures(method)
    try:
        COMMANDS[order["driver"]](order["args"], _load, one_process=order["list_only"])
    finally:
        note("done")
    return 0
