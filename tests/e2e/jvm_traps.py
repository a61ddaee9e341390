"""Where the traps of Java are, and how their matrix is kept."""

from pathlib import Path

TRAPS = Path(__file__).resolve().parents[1] / "projects/java_traps"
EXPECTED = TRAPS / "expected.json"


def rows(exported):
    """Each mutant's red cells, or that it does not compile, under a name that says where it is."""
    return {
        f"{Path(edit['file']).name}:{edit['line']} {mutant['id']}": (
            "unviable" if mutant["status"] == "unviable" else mutant["cells"]
        )
        for mutant in exported["mutants"]
        for edit in mutant["edits"]
    }
