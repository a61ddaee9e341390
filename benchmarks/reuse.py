"""What a second run costs after an edit, and whether its matrix equals a fresh one.

edits    one function, a comment and the README of Python, Go and Rust libraries
history  consecutive commits of a git checkout, each with the store of the one before and without
"""

from __future__ import annotations

import argparse
import random
import shutil
import statistics
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from compiled import copy_of
from harness import (
    CATCHES,
    SUBJECTS,
    applied,
    empty_store,
    export,
    killrate,
    print_table,
    python_subject,
    timed,
    voters,
)

MOST_SHARE = 0.1
LIBRARIES = (
    *("python/semver", "python/cachetools", "python/toolz", "python/more_itertools"),
    *("go/semver", "go/pflag", "go/gods", "rust/strsim", "rust/textwrap"),
)


@contextmanager
def library(label: str) -> Iterator[tuple[Path, tuple[str, ...]]]:
    """Its folder, and the options that it needs."""
    language, name = label.split("/")
    if language == "python":
        yield python_subject(name, "reuse"), ("--source", SUBJECTS[name].source)
    else:
        with copy_of(name) as folder:
            yield folder, ()


def numbers_in_functions(folder: Path, matrix: Any) -> dict[str, Any]:
    """For each function that a test runs, the place of one number in it."""
    return {
        mutant["function"]: place
        for mutant in matrix["mutants"]
        for place in mutant["edits"]
        if mutant["function"]
        and mutant["status"] == "caught"
        and (folder / place["file"]).read_bytes()[place["start"] : place["end"]].isdigit()
    }


def edits_of(folder: Path, matrix: Any, count: int) -> Iterator[tuple[str, Path, bytes]]:
    """Brackets around a number change a function's code, and not what it does."""
    places = numbers_in_functions(folder, matrix)
    for function in random.Random(0).sample(sorted(places), min(count, len(places))):
        place = places[function]
        path, start, end = folder / place["file"], place["start"], place["end"]
        text = path.read_bytes()
        yield f"`{function}`", path, b"%s(%s)%s" % (text[:start], text[start:end], text[end:])
    comment = b"# A comment.\n" if path.suffix == ".py" else b"// A comment.\n"
    line = text.rfind(b"\n", 0, start) + 1
    yield "a comment", path, text[:line] + comment + text[line:]
    readme = next(folder.glob("README*"))
    yield "the README", readme, readme.read_bytes() + b"\nOne more sentence.\n"


def edits(options: argparse.Namespace) -> None:
    rows, missed = [], False
    for label in options.libraries:
        stem = "reuse-" + label.replace("/", "-")
        with library(label) as (folder, corpus):
            whole = empty_store(f"{stem}-whole")
            first = killrate(folder, "run", "--store", whole, *corpus)
            matrix = export(folder, "--store", whole)
            rows.append([label, "first run", len(matrix["mutants"]), f"{first.cpu_s:.1f}", ""])
            shares = []
            for name, path, content in edits_of(folder, matrix, options.functions):
                store = Path(shutil.copy(whole, empty_store(f"{stem}-edited")))
                with applied([(path, content)]):
                    cpu_s = killrate(folder, "run", "--store", store, *corpus).cpu_s
                    measured = export(folder, "--store", store)["run"]["measured"]
                share = cpu_s / first.cpu_s
                shares += [share] * name.startswith("`")
                missed |= share > MOST_SHARE if name.startswith("`") else measured > 0
                rows.append([label, name, measured, f"{cpu_s:.1f}", f"{share:.1%}"])
            summary = f"{statistics.median(shares):.0%} ({min(shares):.0%} to {max(shares):.0%})"
            rows.append([label, "median and range of the functions", "", "", summary])
    print_table(["library", "edit", "mutants measured", "CPU s", "share of the first run"], rows)
    if missed:
        raise SystemExit("missed a target")


def cells_of(matrix: Any, tests: set[str]) -> set[tuple[str, ...]]:
    """Whether each cell catches. Which way it does may depend on the clock, as for a hang."""
    cells: set[tuple[str, ...]] = {(m["id"], m["status"]) for m in matrix["mutants"]}
    return cells | {
        (mutant["id"], test, "caught" if outcome in CATCHES else outcome)
        for mutant in matrix["mutants"]
        for test, outcome in mutant["cells"].items()
        if test in tests
    }


def history(options: argparse.Namespace) -> None:
    folder = options.folder.resolve()
    log = ["git", "rev-list", "--first-parent", "--abbrev-commit", f"-{options.commits + 1}"]
    first, *commits = reversed(timed([*log, "HEAD"], folder).out.split())
    kept, unequal = empty_store("history"), 0
    groups: dict[str, list[tuple[float, float]]] = defaultdict(list)

    def measure(commit: str, store: Path) -> tuple[Any, float]:
        timed(["git", "checkout", "--quiet", commit], folder)
        usage = killrate(folder, "run", "--audit", "0", "--store", store)
        return export(folder, "--store", store), usage.cpu_s

    try:
        measure(first, kept)
        for commit in commits:
            reused, reused_s = measure(commit, kept)
            fresh, fresh_s = measure(commit, empty_store("fresh"))
            stable = set(voters(reused)) & set(voters(fresh))
            differences = cells_of(reused, stable) ^ cells_of(fresh, stable)
            unequal += bool(differences)
            run = reused["run"]
            shares = run["reused"] / (run["reused"] + run["measured"]), reused_s / fresh_s
            changed = timed(["git", "diff", "--name-only", f"{commit}^", commit], folder).out
            groups["all"].append(shares)
            if any(path.endswith(options.code) for path in changed.split()):
                groups["those that edit code or tests"].append(shares)
            print(commit, *(f"{s:.0%}" for s in shares), *sorted(differences)[:4], flush=True)
    finally:
        timed(["git", "checkout", "--quiet", commits[-1]], folder)
    print_table(
        ["commits", "count", "median share of mutants reused", "median share of a fresh run's CPU"],
        [
            [name, len(group), *(f"{statistics.median(s):.0%}" for s in zip(*group, strict=True))]
            for name, group in groups.items()
        ],
    )
    if unequal:
        raise SystemExit(f"at {unequal} commits, the reused matrix differs from the fresh one")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    modes = parser.add_subparsers(required=True)
    mode = modes.add_parser("edits")
    mode.add_argument("--libraries", nargs="+", choices=LIBRARIES, default=list(LIBRARIES))
    mode.add_argument("--functions", type=int, default=5, help="how many to draw in each")
    mode.set_defaults(run=edits)
    mode = modes.add_parser("history")
    mode.add_argument("folder", type=Path, help="a git checkout whose tests run")
    mode.add_argument("--commits", type=int, default=30, help="how many, ending with HEAD")
    mode.add_argument("--code", default=".py", help="how the names of its code files end")
    mode.set_defaults(run=history)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
