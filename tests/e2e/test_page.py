"""The controls of the report page. test_page_claims.py has what it says of each kind of run."""

import re
from urllib.parse import quote

import pytest
from harness import Project
from pages import IN_BOTH, detail_of, listed, wait_until
from reports import (
    HOSTILE_NAMES,
    import_cells,
    import_hostile,
    import_survivors,
    large_cells,
    measure_shop,
    printable,
)

pytest_plugins = ["browsers"]
pytestmark = pytest.mark.heavy
NARROW = {"width": 390, "height": 844}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("page") / "shop")
    measure_shop(project)
    return project


def test_the_ranking_sorts_searches_and_filters(view, shop):
    page = view(shop)
    ranked = [test["id"].split("::")[1] for test in shop.json("rank")["tests"]]
    assert listed(page) == ranked
    page.click("#ranking th >> text=Cost ms")
    assert listed(page)[0] == "test_slow_tax"
    page.click("#ranking th >> text='Test'")
    assert listed(page) == sorted(ranked)
    page.click("#ranking th >> text='Test'")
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


@IN_BOTH
def test_the_keyboard_reaches_a_test_its_mutant_and_the_way_back(view, shop):
    page = view(shop)
    page.focus("#ranking input")
    page.keyboard.type("slow")
    for _ in range(7 + 10 + 1):  # the filters, the headings, the row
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


@IN_BOTH
def test_a_phone_shows_every_section_and_column(view, shop):
    page = view(shop, viewport=NARROW)
    hidden = page.evaluate(
        """[...document.querySelectorAll("nav a, #ranking :is(th, td), #freezes td, #matrix td")]
             .filter((it) => !it.offsetWidth || it.getBoundingClientRect().right > 390)
             .map((it) => it.textContent)"""
    )
    assert hidden == []
    label = "(it) => getComputedStyle(it, '::before').display"
    assert page.locator("#freezes td[data-label=Owner]").first.evaluate(label) == "block"
    for part in [".trust", ".steps li", ".actions li"]:
        assert page.locator(part).first.bounding_box()["y"] < NARROW["height"]


def test_a_freeze_shows_with_its_test(view, shop):
    page = view(shop)
    page.click("#freezes >> text=test_frozen")
    detail = detail_of(page, "test_shop.py::test_frozen").inner_text()
    assert "owner: shop-team; reason: <i>; expires on 2099-01-01" in detail


@IN_BOTH
def test_an_address_opens_as_typed_or_says_what_is_missing(view, project):
    names = ["t.py::test_a[1 + 1]", "t.py::test_b[50%-größe]", 't.py::test_c["%20 x"]']
    import_cells(project, [(name, "m", "fail", 1) for name in names])
    page = view(project)
    address = page.url
    typed = [(name, name) for name in names] + [(quote(name, safe=""), name) for name in names]
    for text, name in [*typed, ("test_a[1 + 1]", names[0])]:
        page.evaluate("(url) => { location.href = url }", f"{address}#test={text}")
        assert "KEEP" in detail_of(page, name).inner_text()
    page.evaluate("location.hash = 'test=t.py::test_gone'")
    assert "has no test of that name" in detail_of(page, "t.py::test_gone").inner_text()


@IN_BOTH
def test_the_heat_map_marks_groups_and_keeps_its_links_still(view, project):
    tests = ["twin_a", "twin_b", "other", "idle_a", "idle_b", "idle_c"]
    cells = [(test, "breaks_import", "load-error", 1) for test in tests]
    cells += [("twin_a", "m1", "fail", 1), ("twin_b", "m1", "fail", 1), ("other", "m2", "fail", 1)]
    import_cells(project, cells)
    page = view(project)
    assert page.get_attribute(".heat canvas", "width") == "2"
    assert "Left out: 1 mutant" in page.inner_text("#matrix .lead")
    assert page.locator("#matrix tbody tr").count() == page.locator(".group").count() == 1
    page.click("#matrix tbody >> text=Group 1")
    group = page.locator(".group.chosen").bounding_box()
    heat = page.locator(".heat").bounding_box()
    assert group["height"] == pytest.approx(heat["height"] / 3, abs=2)
    assert page.locator("#ranking >> text=group 1").count() == 2

    page.mouse.click(heat["x"] + 5, group["y"] + 5)
    chosen = page.inner_text("#matrix .readout")
    assert re.match(r"twin_. (catches m1|does not catch m2)", chosen)
    page.mouse.move(heat["x"] + 9, heat["y"] + heat["height"] + 15, steps=5)
    assert page.inner_text("#matrix .readout") == chosen


def bars_of(page, title):
    bars = page.locator(".facets .panel", has_text=title).locator("button").all()
    return dict(bar.inner_text().rsplit(None, 1) for bar in bars)


def test_survivors_are_grouped_and_their_counts_follow_the_filters(view, project):
    import_survivors(project)
    page = view(project)
    assert page.inner_text(".total") == "10,002 mutants in 41 places"
    assert page.locator("*").count() < 2000
    assert page.locator(".survivors summary b").first.inner_text() == "f0.js"
    assert page.locator(".line h4").all_text_contents()[:2] == ["Line 2", "Line 1"]
    page.click(".bars >> text=f1.js")
    assert bars_of(page, "By defect class") == {"Odd": "250"}
    page.click("#answer >> text=2 mutants unreached")
    assert page.locator(".survivors a").all_text_contents() == ["dead0", "dead1"]


@IN_BOTH
def test_next_shows_the_top_and_reload_and_back_keep_the_view(view, project):
    import_survivors(project)
    page = view(project, viewport={"width": 1200, "height": 600})
    page.click("#theme")
    page.fill("#ranking input", "idle")
    page.click(".chip >> text=TAUTOLOGY")
    page.click("#ranking th >> text='Test'")
    page.click("#ranking .pager >> text=Next")
    page.click(".bars >> text=survived")
    page.click(".split > div > .pager >> text=Next")
    assert 0 < page.locator(".survivors").bounding_box()["y"] < 100

    def state():
        theme = page.get_attribute("html", "data-theme")
        texts = [page.inner_text(part) for part in ["#ranking", "#survivors"]]
        return theme, page.input_value("#ranking input"), texts

    before, place = state(), page.evaluate("Math.round(scrollY)")
    assert before[0] == "dark"
    assert "21 to 30 of 30" in before[2][0]
    page.reload()
    assert state() == before
    wait_until(page, f"Math.abs(scrollY - {place}) < 3", True)

    page.locator("#answer >> text=2 mutants unreached").dispatch_event("click")
    assert state() != before
    page.evaluate("history.back()")
    wait_until(page, "location.hash", "")
    assert state() == before
    wait_until(page, f"Math.abs(scrollY - {place}) < 3", True)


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
        ([("t", "m", "pass", 1)], "no test is known to catch"),
        ([("t", "m", "unknown", "")], "no test is known to catch"),
        ([("t", "m", "fail", 0)], "gate"),
        ([(f"t{n}", f"m{n}", "fail", "") for n in range(40)], "does not beat chance"),
        ([(f"t{n}", f"m{m}", "fail", 1) for n in range(9) for m in range(3)], "so few mutants"),
    ],
)
def test_a_poor_matrix_gets_a_page_and_no_praise(view, project, cells, headline):
    import_cells(project, cells)
    page = view(project)
    assert headline in page.inner_text("h1")
    assert not re.search("NaN|nan|undefined|(?<!return )null|Infinity", page.inner_text("main"))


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
