"""Compiled tests are measured as their own tool would run them."""

import subprocess

import pytest
from harness import need, need_libraries
from test_compiled import only, pick

CRATE = '[package]\nname = "{}"\nversion = "0.3.0"\nedition = "2021"\n'.format


def quarantined(matrix):
    return sorted(test for test, verdict in matrix.verdicts().items() if "QUARANTINE" in verdict)


@pytest.mark.heavy
def test_rust_tests_get_what_cargo_gives_them(project):
    need("cargo")
    project.write(
        {
            "Cargo.toml": CRATE("my-scale")
            + '[workspace]\nmembers = ["idle"]\ndefault-members = ["."]\n',
            "idle/Cargo.toml": CRATE("idle"),
            "idle/src/lib.rs": "#[test] fn left_out() {}\n",
            ".cargo/config.toml": """
                [env]
                UNIT = { value = "unit.txt", relative = true }
                [target.'cfg(unix)']
                runner = "env"
            """,
            "unit.txt": "kg",
            "build.rs": """
                fn main() {
                    println!("cargo:rustc-env=MODEL=plain");
                    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/tare", "4").unwrap();
                }
            """,
            "src/main.rs": "fn main() {}\n",
            "src/lib.rs": """
                /// ```
                /// assert_eq!(std::env::var("CARGO_PKG_NAME").unwrap(), "my-scale");
                /// assert_eq!(my_scale::gross(1), 2);
                /// ```
                pub fn gross(net: i64) -> i64 {
                    net + 1
                }
            """,
            "tests/it.rs": """
                use std::{env::var, fs::read_to_string, process::Command};
                #[test]
                fn variables() {
                    assert_eq!(read_to_string(var("UNIT").unwrap()).unwrap(), "kg");
                    assert_eq!(read_to_string(var("OUT_DIR").unwrap() + "/tare").unwrap(), "4");
                    assert_eq!(var("OUT_DIR").unwrap(), env!("OUT_DIR"));
                    assert_eq!(var("MODEL").unwrap(), "plain");
                    assert_eq!(var("CARGO_PKG_VERSION").unwrap(), "0.3.0");
                    assert!(Command::new(env!("CARGO_BIN_EXE_my-scale")).status().is_ok());
                    assert!(my_scale::gross(0) != 0);
                }
                #[test]
                #[ignore]
                fn asked_for() { assert_eq!(my_scale::gross(1), 2); }
                #[test]
                fn apples() { panic!("apples are miscounted"); }
                #[test]
                fn pears() { panic!("pears are miscounted"); }
            """,
        }
    )
    (less,) = pick(project, ("gross", "binary", "-"))
    options = ["--repeats", 2, "--jobs", 2, *only([less]), "--", "--", "--include-ignored"]
    matrix = project.measure(*options)
    assert len(matrix.tests) == 5
    assert quarantined(matrix) == ["tests/it.rs::apples", "tests/it.rs::pears"]
    assert set(matrix.catches()[less]) - set(quarantined(matrix)) == {
        "src/lib.rs - gross (line 1)",
        "tests/it.rs::asked_for",
    }
    why = project.killrate("why", "tests/it.rs::pears").stdout
    assert "pears are miscounted" in why and "apples" not in why


@pytest.mark.heavy
def test_a_rust_program_whose_libraries_are_other_packages_has_no_doctests(project):
    need("cargo")
    project.write(
        {
            "Cargo.toml": CRATE("tool") + '[dependencies]\nsums = { path = "sums" }\n[workspace]\n',
            "src/main.rs": "fn main() {}\n#[test]\nfn adds() { assert_eq!(sums::next(1), 2); }\n",
            "sums/Cargo.toml": CRATE("sums"),
            "sums/src/lib.rs": """
                /// ```
                /// assert_eq!(sums::next(2), 3);
                /// ```
                pub fn next(n: i64) -> i64 { n + 1 }
            """,
        }
    )
    (less,) = pick(project, ("next", "binary", "-"))
    options = ["--repeats", 1, "--audit", 0, *only([less])]
    assert project.measure(*options).catches() == {less: ["src/main.rs::adds"]}
    assert project.measure(*options, "--", "--workspace").catches() == {
        less: ["src/main.rs::adds", "sums/src/lib.rs - next (line 1)"]
    }


@pytest.mark.heavy
def test_a_macro_mutant_that_breaks_its_users_is_caught(project):
    need("cargo")
    project.write(
        {
            "Cargo.toml": CRATE("one") + "[lib]\nproc-macro = true\ndoctest = false\n",
            "src/lib.rs": """
                use proc_macro::TokenStream;
                #[proc_macro]
                pub fn one(input: TokenStream) -> TokenStream {
                    if !input.is_empty() {
                        panic!("it takes nothing");
                    }
                    (3 - 2).to_string().parse().unwrap()
                }
            """,
            "tests/it.rs": "#[test] fn is_one() { assert_eq!(one::one!(), 1); }\n",
        }
    )
    panics, wrong = pick(project, ("one", "remove-not", ""), ("one", "binary", "+"))
    matrix = project.measure("--repeats", 1, "--jobs", 1, *only([panics, wrong]))
    test = "tests/it.rs::is_one"
    assert matrix.cells() == {panics: {test: "load-error"}, wrong: {test: "fail"}}


@pytest.mark.heavy
def test_a_const_fn_is_switched_unless_a_constant_comes_of_it(project):
    need("cargo")
    source = """
        pub const fn twice(n: u32) -> u32 { n * 2 }
        const fn inner(n: u32) -> u32 { n + 2 }
        const fn outer(n: u32) -> u32 { inner(n) * 3 }
        pub const SIZE: u32 = outer(4);
        /// ```
        /// const N: u32 = sums::less(9);
        /// assert_eq!(N, 6);
        /// ```
        pub const fn less(n: u32) -> u32 { n - 3 }
        #[test] fn doubles() { assert_eq!(twice(6), 12); }
        #[test] fn size() { assert_eq!(SIZE, 18); }
    """
    project.write({"Cargo.toml": CRATE("sums"), "src/lib.rs": source})
    options = "--operators", "arithmetic", "--audit", 0, "--repeats", 1, "--jobs", 1
    assert "1 switched, 3 with a build" in project.killrate("run", *options).stderr
    caught = {
        name.split(".")[0]: [test.split("::")[-1].split(" (")[0] for test in cells]
        for name, cells in project.export().cells().items()
    }
    assert caught == {
        "twice": ["doubles"],
        "inner": ["size"],
        "outer": ["size"],
        "less": ["src/lib.rs - less"],
    }


@pytest.mark.heavy
def test_go_tests_get_what_go_gives_them_and_gofmt_earns_no_kill(project):
    need("go", "gofmt")
    project.env["GOFLAGS"] = "-short"
    project.write(
        {
            "go.mod": "module example.test/log\n\ngo 1.19\n",
            "log.go": "package log\n\nvar seen, sum int\n\n"
            "func Add(n int) int {\n\tseen = n\n\tsum = n + 1\n\treturn sum\n}\n",
            "log_test.go": """
                package log
                import ("flag"; "os"; "os/exec"; "runtime"; "strings"; "testing")
                var size = flag.Int("size", 0, "")
                func format(t *testing.T) {
                    _, here, _, _ := runtime.Caller(0)
                    source := strings.Replace(here, "_test.go", ".go", 1)
                    if out, _ := exec.Command("gofmt", "-l", source).Output(); len(out) > 0 {
                        t.Fail()
                    }
                }
                func TestFormat(t *testing.T) { format(t) }
                func TestBoth(t *testing.T) { format(t); if Add(1) != 2 { t.Fail() } }
                func TestSetting(t *testing.T) {
                    first := strings.Split(os.Getenv("PATH"), ":")[0]
                    if _, has := t.Deadline(); !has { t.Fail() }
                    if !testing.Short() || *size != 3 || first != runtime.GOROOT() + "/bin" {
                        t.Fail()
                    }
                }
            """,
        }
    )
    unseen, wrong = pick(project, ("add", "remove-statement", "if"), ("add", "binary", "-"))
    by_hand = project.mutations("log.go", spelt=("seen = n", "seen =   n"))
    options = ["--repeats", 2, *by_hand, "--generate", *only([unseen, wrong, "spelt"])]
    run = project.killrate("run", "--audit", 6, *options, "--", "-args", "-size=3")
    matrix = project.export()
    assert quarantined(matrix) == []
    assert matrix.catches() == {unseen: [], wrong: ["example.test/log::TestBoth"], "spelt": []}
    assert run.stderr.count("checks how the source is written") == 2
    assert matrix.run["audited"] and not matrix.run["audit_disagreed"]


@pytest.mark.heavy
def test_a_list_whose_names_overflow_one_argument_runs_in_batches(project):
    need("go")
    names = [f"Test{'Long' * 100}{n}" for n in range(400)]
    tests = "".join(f"func {name}(t *testing.T) {{}}\n" for name in names)
    cells = "".join(f"many::{name},m{n},fail\n" for n, name in enumerate(names))
    project.write(
        {
            "go.mod": "module many\n\ngo 1.19\n",
            "many_test.go": f'package many\nimport "testing"\n{tests}',
            "matrix.csv": f"test,mutant,outcome\n{cells}",
        }
    )
    project.killrate("import", "matrix.csv")
    said = project.killrate("select", "--runner", "go", "--count", 390, "-o", "keep.txt")
    assert "Measured in a real run of those" in said.stdout


def test_ctest_order_locks_and_time_limits_keep_their_meaning(project):
    need("cmake", "cc")
    project.write(
        {
            "CMakeLists.txt": f"""
                cmake_minimum_required(VERSION 3.16)
                project(tool C)
                add_executable(tool tool.c)
                enable_testing()
                add_test(NAME reads COMMAND grep 5 made)
                add_test(NAME makes COMMAND sh -c "./tool > made && grep -x 5 made")
                add_test(NAME follows COMMAND true)
                set_tests_properties(reads follows PROPERTIES DEPENDS makes)
                add_test(NAME prepares COMMAND mkdir room)
                add_test(NAME enters COMMAND touch room/key)
                set_tests_properties(prepares PROPERTIES FIXTURES_SETUP room)
                set_tests_properties(enters PROPERTIES FIXTURES_REQUIRED room)
                set(hold "mkdir {project.temp}/held && sleep 0.1 && rmdir {project.temp}/held")
                add_test(NAME locks COMMAND sh -c "${{hold}}")
                add_test(NAME serial COMMAND sh -c "${{hold}}")
                set_tests_properties(locks PROPERTIES RESOURCE_LOCK held)
                set_tests_properties(serial PROPERTIES RUN_SERIAL ON)
                add_test(NAME late COMMAND sleep 0.6)
                set_tests_properties(late PROPERTIES TIMEOUT 0.1)
            """,
            "tool.c": '#include <stdio.h>\nint main(void) { printf("%d\\n", 2 + 3); }\n',
        }
    )
    (wrong,) = pick(project, ("main", "binary", "-"))
    matrix = project.measure("--repeats", 3, "--jobs", 2, *only([wrong]))
    assert quarantined(matrix) == ["late"]
    assert matrix.catches()[wrong] == ["makes", "reads"]


MESON = {
    "meson.build": """
        project('calc', 'c', default_options: ['c_args=-DBASE=2', 'werror=true'])
        calc = shared_library('calc', 'calc.c')
        check = executable('check', 'run.c', link_with: calc, build_by_default: false)
        add_test_setup('usual', is_default: true, exclude_suites: 'manual', env: {'SUM': '5'})
        test('adds', check, args: 'add')
        test('refuses', check, args: 'refuse', should_fail: true)
        test('speaks tap', check, args: 'tap', protocol: 'tap')
        test('skips', check, args: 'skip')
        test('finds', find_program('test'), args: ['-f', 'calc.c'],
             workdir: meson.current_source_dir(), is_parallel: false)
        test('manual', find_program('false'), suite: 'manual')
    """,
    "calc.c": """
        int add(int n) { return BASE + n; }
        int is_small(int n) { return n < 3; }
        long distance(char *from, char *to) { return to - from; }
    """,
    "run.c": """
        #include <stdio.h>
        #include <stdlib.h>
        int add(int n), is_small(int n);
        int main(int argc, char **argv)
        {
            switch (*argv[argc - 1]) {
            case 'a': return add(3) != atoi(getenv("SUM"));
            case 'r': return !is_small(3);
            case 't': return printf("1..1\\n%sok 1\\n", add(1) == 3 ? "" : "not ") < 0;
            }
            return 77;
        }
    """,
}


def test_meson_tests_are_measured_as_meson_runs_them(project):
    need("meson", "ninja", "cc")
    project.write(MESON)
    wrong_sum, bound, broken = pick(
        project, ("add", "binary", "-"), ("is_small", "boundary", ""), ("distance", "binary", "")
    )
    run = project.killrate("run", "--audit", 3, "--repeats", 2, *only([wrong_sum, bound, broken]))
    assert "2 switched, 0 with a build of their own, 1 dropped" in run.stderr
    matrix = project.export()
    assert sorted(matrix.tests) == ["adds", "finds", "refuses", "skips", "speaks tap"]
    assert (quarantined(matrix), matrix.verdicts()["skips"]) == ([], "UNMEASURED/skipped")
    assert matrix.catches() == {wrong_sum: ["adds", "speaks tap"], bound: ["refuses"], broken: []}
    assert (matrix.run["audited"], matrix.run["audit_disagreed"]) == (3, 0)


def test_the_meson_gate_is_meson_test_less_what_is_demoted(project):
    need("meson", "ninja", "cc")
    project.write(MESON)
    subprocess.run(["meson", "setup", "build"], cwd=project.root, check=True, capture_output=True)
    assert len(project.json("gate")["tests"]) == 5
    project.write({"calc.c": MESON["calc.c"].replace("BASE + n", "n")})
    assert project.json("gate", code=1)["failed"] == ["adds", "speaks tap"]
    project.write({".killrate/attic.txt": "adds\nspeaks tap\n"})
    assert project.json("gate")["tests"] == ["refuses", "skips", "finds"]


@pytest.mark.heavy
def test_the_meson_gate_leaves_out_cases_of_a_program(project):
    need("meson", "ninja", "c++")
    need_libraries("GTest")
    project.write(
        {
            "meson.build": """
                project('calc', 'cpp')
                gtest = dependency('gtest', main: true)
                test('unit', executable('unit', 'unit.cpp', dependencies: gtest), protocol: 'gtest')
            """,
            "unit.cpp": "#include <gtest/gtest.h>\nTEST(A, Green) {}\nTEST(A, Red) { FAIL(); }\n",
        }
    )
    assert project.json("gate", code=1)["failed"] == ["unit::A.Red"]
    project.write({".killrate/attic.txt": "unit::A.Red\n"})
    assert project.json("gate")["tests"] == ["unit::A.Green"]


def test_clang_builds_the_switch_and_names_the_mutant_that_it_refuses(project):
    need("cmake", "clang")
    project.copy("tests/projects/ctest_plain").env["CC"] = "clang"
    broken, wrong = pick(project, ("distance", "binary", ""), ("add", "binary", "-"))
    run = project.killrate("run", "--audit", 0, "--repeats", 1, *only([broken, wrong]))
    assert "1 switched, 0 with a build of their own, 1 dropped" in run.stderr
    assert project.export().catches()[wrong] == ["child", "slow", "strong"]


def test_a_long_loop_that_ends_is_no_hang_and_a_script_keeps_its_memory_cap(project):
    need("cmake", "cc")
    project.write(
        {
            "CMakeLists.txt": """
                cmake_minimum_required(VERSION 3.16)
                project(calc C)
                add_executable(check check.c calc.c)
                enable_testing()
                add_test(NAME direct COMMAND check)
                add_test(NAME scripted COMMAND sh -c "[ $(ulimit -d) = 524288 ] && ./check")
            """,
            "calc.c": """
                void count(int n) { for (int i = 0; i < (n & 9000000); i++) {} }
                void stay(int n) { while (n < 0) {} }
            """,
            "check.c": "void count(int), stay(int);\nint main(void) { count(0); stay(0); }\n",
        }
    )
    longer, endless = pick(project, ("count", "binary", "|"), ("stay", "boundary", "<="))
    matrix = project.measure("--repeats", 1, "--memory", 512, *only([longer, endless]))
    assert matrix.cells() == {longer: {}, endless: {"direct": "timeout", "scripted": "timeout"}}


@pytest.mark.heavy
def test_a_second_run_finds_go_packages_in_the_build_cache(project):
    need("go")
    log, tool = project.temp / "compiled", project.temp / "note.sh"
    tool.write_text(f'#!/bin/sh\necho "$*" >> {log}\nexec "$@"\n')
    tool.chmod(0o755)
    test = 'package sum\nimport "testing"\nfunc TestSum(t *testing.T) { Sum(1) }\n'
    source = "package sum\nfunc Sum(n int) int { return n + 2 }\n"
    project.write({"go.mod": "module sum\ngo 1.21\n", "sum.go": source, "sum_test.go": test})
    options = ("--operators", "number", "--audit", "0", "--fresh", "--", f"-toolexec={tool}")
    compiled = []
    for _ in range(2):
        log.write_text("")
        project.killrate("run", *options)
        compiled.append(log.read_text().count("sum.go"))
    assert compiled[0] and not compiled[1]


def test_a_patched_build_renews_the_program_that_another_crate_s_test_starts(project):
    """The test passes without that program, as it would with one from an earlier build."""
    need("cargo")
    manifest = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
    project.write(
        {
            "Cargo.toml": '[workspace]\nmembers = ["tool", "user"]\nresolver = "2"\n',
            "tool/Cargo.toml": manifest.format("tool") + "[[bin]]\nname = 'tool'\ntest = false\n",
            "tool/src/main.rs": "const CODE: i32 = 7;\nfn main() { std::process::exit(CODE) }\n",
            "tool/tests/empty.rs": "",
            "user/Cargo.toml": manifest.format("user"),
            "user/tests/starts.rs": """
                #[test]
                fn code() {
                    let tool = std::env::current_exe().unwrap().with_file_name("../tool");
                    let code = std::process::Command::new(tool).status().map(|end| end.code());
                    assert!(code.is_err() || code.unwrap() == Some(7));
                }
            """,
        }
    )
    assert set(project.measure("--operators", "number", "--repeats", 2).statuses().values()) == {
        "caught"
    }


@pytest.mark.heavy
@pytest.mark.parametrize("module", ["module_path!()", '"rust_out"'])
def test_merged_doctests_keep_their_own_results(project, module):
    """Both packages leave a program of one name. Only a doctest's own is called rust_out."""
    need("cargo")
    library = """
        /// ```
        /// NAME::next(1);
        /// ```
        /// ```compile_fail
        /// NAME::next("");
        /// ```
        /// ```
        /// assert_eq!((module_path!(), NAME::next(1)), (MODULE, 2));
        /// ```
        /// ```
        /// assert_eq!(NAME::next(2), 3);
        /// ```
        pub fn next(n: i64) -> i64 { n + 1 }
    """
    project.write({"Cargo.toml": '[workspace]\nmembers = ["one", "two"]\nresolver = "2"\n'})
    for name in ("one", "two"):
        source = library.replace("NAME", name).replace("MODULE", module)
        project.write({f"{name}/Cargo.toml": CRATE(name), f"{name}/src/lib.rs": source})
    matrix = project.measure("--operators", "number", "--repeats", 2, "--audit", 0)
    assert len(matrix.tests) == 6 and quarantined(matrix) == []
    assert {tuple(tests) for tests in matrix.catches().values()} == {
        (f"{name}/src/lib.rs - next (line 10)", f"{name}/src/lib.rs - next (line 7)")
        for name in ("one", "two")
    }


def test_rustdoc_tells_which_doctests_run_and_which_must_panic(project):
    """Its line numbers are off in a block comment. The function's attribute must stay first."""
    need("cargo")
    project.write(
        {
            "Cargo.toml": '[package]\nname = "x"\nversion = "0.1.0"\nedition = "2021"\n',
            ".cargo/config.toml": "[target.'cfg(all())']\nrunner = ['env', 'A=1']\n",
            "src/lib.rs": """
                /*!
                Text

                ```ignore
                no code
                ```

                ```no_run
                panic!("it ran");
                ```

                ```should_panic
                x::check(1);
                ```

                ```
                x::check(2);
                ```
                */
                pub fn check(n: u8) {
                    #![allow(unused)]
                    assert!(n.checked_sub(1) != Some(0));
                    if n > 2 {
                        panic!()
                    }
                }
            """,
        }
    )
    run = project.killrate("run", "--repeats", 2, "--audit", 3)
    assert "8 switched" in run.stderr
    assert [test["stability"] for test in project.export().tests.values()] == [1, 1]


# What a constructor does, and what main then checks.
BEFORE_MAIN = {
    "its process id": ("static int id; void start(void) { id = getpid(); }", "id == getpid()"),
    "a file that its end removes": (
        'void stop(void) { unlink("made"); }\n'
        'void start(void) { fclose(fopen("made", "w")); atexit(stop); }',
        '!access("made", F_OK)',
    ),
}


@pytest.mark.parametrize("kind", BEFORE_MAIN)
def test_a_test_that_fails_in_any_fork_gets_no_kill_from_that(project, kind):
    need("cmake", "cc")
    start, holds = BEFORE_MAIN[kind]
    project.write(
        {
            "CMakeLists.txt": """
                cmake_minimum_required(VERSION 3.16)
                project(calc C)
                add_executable(check test_calc.c calc.c)
                enable_testing()
                add_test(NAME check COMMAND check)
            """,
            "calc.c": "int twice(int n) { return n * 2; }\nint next(int n) { return n + 1; }\n",
            "test_calc.c": "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
            f"__attribute__((constructor)) void start(void);\n{start}\nint twice(int), next(int);\n"
            f"int main(void) {{ twice(3); return !({holds} && next(1) == 2); }}\n",
        }
    )
    statuses = project.measure("--repeats", 1, "--jobs", 1).statuses()
    found = {(mutant.split(".")[0], status) for mutant, status in statuses.items()}
    assert found == {("twice", "survived"), ("next", "caught")}


@pytest.mark.heavy
def test_a_rust_test_that_builds_the_project_is_named_and_sees_the_mutant(project):
    need("cargo")
    project.write(
        {
            "Cargo.toml": CRATE("sums"),
            "src/lib.rs": "pub fn next(n: i64) -> i64 { n + 1 }\n",
            "examples/show.rs": 'fn main() { print!("{}", sums::next(1)) }\n',
            "tests/it.rs": """
                #[test]
                fn direct() { assert_eq!(sums::next(1), 2); }
                #[test]
                fn shows() {
                    let mut cargo = std::process::Command::new("cargo");
                    cargo.args(["run", "--example", "show"]);
                    assert_eq!(cargo.output().unwrap().stdout, b"2");
                }
            """,
        }
    )
    (less,) = pick(project, ("next", "binary", "-"))
    run = project.killrate("run", "--repeats", 1, "--audit", 0, *only([less]))
    assert run.stderr.count("builds the project itself") == 1
    assert "--skip shows" in run.stderr
    assert project.export().catches() == {less: ["tests/it.rs::direct", "tests/it.rs::shows"]}
