"""Draws the pictures in docs/images from the current page, for a project that has been measured.

It needs Chromium and tests/requirements-browser.txt, which `./dev test --all` installs.
"""

from __future__ import annotations

import argparse
import shutil
import tempfile
from pathlib import Path

from harness import REPOSITORY, killrate
from playwright.sync_api import FloatRect, sync_playwright

IMAGES = REPOSITORY / "docs" / "images"
WIDTH = 1180


def draw(report: Path) -> None:
    with sync_playwright() as driver:
        program = shutil.which("google-chrome") or shutil.which("chromium")
        browser = driver.chromium.launch(executable_path=program)
        page = browser.new_page(viewport={"width": WIDTH, "height": 760})
        page.goto(report.as_uri())
        height = page.evaluate("document.querySelector('#ranking').offsetTop - 20")
        clip: FloatRect = {"x": 0, "y": 0, "width": WIDTH, "height": height}
        page.screenshot(path=IMAGES / "report.png", full_page=True, clip=clip)
        page.click("nav >> text=Ranking")
        page.click("#ranking tbody a")
        page.wait_for_selector("dialog[open]")
        page.screenshot(path=IMAGES / "report-detail.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the project")
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as name:
        report = Path(name) / "report.html"
        killrate(folder, "report", "-o", report)
        draw(report)


if __name__ == "__main__":
    main()
