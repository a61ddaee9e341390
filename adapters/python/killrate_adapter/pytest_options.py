"""Turns off whatever in a project's pytest settings would change results, or what runs."""

from __future__ import annotations

from typing import Any

_RETRY_PLUGINS = ("rerunfailures", "flaky", "flaky.flaky_pytest_plugin", "pytest-retry", "retry")
_ORDER_PLUGINS = ("randomly", "random_order", "reverse", "pytest-testmon", "pytest_forked", "sugar")
# A plugin that is turned off never declares its marker, which `--strict-markers` would refuse.
_MARKERS = ("flaky", "random_order", "forked")
_NEUTRAL: dict[str, Any] = {
    "maxfail": 0,
    "usepdb": False,
    "trace": False,
    "lf": False,
    "failedfirst": False,
    "newfirst": False,
    "stepwise": False,
    "xmlpath": None,
    "no_cov": True,
    "cov_source": [],
    "numprocesses": 0,
    "dist": "no",
    "distload": False,
    "tx": [],
    "looponfail": False,
    "capture": "no",
    "color": "no",
}


def neutralize(options: Any) -> None:
    for name, value in _NEUTRAL.items():
        if hasattr(options, name):
            setattr(options, name, value)


def unregister(config: Any) -> None:
    """Their options are parsed by now, so settings that name them stay valid."""
    names = _RETRY_PLUGINS + _ORDER_PLUGINS
    for name, plugin in config.pluginmanager.list_name_plugin():
        module = getattr(plugin, "__name__", "").split(".")[0].replace("pytest_", "")
        is_installed = "-packages" in str(getattr(plugin, "__file__", ""))
        if plugin is not None and (name in names or (is_installed and module in names)):
            config.pluginmanager.unregister(plugin)
    for marker in _MARKERS:
        config.addinivalue_line("markers", f"{marker}: has no effect under killrate")
