"""Runs one unittest case, with the set-up of its module and class, and says how it ended."""

from __future__ import annotations

import sys
import unittest
from copy import copy
from dataclasses import dataclass
from time import perf_counter
from typing import Any, Callable

from .outcomes import Result, outcome_of
from .server import KEEP_SECONDS, Server
from .trace import lines_within

# Shared set-up that is quicker than this is not worth reporting.
_LEAST_SECONDS = 0.001


def is_plain_class(kind: Any) -> bool:
    """Whether it has no set-up or teardown for the whole class."""
    base: Any = unittest.TestCase
    return all(
        getattr(getattr(kind, name), "__func__", None) is getattr(base, name).__func__
        for name in ("setUpClass", "tearDownClass")
    )


class _Recorder(unittest.TestResult):
    def __init__(self) -> None:
        super().__init__()
        self.result = Result(describe=False)

    def addError(self, test: Any, err: Any) -> None:
        self.result.add(outcome_of(err[1]), err[1])

    def addFailure(self, test: Any, err: Any) -> None:
        self.result.add("fail", err[1])

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        self.result.note_subtest(False)
        if err:
            is_check = issubclass(err[0], test.failureException)
            (self.addFailure if is_check else self.addError)(test, err)

    def addSkip(self, test: Any, reason: str) -> None:
        if hasattr(test, "test_case"):
            self.result.note_subtest(True)
        else:
            self.result.add("skip")

    def stopTest(self, test: Any) -> None:
        super().stopTest(test)
        if self.result.skips_all:
            self.result.add("skip")

    def addExpectedFailure(self, test: Any, err: Any) -> None:
        self.result.add("skip")

    def addUnexpectedSuccess(self, test: Any) -> None:
        self.result.add("fail")


@dataclass
class _SetUp:
    """Of a module or a class."""

    name: str
    unreported_seconds: float
    matters: bool
    outcome: str
    lines: dict[str, set[int]]


class Cases:
    """A driver. It takes the steps of `unittest.TestSuite.run`, one test at a time."""

    def __init__(self, server: Server, cases: dict[str, list[Any]]) -> None:
        self._server, self._cases = server, cases
        self._suite: Any = unittest.TestSuite()
        self._recorder: Any = _Recorder()
        self._set_up: list[_SetUp] = []  # the module's, and then the class's
        self._keeps = False

    def _enter(self, name: str, step: Callable[[Any, Any], None], case: Any) -> None:
        tracer, began = self._server.tracer, perf_counter()
        with lines_within(tracer) as lines:
            step(case, self._recorder)
        seconds, outcome = perf_counter() - began, self._recorder.result.outcome
        self._set_up.append(_SetUp(name, seconds, seconds > _LEAST_SECONDS, outcome, lines))

    def _enter_class(self, case: Any, following: Any) -> None:
        kind, server = type(case), self._server
        if not self._set_up:
            self._enter(kind.__module__, self._suite._handleModuleFixture, case)
        if len(self._set_up) == 2:
            return
        self._enter(f"{kind.__module__}.{kind.__qualname__}", self._suite._handleClassSetUp, case)
        self._recorder._previousTestClass = kind
        seconds = sum(part.unreported_seconds for part in self._set_up)
        pays = following is not None and seconds > max(KEEP_SECONDS, server.snapshot_seconds)
        self._keeps = server.in_order or server.keeps_setup or pays
        if pays and not (server.in_order or server.keeps_setup):
            server.take_snapshot([])

    def _leave(self, following: Any) -> None:
        """Tears down what the following case does not share."""
        recorder, kind = self._recorder, self._recorder._previousTestClass
        if kind is None or kind is type(following):
            return
        problems = vars(kind).get("tearDown_exceptions")
        self._suite._tearDownPreviousClass(following, recorder)
        if problems is not None:  # a new list there would pass for state that the test has left
            kind.tearDown_exceptions = problems
        if type(following).__module__ == kind.__module__:
            recorder._previousTestClass = type("Ended", (), {"__module__": kind.__module__})
            del self._set_up[1:]
        else:
            self._suite._handleModuleTearDown(recorder)
            recorder._previousTestClass = None
            self._set_up.clear()

    def _note_set_up(self) -> None:
        server = self._server
        for part in self._set_up:
            if server.tracer and server.mode == "suite":
                server.tracer.inherited.append(part.lines)
            elif server.tracer:
                server.tracer.replay_setup(part.lines)
            if server.mode == "suite" and part.matters:
                ms, part.unreported_seconds = part.unreported_seconds * 1e3, 0
                server.link.event("fixture", test=server.position, name=part.name, ms=ms)

    def _run_case(self, case: Any, following: Any, result: Result) -> None:
        self._enter_class(case, following)
        module = sys.modules.get(type(case).__module__)
        result.shares_setup |= not is_plain_class(type(case)) or any(
            hasattr(module, name) for name in ("setUpModule", "tearDownModule")
        )
        for part in self._set_up:
            result.add(part.outcome)
        if all(part.outcome == "pass" for part in self._set_up):
            began = perf_counter()
            copy(case)(self._recorder)  # a case keeps what its run left on it
            result.ms += (perf_counter() - began) * 1e3
        self._note_set_up()
        self._leave(following if self._keeps else None)

    def run(self, test: str, following: str | None) -> Result | None:
        if test not in self._cases:
            return None
        result = self._recorder.result = Result(self._server.describe)
        cases = self._cases[test]
        nexts = [*cases[1:], self._cases.get(following or "", [None])[0]]
        try:
            if self._server.keeps_setup:
                nexts[-1] = cases[-1]
                self._leave(cases[0])
            for case, after in zip(cases, nexts):
                self._run_case(case, after, result)
        except BaseException as error:  # unittest lets SystemExit out of a class's set-up
            result.add("error", error)
            self._server.spoiled = True
        return result

    def release(self, result: Result) -> None:
        before, self._recorder.result = result.outcome, result
        self._leave(None)
        result.shared_failure |= result.outcome != before

    def prepare(self, request: dict[str, Any]) -> None:
        """The cases are ready as they are."""

    def reset(self, test: str) -> None:
        """Each run takes a new copy of the case."""

    def set_up(self) -> None:
        """The project's command has made the databases."""

    def roots(self) -> list[Any]:
        return []
