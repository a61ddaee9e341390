"""Files and folders as users have them: read-only, large, or saved in another locale."""

import subprocess

import pytest
from drafting import need_sandbox
from harness import KILLRATE


def import_costs(project, *costs):
    rows = [f"t{place};m{place};fail;{cost}" for place, cost in enumerate(costs)]
    project.write({"matrix.csv": "\n".join(["test;mutant;outcome;cost_ms", *rows, ""])})
    return project.killrate("import", "matrix.csv").stderr


@pytest.mark.parametrize(
    ("costs", "meant", "note"),
    [
        (("2.400", "0,5"), [2400, 0.5], "point in cost '2.400' as dividing thousands"),
        (("12.5", "1,078"), [12.5, 1078], "comma in cost '1,078' as dividing thousands"),
        (("2.400", "15"), [2.4, 15], "point in cost '2.400' as decimal"),
        (("1,078", "0,5"), [1.078, 0.5], "comma in cost '1,078' as decimal"),
        (("2.400", "0.5"), [2.4, 0.5], None),
    ],
)
def test_the_other_costs_decide_what_a_mark_means(project, costs, meant, note):
    said = import_costs(project, *costs)
    assert note in said if note else "took the" not in said
    tests = project.export().tests
    assert [tests[name]["cost_ms"] for name in sorted(tests)] == meant


def test_a_stray_byte_in_a_keep_list_spoils_no_id(project):
    project.write({"matrix.csv": "test,mutant,outcome\ncafé,m,fail\nthé,m,pass\n"})
    project.write({"keep.txt": b"# \xa9 us\n" + "café\n".encode()})
    project.killrate("import", "matrix.csv")
    assert project.killrate("prove", "--keep-list", "keep.txt").returncode == 0


def test_a_store_on_a_read_only_mount_is_read(project):
    need_sandbox()
    store = project.root / "50% of?#" / "matrix.db"
    project.write({"matrix.csv": "test,mutant,outcome\nt,m,fail\n"})
    project.killrate("import", "matrix.csv", "--store", store)
    for command in ["rank"], ["why", "t"], ["export"], ["report"], ["select", "--lossless"]:
        command += "--store", store
        done = subprocess.run(
            ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", KILLRATE, *command],
            cwd=project.root,
            env=project.env,
            capture_output=True,
            text=True,
        )
        assert (done.returncode, done.stdout) == (0, project.killrate(*command).stdout), done.stderr


def test_a_large_ignored_folder_is_named_with_a_way_to_leave_it_out(project):
    project.write({".gitignore": "data/\nnode_modules/\n", "a.py": ""}).commit()
    for name in "data/dump", "node_modules/dump":
        project.write({name: ""})
        with (project.root / name).open("wb") as file:
            file.truncate(120_000_000)
    # It is refused before any copy is made.
    command = "run", "--python", "absent"
    said = project.killrate(*command, code=2).stderr
    assert "120 MB that git ignores" in said
    assert "'data/' has 120 MB" in said
    project.write({"data/CACHEDIR.TAG": ""})
    assert "git ignores" not in project.killrate(*command, code=2).stderr
