"""What Rust builds take from earlier ones, and that it changes no result."""

import os
import shutil
import subprocess

import pytest
from gating import append
from harness import need
from test_compiled_tools import CRATE

pytestmark = pytest.mark.heavy

BUILD_SCRIPT = """
    use std::io::Write;
    fn main() {{
        println!("cargo:rerun-if-env-changed=DOZEN");
        println!("cargo:rustc-env=DOZEN={{}}", std::env::var("DOZEN").unwrap_or("12".into()));
        let log = std::fs::File::options().create(true).append(true).open("{}");
        writeln!(log.unwrap(), "built").unwrap();
    }}
"""
LIBRARY = """
    /// ```
    /// assert_eq!(eggs::count(2), {total});
    /// ```
    pub fn count(boxes: u32) -> u32 {{ boxes * units::dozen() + {spare} }}
    pub mod other;
"""
OTHER = """
    pub fn odd(n: u32) -> bool { n % 2 == 1 }
    #[test] fn three() { assert!(odd(3)); }
"""


class Eggs:
    """A crate with one dependency, whose build script notes each of its runs."""

    def __init__(self, project):
        need("cargo")
        self.project, self.log = project, project.temp / "builds"
        for name in ("CARGO_INCREMENTAL", "CARGO_TARGET_DIR"):
            project.env.pop(name, None)
        units = self.publish("units", 'pub fn dozen() -> u32 { env!("DOZEN").parse().unwrap() }')
        (units / "build.rs").write_text(BUILD_SCRIPT.format(self.log))
        sources = f"""
            [source]
            crates-io.replace-with = "crates"
            crates.directory = "{units.parent}"
        """
        manifest = CRATE("eggs") + '[dependencies]\nunits = "0.3"\n'
        files = {"Cargo.toml": manifest, ".cargo/config.toml": sources, "src/other.rs": OTHER}
        project.write({**files, ".gitignore": "target\n"})
        self.write_library(spare=1)

    def publish(self, name, library):
        folder = self.project.temp / "crates" / name
        (folder / "src").mkdir(parents=True)
        (folder / ".cargo-checksum.json").write_text('{"files": {}}')
        (folder / "Cargo.toml").write_text(CRATE(name))
        (folder / "src/lib.rs").write_text(library)
        return folder

    def write_library(self, spare, dozen=12):
        self.project.write({"src/lib.rs": LIBRARY.format(total=2 * dozen + spare, spare=spare)})
        os.utime(self.project.root / "src/lib.rs", (1e9, 1e9))  # to cargo, it has not changed

    def cargo(self, command, **variables):
        env = {**self.project.env, **variables}
        subprocess.run(["cargo", command], cwd=self.project.root, env=env, check=True)

    def users_files(self):
        paths = (self.project.root / "target").rglob("*")
        return {path: path.read_bytes() for path in paths if path.is_file()}

    def builds(self):
        return len(self.log.read_text().split())

    def check_run(self):
        options = ("--operators", "number", "--audit", "6", "--repeats", "2", "--jobs", "1")
        matrix = self.project.measure(*options)
        assert set(matrix.verdicts().values()) == {"KEEP"}
        assert set(matrix.statuses().values()) == {"caught"}
        assert matrix.run["audited"] == 6 and not matrix.run["audit_disagreed"]


@pytest.fixture
def eggs(project):
    return Eggs(project)


def test_a_dependency_is_compiled_once_for_all_builds_and_runs(eggs):
    eggs.check_run()
    eggs.write_library(spare=2)
    eggs.check_run()
    assert eggs.builds() == 1
    eggs.cargo("test")
    eggs.project.killrate("run", "--fresh", "--sample", "1", "--audit", "0")
    assert not (eggs.project.root / ".killrate-cache/cargo/target").exists()


def test_a_dependency_that_the_user_has_compiled_serves_run_and_admit(eggs):
    eggs.cargo("test")
    before = eggs.users_files()
    eggs.write_library(spare=2)
    eggs.project.commit()
    eggs.project.write({"src/other.rs": OTHER + "    #[test] fn five() { assert!(odd(5)); }"})
    admitted = eggs.project.json("admit", "--since", "HEAD", "--max-time", "5m")
    assert [test["id"] for test in admitted["tests"]] == ["src/lib.rs::other::five"]
    eggs.check_run()
    assert eggs.builds() == 1
    assert eggs.users_files() == before


def test_a_dependency_that_is_compiled_again_leaves_the_users_as_it_was(eggs):
    eggs.cargo("test")
    before = eggs.users_files()
    eggs.project.env["DOZEN"] = "13"
    eggs.write_library(spare=1, dozen=13)
    eggs.check_run()
    assert eggs.users_files() == before
    shutil.rmtree(eggs.project.root / "target")
    eggs.write_library(spare=2, dozen=13)
    eggs.check_run()


def test_what_is_kept_does_not_change_with_the_users_next_build(eggs):
    eggs.publish("other", "")
    append(eggs.project, "Cargo.toml", '[dev-dependencies]\nother = "0.3"\n')
    eggs.cargo("build")
    eggs.check_run()
    eggs.cargo("build", DOZEN="13")
    eggs.write_library(spare=2)
    eggs.check_run()
    assert eggs.builds() == 2


@pytest.mark.parametrize("part", ["c0", "s0", "w0", "s0/doctests-eggs"])
def test_the_compilers_cache_is_kept_and_a_spoilt_one_fails_no_run(eggs, part):
    eggs.check_run()
    objects = list((eggs.project.root / ".killrate-cache/cargo/incremental" / part).rglob("*.o"))
    assert objects
    for path in objects:
        path.write_text("spoilt")
    eggs.write_library(spare=2)
    eggs.check_run()


def test_a_function_whose_copies_overflow_a_build_scripts_stack_spoils_no_other(project):
    need("cargo")
    steps = "".join(f".with(n + {n})" for n in range(150))
    project.write(
        {
            "Cargo.toml": CRATE("x"),
            "build.rs": 'include!("src/chain.rs");\nfn main() { chain(1); }\n',
            "src/chain.rs": f"""
                pub struct Large([u8; 1000]);
                impl Large {{ fn with(self, _: u32) -> Large {{ self }} }}
                pub fn chain(n: u32) -> Large {{ Large([0; 1000]){steps} }}
            """,
            "src/lib.rs": """
                pub mod chain;
                pub fn total(a: i32) -> i32 { a + 1 }
                #[test] fn adds() { assert_eq!(total(1), 2); }
            """,
        }
    )
    run = project.killrate("run", "--quick", "--operators", "binary")
    assert "1 switched, 150 with a build of their own" in run.stderr


def test_cargos_temporary_folder_is_empty_for_each_cell_and_serves_one_at_a_time(project):
    need("cargo")
    test = """
        #[test] fn NAME() {
            let mark = concat!(env!("CARGO_TARGET_TMPDIR"), "/NAME");
            std::fs::create_dir(mark).unwrap();
            std::thread::sleep(std::time::Duration::from_millis(20));
            assert!(std::path::Path::new(mark).exists());
            CHECK
        }
    """
    checks = {"strong": "assert_eq!(x::total(3), 24);", "hollow": "x::total(3);"}
    project.write(
        {
            "Cargo.toml": CRATE("x"),
            "src/lib.rs": "pub fn total(a: i32) -> i32 { (a + 1) * 7 - (a - 1) * 2 }\n",
            "tests/a.rs": "".join(
                test.replace("NAME", name).replace("CHECK", check) for name, check in checks.items()
            ),
        }
    )
    matrix = project.measure("--jobs", 2)
    assert matrix.verdicts() == {"tests/a.rs::strong": "KEEP", "tests/a.rs::hollow": "TAUTOLOGY"}
    assert matrix.run["jobs"] == 2


def test_a_copy_that_loses_its_value_condemns_no_other_mutant(project):
    need("cargo")
    code = """
        pub fn fail(n: i32) -> ! {
            println!("failed");
            drop(n + 1);
            drop(n * 2);
            std::process::exit(n - 3);
        }
        pub fn total(n: i32) -> i32 { if n < 0 { fail(n) } n + 1 }
        #[test] fn adds() { assert_eq!(total(1), 2); }
    """
    matrix = project.write({"Cargo.toml": CRATE("x"), "src/lib.rs": code}).measure("--audit", 0)
    unviable = [m for m in matrix.mutants.values() if m["status"] == "unviable"]
    assert [(m["operator"], m["edits"][0]["line"]) for m in unviable] == [("remove-call", 5)]
