"""The CI files that docs/ci.md hands out."""

import re
import shlex
import subprocess

import pytest
from harness import REPOSITORY, need

FILES = REPOSITORY / "examples" / "ci"


@pytest.mark.heavy
def test_the_github_workflow_passes_actionlint():
    need("actionlint")
    result = subprocess.run(
        ["actionlint", FILES / "github.yml"], capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("name", ["github.yml", "gitlab.yml"])
def test_their_commands_and_options_exist(project, name):
    commands = re.findall(r"(?:run:|-) killrate ([^|>\n]+)", (FILES / name).read_text())
    assert {command.split()[0] for command in commands} == {"gate", "admit", "reach", "run"}
    for command in commands:
        project.killrate(*shlex.split(command), "--help")


def test_clang_tidy_checks_every_header():
    [pattern] = re.findall("HeaderFilterRegex: '(.*)'", (REPOSITORY / ".clang-tidy").read_text())
    headers = [str(path) for path in (REPOSITORY / "src").rglob("*.h")]
    assert headers
    assert [path for path in headers if not re.search(pattern, path)] == []
