"""Resuming, reusing and --since."""

import json
import os
import random
import signal
import sqlite3
import time

import pytest
from harness import Matrix, Project, need
from shop import FILES, QUICK, edit, findings, rows_done, wait_for

# Set it for more edits, or other ones.
EDIT_ROUNDS = int(os.environ.get("KILLRATE_TEST_ROUNDS", "1"))
COMPILED = {
    "go": (
        "x.go",
        {
            "go.mod": "module x\n\ngo 1.20\n",
            "x.go": "package x\n\nfunc Add(a, b int) int {\n\treturn a + b\n}\n"
            "func Double(a int) int {\n\treturn a * 2\n}\n",
            "x_test.go": 'package x\nimport "testing"\n'
            "func TestAdd(t *testing.T) { if Add(2, 3) != 5 { t.Fail() } }\n"
            "func TestDouble(t *testing.T) { if Double(2) < 4 { t.Fail() } }\n",
        },
    ),
    "cargo": (
        "src/lib.rs",
        {
            "Cargo.toml": '[package]\nname = "x"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": "pub fn double(a: i32) -> i32 {\n    a * 2\n}\n\n"
            "/// ```\n/// assert_eq!(x::add(2, 3), 5);\n/// ```\n"
            "pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}\n"
            "#[test]\nfn doubles() {\n    assert!(double(2) >= 4);\n}\n",
        },
    ),
}


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("measured") / "project").write(FILES)
    project.commit()
    return project, project.measure(*QUICK)


@pytest.fixture
def shop(measured, project):
    """The project, measured already. A store holds wherever the checkout is."""
    project.copy(measured[0].root)
    store = project.root / ".killrate-cache"
    store.mkdir()
    for path in (measured[0].root / ".killrate-cache").iterdir():
        (store / path.name).write_bytes(path.read_bytes())
    project.env["KILLRATE_TEST_LOG"] = str(project.temp / "log")
    return project


def take_log(project):
    log = project.temp / "log"
    names = log.read_text().split() if log.exists() else []
    log.unlink(missing_ok=True)
    return names


def files_of(matrix):
    return {mutant["edits"][0]["file"] for mutant in matrix.mutants.values()}


def count_in(matrix, file):
    return sum(mutant["edits"][0]["file"] == file for mutant in matrix.mutants.values())


def test_rerun_runs_no_test_and_fresh_runs_all(shop, measured):
    again = shop.measure(*QUICK)
    assert take_log(shop) == []
    assert (again.run["measured"], again.run["reused"]) == (0, len(again.mutants))
    assert again.tests == measured[1].tests
    assert findings(again) == findings(measured[1])

    fresh = shop.measure(*QUICK, "--fresh")
    assert (fresh.run["measured"], fresh.run["reused"]) == (len(fresh.mutants), 0)


def test_unrelated_file_costs_one_pass_and_reused_cells_are_audited(shop):
    shop.write({"NOTES.md": "words"})
    run = shop.json("run", "--repeats", "2", "--audit", "2")["run"]
    assert (run["measured"], run["audited"], run["audit_disagreed"]) == (0, 2, 0)
    assert 4 + 2 <= len(take_log(shop)) <= 4 + 2 * 2  # a red cell brings a recheck


def test_audit_corrects_a_reused_cell_that_went_stale(project):
    test = "import one\ndef test_value():\n    assert one.value() == 1\n"
    project.write({"one.py": "import os\ndef value():\n    return 1\n", "test_one.py": test})
    unseen = "return len(os.environ['KILLRATE_TEST_WORD'])"
    options = ("--repeats", "2", *project.mutations("one.py", stale=("return 1", unseen)))
    project.env["KILLRATE_TEST_WORD"] = "long"
    assert project.measure(*options).statuses() == {"stale": "caught"}
    project.env["KILLRATE_TEST_WORD"] = "a"
    assert "--fresh" in project.killrate("run", *options).stdout
    matrix = project.export()
    assert (matrix.statuses(), matrix.run["audit_disagreed"]) == ({"stale": "survived"}, 1)


def test_comments_and_moved_lines_cost_one_run_of_the_suite(shop, measured):
    edit(shop, "test_names.py", "def test_greeting", "# more\ndef test_greeting")
    edit(shop, "prices.py", "def total", "# One.\n# Two.\n\n\ndef total")
    edit(shop, "prices.py", "> 50", "> 50  # why")
    shop.killrate("apply", "--dry-run", code=2)  # the test file's content is not stored
    matrix = shop.measure(*QUICK)
    assert (matrix.run["measured"], len(take_log(shop))) == (0, len(matrix.tests))
    assert matrix.verdicts() == measured[1].verdicts()
    edit(shop, "prices.py", "# One.\n", "")
    shop.killrate("apply", "--dry-run")
    assert shop.measure(*QUICK, "--since", "HEAD").mutants == {}


def test_a_comment_within_the_code_that_a_mutant_copies_costs_nothing(project):
    code = "def total(a, b):\n    return sum([\n        a,\n        b,\n    ])\n"
    test = "import it\ndef test_total():\n    assert it.total(1, 2) == 3\n"
    before = project.write({"it.py": code, "test_it.py": test}).measure(*QUICK)
    assert any("a,\n" in mutant["edits"][0]["text"] for mutant in before.mutants.values())
    edit(project, "it.py", "a,\n", "a,  # first\n        # and then\n")
    assert project.measure(*QUICK).run["measured"] == 0


def test_an_edit_costs_only_the_tests_that_need_that_function(shop):
    edit(shop, "prices.py", "> 50", ">= 49")
    matrix = shop.measure(*QUICK)
    assert 0 < matrix.run["measured"] < count_in(matrix, "prices.py")
    log = take_log(shop)
    assert sorted(map(log.count, set(log)))[:2] == [1, 1]


def test_a_function_that_runs_as_one_test_file_loads_costs_no_other_file(project):
    code = "def make(n):\n    return n + 1\ndef other():\n    return 3 * 4\n"
    tests = {
        "test_made.py": "import it\nMADE = it.make(1)\ndef test_made():\n    assert MADE > 1\n",
        "test_other.py": "import it\ndef test_other():\n    assert it.other() == 12\n",
    }
    project.write({"it.py": code, **tests}).measure(*QUICK)
    edit(project, "it.py", "n + 1", "n + 5")
    reused = project.measure(*QUICK)
    functions = [mutant["function"] for mutant in reused.mutants.values()]
    assert reused.run["reused"] == functions.count("other") > 0
    assert findings(reused) == findings(project.measure(*QUICK, "--fresh"))


@pytest.mark.parametrize(
    ("in_fork", "is_reused"),
    [("pass", True), ("os.system('true')", False)],
    ids=["fork", "program"],
)
def test_a_test_that_only_forks_needs_just_its_own_code(project, in_fork, is_reused):
    test = f"""
        import os, it
        def test_it():
            if not os.fork():
                {in_fork}
                os._exit(it.status(1))
            assert os.wait()[1] == 3 << 8
    """
    code = "def status(n):\n    return n + 2 or unused()\ndef unused():\n    pass\n"
    project.write({"it.py": code, "test_it.py": test}).measure(*QUICK)
    edit(project, "it.py", "pass", "return")
    assert (project.measure(*QUICK).run["reused"] > 1) == is_reused
    edit(project, "it.py", "n + 2", "n + 2 * n")
    assert findings(project.measure(*QUICK)) == findings(project.measure(*QUICK, "--fresh"))


def test_a_run_in_order_is_made_again_only_if_one_of_its_tests_changes(project):
    code = """
        held = []
        def use():
            held.append(1)
            held.clear()
        def count():
            return len(held)
    """
    tests = "import it\ndef test_a():\n    it.use()\ndef test_b():\n    pass\n"
    project.write({"it.py": code, "test_it.py": tests})

    def statuses():
        run = project.killrate("run", *QUICK, "--operators", "remove-call")
        return sorted(project.export().statuses().values()), "only after other" in run.stderr

    assert statuses() == (["survived", "survived"], False)
    edit(project, "test_it.py", "pass", "assert it.count() == 0")
    assert statuses() == (["survived", "unknown"], True)
    edit(project, "it.py", "held = []", "# Why.\nheld = []")
    assert statuses() == (["survived", "unknown"], False)
    edit(project, "test_it.py", "== 0", ">= 0")
    assert statuses() == (["survived", "survived"], False)


def test_a_test_that_starts_a_process_needs_all_code_but_only_the_prose_that_is_opened(project):
    test = """
        import subprocess, it
        def test_it():
            assert subprocess.check_output(["sh", "show.sh", it.word()]) == b"yes"
    """
    files = {
        "it.py": "def word():\n    return 'usual'\n",
        "apart.py": "def unused():\n    pass\n",
        "show.sh": 'if [ "$1" = usual ]; then cat USUAL.md; else cat rest; fi',
        "USUAL.md": "yes",
        "rest": "no",
        "README.md": "Words.",
    }
    before = project.write({**files, "test_it.py": test}).measure(*QUICK, "--source", "it.py")

    def measure_after(name, old, new):
        edit(project, name, old, new)
        return project.measure(*QUICK, "--source", "it.py")

    assert measure_after("README.md", "Words", "More words").run["measured"] == 0
    assert measure_after("it.py", "def", "# Why.\ndef").run["measured"] == 0
    assert measure_after("apart.py", "pass", "return").run["reused"] == 0
    assert measure_after("rest", "no", "yes").catches() != before.catches()
    edit(project, "test_it.py", '== b"yes"', '[:3] == b"yes"')
    project.measure(*QUICK, "--source", "it.py")
    assert measure_after("USUAL.md", "yes", "yes, too").run["reused"] == 0


def test_a_function_that_only_a_mutant_calls_counts(project):
    code = """
        def fallback():
            return 1
        def is_ready():
            return True
        def value():
            return 1 if is_ready() else fallback()
    """
    test = "import one\ndef test_value():\n    assert one.value() == 1\n"
    project.write({"one.py": code, "test_one.py": test})

    def caught():
        mutants = project.measure(*QUICK).mutants.values()
        return any(m["status"] == "caught" for m in mutants if m["function"] == "is_ready")

    assert not caught()
    edit(project, "one.py", "    return 1\n", "    return 2\n")
    assert caught()


def test_a_script_s_main_and_a_wrapper_of_the_same_name_call_nothing(project):
    code = """
        import functools
        def rare():
            return 1
        def usual():
            return 3 + 4
        def main():
            return rare()
        rare = functools.partial(rare)
        if __name__ == "__main__":
            main()
    """
    test = "import one\ndef test_usual():\n    assert one.usual() == 7\n"
    project.write({"one.py": code, "test_one.py": test}).measure(*QUICK)
    edit(project, "one.py", "return 1", "return 2")
    matrix = project.measure(*QUICK)
    assert (
        matrix.run["reused"] >= sum(m["function"] == "usual" for m in matrix.mutants.values()) > 0
    )


def test_a_sibling_project_counts_only_if_it_is_named(project):
    test = (
        "import sys\nsys.path.append('../shared')\nimport one\ndef test_it():\n    assert one.f()\n"
    )
    project.write({"app/one.py": "def f():\n    return 1\n", "app/test_one.py": test})
    project.write(
        {"app/pytest.ini": "", "shared/a.py": "", "web/b.py": "", "README.md": ""}
    ).commit()

    def reused():
        options = ("--format", "json", *QUICK)
        return json.loads(project.killrate("run", *options, cwd="app").stdout)["run"]["reused"]

    reused()
    project.write({"web/b.py": "VALUE = 1", "README.md": "Prose."})
    assert reused()
    project.write({"shared/a.py": "VALUE = 1"})
    assert not reused()


@pytest.mark.heavy
@pytest.mark.parametrize("runner", ["go", "cargo"])
def test_compiled_code_is_reused_by_function(project, runner):
    need(runner)
    source, files = COMPILED[runner]
    first = project.write(files).measure(*QUICK)
    project.write({"README.md": "Prose."})
    edit(project, source, "\n\n", "\n\n// A comment.\n\n")
    again = project.measure(*QUICK)
    assert (again.run["measured"], again.statuses()) == (0, first.statuses())
    edit(project, source, "a * 2", "a * 3")
    edited = project.measure(*QUICK)
    own = [m for m in edited.mutants.values() if m["function"].lower() == "double"]
    assert 0 < edited.run["measured"] <= len(own)
    assert findings(edited) == findings(project.measure(*QUICK, "--fresh"))


def test_narrow_run_forgets_nothing(shop, measured):
    shop.measure(*QUICK, "--only", next(iter(measured[1].mutants)))
    assert shop.measure(*QUICK).run["measured"] == 0


@pytest.mark.parametrize(
    ("arguments", "variables", "named"),
    [
        (("--engine", "reference"), {}, "--engine"),
        (("--seed", "7", "--timeout", "9"), {}, "--seed, --timeout"),
        (("--", "-k", "free"), {}, "the runner's arguments"),
        ((), {"WINDOW_SIZE": "3"}, "$WINDOW_SIZE"),
    ],
)
def test_other_conditions_void_reuse(shop, measured, arguments, variables, named):
    shop.env.update(variables)
    only = next(name for name in measured[1].mutants if name.startswith("is_free"))
    result = shop.killrate("run", *QUICK, "--only", only, *arguments)
    assert f"this changed: {named}" in result.stderr
    assert shop.export().run["reused"] == 0


def test_new_terminal_voids_nothing(shop):
    shop.env.update(TERM="other", SSH_TTY="/dev/pts/9", SHOP_MODE="strict")
    assert shop.measure(*QUICK, "--ignore-env", "SHOP_*").run["measured"] == 0


def test_a_job_variable_that_the_code_names_and_a_reinstalled_package_count(project):
    site = project.root.parent / "site-packages"
    record = site / "dependency-1.0.dist-info/RECORD"
    record.parent.mkdir(parents=True)
    record.write_text("dependency.py,sha256=one,1\n")
    test = "import one\ndef test_it():\n    assert one.f()\n"
    project.write({"one.py": "def f(ci_mode=0):\n    return 1\n", "test_one.py": test})
    project.env.update(PYTHONPATH=str(site), CI_MODE="a", CI_JOB_ID="1")
    project.measure(*QUICK)
    project.env.update(CI_MODE="b", CI_JOB_ID="2")
    record.write_text("dependency.py,sha256=two,1\n")
    said = project.killrate("run", *QUICK).stderr
    assert "this changed: $CI_MODE, the tools or installed packages\n" in said
    record.write_text("dependency/code.py,,\r\n")  # a record need not have hashes
    (site / "dependency").mkdir()
    for value in "12":
        (site / "dependency/code.py").write_text(f"N = {value}\n")
        said = project.killrate("run", *QUICK).stderr
    assert "this changed: the tools or installed packages\n" in said


def swap(project, name, a, b):
    edit(project, name, *((a, b) if a in (project.root / name).read_text() else (b, a)))


def test_reused_matrix_equals_a_fresh_one_after_random_edits(shop):
    kinds = [
        [("prices.py", "> 50", ">= 49"), ("prices.py", "count + 2", "count + 1 + 1")],
        [("test_prices.py", "    is_free(1)", "    assert not is_free(50)")],
        [("conftest.py", "OFFSET = 1", "OFFSET = 9")],
        [("cases.txt", "3 4 14", "0 0 2"), ("cases.txt", "\n", "\n1 1 3\n")],
        [("fallback.txt", "hello", "howdy")],  # only a mutant makes a test read this
    ]
    rng = random.Random(EDIT_ROUNDS)
    before, differed, reused = findings(shop.export()), 0, 0
    for choices in rng.sample(kinds * EDIT_ROUNDS, len(kinds) * EDIT_ROUNDS):
        swap(shop, *rng.choice(choices))
        matrix = shop.measure(*QUICK)
        other = ("--store", shop.temp / "fresh.db")
        shop.killrate("run", *QUICK, "--fresh", *other)
        assert findings(matrix) == findings(Matrix(shop.json("export", *other))), choices
        differed += findings(matrix) != before
        reused += matrix.run["reused"]
        before = findings(matrix)
    assert differed >= 4
    assert reused


def test_killed_twenty_times_ends_with_the_same_matrix(project, measured):
    project.write(FILES)
    log = project.temp / "log"
    project.env.update(KILLRATE_TEST_PAUSE="0.01", KILLRATE_TEST_LOG=str(log))
    rng = random.Random(20)
    kept = []
    # A busy machine may need more kills until one finds some rows done.
    while len(kept) < 20 or (not kept[-1] and len(kept) < 60):
        log.write_text("")
        # Moments count in test runs, so that they cover every phase on any machine.
        runs = rng.choice([0, *range(4, 13)])
        with project.start("run", *QUICK, "--jobs", "1") as process:
            wait_for(lambda: process.poll() is not None or len(log.read_text().split()) >= runs)  # noqa: B023
            time.sleep(rng.uniform(0, 0.02 if runs else 0.2))
            process.kill()
        kept.append(rows_done(project))
    assert kept == sorted(kept)
    assert any(0 < count < len(measured[1].mutants) for count in kept)
    resumed = project.measure(*QUICK, "--jobs", "1")
    assert resumed.run["reused"] == kept[-1]
    assert findings(resumed) == findings(measured[1])


def test_second_run_is_refused_and_ctrl_c_keeps_the_rows(project):
    project.write(FILES).env["KILLRATE_TEST_PAUSE"] = "0.15"
    with project.start("run", *QUICK, "--jobs", "1") as process:
        wait_for(lambda: rows_done(project))
        process.send_signal(signal.SIGSTOP)
        refused = project.killrate("run", code=2)
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGCONT)
        assert "the same command goes on" in process.communicate()[1]
    assert "another killrate is writing" in refused.stderr
    assert process.returncode == 130
    assert project.export().run["partial"]
    assert rows_done(project)


def test_max_time_stops_cleanly_and_condemns_nothing(shop):
    shop.env["KILLRATE_TEST_PAUSE"] = "30"
    stored = shop.export()
    began = time.monotonic()
    result = shop.killrate("run", "--fresh", "--max-time", "1s")
    assert time.monotonic() - began < 25
    assert "during the clean repeats" in result.stderr
    assert "partial" in result.stdout
    assert "0 TAUTOLOGY" in result.stdout
    assert findings(shop.export()) == findings(stored)
    assert (
        "--max-time cannot be 'soon'" in shop.killrate("run", "--max-time", "soon", code=2).stderr
    )


def test_max_time_among_mutants_is_partial_and_goes_on(project):
    slow = "import os, time\ndef value():\n    return 1\n"
    test = "import os, time, slow\ndef test_value():\n    assert slow.value() == 1\n"
    project.write({"slow.py": slow, "test_slow.py": test})
    waits = "while os.environ.get('KILLRATE_TEST_HOLD'): time.sleep(0.1)\n    return 3"
    corpus = project.mutations("slow.py", quick=("return 1", "return 2"), held=("return 1", waits))
    options = (*QUICK, *corpus, "--timeout", "600", "--jobs", "2")
    project.measure(*options, "--only", "quick")
    project.env["KILLRATE_TEST_HOLD"] = "1"
    limit = 2
    while len((partial := project.measure(*options, "--max-time", limit)).mutants) == 1:
        limit *= 2  # a busy machine did not get through the first pass
    assert partial.run["partial"]
    assert partial.statuses() == {"quick": "caught", "held": "unknown"}
    del project.env["KILLRATE_TEST_HOLD"]
    whole = project.measure(*options)
    assert (whole.run["partial"], whole.run["measured"], whole.run["reused"]) == (False, 1, 1)


def test_failed_run_leaves_the_stored_matrix(shop, measured):
    shop.killrate("run", "--", "-k", "no_such_test", code=2)
    assert findings(shop.export()) == findings(measured[1])


def make_newer(path):
    database = sqlite3.connect(path)
    database.execute("PRAGMA user_version = 99")
    database.close()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (make_newer, "from a newer killrate"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "is damaged"),
        (
            lambda path: path.write_bytes(path.read_bytes().replace(b"_free", b"_frEE")),
            "is damaged",
        ),
        (lambda path: path.write_text("notes"), "is damaged"),
    ],
)
def test_spoiled_store_is_named_and_left(shop, spoil, message):
    store = shop.root / ".killrate-cache" / "matrix.db"
    spoil(store)
    before = store.read_bytes()
    for command in (("run",), ("run", "--fresh"), ("rank",)):
        assert f"'{store}' " in (error := shop.killrate(*command, code=2).stderr)
        assert message in error
    assert store.read_bytes() == before


def test_since_takes_changed_lines_and_condemns_no_other_test(shop):
    edit(shop, "prices.py", "> 50", "> 49")
    matrix = shop.measure(*QUICK, "--since", "HEAD")
    assert {mutant["function"] for mutant in matrix.mutants.values()} == {"is_free"}
    assert matrix.verdicts() == {
        "test_prices.py::test_free": "KEEP",
        "test_prices.py::test_nothing": "UNMEASURED/incomplete",
        "test_prices.py::test_total": "UNMEASURED/unreached",
        "test_names.py::test_greeting": "UNMEASURED/unreached",
    }


def test_since_samples_changed_lines_first(shop):
    edit(shop, "prices.py", "> 50", "> 49")
    assert len(shop.measure(*QUICK, "--since", "HEAD", "--sample", "2").mutants) == 2


def test_since_judges_new_tests_on_all_that_they_reach(shop):
    new = (
        "\n\ndef test_twin():\n    assert total(3, 4) == 14\n\n\ndef test_idle():\n    is_free(2)\n"
    )
    edit(shop, "test_prices.py", "    is_free(1)\n", "    is_free(1)\n" + new)
    matrix = shop.measure(*QUICK, "--since", "HEAD")
    assert files_of(matrix) == {"prices.py"}
    verdicts = matrix.verdicts()
    assert verdicts["test_prices.py::test_twin"] == "KEEP"
    assert verdicts["test_prices.py::test_idle"] == "TAUTOLOGY"
    assert verdicts["test_prices.py::test_nothing"] == "UNMEASURED/incomplete"
    assert matrix.tests["test_prices.py::test_twin"]["unique"] == 0

    whole = shop.measure(*QUICK)
    assert "unknown" not in {cell for cells in whole.cells().values() for cell in cells.values()}
    assert whole.verdicts()["test_prices.py::test_nothing"] == "TAUTOLOGY"


def test_since_with_no_change_is_fine_and_a_bad_ref_is_not(shop):
    assert shop.measure(*QUICK, "--since", "HEAD").mutants == {}
    assert "no commit 'nowhere'" in shop.killrate("run", "--since", "nowhere", code=2).stderr
