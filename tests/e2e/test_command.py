"""The command runner, on real projects."""

import json
import subprocess

import pytest
from harness import need

CALC = """
    int add(int a, int b) { return a + b; }
    int clamp(int x) { return x > 9 ? 9 : x; }
    int first(const int *items) { return items ? items[0] : 0; }
    int steps(int n) { int c = 0; for (volatile int i = 0; i < n; i++) c = i + 1; return c; }
    int spare(void) { return 41; }
"""
C_PROJECT = {
    "calc.c": CALC,
    "unused.c": "int unused(void) { return 1; }\n",
    "tests.c": r"""
        #include <stdio.h>
        #include <string.h>
        int add(int, int), clamp(int), first(const int *), steps(int);
        static int adds(void) { return add(2, 3) == 5; }
        static int is_null(void) { return first(0) == 0; }
        static int clamps(void) { return clamp(10) == 9; }
        static int counts(void) { return steps(add(1, 2)) == 3; }
        static int broken(void) { return 0; }
        static struct { const char *name; int (*run)(void); } tests[] = {
            {"adds", adds}, {"null", is_null}, {"clamps $(touch x); 'it'", clamps},
            {"counts", counts}, {"broken", broken}};
        int main(int argc, char **argv) {
            int failed = 0, number = 0;
            printf("1..%d\n", argc > 1 ? 1 : 5);
            for (int i = 0; i < 5; i++) {
                if (argc > 1 && strcmp(argv[1], tests[i].name)) continue;
                int ok = tests[i].run();
                printf("%sok %d - %s\n", ok ? "" : "not ", ++number, tests[i].name);
                failed |= !ok;
            }
            return failed;
        }
    """,
    "Makefile": b"tests: tests.o calc.o\n\t$(CC) -o $@ $^\n"
    b"%.o: %.c\n\t$(CC) -c $<\n\t@echo $< >> $(LOG)\nLOG ?= /dev/null\n"
    b"check: tests\n\t@./tests $(ONLY)\n",
}
CLAMPS = "clamps $(touch x); 'it'"
MAKE = ("--build-command", "make", "--results", "tap", "--audit", "0", "--repeats", "2")


def prove(project, kept, *arguments, code):
    project.write({"kept.txt": "\n".join(kept) + "\n"})
    proof = project.json("prove", "--keep-list", "kept.txt", *arguments, code=code)
    return {row["id"]: row for row in proof["mutants"]}


def findings(rows):
    return {name: row["finding"] for name, row in rows.items()}


def test_make_and_tap_with_every_kind_of_mutant(project):
    need("make", "cc")
    project.write(C_PROJECT)
    project.mutations(
        "calc.c",
        kept=("a + b", "a - b"),
        lost=("x > 9 ? 9", "x > 9 ? 8"),
        gap=("return 41", "return 42"),
        grown=("return a + b", "return a + b + 1"),
        crash=("items ? items[0] : 0", "items[0]"),
        hang=("i < n; i++", "i < n;"),
        stale=("x > 8 ? 9 : x", "x"),
        twice=("(int ", "(long "),
        same=("a + b", "a + b"),
        unbuilt=("a + b", "a +"),
    )
    entries = json.loads((project.root / "mutations.json").read_text())
    entries.append({"name": "unseen", "why": "", "file": "unused.c", "from": "1", "to": "2"})
    patch = "--- a/calc.c\n+++ b/calc.c\n@@ -7 +7 @@\n-{0} + b; }}\n+{0} * b; }}\n"
    project.write(
        {
            "mutations.json": json.dumps(entries),
            "bugs/times.patch": patch.format("int add(int a, int b) { return a"),
        }
    )
    log = project.root.parent / "compiled.log"
    project.env["LOG"] = str(log)
    corpus = ("--mutations", "mutations.json", "--patches", "bugs", "--jobs", "1")
    command = ("--test-command", "./tests {test}", *MAKE)
    rows = prove(project, ["adds", "null", "counts", "broken"], *corpus, *command, code=2)
    assert findings(rows) == {
        **dict.fromkeys(["kept", "grown", "crash", "hang", "times"], "kept"),
        **dict.fromkeys(["stale", "twice", "same", "unbuilt", "unseen"], "error"),
        "lost": "lost",
        "gap": "gap",
    }
    assert (rows["kept"]["full"], rows["kept"]["kept"]) == (2, 2)
    assert "'from' occurs 1 before, 0 after" in rows["kept"]["proof"]
    assert "'from' occurs 1 before, 1 after; 'to' 0 before, 1 after" in rows["grown"]["proof"]
    assert "nearest text is at line 2" in rows["stale"]["reason"]
    assert "occurs 3 times" in rows["twice"]["reason"]
    assert "does not build" in rows["unbuilt"]["reason"]
    assert "do not see 'unused.c'" in rows["unseen"]["reason"]
    cells = project.export().cells()
    for name, expected in {"crash": "null", "hang": "counts", "lost": CLAMPS}.items():
        assert set(cells[name]) - {"broken"} == {expected}
    assert (cells["crash"]["null"], cells["hang"]["counts"]) == ("crash", "timeout")
    assert log.read_text().count("tests.c") == 1
    assert not (project.root / "tests").exists()


def test_without_a_placeholder_a_crash_leaves_cells_unknown(project):
    need("make", "cc")
    project.write(C_PROJECT)
    corpus = project.mutations("calc.c", crash=("items ? items[0] : 0", "items[0]"))
    result = project.killrate("run", *corpus, "--test-command", "./tests", *MAKE)
    assert "cells were not isolated" in result.stdout
    assert findings(prove(project, ["adds"], code=2)) == {"crash": "unknown"}


def test_a_build_inside_the_test_command_is_no_catch_and_is_never_stale(project):
    need("make", "cc")
    project.write(C_PROJECT)
    project.write(
        {
            "tests.c": C_PROJECT["tests.c"]
            .replace("$(touch x); 'it'", "")
            .replace("clamps ", "clamps")
        }
    )
    subprocess.run(["make"], cwd=project.root, check=True, capture_output=True)
    corpus = project.mutations("calc.c", unbuilt=("a + b", "a +"), sole=("? 9", "? 8"))
    command = ("--test-command", "make check ONLY={test}", "--results", "tap", "--repeats", "2")
    matrix = project.measure(*corpus, *command, "--timeout", "60")
    assert matrix.statuses() == {"unbuilt": "unknown", "sole": "caught"}


@pytest.mark.heavy
def test_go_json_with_every_kind_of_mutant(project):
    need("go")
    project.write(
        {
            "go.mod": "module example.com/calc\n\ngo 1.19\n",
            "calc.go": """
                package calc
                func Add(a, b int) int { return a + b }
                func At(items []int, i int) int { if i >= len(items) { return 0 }; return items[i] }
                func Steps(n int) (i int) { for i < n { i++ }; return }
                func Spare() int { return 41 }
            """,
            "notes": "one\n",
            "calc_test.go": """
                package calc
                import "testing"
                func TestAt(t *testing.T) { t.Run("end", func(t *testing.T) { At(nil, 0) }) }
                func TestAdd(t *testing.T) { if Add(2, 3) != 5 { t.Fail() } }
                func TestSteps(t *testing.T) { if Steps(3) != 3 { t.Fail() } }
            """,
            ".killrate/mutants/unseen.patch": "--- notes\n+++ notes\n@@ -1 +1 @@\n-one\n+two\n",
        }
    )
    project.mutations(
        "calc.go",
        kept=("a + b", "a - b"),
        grown=("a + b", "a + b + 1"),
        panic=("i >= len", "i > len"),
        hang=("i++", "i += 0"),
        gap=("41", "42"),
        unbuilt=("a + b", "a + c"),
        stale=("a+ b", "a"),
        twice=("int", "uint"),
        same=("41", "41"),
    )
    # The limits follow the first clean run, so that run must not compile Go's own library.
    warm_up = ["go", "test", "-vet=off", "./..."]
    subprocess.run(warm_up, cwd=project.root, check=True, capture_output=True)
    command = "go test -json -count=1 -vet=off -run '^{test}$' ./..."
    rows = prove(
        project,
        ["example.com/calc::TestAdd", "example.com/calc::TestSteps"],
        *("--mutations", "mutations.json", "--patches", ".killrate/mutants"),
        *("--test-command", command, "--results", "go-json", "--repeats", "2", "--audit", "0"),
        code=2,
    )
    assert findings(rows) == {
        **dict.fromkeys(["kept", "grown", "hang"], "kept"),
        **dict.fromkeys(["unbuilt", "stale", "twice", "same", "unseen"], "error"),
        "panic": "lost",
        "gap": "gap",
    }
    cells = project.export().cells()
    assert cells["panic"] == {"example.com/calc::TestAt": "error"}
    assert cells["hang"] == {"example.com/calc::TestSteps": "timeout"}


GOOD = '<testsuite><testcase classname="S" name="a"/><testcase classname="S" name="b"/></testsuite>'
RED = GOOD.replace('"a"/>', '"a"><failure/></testcase>')
JUNIT = ("--test-command", "sh run.sh", "--results", "junit:out/**/*.xml", "--repeats", "1")
WRITER = f"mkdir -p out/deep; echo '{GOOD}' > out/deep/r.xml # end\n"


def test_a_report_that_cannot_be_believed_is_never_a_survivor(project):
    project.write({"run.sh": WRITER, "out/deep/r.xml": GOOD})
    corpus = project.mutations(
        "run.sh",
        red=(GOOD, RED),
        green=("# end", "# fine"),
        stale=("mkdir", "exit 0; mkdir"),
        empty=(f"echo '{GOOD}'", ":"),
        cut=(GOOD, GOOD[:60]),
        no_tests=(GOOD, "<testsuite/>"),
        exit_code=("# end", "; exit 3"),
        hook=(
            f"{GOOD}' > out/deep/r.xml",
            RED.replace("failure", "skipped") + "' > out/r.xml; exit 1",
        ),
    )
    assert project.measure(*corpus, *JUNIT).statuses() == {
        **dict.fromkeys(["stale", "empty", "cut", "no_tests", "exit_code"], "unknown"),
        "red": "caught",
        "hook": "caught",
        "green": "survived",
    }


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("true # end", "stale"),
        (": > out/r.xml # end", "out/r.xml:1: malformed XML: it is empty"),
        ("printf '<testsuite>\\n<testcase' > out/r.xml # end", "out/r.xml:2: malformed XML"),
        (WRITER + "exit 1", "shows no failing test"),
    ],
)
def test_a_bad_report_on_clean_code_is_refused(project, script, cause):
    project.write({"run.sh": script, "out/old.xml": GOOD})
    corpus = project.mutations("run.sh", m=("# end", "# other"))
    assert cause in project.killrate("run", *corpus, *JUNIT, code=2).stderr


def test_the_exit_code_alone_is_one_test(project):
    project.write({"value": "1\r\n2\r\n", "check.sh": "grep -q 1 value\n"})
    corpus = project.mutations("value", one=("1\n2", "3\n2"), two=("2", "4"))
    matrix = project.measure(*corpus, "--test-command", "sh check.sh", "--repeats", "1")
    assert matrix.cells() == {"one": {"suite": "fail"}, "two": {}}
    assert matrix.mutants["one"]["edits"][0]["text"] == "3\r\n2"


def test_with_only_an_exit_code_a_failed_build_is_no_catch_and_a_hang_is_awaited_once(project):
    need("cc")
    project.write(
        {
            "main.c": """
                #include <stdio.h>
                #include <unistd.h>
                int main(void) { return 0; }
            """,
            "check.sh": "grep -o 'pause();' main.c >> $LOG; cc main.c && ./a.out; exit $(($? > 0))",
        }
    )
    log = project.temp / "waits"
    project.env["LOG"] = str(log)
    corpus = project.mutations(
        "main.c",
        unbuilt=("return 0", "return zero"),
        unlinked=("return 0", "int absent(void); return absent()"),
        says_aborted=("return 0", 'puts("Aborted"); return 1'),
        crashes=("return 0", "return *(volatile int *)0"),
        hangs=("return 0", "pause(); return 0"),
    )
    matrix = project.measure(*corpus, "--test-command", "sh check.sh", "--repeats", "1", code=2)
    assert [matrix.statuses()[name] for name in ("unbuilt", "unlinked")] == ["invalid"] * 2
    assert [matrix.cells()[name]["suite"] for name in ("says_aborted", "crashes", "hangs")] == [
        "fail",
        "crash",
        "timeout",
    ]
    assert log.read_text().split() == ["pause();"]


@pytest.mark.parametrize(("marker", "tool"), [("Makefile", "make"), ("MODULE.bazel", "Bazel")])
def test_a_build_without_a_runner_is_named_with_the_next_step(project, marker, tool):
    project.write({"Makefile": "", marker: "", "calc.c": CALC, "tools/release.py": ""})
    error = project.killrate("run", code=2).stderr
    assert f"is built with {tool}," in error and "--test-command" in error


def test_tests_that_see_no_mutated_file_are_refused(project):
    project.write({"calc.py": "def add(a, b):\n    return a + b\n"})
    command = ("--test-command", "echo 1..1; echo ok", "--results", "tap", "--repeats", "1")
    assert "see none of the mutated files" in project.killrate("run", *command, code=2).stderr


@pytest.mark.parametrize("listing", [(), ("--list-command", "echo good; echo bad")])
def test_the_gate_leaves_out_demoted_tests(project, listing):
    project.write(
        {
            "t.sh": """
                for name in ${1:-good bad}; do
                    echo $name >> ran; n=$((n + 1))
                    if [ $name = good ]; then echo ok - $name; else echo not ok - $name; fi
                done
                echo 1..$n
            """
        }
    )
    command = ("--test-command", "sh t.sh {test}", "--results", "tap", *listing)
    project.killrate("gate", *command, code=1)
    project.write({".killrate/nightly.txt": "bad\n", "ran": ""})
    assert project.json("gate", *command)["tests"] == ["good"]
    assert (project.root / "ran").read_text().split() == (["good"] if listing else ["good", "bad"])
