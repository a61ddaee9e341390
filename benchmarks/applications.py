"""`run --quick` on real applications: what it costs, what it judges, and whether it is right."""

from __future__ import annotations

import argparse
import heapq
import json
import math
import os
import random
import re
import shlex
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from harness import (
    CATCHES,
    WITH_BYTECODE,
    Usage,
    empty_store,
    export,
    judged_share,
    killrate,
    plain_tests,
    print_table,
    python_of,
    suite_time_s,
    timed,
    voters,
    with_verdict,
)

VERDICTS = ("KEEP", "DEFER", "TAUTOLOGY", "UNMEASURED", "QUARANTINE")
POLL_S = 2
MEMORY_POLL_S = 5
COPIES = 2
Cell = tuple[Any, Any]  # a test and a mutant, as exported


def process_tree(pid: int, worker: str = "") -> Iterator[tuple[str, float, float]]:
    """Each process's worker, its CPU seconds with those of its ended children, and its MB.

    A worker is known by its temporary folder. A page that processes share is split among them.
    """
    folder = Path(f"/proc/{pid}")
    try:
        ticks = sum(map(int, (folder / "stat").read_text().rpartition(")")[2].split()[11:15]))
        lists = [path.read_text() for path in folder.glob("task/*/children")]
    except OSError:
        return
    try:
        temp = re.findall(rb"(?:^|\0)TMPDIR=([^\0]*)", (folder / "environ").read_bytes())
        kilobytes = sum(
            map(int, re.findall(r"\nPss: +(\d+)", (folder / "smaps_rollup").read_text()))
        )
    except OSError:  # it has ended, and waits for its parent
        temp, kilobytes = [], 0
    if not worker and temp and os.fsdecode(temp[0]) != os.environ.get("TMPDIR"):
        worker = os.fsdecode(temp[0])
    yield worker, ticks / os.sysconf("SC_CLK_TCK"), kilobytes / 1024
    for child in " ".join(lists).split():
        yield from process_tree(int(child), worker)


class Watch:
    """Follows a run from outside, so its own work is not among the run's."""

    def __init__(self, folder: Path, store: Path) -> None:
        self.folder, self.store = folder, store
        self.cpu_s = self.worker_mb = self.polled = self.walked = 0.0
        self.first_keep_s = math.inf

    def shows_keep(self) -> bool:
        if self.first_keep_s < math.inf or time.monotonic() < self.polled + POLL_S:
            return False
        rank = killrate(self.folder, "rank", "--format", "json", "--store", self.store, codes=None)
        self.polled = time.monotonic()
        return rank.code == 0 and bool(with_verdict(json.loads(rank.out), "KEEP"))

    def __call__(self, pid: int) -> None:
        # Reading the memory of large processes holds them up, so that is done seldom.
        if self.first_keep_s < math.inf and time.monotonic() < self.walked + MEMORY_POLL_S:
            return
        keep, self.walked = self.shows_keep(), time.monotonic()
        processes = list(process_tree(pid))
        # A process that ends during the walk is missed, and the sum then dips.
        self.cpu_s = max(self.cpu_s, sum(cpu_s for _, cpu_s, _ in processes))
        for worker in {name for name, _, _ in processes} - {""}:
            held_mb = sum(mb for name, _, mb in processes if name == worker)
            self.worker_mb = max(self.worker_mb, held_mb)
        if keep:
            self.first_keep_s = self.cpu_s


def measure(folder: Path, store: Path, options: list[str]) -> bool:
    before_s, watch = suite_time_s(folder), Watch(folder, store)
    run = killrate(folder, "run", "--fresh", "--store", store, *options, watch=watch)
    after_s = suite_time_s(folder)  # the machine's speed may drift during the run
    suite_s, matrix = (before_s + after_s) / 2, export(folder, "--store", store)
    judged, times = judged_share(matrix), run.cpu_s / suite_s
    first_s = min(watch.first_keep_s, run.cpu_s if with_verdict(matrix, "KEEP") else math.inf)
    peak_mb = max(watch.worker_mb, run.peak_mb)  # the samples can miss a short peak
    rows = [
        ("tests with a verdict", f"{judged:.1%}", "90%", judged >= 0.9),
        ("CPU in suite-times", f"{times:.1f}", 10, times <= 10),
        ("MB of one worker", f"{peak_mb:.0f}", 2048, peak_mb <= 2048),
        ("suite-times to a KEEP", f"{first_s / suite_s:.1f}", 4, first_s <= 4 * suite_s),
    ]
    print(f"The tests took {before_s:.1f} s of CPU before the run, and {after_s:.1f} s after it.")
    print(f"The run took {run.wall_s:.0f} s by the clock.")
    print(f"Sampled, a worker held {watch.worker_mb:.0f} MB. The store is {store}.")
    print(", ".join(f"{len(with_verdict(matrix, name))} {name}" for name in VERDICTS), end="\n\n")
    print_table(["figure", "measured", "target", "met"], rows)
    return all(met for *_, met in rows)


def draw_red(matrix: Any, count: int, draw: random.Random, kills: bool) -> list[Cell]:
    """Kills, or else the other catches."""
    tests = voters(matrix)
    cells = [
        (tests[name], mutant)
        for mutant in matrix["mutants"]
        for name, outcome in mutant["cells"].items()
        if name in tests
        and outcome in CATCHES
        and kills == (outcome in ("fail", "timeout") and not mutant["blunt"])
    ]
    return draw.sample(cells, min(count, len(cells)))


def draw_passes(
    folder: Path, store: Path, matrix: Any, count: int, draw: random.Random
) -> list[Cell]:
    """A complete mutant's passes cost a `why`, so a sample of those mutants stands for all."""
    tests = voters(matrix)
    complete = [
        mutant
        for mutant in matrix["mutants"]
        if mutant["complete"] and mutant["status"] in ("caught", "survived")
    ]
    rows = [
        (1.0, mutant, mutant.get("passed", []))
        for mutant in matrix["mutants"]
        if not mutant["complete"]
    ]
    for mutant in draw.sample(complete, min(count, len(complete))):
        why = killrate(folder, "why", mutant["id"], "--format", "json", "--store", store)
        rows.append((max(1, len(complete) / count), mutant, json.loads(why.out)["missed_by"]))
    passes = (
        (draw.expovariate(weight), (tests[name], mutant))
        for weight, mutant, names in rows
        for name in names
        if name in tests
    )
    return [cell for _, cell in heapq.nsmallest(count, passes, key=lambda entry: entry[0])]


class Copies:
    """Runs the plain test command, each time in a new copy of the project with warm bytecode."""

    def __init__(self, folder: Path, work: Path, new_database: str | None) -> None:
        self.python, self.new_database = python_of(folder), new_database
        self.command, only_load = plain_tests(folder)
        self.free: SimpleQueue[Path] = SimpleQueue()
        self.start_s = 0.0
        top = self.python.parents[2]  # a project may read files beside its own folder
        self.inner = folder.relative_to(top)
        litter = shutil.ignore_patterns(".venv", ".git", ".killrate-cache", "__pycache__")
        for number in range(1 if new_database else COPIES):
            # pytest's caches hold the path, so each place has an original that was warmed there.
            root = work / str(number) / top.name
            shutil.copytree(top, root, symlinks=True, ignore=litter)
            self.start_s = self.run(root, only_load, 3600).wall_s
            root.rename(root.parent / ".original")
            self.free.put(root)

    def run(self, root: Path, arguments: Sequence[str], limit_s: float) -> Usage:
        limits = ["timeout", "--signal=KILL", str(limit_s), "prlimit", f"--data={2 << 30}"]
        folder = root / self.inner
        with tempfile.TemporaryDirectory(dir=root.parent) as temp:
            env = {**WITH_BYTECODE, "PYTHONPATH": f"{folder}:{folder}/src", "TMPDIR": temp}
            return timed([*limits, self.python, *self.command, *arguments], folder, env, codes=None)

    def outcome(self, tests: list[Any], edits: list[Any]) -> str:
        root = self.free.get()
        try:
            if self.new_database:
                timed(["sh", "-c", self.new_database])
            timed(["cp", "-a", root.parent / ".original", root])
            for edit in sorted(edits, key=lambda edit: edit["start"], reverse=True):
                path = root / self.inner / edit["file"]
                old = path.read_bytes()
                path.unlink()  # a link would lead the write out of the copy
                path.write_bytes(old[: edit["start"]] + edit["text"].encode() + old[edit["end"] :])
                os.utime(path, (1, 1))  # no cached bytecode has this time
            own_ms = sum((test["cost_ms"] or 0) + (test["setup_ms"] or 0) for test in tests)
            limit_s = 10 + 2 * self.start_s + 10 * own_ms / 1000
            run = self.run(root, [test["id"] for test in tests], limit_s)
        finally:
            shutil.rmtree(root)
            self.free.put(root)
        if run.wall_s >= limit_s:
            return "timeout"
        return {0: "pass", 1: "fail"}.get(run.code, f"exit {run.code}")


def check(folder: Path, store: Path, matrix: Any, count: int, new_database: str | None) -> bool:
    draw = random.Random(0)
    kills = draw_red(matrix, count, draw, kills=True)
    passes = draw_passes(folder, store, matrix, count, draw)
    # A small store may have too few of those.
    errors = draw_red(matrix, 2 * count - len(kills) - len(passes), draw, kills=False)
    kinds = (
        ("kill", kills, ("fail", "timeout")),
        ("pass", passes, ("pass",)),
        # pytest's codes for an error as it collects, configures, or imports a conftest.
        ("error", errors, ("fail", "timeout", "exit 2", "exit 3", "exit 4")),
    )
    wrong: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as work, ThreadPoolExecutor(COPIES) as pool:
        copies = Copies(folder, Path(work), new_database)
        # A test that fails in any copy would confirm every kill. One run usually clears them all.
        killers = list({test["id"]: test for test, _ in kills + errors}.values())
        suspects = killers if killers and copies.outcome(killers, []) != "pass" else []
        clean = pool.map(lambda test: (test["id"], copies.outcome([test], [])), suspects)
        red = {name: f"{outcome} on clean code" for name, outcome in clean if outcome != "pass"}
        for kind, cells, right in kinds:
            outcomes = pool.map(
                lambda cell: red.get(cell[0]["id"]) or copies.outcome([cell[0]], cell[1]["edits"]),
                cells,
            )
            for (test, mutant), outcome in zip(cells, outcomes, strict=True):
                if outcome not in right:
                    wrong[kind] += 1
                    print(
                        f"a stored {kind} gives {outcome}: {test['id']} on {mutant['id']}",
                        flush=True,
                    )
    for kind, cells, _ in kinds:
        print(f"{kind} cells: {len(cells) - wrong[kind]} of {len(cells)} agree")
    return bool(kills and passes) and not wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="pytest or Django projects")
    parser.add_argument("--options", default="--quick", help="for `run`, in place of --quick")
    parser.add_argument(
        "--check", type=int, default=0, metavar="N", help="repeat N kills and N passes afresh"
    )
    parser.add_argument("--store", type=Path, help="measure nothing, and check this store")
    parser.add_argument(
        "--new-database", metavar="COMMAND", help="run this before each cell that --check repeats"
    )
    options = parser.parse_args()
    if options.store and len(options.folders) > 1:
        parser.error("--store goes with one folder")
    missed = []
    for folder in map(Path.resolve, options.folders):
        print(f"\n## {folder.name}\n", flush=True)
        store = options.store.resolve() if options.store else empty_store(folder.name)
        if not options.store and not measure(folder, store, shlex.split(options.options)):
            missed.append(folder.name)
        matrix = export(folder, "--store", store)
        print("\nTAUTOLOGY:", *sorted(with_verdict(matrix, "TAUTOLOGY")), sep="\n  ", flush=True)
        if options.check and not check(folder, store, matrix, options.check, options.new_database):
            missed.append(f"the cells of {folder.name}")
    if missed:
        raise SystemExit(f"missed the target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
