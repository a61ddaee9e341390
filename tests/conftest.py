"""What every end-to-end test shares. The helpers are in e2e/harness.py."""

import os
from pathlib import Path

import pytest

collect_ignore = ["traps", "projects", "unit", "fuzz"]


def lacks_an_extra(report):
    """Every skip counts as that, except one for lack of public data."""
    return report.skipped and "public data" not in str(report.longrepr)


def refuse_skip(report):
    """Under `./dev test --all`, every extra is installed."""
    if os.environ.get("KILLRATE_TEST_ALL") and lacks_an_extra(report):
        report.outcome = "failed"
        report.longrepr = f"skipped under --all: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return refuse_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return refuse_skip((yield))


def pytest_terminal_summary(terminalreporter, config):
    """Lists the tests for `./dev test --skipped`."""
    path = os.environ.get("KILLRATE_TEST_SKIPPED")
    if path and not os.environ.get("KILLRATE_TEST_ALL") and not hasattr(config, "workerinput"):
        reports = filter(lacks_an_extra, terminalreporter.stats.get("skipped", []))
        names = sorted({f"{config.rootpath}/{report.nodeid}\n" for report in reports})
        Path(path).write_text("".join(names))
