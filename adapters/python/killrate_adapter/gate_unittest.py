"""Runs `python -m unittest` or `manage.py test` for `killrate gate`."""

from __future__ import annotations

import sys
import unittest
from typing import Any

from .gate_order import leaves_out, leaves_unloaded, note, order
from .unittest_command import COMMANDS, Build, cases_in, load_failure, skipping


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
    add = suites.addTest

    def add_if_chosen(suite: Any, test: Any) -> None:
        is_case = isinstance(test, unittest.TestCase) and not load_failure(test)
        if not is_case or not leaves_out(test.id()):
            add(suite, test)

    suites.addTest = add_if_chosen
    with skipping(leaves_unloaded):
        suite = build(None)
    suites.addTest = add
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
