"""The job summary, annotations, and users' text in every format."""

import csv
import html
import io
import json
import os
import pty
import re
import subprocess

import pytest
from harness import KILLRATE
from reports import (
    HOSTILE_NAMES,
    import_cells,
    import_hostile,
    large_cells,
    measure_shop,
    printable,
)


def warnings_in(text):
    return [line for line in text.splitlines() if line.startswith("::")]


def shown_by_markdown(text):
    """What a cell reads as. Markup that is left unescaped fails the test."""
    assert not re.search(r"[<>`*_\[\]|]|://", re.sub(r"\\.", "", text)), text
    return html.unescape(re.sub(r"\\(.)", r"\1", text))


def on_terminal(project, *arguments, **env):
    ours, theirs = pty.openpty()
    environment = {**project.env, "TERM": "xterm", "NO_COLOR": "", **env}
    subprocess.run(
        [KILLRATE, *arguments], cwd=project.root, env=environment, stdout=theirs, check=True
    )
    text = b""
    os.write(theirs, b"\0")
    while not text.endswith(b"\0"):
        text += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    return text.decode()


def test_a_job_gets_annotations_at_the_right_lines_and_a_summary(project, tmp_path):
    measure_shop(project)
    inner = project.root / "a,b"
    names = os.listdir(project.root)
    inner.mkdir()
    for name in names:
        (project.root / name).rename(inner / name)
    project.commit()
    summary = tmp_path / "summary.md"
    summary.write_text("earlier text")
    project.env.update(GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY=str(summary))

    tautology, survivor = warnings_in(project.killrate("rank", "-C", inner).stdout)
    assert tautology.startswith("::warning file=a%2Cb/test_shop.py,line=16,title=TAUTOLOGY::")
    assert survivor.startswith("::warning file=a%2Cb/shop.py,line=8,title=Mutant survived::")
    text = summary.read_text()
    assert text.startswith("earlier text\n## killrate\n")
    for action in ["1 freeze expired", "1 test red on clean code", "1 test over budget"]:
        assert f"- **{action}**" in text
    assert "3 of 5 mutants; 1 survived, 1 unreached" in text

    assert warnings_in(project.killrate("rank", "-C", inner, "--no-github").stdout) == []
    assert project.killrate("rank", "-C", inner, "--format", "markdown").stdout in text
    assert summary.read_text() == text


@pytest.mark.parametrize("form", ["json", "csv", "markdown"])
def test_annotations_leave_data_on_stdout_alone(project, form):
    import_hostile(project)
    plain = project.killrate("rank", "--format", form)
    assert warnings_in(plain.stderr) == []
    project.env["GITHUB_ACTIONS"] = "true"
    annotated = project.killrate("rank", "--format", form)
    assert annotated.stdout == plain.stdout
    assert len(warnings_in(annotated.stderr)) == 2 * len(HOSTILE_NAMES)


def test_a_summary_that_cannot_be_written_costs_no_result(project):
    import_hostile(project)
    project.env["GITHUB_STEP_SUMMARY"] = str(project.root / "absent" / "summary.md")
    done = project.killrate("rank", "--format", "json")
    assert json.loads(done.stdout)["tests"]
    assert "warning: no job summary" in done.stderr


def test_annotations_stop_at_fifty_of_a_kind_and_say_so(project):
    import_cells(project, [("t", "m", "fail", 1), *[("t", f"m{n}", "pass", 1) for n in range(70)]])
    project.env["GITHUB_ACTIONS"] = "true"
    *warnings, notice = warnings_in(project.killrate("rank").stdout)
    assert len(warnings) == 50
    assert "Survivors: 70" in notice


def test_hostile_names_stay_text_in_annotations(project):
    import_hostile(project)
    project.env["GITHUB_ACTIONS"] = "true"
    lines = warnings_in(project.killrate("rank").stdout)
    assert all(line.startswith("::warning title=") for line in lines)
    for name in HOSTILE_NAMES:
        assert sum(printable(name).replace("%", "%25") in line for line in lines) == 2


def test_hostile_names_stay_text_in_markdown(project):
    import_hostile(project)
    lines = project.killrate("report", "--format", "markdown").stdout.splitlines()
    rows = [re.split(r"(?<!\\)\|", line)[1:-1] for line in lines if line.startswith("|")]
    assert {len(row) for row in rows} == {8}
    tests = [shown_by_markdown(row[-1]).strip().split("  (")[0] for row in rows[2:]]
    assert sorted(tests) == sorted(["honest", *map(printable, HOSTILE_NAMES)])
    survivors = [shown_by_markdown(line) for line in lines if line.startswith("- Mutant")]
    assert sorted(survivors) == sorted(f"- Mutant m {printable(name)}" for name in HOSTILE_NAMES)


def test_hostile_names_stay_text_in_csv(project):
    import_hostile(project)
    text = project.killrate("rank", "--format", "csv").stdout
    names = [row["property"] for row in csv.DictReader(io.StringIO(text))]
    expected = [name.replace("\x1b", "\\x1b").replace("=1", "'=1") for name in HOSTILE_NAMES]
    assert sorted(names) == sorted(["honest", *expected])


def test_hostile_names_stay_text_on_a_terminal(project):
    import_hostile(project)
    for name in HOSTILE_NAMES:
        for command in [("rank",), ("why", name), ("why", f"m {name}"), ("mutants", "--survived")]:
            text = on_terminal(project, *command, NO_COLOR="1")
            assert printable(name) in text
            assert "\x1b" not in text


def test_only_a_terminal_gets_colour(project):
    import_cells(project, [("t", "m", "fail", 1)])
    assert "\x1b[32mKEEP\x1b[0m" in on_terminal(project, "rank")
    assert "\x1b" not in on_terminal(project, "rank", NO_COLOR="1")
    assert "\x1b" not in project.killrate("rank").stdout


def test_the_answer_gives_the_gate_of_select_and_its_held_out_share(project):
    import_cells(project, large_cells(size=200, catchers=3))
    chosen = project.json("select", "--budget", "10%")
    figures = {it["topic"]: it for it in project.json("report", "--budget", "10%")["figures"]}
    held_out = chosen["held_out"]["site"]["selection"]
    assert figures["A gate would cost"]["text"].startswith(f"{chosen['kept_tests']} tests")
    assert int(figures["A gate would catch"]["title"][:-1]) == pytest.approx(
        held_out * 100, abs=0.51
    )
    assert held_out < chosen["caught"] / chosen["suite_caught"] - 0.05
    assert "not a budget" in project.killrate("report", "--budget", "soon", code=2).stderr


def test_the_output_takes_its_form_from_its_name(project):
    import_cells(project, [("t", "m", "fail", 1)])
    assert project.json("report", "-o", "out/page.html")["output"].endswith("out/page.html")
    project.killrate("report", "-o", "summary.md")
    page = project.killrate("report", "--format", "html").stdout
    assert (project.root / "out/page.html").read_text() == page
    assert (project.root / "summary.md").read_text().startswith("## killrate")


def test_the_report_never_replaces_the_store(project):
    assert "killrate run" in project.killrate("report", "-o", "page.html", code=2).stderr
    import_cells(project, [("t", "m", "fail", 1)])
    project.killrate("report", "-o", ".killrate-cache/matrix.db", code=2)
    assert list(project.export().tests) == ["t"]
