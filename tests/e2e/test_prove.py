"""prove, import and export, on stored matrices."""

import csv
import json
import re

import pytest
from harness import public_data

MATRIX = """\
test,mutant,outcome,cost_ms
a,m1,fail,1.5
b,m1,error,2
=c,m2,timeout,0.25
é d,m3,pass,40
"""


def saved_forms(text):
    yield text.encode("utf-8-sig")
    yield text.replace("\n", "\r\n").encode()
    yield text.replace("\n", "\r\n").encode("utf-16")
    yield text.encode("cp1252")
    yield ("# note\n\n" + "".join(f"  {line} \n\n" for line in text.splitlines())).encode()


def imported(project, content, name="matrix.csv"):
    project.write({name: content})
    project.killrate("import", name)
    return project.json("export")


def test_lost_kept_and_gap_are_told_apart(project):
    imported(project, MATRIX)
    project.write({"kept": "a\né d\n", "all": "a\nb\n=c\né d\n"})
    proof = project.json("prove", "--keep-list", "kept", code=1)
    assert (proof["kept_tests"], proof["all_tests"], proof["lost"]) == (2, 4, ["m2"])
    assert [(m["finding"], m["full"], m["kept"], m["random_chance"]) for m in proof["mutants"]] == [
        ("kept", 2, 1, pytest.approx(5 / 6, abs=1e-6)),
        ("lost", 1, 0, 0.5),
        ("gap", 0, 0, 0),
    ]
    assert not proof["control"]["beats_chance"]
    assert "narrow mutants are needed" in project.killrate("prove", "--keep-list", "all").stdout
    for form in saved_forms("a\né d\n"):
        project.write({"kept": form})
        assert project.json("prove", "--keep-list", "kept", code=1) == proof


def test_bad_keep_lists_are_refused(project):
    imported(project, "test,mutant,outcome\ntest_total,m,fail\n")
    for content, cause in [("# none\n", "is empty"), ("test_totl\n", "closest: 'test_total'")]:
        project.write({"kept": content})
        assert cause in project.killrate("prove", "--keep-list", "kept", code=2).stderr


def test_a_list_that_select_chose_is_not_praised(project):
    rows = "".join(
        f"t{t},m{t if t < 10 else 0},{'fail' if t < 10 else 'pass'}\n" for t in range(40)
    )
    imported(project, "test,mutant,outcome\n" + rows)
    project.write({"own": "".join(f"t{t}\n" for t in range(11))})
    assert project.json("prove", "--keep-list", "own")["control"]["beats_chance"]
    project.killrate("select", "--count", "10", "-o", "chosen")
    control = project.json("prove", "--keep-list", "chosen")["control"]
    assert not control["beats_chance"]
    assert control["held_out"]["site"]["caught"] < 1


def test_csv_as_people_save_it(project):
    clean = imported(project, MATRIX)
    german = MATRIX.replace(",", ";").replace(".", ",").replace("test;mutant", "Test ; MUTANT")
    for form in [*saved_forms(MATRIX), german, MATRIX.replace(",", "\t"), "sep=;\n" + german]:
        assert imported(project, form) == clean


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", ":1: it is empty"),
        ("test,outcome\n", ":1: the header has no column 'mutant'"),
        (MATRIX + "a,m4", ":6: the record has no outcome"),
        (MATRIX + "a,m4,fail,0,5\n", ":6: the record has 5 fields"),
        (MATRIX + '"a,m4,fail\n', ":6: a quote is never closed"),
        pytest.param("x" * (2 << 20), "longer than 1 MiB", id="long"),
        pytest.param('{"a":' * 1000, "nests more than 64", id="deep"),
        ("<mutations>\n<mutation", ":2: malformed XML"),
    ],
)
def test_a_bad_report_is_refused_and_the_store_stays(project, content, cause):
    before = imported(project, MATRIX)
    project.write({"bad": content})
    assert cause in project.killrate("import", "bad", code=2).stderr
    assert project.json("export") == before


@pytest.mark.parametrize("form", ["csv", "stryker"])
def test_an_export_reads_back(project, form):
    before = imported(project, MATRIX + '"x,""y""\n",m3,unknown,1\n')
    after = imported(project, project.killrate("export", "--format", form).stdout.encode(), "out")
    assert after["tests"] == before["tests"]
    assert [m["cells"] for m in after["mutants"]] == [m["cells"] for m in before["mutants"]]


def test_major(project):
    project.write(
        {
            "out/testMap.csv": "TestNo,TestName\n1,A[m]\n2,B[n]\n",
            "out/killMap.csv": "TestNo,MutantNo\n\n1,1\n2,1,EXC\n",
            "out/kill.csv": "MutantNo,[FAIL | TIME | EXC | LIVE]\n1,FAIL\n2,LIVE\n3,TIME\n",
        }
    )
    assert "no durations" in project.killrate("import", "out").stderr
    matrix = project.export()
    assert matrix.statuses() == {"1": "caught", "2": "survived", "3": "unknown"}
    assert matrix.cells()["1"] == {"A[m]": "fail", "B[n]": "error"}


def test_public_pit_and_stryker_samples(project):
    folder = public_data("samples")
    with (folder / "expected.tsv").open() as table:
        rows = [
            r for r in csv.DictReader(table, delimiter="\t") if r["format"] in ("pit", "stryker")
        ]
    for row in rows:
        if re.search(r"first-killer|^tests=0", row["notes"]) or re.search(
            "bail|v1-all", row["file"]
        ):
            refusal = project.killrate("import", folder / row["file"], code=2).stderr
            assert ("fullMutationMatrix" if row["format"] == "pit" else "disableBail") in refusal
            continue
        project.killrate("import", folder / row["file"])
        catches = project.export().catches()
        assert len(catches) == int(row["total"])
        if "Pending" not in row["mutants_by_status"]:
            assert f"kill_pairs={sum(map(len, catches.values()))};" in row["notes"]


def test_mutations_as_people_save_them(project):
    project.write({"a.txt": "one é\n"})
    entry = {"name": "m", "why": "w", "file": "a.txt", "from": "é", "to": "e"}
    text = json.dumps([entry], indent=1, ensure_ascii=False)
    listings = []
    for form in [text, *saved_forms(text), text.replace("}", "}, // last")]:
        project.write({"m.json": form})
        listings.append(project.json("mutants", "--mutations", "m.json"))
    assert all(listing == listings[0] for listing in listings)


def test_no_mutant_leaves_the_project(project):
    outside = project.root.parent / "outside.txt"
    outside.write_text("one\n")
    (project.root / "link.txt").symlink_to(outside)
    for path in ["../outside.txt", str(outside), "link.txt"]:
        project.write({"p/m.patch": f"--- {path}\n+++ {path}\n@@ -1 +1 @@\n-one\n+two\n"})
        for corpus in [project.mutations(path, m=("one", "two")), ("--patches", "p")]:
            assert "outside the project" in project.killrate("mutants", *corpus, code=2).stderr


def test_a_patch_lands_on_moved_crlf_lines_but_never_by_guess(project):
    patch = "--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n x\n-y\n+z\n"
    project.write({"a.txt": b"new\r\nx\r\ny\r\n", "p/m.diff": patch})
    [edit] = project.json("mutants", "--patches", "p")["mutants"][0]["edits"]
    assert (edit["line"], edit["start"], edit["end"], edit["text"]) == (3, 8, 9, "z")
    project.write({"a.txt": "new\nx\ny\nx\ny\n"})
    assert "2 other places" in project.killrate("mutants", "--patches", "p", code=2).stderr
