"""What a part of the matrix says, against what the whole matrix says."""

from __future__ import annotations

import argparse
import json
import math
import re
import statistics
from bisect import bisect_left, bisect_right
from pathlib import Path
from typing import Any

from harness import (
    CATCHES,
    SUBJECTS,
    empty_store,
    export,
    judged_share,
    killrate,
    measured,
    print_table,
    select,
    suite_time_s,
    voters,
    with_verdict,
)

RUNS = {
    "quick": ("--quick",),
    "sample": ("--sample", "50"),
    **{limit: ("--max-time", limit) for limit in ("2x", "4x", "10x", "30x")},
}
BUDGET = ("--budget", "20%")


def caught_share(whole: Any, tests: set[str]) -> float:
    """Of the mutants that the whole run caught."""
    voting = tests & voters(whole).keys()
    return statistics.fmean(
        any(name in voting and outcome in CATCHES for name, outcome in mutant["cells"].items())
        for mutant in whole["mutants"]
        if mutant["status"] == "caught"
    )


def ranks(values: list[float]) -> list[float]:
    """Equal values share the mean of their ranks."""
    ordered = sorted(values)
    return [(bisect_left(ordered, value) + bisect_right(ordered, value)) / 2 for value in values]


def compare_kills(part: Any, whole: Any) -> tuple[float, float]:
    """The rank correlation and the ratio of sums, of estimated kills to true ones."""
    known = {
        test["id"]: test["kills"] if test.get("kills_estimate") is None else test["kills_estimate"]
        for test in part["tests"]
    }
    estimates = [known.get(test["id"], 0) for test in whole["tests"]]
    kills = [test["kills"] for test in whole["tests"]]
    varied = len(set(estimates)) > 1 and len(set(kills)) > 1
    correlation = statistics.correlation(ranks(estimates), ranks(kills)) if varied else math.nan
    return correlation, sum(estimates) / sum(kills)


def reported_catch(folder: Path, store: Path) -> str:
    """What the report says that the gate, with the UNMEASURED, would catch."""
    report = json.loads(killrate(folder, "report", "--store", store, "--format", "json").out)
    figure = report["figures"][-1]
    return " ".join([figure["title"], *re.findall(r"\d+% to \d+%", figure["text"])])


def compare_gates(
    folder: Path, store: Path, whole_store: Path, part: Any, whole: Any
) -> tuple[list[str], bool]:
    """The target is for the list alone, since the tests without a verdict are beyond its budget."""
    chosen = set(select(folder, store, *BUDGET)["tests"])
    held_out = select(folder, whole_store, *BUDGET)["held_out"]
    by_site, by_function = (held_out[split]["selection"] for split in ("site", "function"))
    costs = {test["id"]: test["cost_ms"] or 0 for test in whole["tests"]}
    time_share = sum(costs.get(name, 0) for name in chosen) / sum(costs.values())
    caught = caught_share(whole, chosen)
    with_unmeasured = caught_share(whole, chosen | with_verdict(part, "UNMEASURED"))
    shares = (time_share, caught, with_unmeasured, by_site, by_function)
    figures = ["" if share is None else f"{share:.1%}" for share in shares]
    return [*figures, reported_catch(folder, store)], caught >= by_site - 0.03


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", nargs="*", default=list(SUBJECTS))
    parser.add_argument("--runs", nargs="+", choices=list(RUNS), default=list(RUNS))
    options = parser.parse_args()
    verdict_rows, quick_rows, missed = [], [], []
    for name in options.subjects:
        folder, whole_store = measured(name, 0)
        whole, suite_s = export(folder, "--store", whole_store), suite_time_s(folder)
        for run in options.runs:
            store, label = empty_store(f"{name}-{run}"), f"`{' '.join(RUNS[run])}`"
            arguments = ("--fresh", "--source", SUBJECTS[name].source, *RUNS[run])
            times = killrate(folder, "run", "--store", store, *arguments).cpu_s / suite_s
            part = export(folder, "--store", store)
            wrong = with_verdict(part, "TAUTOLOGY") - with_verdict(whole, "TAUTOLOGY")
            share = len(wrong) / len(whole["tests"])
            figures = (f"{share:.1%} ({len(wrong)})", f"{judged_share(part):.1%}", f"{times:.1f}")
            verdict_rows.append([name, label, *figures])
            for test in sorted(wrong):
                print(f"{name} {label} wrongly condemns {test}", flush=True)
            if share > 0.01:
                missed.append(f"{name} {label}")
            if run == "quick":
                shares, met = compare_gates(folder, store, whole_store, part, whole)
                kills = (f"{figure:.2f}" for figure in compare_kills(part, whole))
                quick_rows.append([name, *shares, *kills])
                if not met:
                    missed.append(f"the gate of {name}")
    headings = ["subject", "run", "condemned wrongly", "with a verdict", "suite-times"]
    print_table(headings, verdict_rows)
    if quick_rows:
        print("\nThe 20% list and the estimated kills after `--quick`:\n")
        gate = ["its true time", "it catches", "with the UNMEASURED"]
        held_out = ["whole, held out by site", "by function"]
        estimates = ["the report says", "kills: rank correlation", "ratio of sums"]
        print_table(["subject", *gate, *held_out, *estimates], quick_rows)
    if missed:
        raise SystemExit(f"missed the target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
