"""A project with an uncommitted change, for the tests of `draft`."""

import functools
import shutil
import subprocess
import textwrap

import pytest

OLD = textwrap.dedent("""\
    import math


    def slug(title):
        return title.lower()


    LIMIT = 100
    FIRST = 1
    STEP = 1


    def legacy_pages(count):
        return count
""")
NEW = OLD.split("def legacy_pages")[0] + textwrap.dedent("""\
    def pages(count, size):
        if size <= 0:
            raise ValueError("size")
        return math.ceil(count / size)
""")
GOOD = "from paging import pages\n\ndef test_rounds_up():\n    assert pages(5, 2) == 3\n"
QUICK = "--repeats", "2", "--audit", "0", "--jobs", "1"


def change_paging(project):
    tests = """
        import paging

        def test_slug():
            assert paging.slug("A") == "a"

        def test_even():
            assert paging.pages(4, 2) == 2
    """
    project.write({"paging.py": OLD, "pytest.ini": "[pytest]\npythonpath = .\n"}).commit()
    return project.write({"paging.py": NEW, "tests/test_paging.py": tests})


@functools.cache
def has_sandbox():
    probe = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    return shutil.which("bwrap") and subprocess.run(probe, check=False).returncode == 0


def need_sandbox():
    if not has_sandbox():
        pytest.skip("needs bubblewrap and user namespaces; ./dev test --all installs the first")


def confinement():
    """The options that let a draft run on this machine."""
    return () if has_sandbox() else ("--no-sandbox",)


def reasons(report):
    """Each candidate's fate: "kept", or its reason with the broken rule after a slash."""
    return {
        entry["name"]: "/".join(filter(None, (entry["reason"], entry["rule"]))) or "kept"
        for entry in report["candidates"]
    }
