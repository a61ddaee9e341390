"""Property benches and mutant trees."""

import pytest

PROPERTIES = "bench/properties.py"


@pytest.fixture
def bench(project):
    return project.copy("examples/pagination")


def add(bench, text):
    with (bench.root / PROPERTIES).open("a") as file:
        file.write("\n\n" + text + "\n")


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_the_planted_tautology_is_flagged(bench, engine):
    matrix = bench.measure("--engine", engine)
    assert matrix.verdicts() == {
        "p_a_page_holds_ten_by_default": "KEEP",
        "p_page_zero_is_refused": "KEEP",
        "p_pages_add_up_to_the_list": "KEEP",
        "p_a_page_is_a_list": "TAUTOLOGY",
    }
    assert matrix.catches() == {
        "off_by_one": ["p_a_page_holds_ten_by_default", "p_pages_add_up_to_the_list"],
        "missing_validation": ["p_page_zero_is_refused"],
        "wrong_default": ["p_a_page_holds_ten_by_default"],
    }
    assert matrix.mutants["wrong_default"]["class"] == "wrong-default"


def test_the_csv_starts_with_the_promised_columns(bench):
    lines = bench.killrate("run", "--format", "csv").stdout.splitlines()
    assert lines[0].startswith("property,stability,kills,killed_by,cost_ms,verdict,")
    assert lines[1].startswith("p_a_page_holds_ten_by_default,1.00,2,off_by_one;wrong_default,")


def test_unusual_properties_get_their_outcomes(bench):
    add(
        bench,
        "async def p_async(tree):\n    assert len(load(tree).page(list(range(50)), 1)) == 10\n"
        "def p_prints(tree):\n    print('ok', end='')\n"
        "    assert load(tree).page([1], 1, 1) == [1]\n"
        "def p_exits(tree):\n    if not load(tree).page([1], 1, 1):\n        sys.exit(0)\n"
        "def p_path(tree):\n    assert 'raise' in (tree / 'pages.py').read_text()\n"
        "def p_slow(tree):\n    __import__('time').sleep(0.15)\n    p_prints(tree)\n"
        "def p_broken(tree):\n    assert False",
    )
    matrix = bench.measure("--budget-ms", "140", "--repeats", "2")
    cells = matrix.cells()
    assert cells["wrong_default"]["p_async"] == "fail"
    assert cells["off_by_one"]["p_prints"] == "fail"
    assert cells["off_by_one"]["p_exits"] == "error"
    assert cells["missing_validation"]["p_path"] == "fail"
    verdicts = matrix.verdicts()
    assert (verdicts["p_slow"], verdicts["p_broken"]) == ("DEFER", "QUARANTINE/broken")
    assert verdicts["p_exits"] == "TAUTOLOGY"
    reranked = {test["id"]: test for test in bench.json("rank", "--budget-ms", "1e6")["tests"]}
    assert reranked["p_slow"]["verdict"] == "KEEP"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("def p_lazy(tree):\n    yield", "'p_lazy' is a generator"),
        ("async def p_lazy(tree):\n    yield", "'p_lazy' is a generator"),
        ("def p_a_page_is_a_list(tree):\n    pass", "'p_a_page_is_a_list' is defined twice"),
        ("def p_cut(tree:", "SyntaxError"),
    ],
)
def test_a_bad_property_is_refused_by_name(bench, text, complaint):
    add(bench, text)
    assert complaint in bench.killrate("run", code=2).stderr


def test_trees_that_cannot_be_measured_are_invalid(bench):
    clean = (bench.root / "bench/trees/clean/pages.py").read_bytes()
    bench.write(
        {
            "bench/trees/same/pages.py": clean,
            "bench/trees/unparsable/pages.py": clean + b"def (\n",
            "bench/trees/clean/unused.py": "X = 1\n",
            "bench/trees/unseen/pages.py": clean,
            "bench/trees/unseen/unused.py": "X = 2\n",
        }
    )
    for tree in ("same", "unparsable", "off_by_one", "missing_validation", "wrong_default"):
        bench.write({f"bench/trees/{tree}/unused.py": "X = 1\n"})
    mutants = bench.measure(code=2).mutants
    reasons = {name: m["reason"] for name, m in mutants.items() if m["status"] == "invalid"}
    assert sorted(reasons) == ["same", "unparsable", "unseen"]
    assert "byte for byte" in reasons["same"]
    assert "does not compile" in reasons["unparsable"]
    assert "do not see" in reasons["unseen"]


def test_trees_stand_for_the_code_of_a_pytest_project(project):
    code = "def double(n):\n    return n * 2\n"
    project.write(
        {
            "calc.py": code,
            "test_calc.py": "import calc\ndef test_double():\n    assert calc.double(3) == 6\n",
            "trees/clean/calc.py": code,
            "trees/plus/calc.py": code.replace("*", "+"),
        }
    )
    assert project.measure("--trees", "trees").cells() == {
        "plus": {"test_calc.py::test_double": "fail"}
    }
