"""What the page, the job summary and the terminal claim of each kind of run."""

import json
import re
import shlex
import shutil
import signal
import time

import pytest
from harness import Project
from pages import detail_of, listed
from reports import import_cells

pytest_plugins = ["browsers"]
pytestmark = pytest.mark.heavy

FUNCTIONS = 6
LIBRARY = {
    "fees.py": "".join(
        f"def fee_{n}(x):\n    return x * {n + 2} if x > {n + 5} else x - 1\n\n"
        for n in range(FUNCTIONS)
    ),
    "names.py": "def shout(name):\n    return name + '!'\n\ndef unused():\n    return 7\n",
    "test_fees.py": "import os, time, pytest, fees, names\n"
    + "".join(
        f"def test_{n}_{x}():\n"
        f"    assert fees.fee_{n}({x}) == {x * (n + 2) if x > n + 5 else x - 1}\n"
        for n in range(FUNCTIONS)
        for x in (1, 20, 30)
    )
    + "def test_shout():\n    assert names.shout('a') == 'a!'\n"
    + "def test_hollow():\n    fees.fee_0(1)\n"
    + "@pytest.mark.skip\ndef test_skipped():\n    pass\n"
    + "@pytest.fixture(autouse=True)\ndef pause():\n"
    + "    time.sleep(float(os.environ.get('PAUSE', 0)))\n",
}
RUN = ("run", "--audit", "0", "--repeats", "2", "--jobs", "1")


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("claims") / "library").write(LIBRARY)
    project.commit()
    project.killrate(*RUN)
    return project


@pytest.fixture
def library(measured, project):
    """A copy of the project after a whole run."""
    shutil.copytree(measured.root, project.root, dirs_exist_ok=True)
    return project


def answer_of(view, project, *options):
    """The page, and the text of its first section. The other outputs must say the same."""
    page = view(project, *options)
    answer, report = page.inner_text("#answer"), project.json("report", *options)
    markdown = project.killrate("report", "--format", "markdown", *options).stdout
    outputs = [answer, project.killrate("report", *options).stdout, markdown.replace("\\", "")]
    statements = [it for part in ("trust", "figures", "steps", "actions") for it in report[part]]
    for text in [report["headline"], *[it[key] for it in statements for key in ("title", "text")]]:
        assert all(text in output for output in outputs), text
    ranking = project.killrate("rank").stdout
    assert all(doubt["text"] in ranking for doubt in report["trust"] if doubt["topic"] != "few")
    return page, answer


def assert_demotes_nothing(page, command):
    assert page.inner_text("h1").startswith("Demote no test yet")
    assert page.locator(".steps code").all_text_contents() == [command]
    assert not re.search("attic|nightly|A gate would", page.inner_text("#answer"))
    assert "In the gate" not in page.inner_text("#ranking")


def open_test(page, name):
    page.evaluate("(name) => { location.hash = `test=${name}` }", name)
    return detail_of(page, f"test_fees.py::{name}").inner_text()


def shown_tests(page):
    names = listed(page)
    while page.locator("#ranking .pager [aria-disabled=false]:visible", has_text="Next").count():
        page.click("#ranking .pager >> text=Next")
        names += listed(page)
    return names


@pytest.mark.parametrize("config", ["", "select:\n  pin: [test_fees.py::test_hollow]\n"])
def test_the_commands_on_the_page_make_the_gate_that_it_promises(view, library, config):
    library.write({".killrate/config.yaml": config})
    page, answer = answer_of(view, library, "--budget", "50%")
    page.click(".chip >> text=In the gate")
    promised = shown_tests(page)
    page.click("text=See which")
    leaving = shown_tests(page)
    assert "test_fees.py::test_skipped" in promised
    assert f"A gate of {len(promised)} tests" in answer
    assert re.search(rf"leaves out {len(leaving)} tests, which saves [\d.]+ ms", answer)

    select, apply, gate = page.locator(".steps code").all_text_contents()
    chosen = library.json(*shlex.split(select)[1:], "--no-run")
    library.killrate(*shlex.split(apply)[1:])
    assert sorted(library.json(*shlex.split(gate)[1:], "--list")["tests"]) == sorted(promised)
    value, unit = re.search(r"take about ([\d.]+) (m?s)", answer).groups()
    assert float(value) * (1 if unit == "ms" else 1000) == pytest.approx(
        chosen["gate_ms"], rel=0.06
    )
    share = int(re.search(r"catch about (\d+)%", answer)[1])
    assert share == pytest.approx(chosen["held_out"]["site"]["gate"] * 100, abs=1)

    redundant = next(name for name in leaving if name.endswith("0")).split("::")[1]
    assert "leaves it to the nightly run" in open_test(page, redundant)
    stays = "test_fees.py::test_hollow" in promised
    assert stays or not config
    assert ("attic" in open_test(page, "test_hollow")) != stays
    assert ("to the attic" in answer) != stays


def test_a_sample_says_so_and_demotes_nothing(view, library):
    total = len(library.export().mutants)
    library.killrate(*RUN, "--sample", 10)
    page, _ = answer_of(view, library)
    assert f"only 10 of {total} mutants" in page.inner_text("h1")
    assert_demotes_nothing(page, "killrate run --quick")


@pytest.mark.parametrize(
    ("option", "words"),
    [
        (("--source", "names.py"), "Files with mutants: names.py. Files without: fees.py."),
        (("--operators", "off-by-one"), "Defect classes tried: off-by-one."),
    ],
)
def test_a_narrowed_run_says_what_it_left_out(view, library, option, words):
    library.killrate(*RUN, *option)
    page, _ = answer_of(view, library)
    assert words in page.inner_text(".trust")


def test_an_edit_makes_the_results_stale(view, library):
    library.write({"names.py": LIBRARY["names.py"].replace("7", "8")})
    page, answer = answer_of(view, library)
    assert "The results are stale. Changed since the run: names.py." in answer
    assert_demotes_nothing(page, "killrate run")
    assert "no grounds to demote it" in open_test(page, "test_hollow")


def test_a_run_on_changes_demotes_nothing(view, library):
    library.write({"names.py": LIBRARY["names.py"].replace("name + '!'", "'' + name + '!'")})
    library.killrate(*RUN, "--since", "HEAD")
    page, answer = answer_of(view, library)
    assert "Only the changes since HEAD" in answer
    assert_demotes_nothing(page, "killrate run --quick")


def test_a_shard_asks_to_be_merged(view, library):
    library.killrate(*RUN, "--shard", "2/5")
    page, answer = answer_of(view, library)
    assert "Shard 2 of 5" in answer
    assert_demotes_nothing(page, "killrate merge shard-*.db")


def test_a_quick_run_marks_its_estimates_and_asks_for_a_proof(view, project):
    project.write(LIBRARY).killrate(*RUN, "--quick")
    page, answer = answer_of(view, project)
    assert re.search(r"A quick run\. It judged \d+ of 20 tests", answer)  # one is skipped
    assert re.search(r"It would probably catch \d+% to \d+% of what the suite does", answer)
    assert re.search(r"A gate would catch\s+about \d+%", answer)
    assert "killrate prove --quick" in page.locator(".steps code").nth(1).inner_text()
    estimated = [
        test for test in project.json("rank")["tests"][:20] if test["kills_low"] is not None
    ]
    marked = page.locator("#ranking td[data-label=Catches]", has_text="+")
    assert marked.count() == len(estimated) > 0


def test_a_stopped_run_gives_an_estimate_with_its_range(view, measured, project):
    def complete_rows():
        with project.start("export", "--format", "json") as export:
            out = export.communicate()[0]
        return sum(mutant["complete"] for mutant in json.loads(out)["mutants"]) if out else 0

    project.write(LIBRARY).env["PAUSE"] = "0.04"
    with project.start(*RUN) as run:
        while run.poll() is None and complete_rows() < 20:
            time.sleep(0.2)
        run.send_signal(signal.SIGINT)
        run.communicate()
    _, answer = answer_of(view, project)
    statuses = list(measured.export().statuses().values())
    truth = 100 * statuses.count("caught") / len(statuses)
    assert "The run stopped early" in answer
    figures = re.search(r"about (\d+)%\s+The 95% range is (\d+)% to (\d+)%", answer)
    estimate, low, high = map(int, figures.groups())
    assert low <= min(estimate, truth) <= max(estimate, truth) <= high < low + 45


def test_freezes_by_short_names_show_on_tests_and_mutants(view, library):
    library.killrate("freeze", "add", "test_shout", "--owner", "names", "--reason", "slow disk")
    library.killrate("freeze", "add", "test_0_1", "--owner", "fees", "--expires", "2020-01-01")
    page, _ = answer_of(view, library)
    assert "owner: names; reason: slow disk; expires on" in open_test(page, "test_shout")
    expired = open_test(page, "test_0_1")
    assert "owner: fees; reason: flaky; expired on 2020-01-01" in expired
    assert "'killrate gate' fails until" in expired
    page.keyboard.press("Escape")

    page.click("#answer >> text=uncaught during a freeze")
    assert page.locator(".survivors summary b").all_text_contents() == ["shout"]
    name = page.locator(".survivors a").first.text_content()
    page.click(".survivors a")
    assert "Only a frozen test catches it" in detail_of(page, name).inner_text()
    assert "Only a frozen test catches it" in library.killrate("why", name).stdout


def test_an_unreached_mutant_comes_back_from_csv(view, measured, project):
    project.write({"matrix.csv": measured.killrate("export", "--format", "csv").stdout})
    project.killrate("import", "matrix.csv")
    assert project.export().statuses() == measured.export().statuses()
    assert re.search(r"\d mutants unreached", view(project).inner_text(".actions"))


def test_an_import_claims_no_budget_and_no_check_that_it_cannot_know(view, project):
    import_cells(project, [(f"test_fees.py::t{n}", f"m{n}", "fail", "") for n in range(5)])
    page, answer = answer_of(view, project)
    assert "Crashes count as kills" in answer
    assert "There are no durations" in answer
    assert not re.search("Kills/s|Cost ms", page.inner_text("#ranking"))
    detail = open_test(page, "t0")
    assert "by a check or a crash" in detail
    assert "time budget" not in detail + project.killrate("why", "t0").stdout


def test_an_import_s_unknown_mutants_are_no_misses(view, project):
    def mutation(index, status, killers=""):
        return (
            f"<mutation status='{status}'><index>{index}</index><mutatedClass>A</mutatedClass>"
            f"<killingTests>{killers}</killingTests><coveringTests>t</coveringTests></mutation>"
        )

    rows = [mutation(0, "KILLED", "t"), mutation(1, "TIMED_OUT"), mutation(2, "SURVIVED")]
    rows.append(mutation(3, "NOT_STARTED"))
    project.write({"pit.xml": f"<mutations>{''.join(rows)}</mutations>"})
    project.killrate("import", "pit.xml")
    assert re.search(r"The suite catches\s+50% to 75%", view(project).inner_text("#answer"))


def test_order_dependent_tests_that_hold_the_whole_gate_are_named(view, project):
    checks = "".join(f"def test_{n}():\n    assert a.double({n}) == {2 * n}\n" for n in range(1, 9))
    project.write(
        {
            "a.py": "SEEN = []\ndef double(n):\n    SEEN.append(n)\n    return n * 2\n",
            "test_a.py": f"import a\n{checks}",
            "test_z.py": "import a\ndef test_after():\n    assert a.SEEN\n",
        }
    )
    project.killrate(*RUN, *project.mutations("a.py", triple=("* 2", "* 3")))
    page, _ = answer_of(view, project, "--budget", "50%")
    assert page.inner_text("h1").startswith("A gate would save no time")
    page.click("#answer >> text=1 test failing when run alone")
    assert listed(page) == ["test_z.py::test_after"]
