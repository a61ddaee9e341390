"""What `admit` costs on a project's own commits, in any language.

The store is that of one quick run before the first commit, as a nightly job would leave it. Some
commits are also judged without a store, and the two answers must name the same tests.
"""

from __future__ import annotations

import argparse
import json
import shlex
import statistics
from pathlib import Path
from typing import Any

from harness import counted_verdicts, empty_store, killrate, print_table, quick_store, timed


def commits_of(folder: Path, paths: list[str], count: int) -> list[str]:
    log = ["git", "log", "--first-parent", "--format=%h", f"-{count}", "--", *paths]
    return timed(log, folder).out.split()[::-1]


def admit(folder: Path, store: Path, passed: list[str]) -> tuple[Any, float]:
    options = ("--since", "HEAD^", "--format", "json", "--jobs", "1", "--store", store)
    usage = killrate(folder, "admit", *options, "--", *passed, codes=(0, 1))
    return json.loads(usage.out), usage.cpu_s


def named(answer: Any) -> list[set[str]]:
    return [{test["id"] for test in answer[kind]} for kind in ("tests", "edited")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a git checkout whose tests run")
    parser.add_argument("tests", type=shlex.split, help="the project's test command")
    parser.add_argument("paths", nargs="+", help="take the commits that change these, as for git")
    parser.add_argument("--commits", type=int, default=6, help="how many, from the last")
    parser.add_argument("--without", type=int, default=1, help="how many also without the store")
    parser.add_argument("--passed", type=shlex.split, default=[], help="for killrate, after --")
    options = parser.parse_args()
    folder, rows, costs, unequal = options.folder.resolve(), [], [], []
    head = timed(["git", "rev-parse", "HEAD"], folder).out.strip()
    commits = commits_of(folder, options.paths, options.commits)
    try:
        timed(["git", "checkout", "--quiet", f"{commits[0]}^"], folder)
        timed(options.tests, folder, codes=None)
        suite_s = timed(options.tests, folder, codes=None).cpu_s
        store = quick_store(folder, "--", *options.passed)
        for number, commit in enumerate(commits):
            timed(["git", "checkout", "--quiet", commit], folder)
            answer, cpu_s = admit(folder, store, options.passed)
            costs.append(cpu_s / suite_s)
            row = [
                commit,
                counted_verdicts(answer["tests"]),
                counted_verdicts(answer["edited"]),
                f"{costs[-1]:.2f}",
            ]
            other_s = None
            if number < options.without:
                other, other_s = admit(folder, empty_store(f"admit-{folder.name}"), options.passed)
                unequal += [commit] * (named(other) != named(answer))
            rows.append([*row, f"{other_s / suite_s:.1f}" if other_s else ""])
    finally:
        timed(["git", "checkout", "--quiet", head], folder)
        print_table(["commit", "new tests", "edited", "suite-times", "without the store"], rows)
    print(f"A suite-time is {suite_s:.1f} s, and the median {statistics.median(costs):.2f}.")
    if unequal:
        raise SystemExit(f"without the store, other tests are new or edited at {unequal}")


if __name__ == "__main__":
    main()
