"""A pytest plug-in that opens report pages in headless browsers.

Every test runs in Chromium. Those marked pages.IN_BOTH rest on what browsers do differently, and
also run in Firefox. KILLRATE_BROWSER=firefox runs the others there instead.
"""

import os
import shutil

import pytest
from harness import skip_for_lack_of

PROGRAMS = {"chromium": ("google-chrome", "chromium"), "firefox": ("firefox-esr", "firefox")}


@pytest.fixture(scope="module")
def launch():
    """Starts each browser once."""
    playwright = pytest.importorskip("playwright.sync_api", reason="./dev test --all installs it")
    started = {}

    def launch(name):
        program = next(filter(None, map(shutil.which, PROGRAMS[name])), None)
        skip_for_lack_of([] if program else [PROGRAMS[name][0]])
        if name not in started:
            # This channel drives an ordinary Firefox, through WebDriver BiDi.
            channel = "moz-firefox" if name == "firefox" else None
            started[name] = driver[name].launch(executable_path=program, channel=channel)
        return started[name]

    with playwright.sync_playwright() as driver:
        yield launch
        for browser in started.values():
            browser.close()


@pytest.fixture
def browser(request, launch):
    return launch(getattr(request, "param", os.environ.get("KILLRATE_BROWSER", "chromium")))


@pytest.fixture
def view(browser):
    """Opens a project's report. A request, an alert or a word on the console fails the test."""
    troubles, pages = [], []

    def view(project, *arguments, **options):
        path = project.root / "report.html"
        project.killrate("report", "-o", path, *arguments)
        page = browser.new_page(**options)
        pages.append(page)
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(str(error)))
        page.on("dialog", lambda dialog: (troubles.append("an alert"), dialog.dismiss()))
        own = (path.as_uri(), "data:,")
        page.on("request", lambda it: it.url.split("#")[0] in own or troubles.append(it.url))
        page.goto(path.as_uri())
        return page

    yield view
    for page in pages:
        page.close()
    assert troubles == []
