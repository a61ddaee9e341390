"""The manual's commands run and print what it shows, and its links lead somewhere."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import KILLRATE, REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").rglob("*.md"))]
GUIDE = sorted((REPOSITORY / "docs/guide").glob("*.md"))
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def blocks_of(name):
    return FENCE.findall((REPOSITORY / name).read_text())


def shell(script, folder, env):
    env = {**env, "PATH": f"{Path(KILLRATE).parent}{os.pathsep}{env['PATH']}"}
    done = subprocess.run(
        ["bash", "-euc", script], cwd=folder, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{script}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def steady(output):
    """The lines, without what depends on the clock: a row's rank, rate, cost and stability."""
    row = r"^ *\d+ +([A-Z]+) +[\d.]+ +(\d+) +(\d+) +[\d.]+ +[\d.]+ +(\S+).*"
    return {" ".join(re.sub(row, r"\1 \2 \3 \4", line).split()) for line in output.splitlines()}


def follow(blocks, folder, env):
    """Runs each `sh` block. A `text` block shows a part of what the one before it printed, and a
    `yaml` block a part of the example workflow."""
    printed = ""
    for language, body in blocks:
        if language == "sh":
            printed = shell(body, folder, env)
        elif language == "yaml":
            assert body in (REPOSITORY / "examples/ci/github.yml").read_text()
        else:
            assert steady(body) - steady(printed) == set(), printed


def test_the_first_bench(project):
    follow(blocks_of("docs/first-bench.md"), project.root, project.env)
    assert (project.root / "report.html").is_file()


@pytest.mark.heavy
def test_the_readme_s_two_commands(project):
    commands, output = blocks_of("README.md")
    assert re.findall(r"^\./dev \w+", commands[1], re.MULTILINE) == ["./dev demo", "./dev test"]
    # The inner test run takes one test, or it would start this one again.
    project.env["PYTEST_ADDOPTS"] = "tests/e2e/test_completions.py::test_version"
    del project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"]
    project.env.pop("KILLRATE_TEST_ALL", None)
    follow([commands, output], REPOSITORY, project.env)


def test_the_guide_leads_from_a_first_run_to_a_committed_gate(project):
    (_, copy), *blocks = [block for page in GUIDE for block in blocks_of(page)]
    shell(copy, REPOSITORY, {**project.env, "HOME": str(project.root)})
    follow(blocks, project.root / "cart", project.env)
    assert (project.root / "cart/report.html").is_file()
    project.git("clone", "-q", "cart", "clone")
    gate = project.json("gate", "--list", "-C", "clone")["tests"]
    assert len(gate) == 4
    assert "test_cart.py::test_checkout_in_a_browser" not in gate


def test_the_readme_and_the_guide_stay_short():
    assert sum(len(re.findall(r"\S*\w\S*", page.read_text())) for page in [PAGES[0], *GUIDE]) < 3000


def test_the_example_config_is_valid(project):
    (_, config), *_ = blocks_of("docs/configuration.md")
    files = {"src/cart/total.py": "def f(a):\n    return a + 1\n", "src/other.py": "B = 1 + 2\n"}
    mutants = project.write({".killrate/config.yaml": config, **files}).json("mutants")["mutants"]
    assert {mutant["edits"][0]["file"] for mutant in mutants} == {"src/cart/total.py"}


def links_in(page):
    """Each relative link's file and fragment."""
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text()))
    for path, fragment in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        yield (page.parent / path).resolve() if path else page, fragment


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_relative_link_resolves():
    broken = [
        f"{page.relative_to(REPOSITORY)}: {os.path.relpath(path, REPOSITORY)}#{fragment}"
        for page in PAGES
        for path, fragment in links_in(page)
        if not path.exists() or (fragment and fragment not in anchors_in(path))
    ]
    assert not broken, "\n".join(broken)


def test_an_index_links_every_page():
    indexes = [PAGES[0], REPOSITORY / "docs/figures/README.md"]
    linked = {path for index in indexes for path, _ in links_in(index)}
    assert [page.name for page in PAGES[1:] if page not in linked] == []
