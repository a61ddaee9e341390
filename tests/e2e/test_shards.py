"""--shard and merge."""

from harness import Matrix
from shop import FILES, QUICK, edit, findings


def test_three_shards_merged_equal_one_run(project):
    project.write(FILES)
    sizes = []
    for shard in (1, 2, 3):
        store = ("--store", f"shard-{shard}.db")
        project.killrate("run", *QUICK, "--shard", f"{shard}/3", *store)
        part = Matrix(project.json("export", *store))
        sizes.append(len(part.mutants))
        assert "TAUTOLOGY" not in part.verdicts().values()
        project.write({f"job-{shard}.out": "what a CI job leaves behind"})
    assert max(sizes) - min(sizes) <= 1

    assert "shard 2/3 is missing" in refusal(project, "shard-3.db", "shard-1.db")
    assert "given twice" in refusal(project, "shard-1.db", "shard-1.db")
    assert "does not exist" in refusal(project, "shard-1.db", "shard-9.db")
    assert "not killrate's" in refusal(project, "prices.py")

    project.killrate("merge", "shard-3.db", "shard-1.db", "shard-2.db")
    merged = project.export()
    assert project.measure(*QUICK).run["measured"] == 0
    assert findings(merged) == findings(project.measure(*QUICK, "--fresh"))
    assert "not a shard" in refusal(project, ".killrate-cache/matrix.db")

    all_three = ("shard-1.db", "shard-2.db", "shard-3.db")
    second = ("run", *QUICK, "--shard", "2/3", "--store", "shard-2.db")
    project.killrate(*second, "--sample", "6")
    assert "different corpus" in refusal(project, *all_three)
    edit(project, "cases.txt", "3 4 14", "1 1 3")
    project.killrate(*second)
    assert "different code: 'cases.txt'" in refusal(project, *all_three)


def refusal(project, *stores):
    return project.killrate("merge", *stores, code=2).stderr


def test_bad_shard_is_refused(project):
    project.write(FILES)
    for text in ("0/3", "4/3", "2", "1/2x", "-1/-1"):
        assert "--shard cannot be" in project.killrate("run", "--shard", text, code=2).stderr
