"""Calls ordinary tests without pytest's hooks and reports, which cost ten times what most tests do.

Anything out of the ordinary goes through pytest. The clean runs of the whole suite do
too, and a test that ends differently here is not run this way again.
"""

from __future__ import annotations

import inspect
import logging
import unittest
import warnings
from functools import partial
from os import environ
from typing import Any, Callable, NamedTuple

import pytest
from _pytest import threadexception, unraisableexception
from _pytest.doctest import DoctestItem
from _pytest.logging import LogCaptureHandler
from _pytest.unittest import TestCaseFunction
from _pytest.warnings import catch_warnings_for_item

from .outcomes import Result

_HOOKS = ("protocol", "setup", "call", "teardown", "makereport")
# These act only on tests that are async, marked or decorated.
_PASSIVE_PLUGINS = (
    "_pytest.",
    "killrate_",
    "_hypothesis_pytestplugin",
    "anyio.",
    "pytest_asyncio.",
)
_ACTIVE_MARKS = {"skip", "skipif", "xfail", "filterwarnings", "asyncio", "anyio"}
_PLAIN_BUILTINS = {"doctest_namespace", "monkeypatch", "pytestconfig", "request"}
# These run without their `setup`.
_SELF_STANDING = (
    pytest.Function,
    TestCaseFunction if "_getinstance" in vars(TestCaseFunction) else None,
)
_CLASS_FIXTURE = "_unittest_setUpClass_fixture"


class Step(NamedTuple):
    name: str
    function: Callable[..., Any]
    needs: tuple[str, ...]
    yields: bool


class Plan(NamedTuple):
    given: dict[str, Any]  # arguments that need no fixture
    steps: list[Step] | None  # None leaves the fixtures to pytest


def _is_plain_class(kind: Any) -> bool:
    base: Any = unittest.TestCase
    return all(
        getattr(getattr(kind, name), "__func__", None) is getattr(base, name).__func__
        for name in ("setUpClass", "tearDownClass")
    )


def _is_ordinary(item: Any) -> bool:
    if type(item) not in (pytest.Function, TestCaseFunction, DoctestItem):
        return False
    if any(mark.name in _ACTIVE_MARKS for mark in item.iter_markers()):
        return False
    if type(item) is DoctestItem:
        return True
    function = getattr(item.cls or item.module, item.originalname, None)
    return inspect.isfunction(function) and not (
        hasattr(function, "is_hypothesis_test")
        or inspect.iscoroutinefunction(function)
        or inspect.isasyncgenfunction(function)
        or getattr(item.cls, "__unittest_skip__", False)
    )


def _steps(item: Any, given: dict[str, Any]) -> list[Step] | None:
    """The item's fixtures in pytest's order, if each is a plain function of the others."""
    definitions = item._fixtureinfo.name2fixturedefs
    steps: list[Step] = []
    params = getattr(getattr(item, "callspec", None), "params", {})

    def add(name: str, depth: int) -> bool:
        if name in given or any(step.name == name for step in steps):
            return True
        if len(definitions.get(name, ())) != 1 or name in params or depth > 20:
            return False
        fixture = definitions[name][0]
        # A fixture in a class is bound to the test's instance; one in a plugin, to the plugin.
        if not inspect.isfunction(fixture.func) or fixture.params is not None:
            return False
        if inspect.iscoroutinefunction(fixture.func) or inspect.isasyncgenfunction(fixture.func):
            return False
        found = all(add(needed, depth + 1) for needed in fixture.argnames)
        steps.append(
            Step(name, fixture.func, fixture.argnames, inspect.isgeneratorfunction(fixture.func))
        )
        return found

    # Whoever needs `request` asks for it below, and then gets pytest's fixtures.
    names = [name for name in item.fixturenames if name != "request"]
    return steps if all(add(name, 0) for name in (*names, *item._fixtureinfo.argnames)) else None


def _add_subtest(item: Any, case: Any, subtest: Any, error: Any) -> None:
    """A report on one that passed would change nothing."""
    if error is not None:
        type(item).addSubTest(item, case, subtest, error)


def _has_package_setup(node: Any) -> bool:
    if not isinstance(node, pytest.Package):
        return False
    with open(node.path / "__init__.py" if node.path.is_dir() else node.path, "rb") as file:
        return b"module" in file.read().lower()


class Direct:
    def __init__(self, session: Any) -> None:
        self._session, config = session, session.config
        self._plans: dict[Any, Plan | None] = {}
        self._packages: dict[Any, bool] = {}
        self._collectors = [
            getattr(unraisableexception, "collect_unraisable", None),
            getattr(threadexception, "collect_thread_exception", None),
        ]
        hooks = [getattr(config.hook, f"pytest_runtest_{name}") for name in _HOOKS]
        hooks += [
            config.hook.pytest_pyfunc_call,
            config.hook.pytest_fixture_setup,
            config.hook.pytest_fixture_post_finalizer,
        ]
        owners = {str(impl.function.__module__) for hook in hooks for impl in hook.get_hookimpls()}
        self._usable = (
            all(owner.startswith(_PASSIVE_PLUGINS) for owner in owners)
            and all(map(config.pluginmanager.has_plugin, ("warnings", "logging-plugin")))
            and config.pluginmanager.get_plugin("logging-plugin").log_level is None
        )
        self._context: Any = None
        self._filters: list[Any] = []

    def enter(self) -> None:
        """Sets up, for good, what pytest would around each test."""
        if self._usable and not self._context:
            self._context = catch_warnings_for_item(
                self._session.config, self._session.ihook, "runtest", None
            )
            self._context.__enter__()
            self._filters = list(warnings.filters)
            logging.getLogger().addHandler(LogCaptureHandler())  # it fails on a bad format
            # Older versions of pytest notice exceptions in threads only from their own hooks.
            self._usable = all(self._collectors) or all(
                rule[0] != "error" for rule in self._filters
            )

    def plan(self, item: Any) -> Plan | None:
        if item not in self._plans:
            self._plans[item] = (
                self._make_plan(item) if self._usable and _is_ordinary(item) else None
            )
        return self._plans[item]

    def _make_plan(self, item: Any) -> Plan | None:
        given: dict[str, Any] = {}
        for name in item.fixturenames:
            function = getattr(
                [None, *item._fixtureinfo.name2fixturedefs.get(name, ())][-1], "func", None
            )
            if getattr(function, "__name__", "") == "get_direct_param_fixture_func":
                given[name] = item.callspec.params[name]
            elif name.startswith(_CLASS_FIXTURE) and _is_plain_class(item.cls):
                given[name] = None
            elif str(getattr(function, "__module__", "")).startswith("_pytest") and not (
                name in _PLAIN_BUILTINS or name.startswith(("_unittest_", "_xunit_"))
            ):
                return None
        for node in item.listchain()[:-1]:
            if node not in self._packages:
                self._packages[node] = _has_package_setup(node)
        is_simple = type(item) in _SELF_STANDING and not any(
            map(self._packages.get, item.listchain())
        )
        return Plan(given, _steps(item, given) if is_simple else None)

    def _call(self, item: Any, values: dict[str, Any], result: Result) -> None:
        if type(item) is not pytest.Function:
            if hasattr(item, "addSubTest"):
                item.addSubTest = partial(_add_subtest, item)
            item.runtest()
            for info in getattr(item, "_excinfo", None) or ():
                result.note(info.value)
            return
        returned = item.obj(**{name: values[name] for name in item._fixtureinfo.argnames})
        if returned is not None:
            warnings.warn(
                pytest.PytestReturnNotNoneWarning("a test returned a value"), stacklevel=1
            )

    def _run_steps(self, item: Any, plan: Plan, result: Result) -> None:
        values, suspended = dict(plan.given), []
        try:
            for name, function, needs, yields in plan.steps or ():
                values[name] = function(**{needed: values[needed] for needed in needs})
                if yields:
                    generator, values[name] = values[name], next(values[name])
                    suspended.append(generator)
            self._call(item, values, result)
        except BaseException as error:
            result.note(error)
        for generator in reversed(suspended):
            try:
                for _ in generator:
                    pytest.fail("a fixture yielded twice")
            except BaseException as error:
                result.note(error)

    def run(
        self, item: Any, plan: Plan, own_fixtures: bool, result: Result, finish: Callable[[], None]
    ) -> None:
        """`finish` tears down the fixtures that pytest set up."""
        environ["PYTEST_CURRENT_TEST"] = f"{item.nodeid} (call)".replace("\0", "(null)")
        if own_fixtures and plan.steps is not None:
            self._run_steps(item, plan, result)
        else:
            try:
                item.funcargs.update(plan.given)
                self._session._setupstate.setup(item)
                self._call(item, item.funcargs, result)
            except BaseException as error:
                result.note(error)
            finish()
        for collect in filter(None, self._collectors):
            try:
                collect(self._session.config)
            except Exception as error:
                result.note(error)
        environ.pop("PYTEST_CURRENT_TEST", None)
        warnings.filters[:] = self._filters  # type: ignore[index]
        warnings._filters_mutated()  # type: ignore[attr-defined]
