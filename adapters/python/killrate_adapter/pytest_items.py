"""Runs one collected pytest item, and says how it ended."""

from __future__ import annotations

import sys
from time import perf_counter
from typing import Any, Generator

import pytest
from _pytest.fixtures import FixtureDef
from _pytest.runner import call_and_report

from .outcomes import Result, outcome_of
from .pytest_bare import Bare
from .pytest_direct import Direct, shares_setup
from .pytest_setup import SessionSetup
from .server import KEEP_SECONDS, Server


class Items:
    """A driver, and a plugin. Its run protocol comes first, so no plugin can retry a test."""

    def __init__(
        self,
        server: Server,
        session: Any,
        skipped: list[str],
        bare: dict[str, Bare],
        captures: bool,
    ) -> None:
        self._captures = captures
        self._bare = bare
        self._server, self._session, self._skipped = server, session, skipped
        self._items = {item.nodeid: item for item in reversed(session.items)}
        self._result = Result(describe=False)
        self._item: Any = None
        self._following: Any = None
        self._keeps = False
        self._shared_seconds = 0.0
        self._shared_values: list[Any] = []
        self._names: dict[Any, str] = {}
        self._fresh: dict[Any, float] = {}
        self._asked: dict[Any, list[Any]] = {}  # by each shared fixture, with `getfixturevalue`
        self._lines: dict[Any, dict[str, set[int]]] = {}
        self._sharing: dict[int, bool] = {}
        self._direct = Direct(session)
        self._planned = False
        self._setup = SessionSetup(server, session)
        if server.mode == "suite":
            self._time_shared_teardown()
        if server.mode == "warm":
            self._plan_all()

    def _plan_all(self) -> None:
        """Once, rather than in every fork."""
        assert self._server.load
        self._planned = True
        self._direct.enter()
        for test in self._server.load["tests"] or self._items:
            if test in self._items:
                self._direct.plan(self._items[test])
                self._shares_setup(self._items[test])
        for bare in self._bare.values():
            self._direct.packages_of(bare.parent)

    def _shares_setup(self, item: Any) -> bool:
        """The cases of one function have the same fixtures."""
        key, loader = id(getattr(item, "_fixtureinfo", None)), self._server.loader
        if key not in self._sharing:
            self._sharing[key] = loader is not None and shares_setup(item, loader.is_own)
        return self._sharing[key]

    def _time_shared_teardown(self) -> None:
        finish: Any = FixtureDef.finish

        def timed_finish(fixture: Any, request: Any) -> None:
            before, began = self._shared_seconds, perf_counter()
            try:
                finish(fixture, request)
            finally:
                if fixture.scope != "function":
                    self._shared_seconds = before + perf_counter() - began

        FixtureDef.finish = timed_finish  # type: ignore[method-assign,assignment]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, None]:
        if fixturedef.scope == "function":
            yield
            return
        before, began = self._shared_seconds, perf_counter()
        known = len(request._fixture_defs)
        with self._setup.watch(fixturedef):
            outcome = yield
        seconds = perf_counter() - began
        self._asked[fixturedef] = self._with_asked(list(request._fixture_defs.values())[known:])
        within = self._shared_seconds - before  # of the shared fixtures that it asked for
        self._shared_seconds = before + seconds
        self._names[fixturedef] = (
            f"{request.node.nodeid}::{fixturedef.argname}[{request.param_index}]"
        )
        self._fresh[fixturedef] = seconds - within
        if outcome.excinfo:
            self._result.shared_failure |= self._keeps
        elif (
            self._following
            and self._server.forks
            and not (self._server.in_order or self._server.keeps_setup)
        ):
            self._shared_values.append(outcome.get_result())
            self._keeps |= self._shared_seconds > max(KEEP_SECONDS, self._server.snapshot_seconds)
            if self._keeps:
                self._server.take_snapshot(self.roots() + self._shared_values)
            if self._server.tracer:
                self._lines[fixturedef] = self._server.tracer.so_far()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, None]:
        """Sees each phase and each subtest, after other plugins have had their say."""
        report = (yield).get_result()
        error = call.excinfo.value if call.excinfo else None
        if report.failed:
            self._result.add(outcome_of(error) if error is not None else "fail", error)
        elif call.when == "call" and self._result.outcome in ("pass", "skip"):
            # The test's own report follows those of its subtests.
            self._result.outcome = "skip" if report.skipped or self._result.skips_all else "pass"
            self._result.note_subtest(report.skipped)
        elif report.skipped:
            self._result.add("skip")
        if self._result.outcome == "fail" and hasattr(item, "addSubTest"):
            item.failfast = True  # no later subtest can change the outcome

    def _with_asked(self, fixtures: list[Any]) -> list[Any]:
        """pytest lists what a shared fixture has asked for only for the first of its tests."""
        asked = (other for fixture in fixtures for other in self._asked.get(fixture, ()))
        return list(dict.fromkeys((*asked, *fixtures)))

    def _note_fixtures(self, item: Any) -> None:
        listed = getattr(getattr(item, "_request", None), "_fixture_defs", {})
        fixtures = self._with_asked(list(listed.values()))
        self._setup.note_use(item, fixtures)
        for fixture in fixtures:
            if self._server.mode == "suite" and fixture in self._names:
                self._server.link.event(
                    "fixture",
                    test=self._server.position,
                    name=self._names[fixture],
                    ms=self._fresh.pop(fixture, 0) * 1e3,
                    ahead=fixture in self._setup.chosen,
                )
            elif self._keeps and self._server.tracer and fixture in self._lines:
                self._server.tracer.replay_setup(self._lines[fixture])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: Any, nextitem: Any) -> bool:
        began = perf_counter()
        if call_and_report(item, "setup", log=False).passed:
            if self._server.tracer:
                self._server.tracer.start_body()
            call_and_report(item, "call", log=False)
        paused = perf_counter()
        self._note_fixtures(item)
        began += perf_counter() - paused
        kept = nextitem if self._keeps else None
        if call_and_report(item, "teardown", log=False, nextitem=kept).failed:
            self._result.shared_failure |= self._keeps
        self._result.ms = max(0.0, perf_counter() - began - self._shared_seconds) * 1e3
        if hasattr(item, "_request"):
            item._request, item.funcargs = False, None
        return True

    def _finish(self) -> None:
        self._note_fixtures(self._item)
        try:
            self._session._setupstate.teardown_exact(self._following if self._keeps else None)
        except BaseException as error:
            self._result.note(error)
            self._result.shared_failure |= self._keeps

    def run(self, test: str, following: str | None) -> Result | None:
        streams = (sys.stdout, sys.stderr) if self._captures else None
        try:
            return self._run(test, following)
        finally:
            if streams:  # pytest's capture, which is off here, would put them back
                sys.stdout, sys.stderr = streams

    def _run(self, test: str, following: str | None) -> Result | None:
        item = self._items.get(test)
        result = self._result = Result(self._server.describe)
        self._following = self._items.get(following or "")
        self._shared_seconds = 0.0
        in_order = self._server.in_order
        self._keeps |= in_order
        if in_order and following in self._bare:
            self._following = self._bare[following].parent
        if test in self._bare:
            if (in_order or not self._keeps) and self._direct.run_bare(self._bare[test], result):
                if in_order:
                    self._tear_down(self._following, result)
                return result
            item = self._bare[test].item()
        if item is None:
            result.add("skip")
            skipped = any(test.startswith((f"{node}::", f"{node}/")) for node in self._skipped)
            return result if skipped else None
        result.shares_setup = self._shares_setup(item)
        if self._server.keeps_setup:
            self._keeps, self._following = True, item.parent
            self._tear_down(item, Result(describe=False))
        if self._server.request["direct"]:
            plan = self._direct.plan(item)
            if plan:
                self._item = item
                own_fixtures = not self._server.request["heavy"] and not self._keeps
                began = perf_counter()
                self._direct.run(item, plan, own_fixtures, result, self._finish)
                result.ms = (perf_counter() - began) * 1e3
                return result
        try:
            item.ihook.pytest_runtest_protocol(item=item, nextitem=self._following)
        except BaseException as error:  # a hook failed, or the test called pytest.exit
            result.add("error", error)
            self._server.spoiled = True
        return result

    def _tear_down(self, following: Any, result: Result) -> None:
        try:
            self._session._setupstate.teardown_exact(following)
        except BaseException as error:
            result.add(outcome_of(error), error)
            result.shared_failure = True

    def release(self, result: Result) -> None:
        self._tear_down(None, result)

    def reset(self, test: str) -> None:
        item = self._items.get(test)
        if item is not None and hasattr(item, "_initrequest"):
            item._initrequest()
        if getattr(item, "cls", None):  # it holds an instance of its class
            vars(item).pop("_instance", None)
            vars(item).pop("_excinfo", None)
            vars(item)["_obj"] = None

    def set_up(self) -> None:
        assert self._server.load
        tests = self._server.load["tests"] or self._items
        self._setup.make([self._items[test] for test in tests if test in self._items])

    def prepare(self, request: dict[str, Any]) -> None:
        if request["direct"] and not self._planned:
            self._plan_all()

    def roots(self) -> list[Any]:
        """The parameters that more than one test gets, and the fixtures that were made ahead."""
        seen, shared = set(), list(self._setup.values)
        for item in self._session.items:
            for value in item.callspec.params.values() if hasattr(item, "callspec") else ():
                if id(value) in seen:
                    shared.append(value)
                seen.add(id(value))
        return shared
