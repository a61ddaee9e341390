"""Reads an open report page."""

import time

import pytest

IN_BOTH = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def listed(page):
    """The tests that the ranking shows."""
    names = page.locator("#ranking tbody a.id").all_text_contents()
    return [name.removeprefix("test_shop.py::") for name in names]


def wait_until(page, expression, expected):
    """Playwright's own polling calls `eval` in the page, which the page's policy forbids."""
    deadline = time.monotonic() + 30
    while page.evaluate(expression) != expected:
        assert time.monotonic() < deadline, f"{expression} never became {expected!r}"
        page.wait_for_timeout(10)


def detail_of(page, name):
    """The detail view, once it shows that name."""
    wait_until(page, "document.querySelector('dialog[open] h2')?.textContent", name)
    return page.locator("dialog")
