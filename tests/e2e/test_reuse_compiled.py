"""Which edits leave the cells of Go and Rust tests standing."""

import pytest
from harness import need
from shop import QUICK, edit, findings

pytestmark = pytest.mark.heavy


def go_package(name, body, imports=""):
    return {
        f"{name}/code.go": f"package {name}\n{imports}\nconst Step = 1\n\n"
        f"func Next(n int) int {{\n\treturn {body}\n}}\n",
        f"{name}/code_test.go": f'package {name}\n\nimport "testing"\n\n'
        "func TestNext(t *testing.T) { if Next(2) < 3 { t.Fail() } }\n",
    }


def assert_measures(project, count):
    matrix = project.measure(*QUICK)
    assert count(matrix) == matrix.run["measured"]
    return matrix


def in_folders(*names):
    return lambda matrix: sum(
        mutant["edits"][0]["file"].startswith(names) for mutant in matrix.mutants.values()
    )


def test_a_go_test_needs_only_the_packages_that_it_imports(project):
    need("go")
    project.write(
        {
            "go.mod": "module x\n\ngo 1.20\n",
            ".killrate/config.yaml": "operators: binary\n",
            **go_package("base", "n + Step"),
            **go_package("user", "n + base.Step", 'import "x/base"\n'),
            **go_package("apart", "n + Step"),
        }
    )
    first = project.measure(*QUICK)
    edit(project, "base/code_test.go", "func Test", "func init() {}\n\nfunc Test")
    assert_measures(project, in_folders("base"))

    edit(project, "base/code.go", "Step = 1", "Step = 0 + 0")
    edit(project, "base/code_test.go", "< 3", "< 2")
    edit(project, "user/code_test.go", "< 3", "< 2")
    edited = project.measure(*QUICK)
    assert edited.run["reused"] == in_folders("apart")(edited) > 0
    assert findings(first) != findings(edited) == findings(project.measure(*QUICK, "--fresh"))


def test_prose_and_tooling_count_only_for_the_tests_that_name_them(project):
    need("go")
    files = {**go_package("apart", "n + Step"), **go_package("reads", "n + Step")}
    files["apart/text.go"] = 'package apart\n\nconst Text = "test at github.com"\n'
    files["reads/text.go"] = 'package reads\n\nconst Path = "../.circleci/config.yml"\n'
    files[".killrate/config.yaml"] = "operators: binary\n"
    others = ("README", "README.markdown", ".editorconfig", ".github/workflows/test.yml")
    project.write({"go.mod": "module x\n\ngo 1.20\n", **files, **dict.fromkeys(others, "a")})
    project.measure(*QUICK)
    project.write(dict.fromkeys(others, "b"))
    assert_measures(project, in_folders())
    project.write({".circleci/config.yml": "a"})
    assert_measures(project, in_folders("reads"))


def test_a_go_test_that_can_start_a_program_needs_all_code(project):
    need("go")
    files = {**go_package("tool", "n + Step"), **go_package("apart", "n + Step")}
    files["tool/start_test.go"] = 'package tool\n\nimport _ "os/exec"\n'
    files[".killrate/config.yaml"] = "operators: binary\n"
    project.write({"go.mod": "module x\n\ngo 1.20\n", **files}).measure(*QUICK)
    edit(project, "apart/code.go", "Step = 1", "Step = 2")
    assert_measures(project, in_folders("tool", "apart"))


def test_a_go_constant_meets_only_the_tests_that_can_see_its_package(project, tmp_path):
    need("go")
    files = {
        **go_package("base", "n + Step"),
        **go_package("user", "n + base.Step", 'import "x/base"\n'),
        "reads/text_test.go": """package reads
            import ("bytes"; "os"; "testing")
            func TestText(t *testing.T) {
                text, _ := os.ReadFile("../base/code.go")
                if !bytes.Contains(text, []byte("2 - 1")) {
                    t.Fail()
                }
            }
        """,
        "apart/note_test.go": f"""package apart
            import ("bytes"; "os"; "testing")
            func TestNote(t *testing.T) {{
                text, _ := os.ReadFile("../base/code." + "go")
                os.WriteFile("{tmp_path}/" + map[bool]string{{true: "mutant", false: "clean"}}[
                    bytes.Contains(text, []byte("2 + 1"))], nil, 0o600)
            }}
        """,
    }
    files["base/code.go"] = files["base/code.go"].replace("Step = 1", "Step = 2 - 1")
    for name in ("base", "user"):
        files[f"{name}/code_test.go"] = files[f"{name}/code_test.go"].replace("< 3", "!= 3")
    project.write({"go.mod": "module x\n\ngo 1.20\n", **files})
    constant, _ = (
        project.measure(*QUICK, "--operators", "binary", "--source", "base").catches().values()
    )
    assert constant == ["x/base::TestNext", "x/reads::TestText", "x/user::TestNext"]
    assert (tmp_path / "clean").exists() and not (tmp_path / "mutant").exists()


def rust_package(name, body, dependency=""):
    return {
        f"{name}/Cargo.toml": f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n'
        f"[dependencies]\n{dependency}",
        f"{name}/src/lib.rs": "pub const STEP: i32 = 1;\n"
        f"pub fn next(n: i32) -> i32 {{\n    {body}\n}}\n"
        "#[test]\nfn grows() { assert!(next(2) > 2); }\n",
    }


def test_a_rust_test_needs_only_the_packages_that_it_depends_on(project):
    need("cargo")
    project.write(
        {
            "Cargo.toml": '[workspace]\nmembers = ["base", "user", "apart"]\nresolver = "2"\n',
            ".killrate/config.yaml": "operators: binary\n",
            **rust_package("base", "n + STEP"),
            **rust_package("user", "n + base::STEP", 'base = { path = "../base" }\n'),
            **rust_package("apart", "n + STEP"),
        }
    )
    project.measure(*QUICK)
    edit(project, "base/src/lib.rs", "= 1;", "= 2;")
    assert_measures(project, in_folders("base", "user"))

    edit(
        project, "apart/src/lib.rs", "#[test]", '#[path = "../../base/src/lib.rs"] mod b;\n#[test]'
    )
    project.measure(*QUICK)
    edit(project, "base/src/lib.rs", "= 2;", "= 3;")
    assert_measures(project, in_folders("base", "user", "apart"))


CRATE = {
    "Cargo.toml": '[package]\nname = "x"\nversion = "0.1.0"\nedition = "2021"\n',
    ".killrate/config.yaml": "operators: binary\n",
    "README.md": "Prose.\n\n```\nassert!(x::less::less(2, 0) > 0);\n```\n",
    "src/lib.rs": """
        #![doc = include_str!("../README.md")]
        pub mod add;
        pub mod double;
        pub mod less;
        pub mod triple;
    """,
    "src/add.rs": """
        /// Gives the sum.
        ///
        /// ```
        /// assert!(x::add::add(2, 0) > 0);
        /// ```
        #[inline]
        pub fn add(a: i32, b: i32) -> i32 {
            a + b
        }
    """,
    "src/double.rs": """
        pub fn double(a: i32) -> i32 {
            a * 2
        }
        #[cfg(test)]
        mod tests {
            #[test]
            fn doubles() {
                assert!(super::double(2) >= 4);
            }
        }
    """,
    "src/less.rs": "pub fn less(a: i32, b: i32) -> i32 {\n    a - b\n}\n",
    "src/triple.rs": "pub fn triple(a: i32) -> i32 {\n    a * 3\n}\n",
    "tests/outer.rs": "const A: i32 = 0;\n#[test] fn t() { assert!(x::triple::triple(A) >= A); }\n",
}


def test_rust_s_prose_costs_nothing_and_a_test_or_example_costs_its_own_cells(project):
    need("cargo")
    first = project.write(CRATE).measure(*QUICK)
    edit(project, "src/add.rs", "Gives the sum.", "Gives the sum\n/// of two `numbers`.")
    edit(project, "README.md", "Prose.", "More prose,\non two lines.")
    assert_measures(project, lambda _: 0)
    for path, old, new, module in [
        ("src/add.rs", "(2, 0)", "(2, 3)", "add"),
        ("README.md", "(2, 0) > 0", "(2, 1) == 1", "less"),
        ("tests/outer.rs", "= 0;", "= 2;", "triple"),
        ("src/double.rs", "#[test]", "#[test]\nfn one() { super::double(1); }\n#[test]", "double"),
    ]:
        edit(project, path, old, new)
        edited = assert_measures(project, in_folders(f"src/{module}.rs"))
    assert findings(first) != findings(edited) == findings(project.measure(*QUICK, "--fresh"))
