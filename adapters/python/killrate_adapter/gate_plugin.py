"""A pytest plugin for `killrate gate`: it deselects tests, and writes down those that run."""

from __future__ import annotations

import json
import os
from typing import Any, Generator

import pytest

from . import pytest_options

with open(os.environ["KILLRATE_GATE"], encoding="utf-8") as _file:
    _order = json.load(_file)
_ran: dict[str, None] = {}


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: Any) -> Generator[None, Any, None]:
    pytest_options.unregister(config, pytest_options.RETRY_PLUGINS)
    yield


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    named = set(_order["tests"])
    dropped = [item for item in items if (item.nodeid in named) == _order["except"]]
    items[:] = [item for item in items if (item.nodeid in named) != _order["except"]]
    if dropped:
        config.hook.pytest_deselected(items=dropped)
    if _order["list_only"]:
        _ran.update(dict.fromkeys(item.nodeid for item in items))


def pytest_runtest_logreport(report: Any) -> None:
    if report.when == "call" or report.failed:
        _ran[report.nodeid] = None


def pytest_unconfigure(config: Any) -> None:
    if not hasattr(config, "workerinput"):
        with open(_order["answer"], "w", encoding="utf-8") as file:
            json.dump(list(_ran), file)
