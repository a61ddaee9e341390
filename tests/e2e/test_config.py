"""Settings in .killrate/config.yaml, pyproject.toml and package.json."""

import json
import re

import pytest
from harness import REPOSITORY

YAML, TOML, JSON = ".killrate/config.yaml", "pyproject.toml", "package.json"


@pytest.fixture
def stored(project):
    project.write({"m.csv": "test,mutant,outcome,cost_ms\nslow,m,fail,700\n"})
    project.killrate("import", "m.csv")
    return project


def verdict(project, *options):
    return project.json("rank", *options)["tests"][0]["verdict"]


def test_the_manuals_examples_each_apply_and_agree(stored):
    page = (REPOSITORY / "docs/configuration.md").read_text()
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", page, re.S))
    files = {YAML: blocks["yaml"], TOML: blocks["toml"], JSON: blocks["json"]}
    assert verdict(stored) == "KEEP"
    for name, text in files.items():
        assert verdict(stored.write({name: text})) == "DEFER"
        (stored.root / name).unlink()
    assert verdict(stored.write(files)) == "DEFER"
    assert verdict(stored, "--budget-ms", "900") == "KEEP"


def test_a_section_wins_over_another_files_top_level(stored):
    stored.write({YAML: "rank: {budget-ms: 500}", JSON: '{"killrate": {"budgetMs": 900}}'})
    assert verdict(stored) == "DEFER"


def test_files_disagree_by_meaning_and_not_by_spelling(stored):
    stored.write({YAML: "quiet: yes\nbudget-ms: 500.0\nstore: ./.killrate-cache/matrix.db"})
    same = {"quiet": True, "budget_ms": 500, "store": ".killrate-cache/matrix.db"}
    assert verdict(stored.write({JSON: json.dumps({"killrate": same})})) == "DEFER"
    stored.write({TOML: "[tool.killrate]\n\nbudget-ms = 900"})
    said = stored.killrate("rank", code=2).stderr
    assert re.search(r"'500.0' in \S+config.yaml:2, but '900' in \S+pyproject.toml:3", said)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        (TOML, "[tool.killrate]\nbudget-mz = 5", "pyproject.toml:2: unknown key 'budget-mz'"),
        (TOML, "[tool.killrate.run]\nmax-time = 30s", "pyproject.toml:2: malformed TOML"),
        (TOML, "[[tool.killrate]]", "it holds no keys"),
        (JSON, '{"killrate": {"run": {"jobs": "x"}}}', "package.json: --jobs cannot be 'x'"),
        (JSON, '{"killrate": {"jobs": 1}', "package.json:1: malformed JSON"),
        (JSON, '{"killrate": "quick"}', "it holds no keys"),
    ],
)
def test_a_mistake_is_named(stored, name, text, words):
    said = stored.write({name: text}).killrate("rank", code=2).stderr
    assert words in said
    assert "hint: " in said


def test_a_broken_file_without_our_settings_stops_nothing(stored):
    stored.write({TOML: 'needs = ["killrate"', JSON: '{"scripts": {"killrate": "killrate run"'})
    assert verdict(stored) == "KEEP"
