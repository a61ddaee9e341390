"""killrate's full matrix beside other tools' first kills, on the same Python projects."""

from __future__ import annotations

import argparse
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness import (
    SUBJECTS,
    Subject,
    Usage,
    export,
    floor_s,
    measure,
    print_table,
    python_subject,
    store_of,
    timed,
    viable,
)

MEMORY_CAP = 2048 << 20  # for each of a peer's processes, as killrate caps its own
TIMED_OUT = 124


class Peer(NamedTuple):
    requirement: str
    commands: Callable[[Subject, str], list[list[str]]]  # given the number of workers
    counter: str  # in its output; the groups of the last match add up to the mutants that it tried


def pytest_options(subject: Subject, flag: str) -> list[str]:
    return [f"{flag}={option}" for option in ("--no-cov", *subject.peers_skip)]


# Those that start pytest for each mutant get a sample, where they can take one.
PEERS = {
    "mutmut": Peer(
        "mutmut==3.10.0",
        lambda _, jobs: [["mutmut", "run", "--max-children", jobs]],
        r"\d+/(\d+)  🎉",
    ),
    "fermut": Peer(
        "fermut==0.6.1",
        lambda subject, jobs: [
            ["rm", "-f", ".coverage", ".coverage.fermut-fingerprints.json"],
            ["fermut", "coverage", "--source", subject.source, "--tests", subject.tests],
            [
                *("fermut", "run", subject.source, "--tests", subject.tests, "--jobs", jobs),
                *("--sample", "0.1", "--no-cache", "--no-ty-filter", "--no-fail"),
                *pytest_options(subject, "--pytest-arg"),
            ],
        ],
        r"killed: (\d+), survived: (\d+), timeout: (\d+)",
    ),
}


def configure_mutmut(subject: Subject, folder: Path) -> None:
    settings = folder / "pyproject.toml"
    package = (
        subject.source if (folder / subject.source).is_dir() else str(Path(subject.source).parent)
    )
    only = [subject.source] if package != subject.source else []
    settings.write_text(
        settings.read_text().split("\n[tool.mutmut]")[0]
        + f"\n[tool.mutmut]\nsource_paths = {[package]}\nonly_mutate = {only}\n"
        + 'do_not_mutate = ["*/tests/*"]\n'
        + f"also_copy = {[path.name for path in folder.glob('.pytest.ini')]}\n"
        + f"pytest_add_cli_args = {['--no-cov', *subject.peers_skip]}\n"
        + f"pytest_add_cli_args_test_selection = {[subject.tests]}\n"
    )
    shutil.rmtree(folder / "mutants", ignore_errors=True)


def row(tool: str, count: int, usages: list[Usage]) -> list[object]:
    cpu_s, wall_s = sum(u.cpu_s for u in usages), sum(u.wall_s for u in usages)
    peak_mb = max(usage.peak_mb for usage in usages)
    return [
        tool,
        count,
        f"{cpu_s:.1f}",
        f"{cpu_s / count * 1e3:.0f}",
        f"{wall_s:.1f}",
        f"{peak_mb:.0f}",
    ]


def run_peer(name: str, subject: Subject, jobs: int, limit_s: int) -> list[object]:
    peer = PEERS[name]
    try:
        folder = python_subject(subject.name, name, [peer.requirement])
    except SystemExit:
        return [name, "does not install", "", "", "", ""]
    if name == "mutmut":
        configure_mutmut(subject, folder)
    env = {"PATH": f"{folder}/.venv/bin:/usr/bin:/bin", "VIRTUAL_ENV": f"{folder}/.venv"}
    capped = ["timeout", str(limit_s), "prlimit", f"--data={MEMORY_CAP}"]
    usages = [
        timed([*capped, *command], folder, env, None)
        for command in peer.commands(subject, str(jobs))
    ]
    output = usages[-1].out + usages[-1].err
    (folder / "last-run.txt").write_text(output)
    counts = [sum(map(int, match.groups())) for match in re.finditer(peer.counter, output)]
    is_done = usages[-1].code != TIMED_OUT
    if not counts or not counts[-1]:
        return [name, "does not run" if is_done else f"not done in {limit_s} s", "", "", "", ""]
    if is_done:
        return row(name, counts[-1], usages)
    # What it has spent, shared among all the mutants that it set out to try, is a lower bound.
    tool, count, *spent, peak_mb = row(f"{name}, stopped", counts[-1], usages)
    return [tool, count, *(f"over {figure}" for figure in spent), peak_mb]


def run_ours(subject: Subject, jobs: int) -> list[list[object]]:
    usage = measure(subject.name, "--jobs", str(jobs), "--fresh", "--audit", "0")
    matrix = export(python_subject(subject.name), "--store", store_of(subject.name))
    mutants = viable(matrix)
    least_s = floor_s(matrix)
    floor = ["floor", len(mutants), f"{least_s:.1f}", f"{least_s / len(mutants) * 1e3:.0f}", "", ""]
    return [row(f"killrate -j{jobs}", len(mutants), [usage]), floor]


def audit(subject: Subject, jobs: int, cells: int) -> str:
    """The second run reuses every cell, so its cost is the audit's."""
    usage = measure(subject.name, "--jobs", str(jobs), "--audit", str(cells))
    facts = export(python_subject(subject.name), "--store", store_of(subject.name))["run"]
    found = f"{facts['audit_disagreed']} of {facts['audited']} cells disagree with the reference"
    warnings = [line for line in usage.err.splitlines() if line.startswith("warning")]
    return "\n".join(
        [f"{subject.name}: {found}; the audit took {usage.cpu_s:.0f} s of CPU", *warnings]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", nargs="*", default=list(SUBJECTS))
    parser.add_argument("--peers", default=",".join(PEERS), help="comma-separated; empty for none")
    parser.add_argument(
        "--jobs", default="2,1", help="killrate runs with each, the peers with the first"
    )
    parser.add_argument("--audit", type=int, default=1000, help="cells to repeat the reference way")
    parser.add_argument("--limit", type=int, default=1800, help="seconds for each peer")
    options = parser.parse_args()
    jobs = [int(count) for count in options.jobs.split(",")]
    for subject in (SUBJECTS[name] for name in options.subjects):
        runs = [run_ours(subject, count) for count in jobs]
        rows = [ours for ours, _ in runs]
        rows += [
            run_peer(name, subject, jobs[0], options.limit)
            for name in options.peers.split(",")
            if name
        ]
        print(f"\n{subject.name} {subject.version}\n")
        print_table(
            ["tool", "mutants", "CPU s", "CPU ms per mutant", "wall s", "peak MB"],
            [*rows, runs[0][1]],
        )
        if options.audit:
            print("\n" + audit(subject, jobs[0], options.audit), flush=True)


if __name__ == "__main__":
    main()
