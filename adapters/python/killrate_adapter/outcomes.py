"""Names what an exception means, in killrate's words."""

from __future__ import annotations

from .expectations import broke_expectation

# By name, so that a bench needs no pytest.
_CHECKS = {
    "AssertionError",
    "Failed",
    "DocTestFailure",
    "UnexpectedException",
    "MultipleDoctestFailures",
}
_SKIPS = {"SkipTest", "Skipped", "XFailed"}
_WEIGHTS = {"pass": 0, "skip": 1, "error": 2, "memory": 3, "fail": 4}


class Result:
    __slots__ = (
        "_describe",
        "_has_subtests",
        "detail",
        "ms",
        "outcome",
        "shared_failure",
        "shares_setup",
        "skips_all",
    )

    def __init__(self, describe: bool) -> None:
        self._describe = describe
        self.outcome = "pass"
        self.detail = ""
        self.ms = 0.0
        self.shared_failure = False
        self.shares_setup = False  # in the project's own runs, what it leaves there would stay
        self._has_subtests = False
        self.skips_all = False  # of its subtests so far, which makes a skip of a pass

    def add(self, outcome: str, error: BaseException | None = None) -> None:
        """Of the parts of a test, the one that says most stands."""
        if _WEIGHTS[outcome] > _WEIGHTS[self.outcome]:
            self.outcome = outcome
            if self._describe and error is not None:
                self.detail = description(error)

    def note_subtest(self, is_skipped: bool) -> None:
        self.skips_all = is_skipped and (self.skips_all or not self._has_subtests)
        self._has_subtests = True

    def note(self, error: BaseException) -> None:
        self.add("skip" if is_skip(error) else outcome_of(error), error)


def _kinds(error: BaseException) -> set[str]:
    return {kind.__name__ for kind in type(error).__mro__}


def is_skip(error: BaseException) -> bool:
    return not _kinds(error).isdisjoint(_SKIPS)


def outcome_of(error: BaseException) -> str:
    kinds = _kinds(error)
    if not kinds.isdisjoint(_CHECKS):
        return "fail"
    if "MemoryError" in kinds:
        return "memory"
    if broke_expectation(error):
        return "fail"
    if "BaseExceptionGroup" in kinds:
        return max(map(outcome_of, error.exceptions), key=_WEIGHTS.__getitem__)  # type: ignore[attr-defined]
    return "error"


def description(error: BaseException) -> str:
    try:
        text = str(error)
    except Exception:
        text = ""
    words = " ".join(text[:300].replace("\0", " ").split())
    return f"{type(error).__name__}: {words}" if words else type(error).__name__
