"""A pytest plugin for `killrate gate`. It deselects tests, and changes nothing else."""

from __future__ import annotations

from typing import Any

import pytest

from .gate_order import leaves_out, leaves_unloaded, note, order

_ids: dict[str, str] = {}  # by the id that reports have


def pytest_ignore_collect(collection_path: Any) -> bool | None:
    return leaves_unloaded(str(collection_path)) or None


if not hasattr(pytest, "version_tuple"):  # before pytest 7, the hook has another parameter
    del pytest_ignore_collect


def pytest_itemcollected(item: Any) -> None:
    """xdist adds a test's group to its id later, which also changes the item's hash."""
    item.killrate_id = item.nodeid


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    kept: list[Any] = []
    dropped: list[Any] = []
    for item in items:
        _ids[item.nodeid] = getattr(item, "killrate_id", item.nodeid)
        (dropped if leaves_out(_ids[item.nodeid]) else kept).append(item)
    items[:] = kept
    if dropped:
        config.hook.pytest_deselected(items=dropped)


def pytest_collection_finish(session: Any) -> None:
    for item in session.items if order["list_only"] else ():
        note("test", _ids.get(item.nodeid, item.nodeid))


def pytest_runtest_logreport(report: Any) -> None:
    """With xdist, the worker knows the id. The controller alone hears of a worker's crash."""
    test = _ids.get(report.nodeid, report.nodeid if report.when == "???" else None)
    if test and (report.when == "call" or report.failed):
        note("test", test)
    if test and report.failed:
        note("fail", test)


def pytest_unconfigure(config: Any) -> None:
    if not hasattr(config, "workerinput"):
        note("done")
