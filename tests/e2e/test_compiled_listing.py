"""Each compiled test is listed once, answers only for itself, and is named if it cannot run."""

import pytest
from harness import need, need_libraries
from test_compiled import only, pick
from test_compiled_tools import CRATE


def test_go_tests_that_test_main_does_not_run_are_named_and_count_as_skipped(project):
    need("go")
    project.write(
        {
            "go.mod": "module x\n\ngo 1.19\n",
            "a.go": "package a\n\nfunc Twice(n int) int { return n * 2 }\n",
            "a_test.go": 'package a\nimport "testing"\nfunc TestRuns(t *testing.T) { Twice(0) }\n',
            "store/store_test.go": """
                package store

                import ("os"; "testing"; "x")

                func TestMain(m *testing.M) { if os.Getenv("DRIVER") != "" { m.Run() } }
                func TestStored(t *testing.T) { if a.Twice(3) != 6 { t.Fail() } }
            """,
        }
    )
    run = project.killrate("run", "--repeats", 1, "--audit", 0)
    assert "the TestMain of 'x/store' ends without calling m.Run" in run.stderr
    assert project.export().tests["x/store::TestStored"]["reason"] == "skipped"
    project.env["DRIVER"] = "sqlite"
    assert "TestMain" not in project.killrate("run", "--repeats", 1, "--audit", 0).stderr
    assert project.export().verdicts()["x/store::TestStored"] == "KEEP"


def test_a_go_test_that_test_main_runs_for_each_driver_is_one_test(project):
    need("go")
    check = """
        func Test{}(t *testing.T) {{
            if driver == "absent" {{ t.Skip() }}
            if Scale(driver, 3) != map[string]int{{"plain": 3, "large": 9}}[driver] {{ t.Fail() }}
        }}
    """.format
    tests = """
        package a

        import ("os"; "testing")

        var driver string

        func TestMain(m *testing.M) {
            code := 0
            for _, driver = range []string{"plain", "large", "absent"} { code |= m.Run() }
            os.Exit(code)
        }
    """
    code = 'func Scale(kind string, n int) int { if kind == "large" { return n * 3 }; return n }'
    project.write(
        {
            "go.mod": "module x\n\ngo 1.19\n",
            "a.go": f"package a\n\n{code}\n",
            "a_test.go": tests + check("One") + check("Two"),
        }
    )
    matrix = project.measure("--repeats", 1, "--audit", 0)
    assert matrix.verdicts() == {"x::TestOne": "KEEP", "x::TestTwo": "KEEP"}
    assert {tuple(tests) for tests in matrix.catches().values()} == {("x::TestOne", "x::TestTwo")}


def test_a_go_test_whose_subtests_are_all_skipped_is_not_condemned(project):
    need("go")
    tests = """
        package a

        import "testing"

        func stored(t *testing.T) { t.Skip("no database"); t.Log(Twice(3)) }
        func checked(t *testing.T) { if Twice(3) != 6 { t.Fail() } }

        func TestAll(t *testing.T) {
            t.Run("one", stored)
            t.Run("more/deeper", func(t *testing.T) { t.Parallel(); t.Run("two", stored) })
        }
        func TestSome(t *testing.T) {
            t.Run("more", func(t *testing.T) { t.Run("one", stored); t.Run("two", checked) })
        }
    """
    code = "package a\n\nfunc Twice(n int) int { return n * 2 }\n"
    project.write({"go.mod": "module x\n\ngo 1.19\n", "a.go": code, "a_test.go": tests})
    matrix = project.measure("--repeats", 1, "--audit", 0)
    assert matrix.verdicts() == {"x::TestAll": "UNMEASURED/skipped", "x::TestSome": "KEEP"}


@pytest.mark.heavy
def test_a_gtest_main_that_sets_the_filter_or_runs_twice_gives_no_case_the_kills_of_another(
    project,
):
    need("cmake", "c++")
    need_libraries("GTest")
    cases = """
        #include <gtest/gtest.h>
        int third(int);
        TEST(A, Sound) { EXPECT_EQ(third(12), 4); }
        TEST(A, Hollow) { third(12); }
        int main(int count, char **words) {
            testing::InitGoogleTest(&count, words);
            if (count > 1) testing::GTEST_FLAG(filter) = "A.*";
            return RUN_ALL_TESTS() | RUN_ALL_TESTS();
        }
    """
    project.write(
        {
            "CMakeLists.txt": """
                cmake_minimum_required(VERSION 3.20)
                project(calc CXX)
                find_package(GTest REQUIRED)
                add_executable(unit unit.cc calc.cc)
                target_link_libraries(unit GTest::gtest)
                enable_testing()
                add_test(NAME twice COMMAND unit)
                add_test(NAME filtered COMMAND unit own)
            """,
            "calc.cc": "int third(int n) { return n / 3; }\n",
            "unit.cc": cases,
        }
    )
    matrix = project.measure("--repeats", 1, "--audit", 0)
    kills = {name: test["kills"] > 0 for name, test in matrix.tests.items()}
    assert kills == {"filtered": True, "twice::A.Sound": True, "twice::A.Hollow": False}


@pytest.mark.heavy
def test_two_rust_targets_of_one_file_are_measured_and_gated_apart(project):
    need("cargo")
    target = '[[test]]\nname = "{}"\npath = "tests/both.rs"\n'.format
    project.write(
        {
            "Cargo.toml": CRATE("sizes") + target("small") + target("large"),
            "src/lib.rs": "pub fn small() -> u8 { 1 + 2 }\npub fn large() -> u8 { 5 + 6 }\n",
            "tests/both.rs": """
                #[test]
                fn size() {
                    match env!("CARGO_CRATE_NAME") {
                        "small" => assert_eq!(sizes::small(), 3),
                        _ => assert_eq!(sizes::large(), 11),
                    }
                }
            """,
        }
    )
    small, large = (f"tests/both.rs (--test={name})::size" for name in ("small", "large"))
    mutants = pick(project, ("small", "binary", "-"), ("large", "binary", "-"))
    matrix = project.measure("--repeats", 1, "--audit", 4, *only(mutants))
    assert matrix.catches() == dict(zip(mutants, ([small], [large]), strict=True))
    assert matrix.run["audit_disagreed"] == 0
    project.write({".killrate/attic.txt": small + "\n"})
    assert project.json("gate")["tests"] == [large]


@pytest.mark.heavy
def test_a_catch2_case_gets_no_kill_from_one_whose_name_differs_only_in_case(project):
    need("cmake", "c++")
    need_libraries("Catch2")
    project.write(
        {
            "CMakeLists.txt": """
                cmake_minimum_required(VERSION 3.20)
                project(calc CXX)
                find_package(Catch2 REQUIRED)
                add_executable(unit unit.cc calc.cc)
                target_link_libraries(unit Catch2::Catch2WithMain)
                enable_testing()
                add_test(NAME unit COMMAND unit)
            """,
            "calc.cc": "int third(int n) { return n / 3; }\n",
            "unit.cc": """
                #if __has_include(<catch2/catch.hpp>)
                #include <catch2/catch.hpp>
                #else
                #include <catch2/catch_test_macros.hpp>
                #endif
                int third(int);
                TEST_CASE("Third") { third(12); }
                TEST_CASE("third ") { CHECK(third(12) == 4); }
            """,
        }
    )
    verdicts = project.measure("--repeats", 1, "--audit", 0).verdicts()
    assert verdicts == {"unit::Third": "TAUTOLOGY", "unit::third": "KEEP"}


def test_a_go_module_whose_tests_are_left_out_is_named(project):
    need("go")
    test = 'package a\nimport "testing"\nfunc TestF(t *testing.T) { if F() != 2 { t.Fail() } }\n'
    module = {"a.go": "package a\nfunc F() int { return 2 }\n", "a_test.go": test}
    for folder in (".", "inner"):
        files = {**module, "go.mod": f"module x{folder.strip('.')}\ngo 1.19\n"}
        project.write({f"{folder}/{name}": text for name, text in files.items()})
    options = ("run", "--repeats", 1, "--audit", 0)
    assert "the tests of other modules (inner)" in project.killrate(*options).stderr
    assert "other modules" not in project.killrate(*options, "--exclude", "inner").stderr
    project.write({"go.work": "go 1.19\nuse (\n.\n./inner\n)\n"})
    assert "other modules" not in project.killrate(*options).stderr
    assert set(project.export().statuses().values()) == {"caught"}
