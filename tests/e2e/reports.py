"""Matrices for the tests of the reports."""

import csv
import json
import random

HOSTILE_NAMES = [
    "</script><img src=x onerror=alert(1)>",
    "<!--<script>",
    "=1+1",
    "a|b",
    "red\x1b[31mtext\x1b[0m",
    "two\n::error::lines",
    "50%0A, [link](https://example.invalid) `code` {{data}} it's #1",
]


def printable(name):
    return name.replace("\x1b", "\\x1b").replace("\n", "\\n")


def write_cells(path, cells):
    """Writes rows of (test, mutant, outcome, cost_ms)."""
    with open(path, "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["test", "mutant", "outcome", "cost_ms"])
        writer.writerows(cells)


def import_cells(project, cells):
    write_cells(project.root / "matrix.csv", cells)
    project.killrate("import", "matrix.csv")


def import_hostile(project):
    """Each name is a tautology, and with a prefix a survivor."""
    cells = [("honest", "caught", "fail", 1)]
    import_cells(project, cells + [(name, f"m {name}", "pass", 1) for name in HOSTILE_NAMES])


def import_survivors(project):
    """A Stryker report: 10,000 survivors in 40 files, 2 unreached mutants and 30 idle tests.

    Only in f0.js is no mutant caught. Most of a file's survivors are on its second line.
    """

    def mutant(name, line, status, kind="Even", **more):
        place = {"start": {"line": line, "column": 1}, "end": {"line": line, "column": 2}}
        return {"id": name, "mutatorName": kind, "status": status, "location": place, **more}

    mutants = {"dead.js": [mutant(f"dead{n}", 1, "NoCoverage") for n in range(2)]}
    for f in range(40):
        lines = [1] * 4 + [2] * 6 + [3 + n // 3 for n in range(240)]
        kind = "Odd" if f % 2 else "Even"
        mutants[f"f{f}.js"] = [
            *[mutant(f"{f}.{n}", line, "Survived", kind) for n, line in enumerate(lines)],
            *[mutant(f"{f}.caught", 1, "Killed", killedBy=["good"])] * (f > 0),
        ]
    names = ["good", *[f"idle{n}" for n in range(30)]]
    report = {
        "config": {"disableBail": True},
        "testFiles": {"t.js": {"tests": [{"id": name, "name": name} for name in names]}},
        "files": {path: {"source": "x\n" * 90, "mutants": them} for path, them in mutants.items()},
    }
    project.write({"mutation.json": json.dumps(report)}).killrate("import", "mutation.json")


def large_cells(size, catchers):
    """`size` tests and mutants with long names. Each mutant's catchers lie near each other."""
    rng = random.Random(1)
    tests = [
        f"tests/unit/test_module_{t // 50}.py::TestCase::test_behaviour_{t}" for t in range(size)
    ]
    costs = [round(rng.lognormvariate(1.5, 1.5), 2) for _ in tests]
    for m in range(size):
        mutant = f"package.module_{m // 50}.function.boundary.{m:07x}"
        yield tests[m], mutant, "pass", costs[m]
        for offset in rng.sample(range(1, catchers * 3), catchers if m % 10 else 0):
            t = (m + offset) % size
            yield tests[t], mutant, rng.choice(["fail", "error"]), costs[t]


def measure_shop(project):
    """A real run with every verdict, a survivor, an unreached mutant and two freezes."""
    freeze = "test: {}\nreason: {}\nowner: shop-team\nopened: 2020-01-01\nexpires: {}\nyield: 0\n"
    project.write(
        {
            "shop.py": """
                def shipping(total):
                    return 0 if total >= 50 else 5

                def tax(total):
                    return total * 2 // 10

                def label(name):
                    return "<b>" + name

                def unused():
                    return 7
            """,
            "test_shop.py": """
                import time

                import pytest
                from shop import label, shipping, tax

                def test_edge():
                    assert [shipping(49), shipping(50)] == [5, 0]

                def test_edge_again():
                    assert [shipping(50), shipping(49)] == [0, 5]

                def test_slow_tax():
                    time.sleep(0.31)
                    assert tax(100) == 20

                def test_nothing():
                    label("x")

                def test_broken():
                    assert tax(0) == 1

                @pytest.mark.skip
                def test_skipped():
                    pass

                def test_frozen():
                    assert shipping(1) == 5
            """,
            ".killrate/freezes/a.yaml": freeze.format(
                "test_shop.py::test_frozen", "<i>", "2099-01-01"
            ),
            ".killrate/freezes/b.yaml": freeze.format(
                "test_shop.py::test_broken", "old", "2020-02-01"
            ),
        }
    )
    mutations = project.mutations(
        "shop.py",
        edge=(">= 50", "> 50"),
        fee=("else 5", "else 6"),
        rate=("* 2", "* 3"),
        markup=('"<b>"', '"</script>"'),
        dead=("return 7", "return 8"),
    )
    return project.measure(*mutations, "--repeats", 2, "--budget-ms", 300)
