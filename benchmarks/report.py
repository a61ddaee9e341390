"""The size and speed of the report page for large runs. Exits with 1 if a target is missed.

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
MOST_LOAD_MS = 2000
MOST_STEP_MS = 200
TESTS_PER_FILE = 20
STEPS = {
    "sort": "document.querySelectorAll('#ranking th button')[1].click()",
    "search": """const box = document.querySelector('#ranking input');
                 box.value = '_7';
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


def import_matrix(folder: Path, size: int, catchers: int) -> None:
    write_cells(folder / "matrix.csv", large_cells(size, catchers))
    killrate(folder, "import", "matrix.csv")


def run_quickly(folder: Path, tests: int) -> None:
    """Measures a generated project, in which each test has a function and shares a helper."""
    for file in range(tests // TESTS_PER_FILE):
        code = ["def rounded(cents):\n    return (cents + 5) // 10 * 10\n"]
        checks = [f"import prices_{file}\n"]
        for n in range(TESTS_PER_FILE):
            code.append(f"def price_{n}(count):\n    return rounded(count * {n + 20} + 100)\n")
            price = (3 * (n + 20) + 105) // 10 * 10
            checks.append(
                f"def test_the_price_of_three_{n}():\n"
                f"    assert prices_{file}.price_{n}(3) == {price}\n"
            )
        (folder / f"prices_{file}.py").write_text("\n".join(code))
        (folder / f"test_prices_{file}.py").write_text("\n".join(checks))
    killrate(folder, "run", "--quick", "--jobs", "1", "--python", sys.executable)


def measure(name: str, folder: Path, *options: str) -> tuple[list[str], bool]:
    """A row of the table, and whether it misses a target."""
    with tempfile.TemporaryDirectory() as temp:
        path = Path(temp) / "report.html"
        written = killrate(folder, "report", "-o", path, *options)
        size_mb = path.stat().st_size / 1e6
        times = browser_ms(path)
    missed = size_mb >= MOST_MB or times[0] > MOST_LOAD_MS or max(times[1:]) > MOST_STEP_MS
    figures = [f"{size_mb:.1f} MB", f"{written.cpu_s:.1f} s", *(f"{ms:.0f} ms" for ms in times)]
    return [name, *figures], missed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000, help="tests, and mutants, to import")
    parser.add_argument("--catchers", type=int, nargs="*", default=[30, 200], help="per mutant")
    parser.add_argument("--quick", type=int, nargs="*", default=[4000], help="tests to generate")
    parser.add_argument("--project", type=Path, help="also a project that has been measured")
    parser.add_argument("--store", default=".killrate-cache/matrix.db", help="of that project")
    options = parser.parse_args()
    results = []
    for catchers in options.catchers:
        with tempfile.TemporaryDirectory() as name:
            import_matrix(Path(name), options.size, catchers)
            results.append(measure(f"import, {catchers} catchers", Path(name)))
    for tests in options.quick:
        with tempfile.TemporaryDirectory() as name:
            run_quickly(Path(name), tests)
            results.append(measure(f"--quick, {tests} tests", Path(name)))
    if options.project:
        results.append(measure(options.project.name, options.project, "--store", options.store))
    print_table(["run", "page", "write", "load", *STEPS], [row for row, _ in results])
    return int(any(missed for _, missed in results))


if __name__ == "__main__":
    sys.exit(main())
