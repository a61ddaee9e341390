"""What the whole matrix costs, beside an earlier build of killrate.

Both builds run at once on one core, so that a change in the machine's speed meets them alike.
"""

from __future__ import annotations

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from harness import (
    KILLRATE,
    LIBRARIES,
    SUBJECTS,
    empty_store,
    export,
    print_table,
    python_subject,
    timed,
    viable,
)


def measure(name: str, folder: Path, label: str, program: str | Path) -> tuple[int, float]:
    """The number of mutants, and the CPU seconds of all."""
    store = empty_store(f"{name}-{label}")
    options = ("--jobs", "1", "--audit", "0", "--source", SUBJECTS[name].source)
    usage = timed([program, "run", "--store", store, *options], folder, {"VIRTUAL_ENV": ""})
    count = len(viable(export(folder, "--store", store)))
    return count, usage.cpu_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the earlier build")
    parser.add_argument("subjects", nargs="*", default=LIBRARIES)
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    rows, dearer = [], []
    for name in options.subjects:
        run = partial(measure, name, python_subject(name))
        with ThreadPoolExecutor() as pool:
            before, now = pool.map(run, ("before", "now"), (options.program.resolve(), KILLRATE))
        total = now[1] / before[1]
        each = total * before[0] / now[0]
        figures = [before[0], f"{before[1]:.1f}", now[0], f"{now[1]:.1f}"]
        rows.append([name, *figures, f"{total:.2f}", f"{each:.2f}"])
        dearer += [name] * (total > 1)
    heads = ["mutants before", "CPU s", "mutants now", "CPU s", "ratio", "for each mutant"]
    print_table(["subject", *heads], rows)
    if dearer:
        raise SystemExit(f"dearer than before: {', '.join(dearer)}")


if __name__ == "__main__":
    main()
