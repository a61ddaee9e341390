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
    LIBRARIES,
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
QUICK_SEEDS = 5
BUDGET = ("--budget", "20%")
# A test's time differs a little from run to run.
MOST_TIME_SHARE = 0.22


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
) -> tuple[list[str], float]:
    """Gives the figures, and by how much the gate beats the list from the whole matrix.

    The tests without a verdict stay in the gate, and the budget pays for them. Where they take it
    past the budget, only the list counts.
    """
    chosen = set(select(folder, store, *BUDGET)["tests"])
    gate = chosen | with_verdict(part, "UNMEASURED")
    by_site = select(folder, whole_store, *BUDGET)["held_out"]["site"]["selection"]
    costs = {test["id"]: test["cost_ms"] or 0 for test in whole["tests"]}
    time_share = sum(costs.get(name, 0) for name in gate) / sum(costs.values())
    by_gate, by_list = caught_share(whole, gate), caught_share(whole, chosen)
    figures = [f"{share:.1%}" for share in (time_share, by_gate, by_list, by_site)]
    caught = by_gate if time_share <= MOST_TIME_SHARE else by_list
    return [*figures, reported_catch(folder, store)], caught - by_site


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", nargs="*", default=LIBRARIES)
    parser.add_argument("--runs", nargs="+", choices=list(RUNS), default=list(RUNS))
    options = parser.parse_args()
    verdict_rows, quick_rows, missed = [], [], []
    for name in options.subjects:
        folder, whole_store = measured(name, 0)
        whole, suite_s = export(folder, "--store", whole_store), suite_time_s(folder)
        runs = [(run, 1) for run in options.runs]
        runs += [("quick", seed) for seed in range(2, QUICK_SEEDS + 1) if "quick" in options.runs]
        leads = []
        for run, seed in runs:
            store, label = empty_store(f"{name}-{run}"), f"`{' '.join(RUNS[run])}`"
            arguments = ("--fresh", f"--seed={seed}", "--source", SUBJECTS[name].source, *RUNS[run])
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
                shares, lead = compare_gates(folder, store, whole_store, part, whole)
                kills = (f"{figure:.2f}" for figure in compare_kills(part, whole))
                quick_rows.append([name, *shares, *kills])
                leads.append(lead)
        if leads and statistics.median(leads) < -0.03:
            missed.append(f"the gate of {name}")
    headings = ["subject", "run", "condemned wrongly", "with a verdict", "suite-times"]
    print_table(headings, verdict_rows)
    if quick_rows:
        print("\nThe 20% gate and the estimated kills after `--quick`, for each seed:\n")
        gate = ["its true time", "it catches", "its list alone", "whole, held out by site"]
        estimates = ["the report says", "kills: rank correlation", "ratio of sums"]
        print_table(["subject", *gate, *estimates], quick_rows)
    if missed:
        raise SystemExit(f"missed the target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
