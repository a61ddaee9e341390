"""Loads a pytest suite, as a plugin that takes over collection and the run loop."""

from __future__ import annotations

import os
import sys
from typing import Any, Generator

import pytest
from _pytest import capture, nodes
from _pytest.doctest import DoctestItem

from . import pytest_options
from .pytest_items import Items
from .seeding import steady_hypothesis
from .server import Server


def _drop_tracebacks() -> None:
    """Writing them out is most of what a failure costs."""
    nodes.Node._repr_failure_py = lambda *_, **__: "failed"  # type: ignore[method-assign]
    DoctestItem.repr_failure = lambda *_, **__: "failed"  # type: ignore[method-assign]


class Plugin:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._problems: list[str] = []
        self._skipped: list[str] = []

    def _files(self) -> list[str] | None:
        self._server.early_point()
        assert self._server.load is not None
        files: list[str] | None = self._server.load["files"]
        return files

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: Any) -> Generator[None, Any, None]:
        options = early_config.known_args_namespace
        if options.capture != "no":
            sys.stdin = capture.DontReadFromInput()
        pytest_options.neutralize(options)
        # Without a conftest, the early point can wait until pytest is fully set up.
        spec = self._server.spec
        if self._server.mode != "cold" or any(name.endswith("conftest.py") for name in spec["own"]):
            options.file_or_dir = self._files() or options.file_or_dir
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: Any) -> Generator[None, Any, None]:
        pytest_options.neutralize(config.option)
        pytest_options.unregister(config)
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self, session: Any) -> Generator[None, Any, None]:
        files = self._files()
        self._server.link.put("C\n")
        if files:
            session.config.args = [os.path.join(self._server.spec["root"], name) for name in files]
            session.config.option.pyargs = False
        if not self._server.describe:
            _drop_tracebacks()
        yield

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self._problems.append(f"{report.nodeid}:\n{report.longrepr}")
            if self._server.load and self._server.load["files"]:
                self._give_up()
        elif report.skipped:
            self._skipped.append(report.nodeid)

    def _give_up(self) -> None:
        self._server.link.event("unloaded", detail=self._problems[0])
        os._exit(1)

    def _list(self, items: list[Any]) -> None:
        link, root, lines = self._server.link, self._server.spec["root"], []
        for item in items:
            code = getattr(getattr(item, "function", None), "__code__", None)
            path = str(item.path if hasattr(item, "path") else item.fspath)
            lines.append(
                link.format(
                    "test",
                    id=item.nodeid,
                    file=os.path.relpath(path, root),
                    line=code.co_firstlineno if code and code.co_filename == path else 0,
                    test_code=isinstance(item, pytest.Function),
                )
            )
        link.put("".join(lines))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> None:
        if self._problems and not session.config.option.continue_on_collection_errors:
            self._give_up()
        if self._server.mode == "suite":
            self._list(session.items)
        if "hypothesis" in sys.modules:
            tests = {
                id(test): test
                for item in session.items
                for test in (getattr(item, "function", None), getattr(item, "cls", None))
            }
            steady_hypothesis(self._server.spec["seed"], list(tests.values()))
        _drop_tracebacks()
        items = Items(self._server, session, self._skipped)
        session.config.pluginmanager.register(items, "killrate-items")
        self._server.late_point(items)


def main(server: Server) -> None:
    spec = server.spec
    arguments = [
        *spec["args"],
        "-o",
        f"cache_dir={spec['folder']}/cache",
        f"--basetemp={spec['folder']}/basetemp",
    ]
    if server.forks:
        arguments.append("--assert=plain")
    sys.argv[:] = ["pytest", *spec["args"]]
    sys.path.insert(0, spec["root"])  # as `python -m pytest` does
    pytest.main(arguments, plugins=[Plugin(server)])
