"""The size and speed of the report page for a large matrix. Exits with 1 if a target is missed.

It needs Chromium and tests/requirements-browser.txt, which `./dev test --all` installs.
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

from harness import REPOSITORY, killrate, print_table
from playwright.sync_api import sync_playwright

sys.path.append(str(REPOSITORY / "tests" / "e2e"))
from reports import large_cells, write_cells

MOST_MB = 15
MOST_STEP_MS = 200
STEPS = {
    "sort": "document.querySelectorAll('#ranking th button')[1].click()",
    "search": """const box = document.querySelector('#ranking input');
                 box.value = 'behaviour_7';
                 box.dispatchEvent(new Event('input'))""",
    "filter": "document.querySelector('.chip').click()",
    "detail": """const shown = new Promise(done => addEventListener('hashchange', done));
                 document.querySelector('#ranking tbody a').click();
                 await shown""",
}
NEXT_FRAME = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def browser_ms(path: Path) -> list[float]:
    """CPU time of the page's main thread: to load, then for each step, each with its drawing."""
    with sync_playwright() as driver:
        program = shutil.which("google-chrome") or shutil.which("chromium")
        page = driver.chromium.launch(executable_path=program).new_page()
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable")
        page.goto(path.as_uri())
        totals = [0.0]
        for script in ["", *STEPS.values()]:
            page.evaluate(f"async () => {{ {script}; {NEXT_FRAME} }}")
            metrics = session.send("Performance.getMetrics")["metrics"]
            totals += [it["value"] * 1000 for it in metrics if it["name"] == "ThreadTime"]
    return [after - before for before, after in pairwise(totals)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000, help="tests, and mutants")
    parser.add_argument("--catchers", type=int, nargs="+", default=[30, 200], help="per mutant")
    options = parser.parse_args()
    rows, missed = [], False
    for catchers in options.catchers:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_cells(folder / "matrix.csv", large_cells(options.size, catchers))
            killrate(folder, "import", "matrix.csv")
            written = killrate(folder, "report", "-o", "report.html")
            size_mb = (folder / "report.html").stat().st_size / 1e6
            times = browser_ms(folder / "report.html")
        missed |= size_mb >= MOST_MB or max(times[1:]) > MOST_STEP_MS
        figures = [f"{size_mb:.1f} MB", f"{written.cpu_s:.1f} s", *(f"{ms:.0f} ms" for ms in times)]
        rows.append([catchers, *figures])
    print_table(["catchers", "page", "write", "load", *STEPS], rows)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
