"""Calls ordinary tests without pytest's hooks and reports, which cost ten times what most tests do.

Anything out of the ordinary goes through pytest. The clean runs of the whole suite do
too, and a test that ends differently here is not run this way again.
"""

from __future__ import annotations

import inspect
import logging
import sys
import warnings
from functools import partial
from os import environ, putenv
from types import ModuleType
from typing import Any, Callable, NamedTuple

import pytest
from _pytest import threadexception, unraisableexception
from _pytest.doctest import DoctestItem
from _pytest.logging import LogCaptureHandler
from _pytest.unittest import TestCaseFunction
from _pytest.warnings import catch_warnings_for_item

from .outcomes import Result, is_skip
from .pytest_bare import Bare
from .unittest_cases import is_plain_class

_HOOKS = ("protocol", "setup", "call", "teardown", "makereport")
_COLLECTION_HOOKS = (
    *("pycollect_makeitem", "generate_tests", "itemcollected", "collectreport"),
    *("collection_modifyitems", "collection_finish"),
)
# These act only on tests that are async, marked or decorated.
_PASSIVE_PLUGINS = (
    "_pytest.",
    "killrate_",
    "_hypothesis_pytestplugin",
    "anyio.",
    "pytest_asyncio.",
)
_ACTIVE_MARKS = {"skip", "skipif", "xfail", "filterwarnings", "asyncio", "anyio"}
_PLAIN_BUILTINS = {"capsys", "doctest_namespace", "monkeypatch", "pytestconfig", "request"}
# These run without their `setup`.
_SELF_STANDING = (
    pytest.Function,
    TestCaseFunction if "_getinstance" in vars(TestCaseFunction) else None,
)
_PACKAGE_SETUP = ("setUpModule", "setup_module", "tearDownModule", "teardown_module")
_CLASS_FIXTURE = "_unittest_setUpClass_fixture"
_CURRENT_TEST, _ENCODING = b"PYTEST_CURRENT_TEST", sys.getfilesystemencoding()
_VARIABLES: dict[bytes, bytes] = environ._data  # type: ignore[attr-defined]
# From pytest 8.4 on: the function that raises what was missed, and the key of where that waits.
_COLLECTORS = (
    (unraisableexception, "collect_unraisable", "unraisable_exceptions"),
    (threadexception, "collect_thread_exception", "thread_exceptions"),
)


class Step(NamedTuple):
    name: str
    function: Callable[..., Any]
    needs: tuple[str, ...]
    yields: bool


class Plan(NamedTuple):
    given: dict[str, Any]  # arguments that need no fixture
    steps: list[Step] | None  # None leaves the fixtures to pytest
    packages: list[ModuleType]  # those that it lies in


def _are_passive(hooks: list[Any]) -> bool:
    owners = {str(impl.function.__module__) for hook in hooks for impl in hook.get_hookimpls()}
    return all(owner.startswith(_PASSIVE_PLUGINS) for owner in owners)


def shares_setup(item: Any, is_own: Callable[[str], bool]) -> bool:
    """Whether some of the project's own set-up for it serves other tests too."""
    definitions = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
    for name, (*_, fixture) in definitions.items():
        if fixture.scope == "function":
            continue
        if name.startswith(_CLASS_FIXTURE):
            found = not is_plain_class(item.cls)
        else:
            code = getattr(fixture.func, "__code__", None)
            found = name.startswith("_xunit_") or not code or is_own(code.co_filename)
        if found:
            return True
    return False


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


def _add_subtest(item: Any, result: Result, case: Any, subtest: Any, error: Any) -> None:
    """A report on one that passed or was skipped would change nothing."""
    is_held = error in (item._excinfo or ())  # pytest holds a subtest's skip there until its report
    is_skipped = is_held or (error is not None and is_skip(error[1]))
    result.note_subtest(is_skipped)
    if is_held:
        item._excinfo.remove(error)
    elif error is not None and not is_skipped:
        type(item).addSubTest(item, case, subtest, error)


def _check_returned(value: Any) -> None:
    if value is not None:
        warnings.warn(pytest.PytestReturnNotNoneWarning("a test returned a value"), stacklevel=1)


def _announce(test: str) -> None:
    """As setting it in `environ` does. `_wrap_up` takes it out of `environ` alone."""
    value = f"{test} (call)".replace("\0", "(null)").encode(_ENCODING, "surrogateescape")
    putenv(_CURRENT_TEST, value)
    _VARIABLES[_CURRENT_TEST] = value


def find_package(node: Any) -> ModuleType | None:
    """The module of a package's node, if it is loaded."""
    folder = node.path if node.path.is_dir() else node.path.parent
    name = folder.name
    for parent in folder.parents:
        module = sys.modules.get(name)
        if module and vars(module).get("__file__") == str(folder / "__init__.py"):
            return module
        name = f"{parent.name}.{name}"
    return None


def _has_setup(packages: list[ModuleType]) -> bool:
    """Asks as pytest does before each test, since a module's `__getattr__` may answer."""
    try:
        for package in packages:
            for name in _PACKAGE_SETUP:
                if getattr(package, name, None) is not None:
                    return True
    except Exception:
        return True
    return False


class Direct:
    def __init__(self, session: Any) -> None:
        self._session, config = session, session.config
        self._plans: dict[Any, Plan | None] = {}
        self._first_plans: dict[Any, Plan | None] = {}
        self._packages: dict[Any, list[ModuleType] | None] = {}
        self._collectors = [
            (getattr(plugin, collect), config.stash.get(getattr(plugin, key), ()))
            for plugin, collect, key in _COLLECTORS
            if hasattr(plugin, key)
        ]
        hooks = [getattr(config.hook, f"pytest_runtest_{name}") for name in _HOOKS]
        hooks += [
            config.hook.pytest_pyfunc_call,
            config.hook.pytest_fixture_setup,
            config.hook.pytest_fixture_post_finalizer,
        ]
        self._usable = (
            _are_passive(hooks)
            and all(map(config.pluginmanager.has_plugin, ("warnings", "logging-plugin")))
            and config.pluginmanager.get_plugin("logging-plugin").log_level is None
        )
        hooks = [getattr(config.hook, f"pytest_{name}") for name in _COLLECTION_HOOKS]
        self._collects_plainly = bool(self._collectors) and _are_passive(hooks)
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
            self._usable = bool(self._collectors) or all(
                rule[0] != "error" for rule in self._filters
            )

    def plan(self, item: Any) -> Plan | None:
        if item not in self._plans:
            self._plans[item] = self._plan_case(item) if self._usable else None
        return self._plans[item]

    def _plan_case(self, item: Any) -> Plan | None:
        """The cases of one function differ only in their marks, and in what they are given."""
        params = getattr(getattr(item, "callspec", None), "params", {})
        marks = (mark.name for mark in item.own_markers)
        key = (id(getattr(item, "_fixtureinfo", item)), tuple(params), *marks)
        if key not in self._first_plans:
            self._first_plans[key] = self._make_plan(item) if _is_ordinary(item) else None
        first = self._first_plans[key]
        return first and Plan({name: params.get(name) for name in first.given}, *first[1:])

    def _make_plan(self, item: Any) -> Plan | None:
        given: dict[str, Any] = {}
        for name in item.fixturenames:
            function = getattr(
                [None, *item._fixtureinfo.name2fixturedefs.get(name, ())][-1], "func", None
            )
            if getattr(function, "__name__", "") == "get_direct_param_fixture_func":
                given[name] = item.callspec.params[name]
            elif name.startswith(_CLASS_FIXTURE) and is_plain_class(item.cls):
                given[name] = None
            elif str(getattr(function, "__module__", "")).startswith("_pytest") and not (
                name in _PLAIN_BUILTINS or name.startswith(("_unittest_", "_xunit_"))
            ):
                return None
        packages = self.packages_of(item.parent)
        is_simple = type(item) in _SELF_STANDING and packages is not None
        return Plan(given, _steps(item, given) if is_simple else None, packages or [])

    def packages_of(self, parent: Any) -> list[ModuleType] | None:
        """Those that the node lies in. None if one is not loaded."""
        if parent not in self._packages:
            nodes = [node for node in parent.listchain() if isinstance(node, pytest.Package)]
            found = list(filter(None, map(find_package, nodes)))
            self._packages[parent] = found if len(found) == len(nodes) else None
        return self._packages[parent]

    def is_bare(self, item: Any) -> bool:
        """Whether calling its function, with no argument, is all there is to it."""
        plan = self.plan(item)
        return (
            self._collects_plainly
            and plan is not None
            and plan.steps == []
            and type(item) is pytest.Function
            and not (item.fixturenames or any(item.iter_markers()) or hasattr(item, "callspec"))
            and item.nodeid.count("::") == (2 if item.cls else 1)
            and not any(hasattr(each, "pytest_generate_tests") for each in (item.module, item.cls))
        )

    def _call(self, item: Any, values: dict[str, Any], result: Result) -> None:
        if type(item) is not pytest.Function:
            if hasattr(item, "addSubTest"):
                item.addSubTest = partial(_add_subtest, item, result)
            item.runtest()
            for info in getattr(item, "_excinfo", None) or ():
                result.note(info.value)
            if result.skips_all:
                result.add("skip")
            return
        _check_returned(item.obj(**{name: values[name] for name in item._fixtureinfo.argnames}))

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
        _announce(item.nodeid)
        if own_fixtures and plan.steps is not None and not _has_setup(plan.packages):
            self._run_steps(item, plan, result)
        else:
            try:
                item.funcargs.update(plan.given)
                self._session._setupstate.setup(item)
                self._call(item, item.funcargs, result)
            except BaseException as error:
                result.note(error)
            finish()
        self._wrap_up(result)

    def run_bare(self, bare: Bare, result: Result) -> bool:
        """False if it needs its item after all."""
        packages = self.packages_of(bare.parent)
        if not self._usable or packages is None or _has_setup(packages):
            return False
        _announce(bare.nodeid)
        try:
            _check_returned(bare.function()())
        except BaseException as error:
            result.note(error)
        self._wrap_up(result)
        return True

    def _wrap_up(self, result: Result) -> None:
        for collect, waiting in self._collectors:
            try:
                if waiting:
                    collect(self._session.config)
            except Exception as error:
                result.note(error)
        _VARIABLES.pop(_CURRENT_TEST, None)
        warnings.filters[:] = self._filters  # type: ignore[index]
        warnings._filters_mutated()  # type: ignore[attr-defined]
