"""What a switched build takes over from the last one, and when it must not."""

import json
import shutil

import pytest
from harness import need
from shop import QUICK, edit, findings

pytestmark = pytest.mark.heavy

OPERATORS = {".killrate/config.yaml": "operators: binary\n"}
LAST_BUILD = ".killrate-cache/matrix.db.build"


def go_package(name, below=None):
    """Its mutant in Join does not build while a Part is text."""
    head = f'import "x/{below}"\ntype Part = {below}.Part' if below else "type Part = string"
    return {
        f"{name}/part.go": f"package {name}\n{head}\n",
        f"{name}/code.go": f"package {name}\n\nfunc Next(n int) int {{\n\treturn n + 1\n}}\n\n"
        "func Join(a, b Part) Part {\n\treturn a + b\n}\n",
        f"{name}/code_test.go": f'package {name}\n\nimport "testing"\n\n'
        "func TestNext(t *testing.T) { if Next(2) < 3 { t.Fail() } }\n",
    }


@pytest.fixture
def layers(project):
    """Three packages. The last in the order of their names is the one that the others import."""
    need("go")
    packages = {**go_package("a", "b"), **go_package("b", "c"), **go_package("c")}
    return project.write({"go.mod": "module x\n\ngo 1.20\n", **OPERATORS, **packages})


def switched_builds(project, tmp_path):
    """Puts a `go` on the path that notes what each switched build compiled, linked and ended in."""
    log, script = tmp_path / "builds", tmp_path / "bin" / "go"
    script.parent.mkdir()
    script.write_text(f"""#!/bin/sh
        case "$*" in *-gcflags=./...=-e*) shift ;; *) exec {shutil.which("go")} "$@" ;; esac
        {shutil.which("go")} test -x "$@" 2>{log}.steps
        code=$?
        grep '^[a-c]/code.go:' {log}.steps
        compiled=$(grep -o '/compile .* -p x/[a-c] ' {log}.steps | grep -o 'x/. $' | sort -u)
        links=$(grep '/link -o ' {log}.steps | grep -vc no-link)
        echo "$code $links" $compiled >>{log}
        exit $code
    """)
    script.chmod(0o755)
    project.env["PATH"] = f"{script.parent}:{project.env['PATH']}"

    def take():
        lines = log.read_text().splitlines()
        log.unlink()
        return lines

    return take


def unviable(matrix):
    return [name for name, status in matrix.statuses().items() if status == "unviable"]


def test_an_edit_repeats_no_failed_build_and_compiles_no_other_package(layers, tmp_path):
    builds = switched_builds(layers, tmp_path)
    first = layers.measure(*QUICK)
    assert [build[:3] for build in builds()] == ["1 0", "1 0", "1 0", "0 0", "0 3"]

    edit(layers, "a/code.go", "n + 1", "n + 2*3 - 5")
    edit(layers, "a/code_test.go", "func Test", "func TestNone(t *testing.T) {}\n\nfunc Test")
    edited = layers.measure(*QUICK)
    assert builds() == ["0 0 x/a", "0 3"]
    assert unviable(edited) == unviable(first) != []
    assert len(edited.mutants) > len(first.mutants)
    assert findings(edited) == findings(layers.measure(*QUICK, "--fresh"))
    assert len(builds()) == 5


def test_a_go_mutant_builds_once_a_type_in_another_package_lets_it(layers):
    assert len(unviable(layers.measure(*QUICK))) == 3
    edit(layers, "c/part.go", "= string", "= int")
    assert unviable(layers.measure(*QUICK)) == []


MONEY = """
    use std::ops::*;
    #[derive(Clone, Copy)]
    pub struct Money(pub i32);
    impl Add for Money { type Output = Money; fn add(self, _: Money) -> Money { self } }
"""


@pytest.mark.parametrize(
    "more",
    [
        "impl Sub for Money { type Output = Money; fn sub(self, _: Money) -> Money { self } }",
        "macro_rules! less { () => { impl Sub for Money {\n"
        "type Output = Money; fn sub(self, _: Money) -> Money { self } } } }\nless!();",
    ],
    ids=["impl", "macro"],
)
def test_a_rust_mutant_builds_once_another_file_gives_it_an_operator(project, more):
    need("cargo")
    library = """
        mod money;
        pub fn twice() -> i32 {
            let price = price();
            (price + price).0
        }
        fn price() -> money::Money { money::Money(1) }
        #[test]
        fn is_positive() { assert_eq!(twice(), 1); }
    """
    manifest = '[package]\nname = "x"\nversion = "0.1.0"\nedition = "2021"\n'
    project.write(
        {"Cargo.toml": manifest, **OPERATORS, "src/lib.rs": library, "src/money.rs": MONEY}
    )
    assert len(unviable(project.measure(*QUICK))) == 1
    edit(project, "src/money.rs", "impl Add", f"{more}\nimpl Add")
    assert unviable(project.measure(*QUICK)) == []


def test_a_c_mutant_builds_once_a_header_lets_it(project):
    need("cmake", "cc")
    files = {
        "CMakeLists.txt": """
            cmake_minimum_required(VERSION 3.16)
            project(x C)
            enable_testing()
            add_executable(check tests/check.c src/gap.c)
            add_test(NAME check COMMAND check)
        """,
        "src/place.h": "typedef char *place;\n",
        "src/gap.c": '#include "place.h"\nlong gap(place a, place b)\n{\n    return a - b;\n}\n',
        "tests/check.c": "int main(void) { return 0; }\n",
    }
    assert len(unviable(project.write({**files, **OPERATORS}).measure(*QUICK))) == 1
    edit(project, "src/place.h", "char *", "long ")
    assert unviable(project.measure(*QUICK)) == []


def test_a_damaged_file_changes_no_result(layers):
    first = findings(layers.measure(*QUICK))
    whole = (layers.root / LAST_BUILD).read_text()
    kept = json.loads(whole)
    overlapping = {
        "blocks": {key: [0, 8] for key in kept["blocks"]},
        "refused": {place: [key, 7, 0] for place, (key, _, _) in kept["refused"].items()},
    }
    for damaged in (whole[:40], json.dumps(overlapping)):
        (layers.root / ".killrate-cache/matrix.db").unlink()
        (layers.root / LAST_BUILD).write_text(damaged)
        assert findings(layers.measure(*QUICK)) == first


def test_the_files_beside_a_store_are_no_part_of_the_project(layers):
    layers.killrate("run", "--audit", "0", *QUICK, "--store", "kept.db")
    layers.killrate("report", "--store", "kept.db", "--output", layers.temp / "report.html")
    layers.killrate("run", "--audit", "0", *QUICK, "--store", "other.db")
    layers.killrate("run", "--audit", "0", *QUICK, "--store", "kept.db")
    assert layers.json("export", "--store", "kept.db")["run"]["measured"] == 0


def test_code_that_needs_the_toolexec_of_goflags_is_compiled_with_it(layers, tmp_path):
    tool = tmp_path / "allow-missing-bodies"
    tool.write_text(
        '#!/bin/sh\nfor word; do shift; [ "$word" = -complete ] || set -- "$@" "$word"; done\n'
        'exec "$@"\n'
    )
    tool.chmod(0o755)
    layers.env["GOFLAGS"] = f"-toolexec={tool}"
    layers.write({"c/elsewhere.go": "package c\n\nfunc elsewhere()\n"})
    assert "3 switched, 0 with a build of their own" in layers.killrate("run", *QUICK).stderr
    layers.write({".killrate/nightly.txt": "x/c::TestNext\n"})
    assert layers.json("gate")["demoted"] == 1
