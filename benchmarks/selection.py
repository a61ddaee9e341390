"""select against an integer-programming solver, and on a large matrix."""

from __future__ import annotations

import argparse
import random
import tempfile
from pathlib import Path

from harness import (
    CACHE,
    CATCHES,
    LIBRARIES,
    environment,
    export,
    killrate,
    measured,
    print_table,
    select,
    timed,
    voters,
)

SOLVER = "highspy==1.11.0"


def write_matrix(path: Path, size: int, catches: int) -> None:
    """As many tests as mutants. Most mutants have few catchers, and those lie near each other."""
    draw = random.Random(size)
    costs = [f"{draw.lognormvariate(2, 1):.3f}" for _ in range(size)]
    with path.open("w") as out:
        out.write("test,mutant,outcome,cost_ms\n")
        for mutant in range(size):
            count = 1 + int(draw.expovariate(1 / (catches / size - 0.5)))
            near = draw.sample(range(1, min(size, 20 * count)), min(count, size) - 1)
            tests = ((mutant + step) % size for step in (0, *near))
            out.writelines(f"t{test},m{mutant},fail,{costs[test]}\n" for test in tests)


def optimum(folder: Path, store: Path, work: Path) -> float:
    matrix = export(folder, "--store", store)
    costs = {name: test["cost_ms"] for name, test in voters(matrix).items()}
    names = {test: f"x{number}" for number, test in enumerate(costs)}
    rows = {
        " + ".join(names[test] for test, cell in cells.items() if test in names and cell in CATCHES)
        for cells in (mutant["cells"] for mutant in matrix["mutants"])
    }
    model = [
        "min",
        " + ".join(f"{cost or 0:f} {names[test]}" for test, cost in costs.items()),
        "st",
        *(f"{row} >= 1" for row in sorted(rows - {""})),
        "bin",
        *names.values(),
        "end",
    ]
    (work / "cover.lp").write_text("\n".join(model))
    solve = (
        "import highspy; h = highspy.Highs(); h.readModel('cover.lp'); h.run();"
        "print(h.getInfo().mip_dual_bound)"
    )
    python = environment(CACHE / "solver", SOLVER) / "python"
    return float(timed([python, "-c", solve], work).out.split()[-1])


def lossless(work: Path, options: argparse.Namespace) -> bool:
    """--lossless must be within 2% of the optimum."""
    stores = {}
    for name in options.subjects:
        # The exports have no shared fixtures, so both sides choose from the exported matrix.
        folder, store = measured(name, options.sample)
        cells = killrate(folder, "export", "--store", store, "--format", "csv").out
        (work / "subject.csv").write_text(cells)
        killrate(work, "import", "subject.csv", "--store", f"{name}.db")
        stores[name] = work, work / f"{name}.db"
    write_matrix(work / "generated.csv", 600, 7000)
    killrate(work, "import", "generated.csv", "--store", "generated.db")
    stores["generated, 600 x 600"] = work, work / "generated.db"
    rows, met = [], True
    for name, (folder, store) in stores.items():
        result, best = select(folder, store, "--lossless"), optimum(folder, store, work)
        figures = (result["cost_ms"], result["lower_bound"], best)
        above = result["cost_ms"] / best - 1
        rows.append(
            [
                name,
                result["kept_tests"],
                *(f"{ms:.2f}" for ms in figures),
                f"{round(above, 4) + 0.0:.2%}",
            ]
        )
        met &= above <= 0.02
    print_table(["matrix", "tests", "cost ms", "our bound", "solver's optimum", "above it"], rows)
    return met


def scale(work: Path, options: argparse.Namespace) -> bool:
    """With 100 catches a test: CPU within the limit, under 1 GB, and at most 15 times a tenth's."""
    commands = {
        "rank": 5,
        "prove --keep-list keep.txt": 5,
        "select --budget 20%": 30,
        "select --budget 1%": 30,
        f"select --count {options.size // 5}": 30,
        "select --lossless": 30,
    }
    (work / "keep.txt").write_text("\n".join(f"t{test}" for test in range(0, options.size, 5)))
    used = []
    for catches in (10 * options.size, 100 * options.size):
        write_matrix(work / "large.csv", options.size, catches)
        store = ("--store", f"{catches}.db")
        killrate(work, "import", "large.csv", *store)
        used.append([killrate(work, *words.split(), *store, codes=(0, 1)) for words in commands])
    rows, met = [], True
    for (words, limit_s), small, large in zip(commands.items(), *used, strict=True):
        ratio = large.cpu_s / small.cpu_s
        seconds = (f"{figure:.1f}" for figure in (small.cpu_s, large.cpu_s, ratio))
        rows.append([f"`{words}`", *seconds, f"{large.peak_mb:.0f}"])
        met &= large.cpu_s < limit_s and large.peak_mb < 1024 and ratio <= 15
    print_table(["command", "CPU s, a tenth", "CPU s", "ratio", "peak MB"], rows)
    return met


def main() -> None:
    parts = {"lossless": lossless, "scale": scale}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--subjects", nargs="*", default=LIBRARIES)
    parser.add_argument("--sample", type=int, default=0, help="mutants a subject (default: all)")
    parser.add_argument("--size", type=int, default=50_000, help="tests, and mutants, for scale")
    options = parser.parse_args()
    missed = []
    for name in options.parts:
        with tempfile.TemporaryDirectory() as work:
            if not parts[name](Path(work), options):
                missed.append(name)
    if missed:
        raise SystemExit(f"missed the target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
