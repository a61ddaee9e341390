"""--history and `mutants --save`."""

import shutil
import textwrap

import pytest
from harness import Project

SHOP = textwrap.dedent('''\
    """Prices."""


    def is_adult(age):
        """Whether the customer may order."""
        years = int(age)
        return years > 18


    def pages(count, size):
        """How many pages the items fill."""
        whole = count // size
        return whole


    def tax(price):
        """The tax on a price."""
        rate = 21
        return price * rate // 10


    def label(name):
        """The name as it is printed."""
        text = name
        return text.upper()
''')
TESTS = """
    import shop

    def test_adult():
        assert shop.is_adult(18)

    def test_pages():
        assert shop.pages(5, 2) == 3
"""


def edit(project, old, new, message, file="shop.py"):
    """Commits one replacement, and returns the id of its history mutant."""
    path = project.root / file
    assert path.read_bytes().count(old.encode()) == 1
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
    project.commit(message)
    return project.git("rev-parse", "HEAD")[:12]


def listed(project, *arguments):
    return {mutant["id"]: mutant for mutant in project.json("mutants", *arguments)["mutants"]}


def mutated(project, mutant):
    """The content of the one file that the mutant edits."""
    content = (project.root / mutant["edits"][0]["file"]).read_bytes()
    for change in reversed(mutant["edits"]):
        content = content[: change["start"]] + change["text"].encode() + content[change["end"] :]
    return content


@pytest.fixture
def shop(project):
    project.write({"shop.py": SHOP, "test_shop.py": TESTS, "pytest.ini": "[pytest]\n"})
    project.commit("Start, with every bug")
    return project


def test_each_kind_of_fix_gets_its_status(shop):
    moved = edit(shop, "return whole", "return whole + (count % size > 0)", "Fix the last page")
    stale = edit(shop, "rate // 10", "rate // 100", "fix: tax was ten times too high")
    edit(shop, "price * rate // 100", "round(price * rate / 100)", "Round the tax")
    edit(shop, '"""Prices."""\n', '"""Prices."""\n\nA = 1\nB = 2\nC = 3\n', "Add a prefix table")
    tests = edit(shop, "(5, 2) == 3", "(7, 2) == 4", "Fix a test", "test_shop.py")
    shop.git("checkout", "-q", "-b", "fix-label")
    merged = edit(shop, "text = name", "text = name.strip()", "Trim labels\n\nFixes #12")
    shop.git("checkout", "-q", "main")
    comment = edit(shop, "may order", "may buy", "Fix a docstring")
    shop.git("merge", "-q", "--no-ff", "-m", "Merge branch 'fix-label'", "fix-label")
    clean = edit(shop, "years > 18", "years >= 18", "Bugfix: 18 is adult")

    output = shop.killrate("run", "--history", "20", "--audit", "0").stdout
    matrix = shop.export()
    assert matrix.statuses() == {
        clean: "caught",
        moved: "caught",
        merged: "unreached",
        stale: "unviable",
        tests: "unviable",
        comment: "unviable",
    }
    assert matrix.catches()[moved] == ["test_shop.py::test_pages"]
    assert {mutant["class"] for mutant in matrix.mutants.values()} == {"regression"}
    assert "does not apply" in matrix.mutants[stale]["reason"]
    assert "only tests" in matrix.mutants[tests]["reason"]
    assert "only comments" in matrix.mutants[comment]["reason"]
    assert "history: 6 fixes found, 3 applied, 2 caught" in output
    assert f"{moved}  caught     Fix the last page" in output
    assert list(listed(shop, "--history", "1")) == [clean]


def test_only_the_source_part_is_reversed_and_renames_are_followed(shop):
    shop.write({"NEWS.md": "fixed\n", "test_more.py": "def test_more(): pass\n"})
    fix = edit(shop, "years > 18", "years >= 18", "Fix the age limit")
    shop.git("mv", "shop.py", "store.py")
    shop.commit("Rename")
    (shop.root / "my pkg").mkdir()
    shop.git("mv", "store.py", "my pkg/prüfen.py")
    mutant = listed(shop, "--history", "5")[fix]
    assert {change["file"] for change in mutant["edits"]} == {"my pkg/prüfen.py"}
    assert mutated(shop, mutant).decode() == SHOP


def test_a_reversal_that_does_not_compile_is_unviable(shop):
    edit(shop, "years > 18", "years > > 18", "Tidy")
    broken = edit(shop, "years > > 18", "years >= 18", "Fix a syntax error")
    sound = edit(shop, "return whole", "return whole + (count % size > 0)", "Fix the last page")
    assert shop.measure("--history", "5").statuses() == {broken: "unviable", sound: "caught"}


def test_a_change_of_indentation_is_a_change_of_code(shop):
    edit(
        shop, "    text = name\n", "    if name:\n        name += '!'\n        text = name\n", "Add"
    )
    fix = edit(shop, "        text = name\n", "    text = name\n", "Fix empty labels")
    assert listed(shop, "--history", "5")[fix]["reason"] is None


def test_a_fix_that_was_made_twice_is_one_mutant(shop):
    first = edit(shop, "years > 18", "years >= 18", "Fix the age limit")
    edit(shop, "years >= 18", "years > 18", "Undo")
    second = edit(shop, "years > 18", "years >= 18", "Fix it again")
    assert listed(shop, "--history", "5")[first]["reason"] == f"it gives the same code as {second}"


def test_the_pattern_can_be_changed(shop):
    ticket = edit(shop, "years > 18", "years >= 18", "SHOP-7 age limit, with a fixture")
    assert "--fix-pattern" in shop.killrate("mutants", "--history", "5", code=2).stderr
    assert list(listed(shop, "--history", "5", "--fix-pattern", "^shop-[0-9]+")) == [ticket]
    shop.write({".killrate/config.yaml": "fix-pattern: ^SHOP-\nhistory: 5\n"})
    assert list(listed(shop)) == [ticket]
    assert "regular expression" in shop.killrate("mutants", "--fix-pattern", "(", code=2).stderr


def test_a_project_below_the_git_root_sees_only_its_own_fixes(project):
    project.write({"a/shop.py": SHOP, "a/pytest.ini": "", "b/shop.py": SHOP}).commit()
    ours = edit(project, "years > 18", "years >= 18", "Fix a", "a/shop.py")
    edit(project, "years > 18", "years >= 18", "Fix b", "b/shop.py")
    mutants = listed(project, "--history", "5", "-C", "a")
    assert {name: m["edits"][0]["file"] for name, m in mutants.items()} == {ours: "shop.py"}


def test_missing_history_is_explained(shop, tmp_path):
    edit(shop, "years > 18", "years >= 18", "Fix the age limit")
    edit(shop, "return whole", "return whole + 1", "Fix the last page")
    for depth, code in (1, 2), (2, 0):
        clone = Project(tmp_path / f"clone{depth}")
        clone.git("clone", "-q", f"--depth={depth}", shop.root.as_uri(), ".")
        message = clone.killrate("mutants", "--history", "5", code=code).stderr
        assert "shallow clone" in message
        assert "git fetch --unshallow" in message
    bare = Project(tmp_path / "bare").write({"shop.py": SHOP})
    assert "not in a git repository" in bare.killrate("mutants", "--history", "5", code=2).stderr
    bare.git("init", "-q")
    assert "no commits" in bare.killrate("mutants", "--history", "5", code=2).stderr


@pytest.mark.parametrize("source", [SHOP, SHOP.replace("\n", "\r\n"), SHOP.rstrip()])
def test_every_saved_patch_gives_the_code_of_its_mutant(project, source):
    project.write({"my shop.py": source.encode()}).commit()
    before = listed(project)
    project.killrate("mutants", *(f"--save={name}" for name in before))
    after = listed(project)
    assert after.keys() == before.keys()
    assert len(before) > 15
    for name, mutant in before.items():
        expected = mutated(project, mutant)
        assert mutated(project, after[name]) == expected
        for key in "class", "blunt":
            assert after[name][key] == mutant[key]
        project.git("apply", f".killrate/mutants/{name}.patch")
        assert (project.root / "my shop.py").read_bytes() == expected
        (project.root / "my shop.py").write_bytes(source.encode())


def test_a_saved_fix_outlasts_the_history(shop):
    shop.write({"shop.py": SHOP.replace("rate // 10", "rate // 100")})
    fix = edit(shop, "years > 18", "years >= 18", "Fix two things")
    for _ in range(2):
        saved = shop.json("mutants", "--save", fix[:8])["saved"]
        assert saved == [f".killrate/mutants/{fix}.patch"]
    assert len(listed(shop, "--history", "1", "--generate")) == len(listed(shop))
    shutil.rmtree(shop.root / ".git")
    mutant = listed(shop)[fix]
    assert mutant["class"] == "regression"
    assert mutated(shop, mutant).decode() == SHOP


def test_a_save_that_is_refused_writes_nothing(shop):
    tests = edit(shop, "(5, 2) == 3", "(7, 2) == 4", "Fix a test", "test_shop.py")
    good = next(iter(listed(shop)))
    for name, words in (good + "x", f"did you mean {good}"), (tests, "only tests"):
        assert words in shop.killrate("mutants", "--save", good, "--save", name, code=2).stderr
    assert not (shop.root / ".killrate").exists()
