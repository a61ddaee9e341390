"""The report page, in headless Chromium."""

import re
import shutil
import time

import pytest
from harness import Project
from reports import (
    HOSTILE_NAMES,
    import_cells,
    import_hostile,
    large_cells,
    measure_shop,
    printable,
)

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="./dev test --all installs it")
    program = shutil.which("google-chrome") or shutil.which("chromium")
    if not program:
        pytest.skip("needs chromium; ./dev test --all installs it")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def view(browser):
    """Opens a project's report. A request, an alert or a word on the console fails the test."""
    troubles, pages = [], []

    def view(project, **options):
        path = project.root / "report.html"
        project.killrate("report", "-o", path)
        page = browser.new_page(**options)
        pages.append(page)
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(str(error)))
        page.on("dialog", lambda dialog: (troubles.append("an alert"), dialog.dismiss()))
        page.on("request", lambda it: it.url == path.as_uri() or troubles.append(it.url))
        page.goto(path.as_uri())
        return page

    yield view
    for page in pages:
        page.close()
    assert troubles == []


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("page") / "shop")
    measure_shop(project)
    return project


def listed(page):
    names = page.locator("#ranking tbody a").all_text_contents()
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


def test_the_ranking_sorts_searches_and_filters(view, shop):
    page = view(shop)
    ranked = [test["id"].split("::")[1] for test in shop.json("rank")["tests"]]
    assert listed(page) == ranked
    page.click("#ranking th >> text=Cost ms")
    assert listed(page)[0] == "test_slow_tax"
    page.click("#ranking th >> text=Test")
    assert listed(page) == sorted(ranked)
    page.click("#ranking th >> text=Test")
    assert listed(page) == sorted(ranked, reverse=True)

    page.fill("#ranking input", "EDGE")
    assert listed(page) == ["test_edge_again", "test_edge"]
    page.click(".chip >> text=DEFER")
    assert listed(page) == []
    page.fill("#ranking input", "")
    page.click(".chip >> text=QUARANTINE")
    assert listed(page) == ["test_slow_tax", "test_frozen", "test_broken"]
    page.click("#answer >> text=1 test without a kill")
    assert listed(page) == ["test_nothing"]


def test_the_detail_view_shows_what_why_shows(view, shop):
    page, matrix = view(shop), shop.export()
    for kind, names in [("test", matrix.tests), ("mutant", matrix.mutants)]:
        for name in names:
            page.evaluate(
                "([k, n]) => location.hash = `${k}=${encodeURIComponent(n)}`", [kind, name]
            )
            shown = set(re.findall(r"\w+", detail_of(page, name).inner_text().lower()))
            assert set(
                re.findall(r"[a-z_]+", shop.killrate("why", name).stdout.lower())
            ) - shown <= {"where"}


def test_the_keyboard_reaches_a_test_its_mutant_and_the_way_back(view, shop):
    page = view(shop)
    page.focus("#ranking input")
    page.keyboard.type("slow")
    for _ in range(5 + 9 + 1):  # the filters, the headings, the row
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert (
        "Only this test catches (1)" in detail_of(page, "test_shop.py::test_slow_tax").inner_text()
    )
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert detail_of(page, "rate").locator("ins").inner_text() == "+     return total * 3 // 10"
    page.go_back()
    detail_of(page, "test_shop.py::test_slow_tax")
    page.keyboard.press("Escape")
    wait_until(page, "location.hash", "#-")
    assert page.evaluate("document.activeElement.textContent") == "test_shop.py::test_slow_tax"


def test_survivors_freezes_twins_and_the_heat_map(view, shop):
    page = view(shop)
    assert page.locator(".survivors a").all_text_contents() == ["markup", "dead"]
    page.click(".bars >> text=survived")
    assert page.locator(".survivors ins").all_text_contents() == ['+     return "</script>" + name']
    freezes = page.locator("#freezes tbody tr").all_inner_texts()
    assert re.match(r"2020-02-01\s+expired", freezes[0])
    assert re.match(r"2099-01-01\s+[\d,]+ days left.*<i>", freezes[1], re.DOTALL)
    assert "test_edge" in page.inner_text("#matrix table")

    page.focus(".heat")
    catches = set()
    for across in ["ArrowRight", "ArrowLeft"] * 3:
        for key in [across] * 4 + ["ArrowDown"]:
            catches.update(re.findall(r"(.*) catches (.*)", page.inner_text("#matrix .readout")))
            page.keyboard.press(key)
    voters = {name for name, test in shop.export().tests.items() if test["verdict"] != "QUARANTINE"}
    expected = shop.export().catches().items()
    assert catches == {(test, name) for name, tests in expected for test in tests if test in voters}


def test_a_narrow_dark_page_fits_and_can_turn_light(view, shop):
    page = view(shop, viewport={"width": 360, "height": 700}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    background = "getComputedStyle(document.body).backgroundColor"
    dark = page.evaluate(background)
    page.click("#theme")
    assert page.evaluate(background) != dark
    assert page.locator(".chart canvas").count() == 2


def test_the_charts_answer_the_pointer(view, project):
    import_cells(project, [("lone", "m", "fail", 3.16)])
    page = view(project)
    page.hover("#detection .u-over")
    assert page.inner_text("#detection .readout").startswith("At 1.")
    box = page.locator("#cost .u-over").bounding_box()
    page.click("#cost .u-over", position={"x": box["width"] / 2, "y": box["height"] * 0.055})
    assert "KEEP" in detail_of(page, "lone").inner_text()


def test_without_scripts_the_answer_still_shows(view, shop):
    assert "1 test without a kill" in view(shop, java_script_enabled=False).inner_text("body")


def test_hostile_names_stay_text(view, project):
    import_hostile(project)
    page = view(project)
    assert sorted(listed(page)) == sorted(["honest", *map(printable, HOSTILE_NAMES)])
    for link in page.locator("#ranking tbody a, .survivors a").all():
        link.click()
        detail_of(page, link.text_content()).get_by_role("button", name="Close").click()
        wait_until(page, "location.hash", "#-")
    assert page.locator("img").count() == 0


@pytest.mark.parametrize(
    ("cells", "headline"),
    [
        ([("t", "m", "pass", 1)], "No test is known to catch"),
        ([("t", "m", "unknown", "")], "No test is known to catch"),
        ([("t", "m", "fail", 0)], "gate"),
        ([(f"t{n}", f"m{n}", "fail", "") for n in range(40)], "does not beat chance"),
        ([(f"t{n}", f"m{m}", "fail", 1) for n in range(9) for m in range(3)], "so few mutants"),
    ],
)
def test_a_poor_matrix_gets_a_page_and_no_praise(view, project, cells, headline):
    import_cells(project, cells)
    page = view(project)
    assert headline in page.inner_text("h1")
    assert not re.search("NaN|nan|undefined|null|Infinity", page.inner_text("main"))


def test_ten_thousand_tests_and_mutants_make_a_small_page(view, project):
    cells = list(large_cells(size=10_000, catchers=30))
    caught = sorted({mutant for _, mutant, outcome, _ in cells if outcome != "pass"})
    import_cells(project, cells + [("catch_all", mutant, "fail", 1) for mutant in caught])
    page = view(project)
    assert (project.root / "report.html").stat().st_size < 15_000_000
    assert page.locator("*").count() < 5000
    page.fill("#ranking input", "catch_all")
    page.click("#ranking tbody a")
    detail = detail_of(page, "catch_all").inner_text()
    assert "It kills these, which others catch or may catch (9,000)" in detail
    assert "This page holds the first" in detail
