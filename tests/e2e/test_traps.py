"""Projects on which a shortcut gives a wrong matrix. See tests/traps/README.md."""

import json

import pytest
from harness import REPOSITORY

TRAPS = sorted(path.name for path in (REPOSITORY / "tests" / "traps").iterdir() if path.is_dir())


@pytest.mark.parametrize("engine", ["fast", pytest.param("reference", marks=pytest.mark.heavy)])
@pytest.mark.parametrize("trap", TRAPS)
def test_catches_are_the_expected_ones(project, trap, engine):
    project.copy(f"tests/traps/{trap}")
    expected = json.loads((project.root / "expected.json").read_text(encoding="utf-8"))
    matrix = project.measure("--mutations", "mutations.json", "--engine", engine, "--repeats", "2")
    assert matrix.catches() == {name: sorted(tests) for name, tests in expected.items()}


@pytest.mark.heavy
@pytest.mark.parametrize("trap", TRAPS)
def test_the_engines_agree_on_generated_mutants(project, trap):
    """A sample, to keep CI short; `./dev bench traps` compares them all."""
    project.copy(f"tests/traps/{trap}")
    options = ["--sample", "4", "--repeats", "2"]
    fast, reference = project.measure(*options), project.measure(*options, "--engine", "reference")
    assert fast.statuses() == reference.statuses()
    assert fast.catches() == reference.catches()
