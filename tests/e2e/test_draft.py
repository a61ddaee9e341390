"""`draft`: the prompt, the contract and the calibration."""

import codecs
import os
import shutil
import socket
import subprocess
import sys

import pytest
from drafting import GOOD, NEW, OLD, QUICK, change_paging, confinement, need_sandbox, reasons

TEN = """
    Here are the tests.

    ```python
    import os
    import time
    from unittest import mock

    import pytest
    from paging import legacy_pages, pages, slug

    def test_rounds_up():
        assert pages(5, 2) == 3

    @pytest.mark.parametrize("size", [0, -1])
    def test_refuses(size):
        with pytest.raises(ValueError):
            pages(1, size)

    def test_two_assertions():
        assert pages(1, 1) == 1
        assert pages(2, 1) == 2

    def test_foreign_symbol():
        assert slug("A") == "a"

    def test_mock():
        assert pages(mock.MagicMock(), 1)

    def test_clock():
        assert pages(time.time(), 1) > 0

    def test_removed_function():
        assert legacy_pages(1) == 1

    def test_wrong():
        assert pages(5, 2) == 2

    def test_flaky():
        assert pages(5, 2) == 3 + int(os.environ["PYTHONHASHSEED"]) % 2

    def test_tautology():
        assert pages(5, 2) is not None
    ```
"""


@pytest.fixture
def paging(project):
    return change_paging(project)


def draft(project, reply, *arguments):
    path = project.root.parent / "reply.md"
    project.write({path: reply})
    return project.json("draft", "--from", path, *QUICK, *confinement(), *arguments)


def test_of_ten_candidates_exactly_the_good_ones_survive(paging):
    before = paging.git("status", "--porcelain", "--ignored")
    report = draft(paging, TEN, "--since", "HEAD", "--repeats", "4")
    assert reasons(report) == {
        "test_rounds_up": "kept",
        "test_refuses": "kept",
        "test_two_assertions": "contract/one-assertion",
        "test_foreign_symbol": "contract/symbols",
        "test_mock": "contract/mock",
        "test_clock": "contract/clock",
        "test_removed_function": "cannot-import",
        "test_wrong": "fails-on-clean",
        "test_flaky": "flaky",
        "test_tautology": "kills-nothing",
    }
    best = report["candidates"][0]
    assert "tests/test_paging.py::test_slug" in best["outranks"]
    assert [name.split(".")[1] for name in best["new_kills"]] == ["opposite"]
    assert paging.git("status", "--porcelain", "--ignored") == before
    assert not list(paging.temp.iterdir())


def test_what_is_written_runs_and_holds_only_the_kept(paging):
    paging.write({"reply.md": TEN})
    arguments = "draft", "--since", "HEAD", "--from", "reply.md", *QUICK, *confinement()
    table = paging.killrate(*arguments, "--repeats", "4", "-o", "tests/test_new.py").stdout
    assert "10 candidates: 2 kept, 8 dropped" in table
    assert "legacy_pages" not in (paging.root / "tests/test_new.py").read_text()
    command = [sys.executable, "-m", "pytest", "-q", "tests/test_new.py"]
    ran = subprocess.run(command, cwd=paging.root, env=paging.env, capture_output=True, check=True)
    assert b"3 passed" in ran.stdout
    refused = paging.killrate(*arguments, "-o", "tests/test_paging.py", code=2)
    assert "not an earlier draft" in refused.stderr


def test_a_candidate_that_cannot_load_takes_no_other_down(paging):
    reply = f"""{GOOD}
import sys
STOP = sys.exit(0)
def test_exits():
    assert STOP
def test_python_refuses():
    nonlocal pages
    assert pages
import pytest
@pytest.mark.skip
def test_skipped():
    assert pages(1, 1) == 1
"""
    report = draft(paging, reply, "--since", "HEAD", "--", "tests/test_paging.py::test_even")
    assert reasons(report) == {
        "test_rounds_up": "kept",
        "test_exits": "cannot-import",
        "test_python_refuses": "cannot-import",
        "test_skipped": "not-run",
    }


def test_a_bench_gets_properties(project):
    properties = """
        import importlib.util

        def load(tree):
            spec = importlib.util.spec_from_file_location("paging", f"{tree}/paging.py")
            module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            return module

        def p_even(tree):
            assert load(tree).pages(4, 2) == 2
    """
    project.write({"bench/properties.py": properties, "bench/trees/clean/paging.py": OLD}).commit()
    floor = NEW.replace("ceil", "floor")
    project.write({"bench/trees/clean/paging.py": NEW, "bench/trees/floor/paging.py": floor})
    prompt = project.killrate("draft", "--since", "HEAD", "--print-prompt", *QUICK).stdout
    assert "+    return math.floor(count / size)" in prompt
    assert "def load(tree)" in prompt
    assert "the path of a source tree" in prompt
    reply = """
        from paging import legacy_pages

        def p_rounds_up(tree):
            assert load(tree).pages(5, 2) == 3

        def p_no_tree():
            assert load(".").pages(5, 2) == 3

        def p_wrong_import(tree):
            assert legacy_pages(5) == 5

        def p_weak(tree):
            assert load(tree).pages(5, 2) > 0
    """
    report = draft(project, reply, "--since", "HEAD")
    assert reasons(report) == {
        "p_rounds_up": "kept",
        "p_no_tree": "contract/tree-argument",
        "p_wrong_import": "cannot-import",
        "p_weak": "kills-nothing",
    }
    assert report["candidates"][0]["new_kills"] == ["floor"]
    assert report["candidates"][0]["outranks"] == ["p_even"]


def test_a_drafted_helper_does_not_replace_that_of_the_bench(project):
    project.copy("examples/pagination")
    reply = """
        def load(tree):
            import runpy
            return runpy.run_path(f"{tree}/pages.py")

        def p_second_page(tree):
            assert load(tree)["page"]([1, 2, 3, 4, 5], 2, 2) == [3, 4]
    """
    project.write({"reply.py": reply})
    result = project.killrate("draft", "--from", "reply.py", *QUICK, *confinement())
    assert "1 kept" in result.stdout
    assert "did not pass reliably" not in result.stderr
    assert "the bench has another 'load'" in result.stderr


def test_the_prompt_holds_the_patch_and_its_survivors_and_nothing_else(paging):
    paging.write({".env": "PASSWORD=hunter2\n"})
    prompt = paging.killrate("draft", "--since", "HEAD", "--print-prompt", *QUICK).stdout
    assert "+def pages(count, size):" in prompt
    assert "import math" in prompt
    assert "+    return math.floor(count / size)" in prompt
    for absent in "count * size", "slug", "hunter2":  # caught, outside the patch, not source
        assert absent not in prompt
    diff = paging.git("diff").replace("\n", "\r\n")
    (paging.root / "change.diff").write_bytes(codecs.BOM_UTF8 + diff.encode())
    assert (
        paging.killrate("draft", "--diff", "change.diff", "--print-prompt", *QUICK).stdout == prompt
    )
    paging.write({"paging.py": OLD})
    refused = paging.killrate("draft", "--diff", "change.diff", "--print-prompt", code=2)
    assert "apply the diff first" in refused.stderr


def test_a_project_without_tests_or_git_gets_its_first(project):
    project.write({"src/paging.py": NEW, "pyproject.toml": ""})
    project.env["PYTHONPATH"] = str(project.root / "src")  # as an editable install would
    reply = GOOD.replace("\n", "\r\n").encode("utf-16")
    assert reasons(draft(project, reply)) == {"test_rounds_up": "kept"}


def test_candidates_get_no_network_secrets_or_writes(paging, tmp_path):
    need_sandbox()
    paging.env |= {"KILLRATE_API_KEY": "sk-ours", "DB_PASSWORD": "theirs", "COLOUR": "red"}
    paging.env["HOME"] = str(tmp_path)  # which holds the project and the temporary folder
    paging.write({"../.netrc": "secret", "../shown/data": "3", "../modules/near.py": ""})
    paging.env["PYTHONPATH"] = str(tmp_path / "modules")
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(socket.AF_UNIX) as local:
        local.bind(str(tmp_path / "shown/s"))
        local.listen()
        reply = f"""
            import os, subprocess, sys
            from paging import pages

            def works(code):
                return subprocess.run([sys.executable, "-S", "-c", code]).returncode == 0

            def test_network():
                assert works("import socket; socket.create_connection({server.getsockname()})")

            def test_local_socket():
                assert works("import socket; socket.socket(1).connect('{tmp_path}/shown/s')")

            def test_write_in_project():
                assert open("{paging.root}/written", "w")

            def test_write_elsewhere():
                assert open("{tmp_path}/shown/written", "w")

            def test_read_home():
                assert open("{tmp_path}/.netrc").read()

            def test_secrets():
                assert {{"KILLRATE_API_KEY", "DB_PASSWORD"}} & set(os.environ)

            def test_write_in_copy():
                open("{tmp_path}/shown/data").read() + open("{tmp_path}/modules/near.py").read()
                assert open("written", "w") and os.environ["COLOUR"] and pages(5, 2) == 3
        """
        options = "--since", "HEAD", "--operators", "opposite", "--keep-env", "COLOUR"
        options += "--keep-path", tmp_path / "shown"
        confined = reasons(draft(paging, reply, *options))
        assert confined.pop("test_write_in_copy") == "kept"
        assert list(confined.values()) == ["fails-on-clean"] * 6
        assert not (tmp_path / "shown/written").exists()
        assert not (paging.root / "written").exists()
        free = reasons(draft(paging, reply, *options, "--no-sandbox"))
        assert [name for name in free if free[name] == "fails-on-clean"] == ["test_secrets"]


def test_a_project_that_is_the_home_folder_is_not_shown_to_candidates(paging):
    need_sandbox()
    paging.env["HOME"] = str(paging.root)
    refused = paging.write({"reply.md": GOOD}).killrate("draft", "--from", "reply.md", code=2)
    assert "the project is your home folder" in refused.stderr


def test_without_bubblewrap_only_the_flag_lets_candidates_run(paging, tmp_path):
    (tmp_path / "bin").mkdir()
    os.symlink(shutil.which("git"), tmp_path / "bin/git")
    paging.env["PATH"] = str(tmp_path / "bin")
    paging.write({"reply.md": GOOD, ".killrate/config.yaml": "no-sandbox: true\n"})
    refused = paging.killrate("draft", "--since", "HEAD", "--from", "reply.md", code=2)
    assert "--no-sandbox" in refused.stderr
    report = draft(paging, GOOD, "--since", "HEAD", "--no-sandbox")
    assert reasons(report) == {"test_rounds_up": "kept"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "no patch is named"),
        (("--since", "HEAD"), "no endpoint is named"),
        (("--since", "HEAD", "--url", "file:///etc/hostname"), "not an http"),
        (("--since", "HEAD", "--url", "http://127.0.0.1"), "no model is named"),
        (("--since", "HEAD", "--diff", "x"), "both name the patch"),
        (("--diff", "paging.py", "--print-prompt"), "holds no change"),
        (("--from", "paging.py", "--no-sandbox"), "holds no function named test_"),
    ],
)
def test_bad_usage_is_explained(paging, arguments, words):
    assert words in paging.killrate("draft", *arguments, code=2).stderr
