"""The gate's time beside that of the project's own command, with a 20% list and with none."""

from __future__ import annotations

import argparse
import json
import statistics
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from harness import (
    KILLRATE,
    WITH_BYTECODE,
    Usage,
    gated,
    killrate,
    plain_tests,
    print_table,
    python_of,
    select,
    timed,
)

MOST_SHARE, LONG_SUITE_S = 0.35, 20
MOST_SLOWER_SHARE, MOST_SLOWER_S = 0.05, 0.2
# By the file that marks a project: its own command, and the arguments that the gate gets too.
COMMANDS = {
    "go.mod": (("go", "test"), ("-count=1", "./...")),
    "Cargo.toml": (("cargo", "test"), ()),
    "pom.xml": (("mvn", "--batch-mode", "test"), ()),
}
Command = list[str | Path]


def commands_of(folder: Path) -> tuple[Command, Command]:
    for marker, (own, passed) in COMMANDS.items():
        if (folder / marker).exists():
            return [*own, *passed], [KILLRATE, "gate", "--", *passed]
    if not (folder / ".venv").exists():
        return ["npm", "test"], [KILLRATE, "gate"]
    arguments, _ = plain_tests(folder)
    return [python_of(folder), *arguments], [KILLRATE, "gate", "--", *arguments[2:]]


class Times(NamedTuple):
    wall_s: float
    cpu_s: float


def median_of(runs: Sequence[Usage]) -> Times:
    return Times(
        statistics.median(run.wall_s for run in runs), statistics.median(run.cpu_s for run in runs)
    )


def median_times(folder: Path, repeats: int) -> tuple[Times, Times]:
    """Of the own command and of the gate. They take turns, after one warm-up."""
    env = {**WITH_BYTECODE, "VIRTUAL_ENV": ""}
    own, gate = commands_of(folder)
    timed(gate, folder, env, codes=(0, 1))
    pairs = [
        [timed(command, folder, env, codes=(0, 1)) for command in (own, gate)]
        for _ in range(repeats)
    ]
    own_times, gate_times = map(median_of, zip(*pairs, strict=True))
    return own_times, gate_times


def reach_cost(folder: Path, own_s: float, demoted: int) -> list[str]:
    traced = killrate(folder, "reach")
    size = (folder / ".killrate/reach.txt").stat().st_size
    return [f"{traced.wall_s / own_s:.1f}", f"{size // 1000} KB for {demoted}"]


def with_list(folder: Path, repeats: int, with_reach: bool) -> tuple[list[object], bool]:
    with gated(folder) as store:
        (own_s, own_cpu_s), (gate_s, gate_cpu_s) = median_times(folder, repeats)
        stated = select(folder, store, "--budget", "20%")
        listed = json.loads(killrate(folder, "gate", "--list", "--format", "json").out)
        reach = reach_cost(folder, own_s, listed["demoted"]) if with_reach else ["", ""]
    row = [
        f"{len(listed['tests'])} of {stated['all_tests']}",
        f"{own_s:.1f}",
        f"{gate_s:.1f}",
        f"{gate_s / own_s:.0%}",
        f"{gate_cpu_s:.1f} of {own_cpu_s:.1f}, {gate_cpu_s / own_cpu_s:.0%}",
        f"{stated['gate_tests']}, {stated['gate_ms'] / 1000:.1f} s",
        len(listed["unloaded"]),
        *reach,
    ]
    return row, own_s < LONG_SUITE_S or gate_s <= MOST_SHARE * own_s


def without_list(folder: Path, repeats: int) -> tuple[list[object], bool]:
    (own_s, _), (gate_s, _) = median_times(folder, repeats)
    met = gate_s - own_s <= max(MOST_SLOWER_S, MOST_SLOWER_SHARE * own_s)
    return [f"{own_s:.2f}", f"{gate_s:.2f}", f"{gate_s - own_s:+.2f}"], met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="git checkouts whose tests run")
    parser.add_argument("--nothing-demoted", action="store_true")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--reach", action="store_true", help="also time `killrate reach`")
    options = parser.parse_args()
    measure: Callable[[Path, int], tuple[list[object], bool]]
    measure = partial(with_list, with_reach=options.reach)
    more = ["share", "CPU s", "select says", "files unloaded", "reach", "reach.txt"]
    headings = ["project", "tests", "own s", "gate s", *more]
    if options.nothing_demoted:
        measure, headings = without_list, ["project", "own s", "gate s", "difference"]
    results = {
        folder.name: measure(folder.resolve(), options.repeats) for folder in options.folders
    }
    print_table(headings, [[name, *row] for name, (row, _) in results.items()])
    if missed := [name for name, (_, met) in results.items() if not met]:
        raise SystemExit(f"missed the target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
