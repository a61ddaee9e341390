"""Does selection catch more held-out mutants than plain greedy cover, line reach or chance?"""

from __future__ import annotations

import argparse
import math
from typing import Any

from harness import LIBRARIES, measured, print_table, select

BUDGETS = ("10%", "20%", "50%")
METHODS = ("selection", "greedy", "line_reach", "random")


def cells(shares: Any) -> list[str]:
    return [
        f"{100 * (shares[method] if shares['mutants'] else math.nan):.1f}" for method in METHODS
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", nargs="*", default=LIBRARIES)
    parser.add_argument("--sample", type=int, default=0, help="mutants a subject (default: all)")
    options = parser.parse_args()
    results = {}
    for name in options.subjects:
        folder, store = measured(name, options.sample)
        for budget in BUDGETS:
            result = results[name, budget] = select(folder, store, "--budget", budget)
        print(
            f"{name}: {result['all_tests']} tests, {result['suite_cost_ms']:.0f} ms, "
            f"{result['suite_caught']} caught mutants, "
            f"{result['held_out']['site']['narrow']['mutants']} of them narrow"
        )
    names = ["ours", "greedy", "reach", "random"]
    for split in ("site", "function"):
        print(f"\nHeld out by {split}, in percent:\n")
        rows = []
        for (name, budget), result in results.items():
            shares = result["held_out"][split]
            rows.append([name, budget, *cells(shares), *cells(shares["narrow"])])
        print_table(["subject", "time", *names, *(f"narrow: {name}" for name in names)], rows)


if __name__ == "__main__":
    main()
