"""What every end-to-end test shares. The helpers are in e2e/harness.py."""

import os

import pytest

collect_ignore = ["traps", "projects", "unit", "fuzz"]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Under `./dev test --all`, only the lack of public data may skip a test."""
    report = yield
    if (
        os.environ.get("KILLRATE_TEST_ALL")
        and report.skipped
        and "public data" not in str(report.longrepr)
    ):
        report.outcome = "failed"
        report.longrepr = f"skipped under --all: {report.longrepr}"
    return report
