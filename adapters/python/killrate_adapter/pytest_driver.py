"""Loads a pytest suite, as a plugin that takes over collection and the run loop."""

from __future__ import annotations

import os
import sys
from typing import Any, Generator

import pytest
from _pytest import capture, fixtures, nodes
from _pytest.assertion import rewrite
from _pytest.doctest import DoctestItem

from . import pytest_options
from .checks import describe
from .expectations import watch_expectations
from .pytest_bare import Bare
from .pytest_direct import Direct, find_package
from .pytest_fixture_search import skip_holders_without_fixtures
from .pytest_items import Items
from .pytest_narrow import Narrow
from .pytest_parameters import find_shifting, order_sets
from .pytest_rewriting import rewrite_once, rewrite_only
from .seeding import steady_hypothesis
from .server import Server

_LATE_HOOKS = (
    "pytest_runtest_",
    "pytest_generate_tests",
    "pytest_collection_modifyitems",
    "pytest_report_",
    "pytest_terminal_",
    "pytest_assertrepr_",
)


def _drop_tracebacks() -> None:
    """Writing them out is most of what a failure costs."""
    for kind, name in ((nodes.Node, "_repr_failure_py"), (DoctestItem, "repr_failure")):
        setattr(kind, name, lambda *_, **__: "failed")


class Plugin:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._problems: list[str] = []
        self._skipped: list[str] = []
        self._loading: list[str] = []
        self._file: Any = None  # the node of the last of those
        self._put_off_conftests = self._captures = False
        self._bare: dict[str, Bare] = {}
        server.own_time.watch(rewrite, "_rewrite_test")
        server.own_time.watch(self, "_list", "_learn")

    def _files(self) -> list[str] | None:
        self._server.early_point()
        assert self._server.load is not None
        files: list[str] | None = self._server.load["files"]
        return files

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: Any) -> Generator[None, Any, None]:
        options = early_config.known_args_namespace
        self._captures = options.capture != "no"
        if self._captures:
            sys.stdin = capture.DontReadFromInput()
        pytest_options.neutralize(options)
        # Unless a conftest has a say in pytest's start, the early point can wait until after it.
        if self._server.mode == "cold" and not self._server.spec["learnt"].get("early_hooks"):
            self._put_off_conftests = not options.noconftest
            options.noconftest = True
        else:
            options.file_or_dir = self._files() or options.file_or_dir
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: Any) -> Generator[None, Any, None]:
        pytest_options.neutralize(config.option)
        pytest_options.unregister(config)
        config.option.ignore = [*(config.option.ignore or ()), *self._server.spec["skipped_files"]]
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self, session: Any) -> Generator[None, Any, None]:
        files = self._files()
        config, spec = session.config, self._server.spec
        if self._put_off_conftests:
            config.pluginmanager._noconftest = False
        if files and self._server.forks and self._server.load:
            fixtures.reorder_items = list  # type: ignore[assignment]  # each request has its order
            narrow = Narrow(spec["root"], self._server.load, spec["learnt"])
            self._bare = narrow.bare
            if self._server.load["direct"]:
                skip_holders_without_fixtures(session)
            config.pluginmanager.register(narrow, "killrate-narrow")
            config.args = narrow.arguments(config.args)
        elif files:
            config.args = [os.path.join(spec["root"], name) for name in files]
        if files:
            config.option.pyargs = False
        if not self._server.describe:
            _drop_tracebacks()
        apps = getattr(sys.modules.get("django.apps"), "apps", None)
        if apps and apps.ready:
            from .django_databases import Databases

            self._server.databases = Databases(self._server)
        yield

    def pytest_collectstart(self, collector: Any) -> None:
        if isinstance(collector, pytest.File):
            self._loading.append(os.path.relpath(collector.path, self._server.spec["root"]))
            self._file = collector
            self._server.link.put("C\n")

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self._problems.append(f"{report.nodeid}:\n{report.longrepr}")
            if not self._loading or not report.nodeid.split("::")[0].endswith(
                os.path.basename(self._loading[-1])
            ):
                self._loading = []  # it was no file that failed, but a folder's conftest
            if self._server.load and self._server.load["files"]:
                self._give_up()
        elif report.skipped:
            self._skipped.append(report.nodeid)

    def _failed_in_package(self) -> bool:
        """Whether the last file never began, since the package that it lies in cannot be loaded."""
        loader, file = self._server.loader, self._file
        return (
            bool(self._loading)
            and loader is not None
            and isinstance(file, pytest.Module)
            and (file.path.parent / "__init__.py").exists()
            and str(file.path) not in loader.loaded
            and find_package(file) is None
        )

    def _give_up(self) -> None:
        self._server.link.event(
            "unloaded",
            detail=self._problems[0],
            loading=self._loading,
            in_package=self._failed_in_package(),
        )
        os._exit(1)

    def _learn(self, session: Any) -> None:
        """Notes what later processes can use to load faster."""
        conftests = session.config.pluginmanager._conftest_plugins
        names = {
            name for conftest in conftests for name in vars(conftest) if name.startswith("pytest_")
        }
        direct = Direct(session)
        doctests = {item.path for item in session.items if isinstance(item, DoctestItem)}
        learnt = {
            "early_hooks": not all(name.startswith(_LATE_HOOKS) for name in names),
            "bare": [item.nodeid for item in session.items if direct.is_bare(item)],
            "test_files": sorted(
                {
                    os.path.relpath(item.path, self._server.spec["root"])
                    for item in session.items
                    if isinstance(item, pytest.Function)
                }
            ),
            "doctest_files": [
                os.path.relpath(path, self._server.spec["root"]) for path in doctests
            ],
        }
        self._server.learnt.update(learnt)

    def _list(self, items: list[Any]) -> None:
        link, root, lines = self._server.link, self._server.spec["root"], []
        for item in items:
            code = getattr(getattr(item, "function", None), "__code__", None)
            path = str(item.path)
            lines.append(
                link.format(
                    "test",
                    id=item.nodeid,
                    file=os.path.relpath(path, root),
                    line=code.co_firstlineno if code and code.co_filename == path else 0,
                    test_code=isinstance(item, pytest.Function),
                    **describe(getattr(item, "function", None), self._server.spec["learns"]),
                )
            )
        first = self._server.spec["learnt"].get("parameters", {})
        shifting, self._server.learnt["parameters"] = find_shifting(items, first)
        link.put("".join([*lines, *(link.format("shifts", id=test) for test in shifting)]))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> None:
        if self._problems and not session.config.option.continue_on_collection_errors:
            self._give_up()
        if self._server.mode == "suite":
            self._list(session.items)
        if self._server.spec["learns"]:
            self._learn(session)
        if "hypothesis" in sys.modules:
            tests = {
                id(test): test
                for item in session.items
                for test in (getattr(item, "function", None), getattr(item, "cls", None))
            }
            steady_hypothesis(self._server.spec["seed"], list(tests.values()))
        _drop_tracebacks()
        items = Items(self._server, session, self._skipped, self._bare, self._captures)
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
    if server.loader:
        arguments.append("--assert=plain")
    elif server.mode == "suite":
        rewrite_once(server.shared_code)
        rewrite_only(spec["load"]["tests"], spec["learnt"].get("test_files", []))
    sys.argv[:] = ["pytest", *spec["args"]]
    sys.path.insert(0, spec["root"])  # as `python -m pytest` does
    watch_expectations()
    order_sets()
    pytest.main(arguments, plugins=[Plugin(server)])
