"""Starts `python -m unittest` or `manage.py test`, with a say in which tests they load."""

from __future__ import annotations

import os
import runpy
import sys
import unittest
from contextlib import contextmanager
from typing import Any, Callable, Iterator, List, Optional

# Builds the suite of the named modules; for None, the one that the command would.
Build = Callable[[Optional[List[str]]], Any]
# Returns the suite that the command is to run.
Load = Callable[[Build], Any]


def cases_in(suite: Any) -> Iterator[Any]:
    for test in suite:
        yield from cases_in(test) if isinstance(test, unittest.BaseTestSuite) else (test,)


def load_failure(case: Any) -> BaseException | None:
    """unittest turns a module that cannot be imported into a test that fails."""
    return case._exception if type(case).__name__ == "_FailedTest" else None


@contextmanager
def skipping(is_skipped: Callable[[str], bool]) -> Iterator[None]:
    """Within it, discovery passes over the files whose absolute paths the function accepts."""
    loaders: Any = unittest.TestLoader
    match = loaders._match_path

    def match_unless_skipped(loader: Any, name: str, path: str, pattern: str) -> bool:
        return match(loader, name, path, pattern) and not is_skipped(os.path.abspath(path))

    loaders._match_path = match_unless_skipped
    try:
        yield
    finally:
        loaders._match_path = match


def _run_unittest(arguments: list[str], load: Load, one_process: bool) -> None:
    class Program(unittest.TestProgram):
        def createTests(self, *more: Any, **options: Any) -> None:
            create = super().createTests

            def build(modules: list[str] | None) -> Any:
                if modules is not None:
                    return vars(self)["testLoader"].loadTestsFromNames(modules)
                create(*more, **options)
                return self.test

            self.test = load(build)

    sys.argv[:] = ["python -m unittest", *arguments]
    Program(module=None)


def _run_django(arguments: list[str], load: Load, one_process: bool) -> None:
    from django.core.management.commands import test

    get_runner = test.get_runner

    def get_ours(*more: Any, **options: Any) -> Any:
        theirs = get_runner(*more, **options)
        if not hasattr(theirs, "build_suite"):
            sys.exit(
                f"{theirs.__name__} is no DiscoverRunner; try --runner pytest, or --test-command"
            )

        class Runner(theirs):  # type: ignore[misc,valid-type]
            def build_suite(self, labels: Any = None, *more: Any, **options: Any) -> Any:
                if one_process:
                    self.parallel = 1
                build = super().build_suite
                return load(lambda modules: build(modules or labels, *more, **options))

        return Runner

    test.get_runner = get_ours
    sys.argv[:] = ["manage.py", "test", *arguments]
    runpy.run_path(os.path.abspath("manage.py"), run_name="__main__")


COMMANDS = {"unittest": _run_unittest, "django": _run_django}
