"""The runners of compiled languages, on the projects in tests/projects/."""

import shutil
import subprocess
from dataclasses import dataclass

import pytest
from harness import need, need_libraries

ROLES = ("strong", "tautology", "slow", "crashes", "hangs", "last")


@dataclass
class Sample:
    folder: str
    programs: tuple
    source: str
    name: str  # a test's id, from its role
    inversion: str = "remove-not"  # the operator that inverts the check in `first`
    libraries: tuple = ()

    def id(self, role):
        return self.name.format(role=role, Role=role.capitalize())

    def copy_to(self, project):
        need(*self.programs)
        need_libraries(*self.libraries)
        return project.copy(f"tests/projects/{self.folder}")


C = Sample("ctest_plain", ("cmake", "cc"), "src/calc.c", "{role}")
CPP = Sample(
    "ctest_frameworks",
    ("cmake", "c++"),
    "src/calc.cpp",
    "google::Calc.{Role}",
    libraries=("GTest",),
)
GO = Sample("go_packages", ("go",), "calc.go", "example.test/calc::Test{Role}", "comparison")
RUST = Sample(
    "cargo_workspace", ("cargo",), "calc/src/lib.rs", "calc/src/lib.rs::tests::{role}", "negate"
)


def each(*samples):
    marks = {sample.folder: [] if sample is C else [pytest.mark.heavy] for sample in samples}
    return pytest.mark.parametrize(
        "sample", [pytest.param(s, id=s.folder, marks=marks[s.folder]) for s in samples]
    )


def pick(project, *wanted):
    """The ids of the generated mutants with that function, operator and new text."""
    mutants = project.json("mutants")["mutants"]
    return [
        next(
            mutant["id"]
            for mutant in mutants
            if mutant["id"].lower().startswith(f"{function}.{operator}.")
            and mutant["edits"][0]["text"].startswith(text)
        )
        for function, operator, text in wanted
    ]


def only(ids):
    return [word for name in ids for word in ("--only", name)]


def files_of(project):
    return {
        path.relative_to(project.root): path.read_bytes()
        for path in project.root.rglob("*")
        if path.is_file() and ".killrate-cache" not in path.parts
    }


@each(C, CPP, GO, RUST)
def test_verdicts_and_cells_are_right_and_both_engines_agree(project, sample):
    before = files_of(sample.copy_to(project))
    wrong_sum, unchecked, endless = pick(
        project,
        ("add", "binary", "-"),
        ("first", sample.inversion, ""),
        ("halvings", "boundary", ">="),
    )
    options = [*only([wrong_sum, unchecked, endless]), "--budget-ms", 250, "--repeats", 3]
    run = project.killrate("run", "--audit", 0, *options)
    fast = project.export()
    assert "3 switched, 0 with a build of their own" in run.stderr

    verdicts = fast.verdicts()
    assert [verdicts[sample.id(role)] for role in ROLES] == [
        "KEEP",
        "UNMEASURED/thin-evidence",  # --only left out other mutants of what it runs
        "DEFER",
        "UNMEASURED/thin-evidence",  # `last` fails on the mutant that it crashes on
        "KEEP",
        "KEEP",
    ]
    cells = fast.cells()
    assert cells[wrong_sum][sample.id("strong")] == "fail"
    assert sample.id("tautology") not in cells[wrong_sum]
    assert cells[unchecked] == {
        sample.id("crashes"): "crash" if sample in (C, CPP) else "error",
        sample.id("last"): "fail",
    }
    assert cells[endless] == {sample.id("hangs"): "timeout"}
    # These run the code in a process without environment, from another package, or as a doctest.
    others = {
        "ctest_plain": ["child"],
        "go_packages": ["example.test/calc/twice::ExampleTwice"],
        "cargo_workspace": ["twice/tests/outside.rs::doubles", "calc/src/lib.rs - add (line 11)"],
    }
    for test in others.get(sample.folder, []):
        assert cells[wrong_sum][test] == "fail"

    shutil.rmtree(project.root / ".killrate-cache")
    reference = project.measure("--engine", "reference", "--jobs", 1, *options)
    assert reference.catches() == fast.catches()
    assert cells[unchecked].items() <= reference.cells()[unchecked].items()
    assert reference.verdicts() == verdicts
    assert files_of(project) == before
    assert not list(project.temp.glob("killrate-*"))


@each(C, GO, RUST)
def test_a_mutant_that_does_not_compile_is_dropped_without_a_build(project, sample):
    sample.copy_to(project)
    broken, fine = pick(
        project, ("distance" if sample is C else "join", "binary", ""), ("add", "binary", "-")
    )
    run = project.killrate("run", "--audit", 0, "--repeats", 1, *only([broken, fine]))
    assert "1 switched, 0 with a build of their own, 1 dropped" in run.stderr
    matrix = project.export()
    assert matrix.statuses() == {broken: "unviable", fine: "caught"}
    # It runs code that holds no mutant of this corpus, which is not the same as running none.
    assert matrix.verdicts()[sample.id("last")] == "UNMEASURED/unreached"


@pytest.mark.heavy
def test_code_that_runs_before_the_tests_sees_the_mutant(project):
    GO.copy_to(project)
    (early,) = pick(project, ("scale", "binary", "+"))
    matrix = project.measure("--repeats", 1, *only([early]))
    assert matrix.catches()[early] == ["example.test/calc::TestAtStart"]


@each(C, CPP, GO, RUST)
def test_the_gate_leaves_out_demoted_tests_and_is_red_when_another_fails(project, sample):
    sample.copy_to(project)
    demoted = [sample.id("crashes"), sample.id("last")]
    project.write({".killrate/attic.txt": "".join(f"{test}\n" for test in demoted)})
    listed = project.killrate("gate", "--list").stdout.splitlines()
    assert sample.id("strong") in listed and not set(demoted) & set(listed)

    source = project.root / sample.source
    text = source.read_text().replace("return *values", "return 9").replace("values[0]", "9")
    source.write_text(text)
    project.killrate("gate")
    source.write_text(text.replace("sum = a + b", "sum = a - b").replace(":= a + b", ":= a - b"))
    project.killrate("gate", code=1)


@each(C, GO, RUST)
def test_a_clean_build_that_fails_shows_the_tools_own_lines(project, sample):
    sample.copy_to(project)
    source = project.root / sample.source
    source.write_text(source.read_text().replace("a + b", "a + no_such_name"))
    error = project.killrate("run", code=2).stderr
    assert "the clean code does not build" in error and "no_such_name" in error


@pytest.mark.parametrize(("sample", "tool"), [(C, "cmake"), (GO, "go"), (RUST, "cargo")])
def test_a_missing_toolchain_is_named(project, sample, tool):
    project.copy(f"tests/projects/{sample.folder}").env["PATH"] = str(project.temp)
    assert f"cannot find the program '{tool}'" in project.killrate("run", code=2).stderr


@pytest.mark.heavy
def test_catch2_is_measured_case_by_case(project):
    CPP.copy_to(project)
    need_libraries("Catch2")
    cmake = project.root / "CMakeLists.txt"
    lines = cmake.read_text().splitlines()
    cmake.write_text("\n".join(line for line in lines if "google" not in line))
    wrong_sum, unchecked = pick(project, ("add", "binary", "-"), ("first", "remove-not", ""))
    options = ["--repeats", 1, *only([wrong_sum, unchecked]), "--build-arg=-DWITH_CATCH=ON"]
    assert project.measure(*options).cells() == {
        wrong_sum: {"catch::adds <two>, & more": "fail"},
        unchecked: {"catch::crashes": "crash"},
    }


@pytest.mark.heavy
def test_discovered_gtest_cases_keep_their_ctest_names_under_make(project):
    CPP.copy_to(project)
    need("make")
    cmake = project.root / "CMakeLists.txt"
    discovery = "include(GoogleTest)\ngtest_discover_tests(google)"
    cmake.write_text(cmake.read_text().replace("add_test(NAME google COMMAND google)", discovery))
    wrong_sum, early = pick(project, ("add", "binary", "-"), ("scale", "binary", "+"))
    matrix = project.measure("--repeats", 1, *only([wrong_sum, early]), "--", "-GUnix Makefiles")
    assert matrix.catches() == {wrong_sum: ["Calc.Slow", "Calc.Strong"], early: ["Calc.AtStart"]}


@pytest.mark.heavy
def test_doctests_of_the_newest_edition_are_measured_one_by_one(project):
    need("cargo")
    version = subprocess.run(["cargo", "-V"], capture_output=True, text=True, check=True).stdout
    edition = 2024 if int(version.split(".")[1]) >= 85 else 2021
    project.write(
        {
            "Cargo.toml": f'[package]\nname = "a"\nversion = "0.1.0"\nedition = "{edition}"\n',
            "src/lib.rs": """
                /// ```
                /// assert_eq!(a::less(3), 2);
                /// ```
                /// ```should_panic
                /// a::less(0);
                /// ```
                /// ```no_run
                /// loop {}
                /// ```
                pub fn less(n: u8) -> u8 {
                    n - 1
                }
            """,
        }
    )
    (more,) = pick(project, ("less", "binary", "+"))
    matrix = project.measure("--repeats", 1, *only([more]))
    tests = [f"src/lib.rs - less (line {line})" for line in (1, 4)]
    assert sorted(matrix.tests) == matrix.catches()[more] == tests


def test_hand_written_mutants_are_built_in_one_folder_and_a_broken_one_is_invalid(project):
    C.copy_to(project)
    cmake = project.root / "CMakeLists.txt"
    folders = project.temp / "folders"
    cmake.write_text(cmake.read_text() + f'file(APPEND {folders} "${{CMAKE_BINARY_DIR}}\\n")\n')
    changes = {f"plus_{n}": ("return sum;", f"return sum + {n};") for n in range(1, 4)}
    options = project.mutations(C.source, broken=("return sum;", "return sun;"), **changes)
    error = project.killrate("run", "--jobs", 1, "--repeats", 1, *options, code=2).stderr
    assert "'broken': it does not build" in error and "sun" in error
    matrix = project.export()
    assert all(matrix.catches()[name] == ["child", "slow", "strong"] for name in changes)
    assert matrix.verdicts()["tautology"] == "TAUTOLOGY"
    assert len(folders.read_text().splitlines()) == 3  # the clean, the switched and the worker's


def test_a_build_that_meets_a_full_disk_stops_the_run_and_keeps_its_rows(project):
    C.copy_to(project)
    launcher = project.root / "launcher.sh"
    launcher.write_text(
        "#!/bin/sh\nfor word; do source=$word; done\n"
        f'if grep -qs "sum + " "$source" && ! mkdir {project.temp}/once 2>/dev/null; then\n'
        "  echo 'calc.s: No space left on device' >&2; exit 1\nfi\n"
        'exec "$@"\n'
    )
    launcher.chmod(0o755)
    project.env["CMAKE_C_COMPILER_LAUNCHER"] = str(launcher)
    options = project.mutations(
        C.source, one=("return sum;", "return sum + 0;"), two=("return sum;", "return sum + 00;")
    )
    error = project.killrate("run", "--jobs", 1, "--repeats", 1, *options, code=2).stderr
    assert "No space left on device" in error
    assert sorted(project.export().statuses().values()) == ["survived", "unknown"]


def test_a_program_that_holds_gtest_but_lists_no_case_is_one_test(project):
    need("cmake", "cc")
    project.write(
        {
            "CMakeLists.txt": """
                cmake_minimum_required(VERSION 3.16)
                project(tool C)
                add_executable(check check.c add.c)
                enable_testing()
                add_test(NAME check COMMAND check)
            """,
            "add.c": "int add(int a, int b) { return a + b; }\n",
            "check.c": """
                const char *mark = "N7testing4TestE";
                int add(int a, int b);
                int main(void) { return add(2, 3) != 5; }
            """,
        }
    )
    matrix = project.measure("--repeats", 2, "--operators", "binary")
    assert list(matrix.catches().values()) == [["check"]]


def test_ctest_properties_keep_their_meaning(project):
    need("cmake", "cc")
    project.write(
        {
            "CMakeLists.txt": """
                cmake_minimum_required(VERSION 3.16)
                project(tool C)
                add_executable(tool tool.c)
                enable_testing()
                add_test(NAME prints COMMAND tool 2)
                set_tests_properties(prints PROPERTIES PASS_REGULAR_EXPRESSION "^5")
                add_test(NAME refuses COMMAND tool 0)
                set_tests_properties(refuses PROPERTIES WILL_FAIL ON)
                add_test(NAME skips COMMAND sh -c "exit $CODE")
                set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT CODE=77)
                add_test(NAME litters COMMAND sh -c "mkdir litter && ./tool 1")
            """,
            "tool.c": """
                #include <stdio.h>
                #include <stdlib.h>
                int main(int argc, char **argv)
                {
                    int n = atoi(argv[1]);
                    printf("%d", n + 3);
                    return n == 0;
                }
            """,
        }
    )
    wrong_sum, inverted = pick(project, ("main", "binary", "-"), ("main", "comparison", "!="))
    matrix = project.measure("--repeats", 2, *only([wrong_sum, inverted]))
    assert matrix.catches() == {wrong_sum: ["prints"], inverted: ["litters", "refuses"]}
    assert matrix.verdicts()["skips"] == "UNMEASURED/skipped"


def test_tests_and_generated_and_vendored_code_are_left_alone(project):
    function = "pub fn {}() -> u8 {{ 1 + 2 }}\n".format
    project.write(
        {
            "Cargo.toml": '[package]\nname = "a"\n',
            "src/lib.rs": function("ours")
            + f"#[cfg(test)]\n#[allow(unused)]\nmod tests {{ {function('helper')} }}\n"
            + f"#[cfg(all(test, unix))]\n{function('unix_helper')}"
            + f"#[tokio::test]\n{function('waits')}"
            + f"#[cfg(not(test))]\n{function('shipped')}",
            "src/made.rs": "// @generated\n" + function("made"),
            "src/scanner.rs": "/* Generated by re2c 3.0 */\n" + function("scan"),
            "tests/it.rs": function("integration"),
            "vendor/dep/src/lib.rs": function("vendored"),
        }
    )
    mutants = project.json("mutants")["mutants"]
    assert {mutant["id"].split(".")[0] for mutant in mutants} == {"ours", "shipped"}


def test_a_function_whose_statements_an_ifdef_cuts_is_traced_and_mutated(project):
    need("cmake", "cc")
    project.write(
        {
            "CMakeLists.txt": """
                cmake_minimum_required(VERSION 3.16)
                project(x C)
                add_executable(test_fee tests/fee.c src/fee.c)
                enable_testing()
                add_test(NAME fee COMMAND test_fee)
            """,
            "src/fee.c": """
                int fee(int n)
                {
                #ifdef FREE
                    return 0;
                #else
                #ifdef WIDE /* { */
                    long m = n;
                    if (m > 100) {
                #else
                    int m = n;
                    if (m > 10) {
                #endif
                        return 7;
                    }
                #ifndef WIDE
                    if (n < 0)
                        n = 0;
                    else
                #endif
                        n = n * 3;
                    return n;
                #endif
                }
            """,
            "tests/fee.c": """
                int fee(int);
                int main(void) { return fee(11) != 7 || fee(2) != 6 || fee(-1) != 0; }
            """,
        }
    )
    fast = project.measure("--repeats", 1)
    caught = {m["edits"][0]["line"] for m in fast.mutants.values() if m["status"] == "caught"}
    assert fast.tests["fee"]["reached"] >= len(caught)
    assert {13, 16, 17, 20} <= caught
    assert fast.catches() == project.measure("--repeats", 1, "--engine", "reference").catches()
