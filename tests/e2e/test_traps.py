"""Projects on which a shortcut gives a wrong matrix. See tests/traps/README.md."""

import json

import pytest
from harness import REPOSITORY

TRAPS = sorted(path.name for path in (REPOSITORY / "tests" / "traps").iterdir() if path.is_dir())
# The reference engine is slow, and takes no shortcut that could differ from trap to trap.
RUNS = [
    *((trap, "fast") for trap in TRAPS),
    pytest.param("state_leak", "reference", marks=pytest.mark.heavy),
]


def read(project, name):
    return json.loads((project.root / name).read_text(encoding="utf-8"))


@pytest.mark.parametrize(("trap", "engine"), RUNS)
def test_catches_are_the_expected_ones(project, trap, engine):
    expected = read(project.copy(f"tests/traps/{trap}"), "expected.json")
    matrix = project.measure("--mutations", "mutations.json", "--engine", engine, "--repeats", "2")
    assert matrix.catches() == {name: sorted(tests) for name, tests in expected.items()}


@pytest.mark.parametrize("trap", TRAPS)
def test_generated_mutants_give_the_recorded_matrix(project, trap):
    """After a change to the Python operators, run `./dev bench traps --write`."""
    recorded = read(project.copy(f"tests/traps/{trap}"), "generated.json")
    matrix = project.measure("--repeats", "2")
    assert matrix.statuses() == {name: row[0] for name, row in recorded["mutants"].items()}
    assert matrix.catches() == {
        name: [recorded["tests"][place] for place in row[1:]]
        for name, row in recorded["mutants"].items()
    }
