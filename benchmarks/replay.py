"""Undoes real bug fixes one at a time, and sees which ways of choosing tests catch them."""

from __future__ import annotations

import argparse
import json
import random
import re
import shutil
import sqlite3
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from harness import (
    CACHE,
    KILLRATE,
    PLAIN_PYTEST,
    WITH_BYTECODE,
    Usage,
    export,
    gated,
    killrate,
    print_table,
    python_of,
    select,
    timed,
    voters,
)

PLUGINS = ("pytest-testmon==2.4.2", "pytest-cov==7.1.0", "coverage==7.18.1")
FIX = r"\b(fix(e[sd]|ing)?|bug|regression)\b"
SOURCES = ("*.py", ":!tests", ":!docs", ":!examples", ":!setup.py")
RANDOM_LISTS = 20
HANG_TIMES = 10
WAYS = ("whole suite", "gate", "gate --since", "random list", "line cover", "pytest-testmon")
ENV = {**WITH_BYTECODE, "VIRTUAL_ENV": ""}


@dataclass
class Score:
    caught: list[float] = field(default_factory=list)  # for each fix; a share for random lists
    seconds: list[float] = field(default_factory=list)  # of CPU

    def add(self, usage: Usage) -> None:
        self.caught.append(usage.code != 0)
        self.seconds.append(usage.cpu_s)

    def summary(self) -> str:
        return f"{statistics.mean(self.caught):.0%} in {statistics.mean(self.seconds):.1f} s"


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder, self.python = folder, python_of(folder)
        self.work = CACHE / "replay" / folder.name
        plugins = CACHE / "replay" / "plugins"
        if not plugins.exists():
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
            timed([*pip, "--target", str(plugins), *PLUGINS])
        shutil.rmtree(self.work, ignore_errors=True)
        self.work.mkdir(parents=True)
        self.with_plugins = {
            "PYTHONPATH": str(plugins),
            "TESTMON_DATAFILE": str(self.work / "testmon"),
            "COVERAGE_FILE": str(self.work / "coverage"),
        }
        if self.git("status", "--porcelain", "--untracked-files=no"):
            sys.exit(f"{folder} has changes, which this would undo")
        self.limit_s = 3600.0
        self.limit_s = HANG_TIMES * self.pytest().wall_s

    def git(self, *arguments: str) -> str:
        return timed(["git", *arguments], self.folder).out

    def pytest(self, *arguments: str, env: Mapping[str, str] | None = None) -> Usage:
        limit = ["timeout", "--signal=KILL", str(self.limit_s)]
        command: list[str | Path] = [*limit, self.python, *PLAIN_PYTEST, *arguments]
        return timed(command, self.folder, {**ENV, **(env or {})}, codes=None)

    def gate(self, *arguments: str) -> Usage:
        command = [KILLRATE, "gate", *arguments, "--", *PLAIN_PYTEST[2:]]
        return timed(command, self.folder, ENV, codes=(0, 1))

    def undone_fixes(self) -> Iterator[str]:
        """Each fix whose source part can still be undone, with that done, newest first."""
        log = self.git("log", "--no-merges", "--format=%h", "-i", "-E", f"--grep={FIX}")
        for commit in log.split():
            patch = self.git("show", "--format=", commit, "--", *SOURCES).encode()
            undo = ["git", "apply", "--reverse", "-C1"]
            if subprocess.run(undo, cwd=self.folder, input=patch, capture_output=True).returncode:
                continue
            try:
                yield commit
            finally:
                subprocess.run(["git", "apply", "-C1"], cwd=self.folder, input=patch)
                self.git("checkout", "--quiet", ".")

    def lines_of_tests(self) -> dict[str, set[tuple[int, int]]]:
        """By coverage.py, so that the rival owes nothing to killrate."""
        options = ("--cov=.", "--cov-context=test", "--cov-report=", "--cov-config=/dev/null")
        self.pytest(*options, env={**self.with_plugins, "COVERAGE_CORE": "ctrace"})
        query = """SELECT context, file.id, numbits FROM line_bits JOIN file ON file.id = file_id
            JOIN context ON context.id = context_id WHERE path NOT LIKE '%/tests/%'"""
        lines: dict[str, set[tuple[int, int]]] = defaultdict(set)
        for context, file, bits in sqlite3.connect(self.work / "coverage").execute(query):
            number = int.from_bytes(bits, "little")
            lines[context.rpartition("|")[0]] |= {
                (file, line) for line in range(number.bit_length()) if number >> line & 1
            }
        return lines


def line_cover(
    costs: dict[str, float], lines: dict[str, set[tuple[int, int]]], budget_ms: float
) -> set[str]:
    """Takes the most new lines for the cost, and starts over once it has them all."""
    chosen: set[str] = set()
    fresh: dict[str, set[tuple[int, int]]] = {}
    while fitting := [t for t in costs if t not in chosen and lines[t] and costs[t] <= budget_ms]:
        if not any(fresh.get(test) for test in fitting):
            fresh = {test: set(lines[test]) for test in fitting}
        best = max(fitting, key=lambda test: len(fresh[test]) / max(costs[test], 1e-3))
        covered = set(fresh[best])
        for test in fitting:
            fresh[test] -= covered
        chosen.add(best)
        budget_ms -= costs[best]
    return chosen


def random_list(costs: dict[str, float], budget_ms: float, seed: int) -> set[str]:
    chosen = set()
    for test in random.Random(seed).sample(sorted(costs), len(costs)):
        if costs[test] <= budget_ms:
            chosen.add(test)
            budget_ms -= costs[test]
    return chosen


def time_of_list(project: Project, tests: set[str], others: set[str]) -> float:
    """As a gate, on clean code."""
    lists = [project.folder / ".killrate" / name for name in ("nightly.txt", "attic.txt")]
    before = [path.read_text() for path in lists]
    lists[0].write_text("".join(f"{json.dumps(test)}\n" for test in sorted(others - tests)))
    lists[1].write_text("")
    seconds = statistics.median(project.gate().cpu_s for _ in range(3))
    for path, text in zip(lists, before, strict=True):
        path.write_text(text)
    return seconds


def replay(project: Project, store: Path, count: int) -> dict[str, Score]:
    folder, scores = project.folder, {way: Score() for way in WAYS}
    costs = {
        name: test["cost_ms"] or 0
        for name, test in voters(export(folder, "--store", store)).items()
    }
    stated = select(folder, store, "--budget", "20%")
    budget_ms = stated["gate_ms"] - stated["startup_ms"]
    rivals = {
        "random list": [random_list(costs, budget_ms, seed) for seed in range(RANDOM_LISTS)],
        "line cover": [line_cover(costs, project.lines_of_tests(), budget_ms)],
    }
    killrate(folder, "reach")
    for way, lists in rivals.items():
        scores[way].seconds.append(time_of_list(project, lists[0], set(costs)))
    if project.pytest("--testmon", env=project.with_plugins).code:
        sys.exit(f"the tests of {folder} fail under pytest-testmon")
    for commit in project.undone_fixes():
        whole = project.pytest("-rfE", env={"COLUMNS": "2000"})
        if whole.code != 1:  # green, hanging, or not even loading
            continue
        lines = re.findall(r"^(?:FAILED|ERROR) (.*)", whole.out, re.M)
        red = {test for test in costs if any(f"{line} ".startswith(f"{test} ") for line in lines)}
        scores["whole suite"].add(whole)
        scores["gate"].add(project.gate())
        scores["gate --since"].add(project.gate("--since", "HEAD"))
        choosing = ("--testmon-nocollect", "--testmon-forceselect")
        testmon = project.pytest(*choosing, env=project.with_plugins)
        scores["pytest-testmon"].caught.append(testmon.code not in (0, 5))
        scores["pytest-testmon"].seconds.append(testmon.cpu_s)
        for way, lists in rivals.items():
            scores[way].caught.append(statistics.mean(bool(red & tests) for tests in lists))
        print(
            commit,
            *(f"{s.caught[-1]:.1f}/{s.seconds[-1]:.1f}s" for s in scores.values()),
            flush=True,
        )
        if len(scores["gate"].caught) == count:
            break
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folders", nargs="+", type=Path, help="git checkouts with pytest in a .venv"
    )
    parser.add_argument("--fixes", type=int, default=22, help="at most so many of each project")
    options = parser.parse_args()
    results = {}
    for folder in map(Path.resolve, options.folders):
        project = Project(folder)
        with gated(folder) as store:
            results[folder.name] = replay(project, store, options.fixes)
    rows = [
        [
            way,
            *(scores[way].summary() for scores in results.values()),
            f"{sum(sum(scores[way].caught) for scores in results.values()):.1f}",
        ]
        for way in WAYS
    ]
    names = [f"{name}, {len(scores['gate'].caught)} fixes" for name, scores in results.items()]
    print_table(["way", *names, "caught in all"], rows)
    print("\nA fix's own test is in the suite, which flatters every way.")
    if not all(all(scores["gate --since"].caught) for scores in results.values()):
        raise SystemExit("gate --since missed a fix")


if __name__ == "__main__":
    main()
