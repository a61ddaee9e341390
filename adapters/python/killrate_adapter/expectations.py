"""Notices an exception that comes in place of the one that a test expects.

`pytest.raises` and `assertRaises` let it pass, so it looks like any error in the test.
"""

from __future__ import annotations

import sys
from traceback import walk_tb
from typing import Any

_MARK = "_killrate_unexpected"
# By name, so that a bench needs neither pytest nor unittest.
_CONTEXTS = (
    ("_pytest.raises", "RaisesExc"),
    ("_pytest.python_api", "RaisesContext"),  # before pytest 8.4
    ("unittest.case", "_AssertRaisesContext"),
)


def _watch(context: Any) -> None:
    leave = context.__exit__

    def leave_and_mark(self: Any, kind: Any, error: BaseException | None, traceback: Any) -> Any:
        __tracebackhide__ = True
        met = leave(self, kind, error, traceback)
        if error is not None and not met:
            vars(error)[_MARK] = True  # its class may forbid new attributes
        return met

    context.__exit__ = leave_and_mark


def watch_expectations() -> None:
    """Call it once, when the test frameworks are loaded."""
    for module, name in _CONTEXTS:
        context = getattr(sys.modules.get(module), name, None)
        if context is not None:
            _watch(context)


def broke_expectation(error: BaseException) -> bool:
    """Takes the mark off, since another test may meet the same object."""
    if vars(error).pop(_MARK, False):
        return True
    # Before pytest 8.4, `raises(kind, function)` uses no context.
    return "_pytest.raises" not in sys.modules and any(
        frame.f_code.co_name == "raises" and frame.f_globals.get("__name__") == "_pytest.python_api"
        for frame, _ in walk_tb(error.__traceback__)
    )
