"""Runs the real binary on small projects."""

import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
KILLRATE = os.environ.get("KILLRATE", str(REPOSITORY / "build" / "killrate"))
CATCHES = {"fail", "timeout", "error", "crash", "memory", "load-error"}


def skip_for_lack_of(missing):
    if missing:
        pytest.skip(f"needs {', '.join(missing)}; ./dev test --all installs it")


def need(*programs):
    """Skips the test unless the programs are installed."""
    skip_for_lack_of([program for program in programs if not shutil.which(program)])


def need_build_tool(request, program):
    """As `need`. Maven comes with its fixture."""
    need(program)
    if program == "mvn":
        request.getfixturevalue("maven")


@functools.cache
def cmake_finds(package):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.16)\nproject(probe CXX)\n"
            f"find_package({package} REQUIRED)\n"
        )
        return subprocess.run(["cmake", "."], cwd=folder, capture_output=True).returncode == 0


def need_libraries(*packages):
    """Skips the test unless CMake finds the packages."""
    skip_for_lack_of([package for package in packages if not cmake_finds(package)])


def node_modules():
    """The folder with the JavaScript test runners, or a skip. Another one tries other versions."""
    folder = Path(os.environ.get("KILLRATE_NODE_MODULES", REPOSITORY / "build/node/node_modules"))
    if not folder.is_dir():
        pytest.skip("needs the JavaScript test runners; ./dev test --all installs them")
    return folder


def public_data(name):
    """A data set's folder below KILLRATE_DATA (default: ../shared), or a skip."""
    folder = Path(os.environ.get("KILLRATE_DATA", REPOSITORY.parent / "shared")) / name
    if not folder.is_dir():
        pytest.skip(f"the public data '{name}' is absent; set KILLRATE_DATA to its parent")
    return folder


class Matrix:
    """The output of `export --format json`."""

    def __init__(self, document):
        self.tests = {test["id"]: test for test in document["tests"]}
        self.mutants = {mutant["id"]: mutant for mutant in document["mutants"]}
        self.run = document["run"]

    def verdicts(self):
        """Each test's verdict, with its reason after a slash if it has one."""
        return {
            name: test["verdict"] + (f"/{test['reason']}" if test["reason"] else "")
            for name, test in self.tests.items()
        }

    def statuses(self):
        return {name: mutant["status"] for name, mutant in self.mutants.items()}

    def cells(self):
        return {name: mutant["cells"] for name, mutant in self.mutants.items()}

    def catches(self):
        return {
            name: sorted(test for test, outcome in cells.items() if outcome in CATCHES)
            for name, cells in self.cells().items()
        }


class Project:
    def __init__(self, root):
        self.root = root
        self.temp = root.parent / f"{root.name}-temp"
        root.mkdir(parents=True)
        self.temp.mkdir()
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("PYTEST_", "GITHUB_", "GIT_"))
        }
        self.env = {
            **inherited,
            "TMPDIR": str(self.temp),
            "VIRTUAL_ENV": os.environ.get("KILLRATE_TEST_VENV", sys.prefix),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",  # for speed; tests of plugins remove it
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_AUTHOR_NAME": "tester",
            "GIT_AUTHOR_EMAIL": "tester@example.invalid",
            "GIT_COMMITTER_NAME": "tester",
            "GIT_COMMITTER_EMAIL": "tester@example.invalid",
        }

    def write(self, files):
        """Writes {path: content}. Text is dedented; bytes are written as they are."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = textwrap.dedent(content).lstrip("\n").encode()
            path.write_bytes(content)
        return self

    def copy(self, folder):
        """Copies in a folder of this repository."""
        litter = shutil.ignore_patterns(".killrate-cache", "__pycache__")
        shutil.copytree(
            REPOSITORY / folder, self.root, dirs_exist_ok=True, symlinks=True, ignore=litter
        )
        return self

    def mutations(self, file, **changes):
        """Writes name=(from, to) replacements in `file`, and returns the options that name them."""
        entries = [
            {"name": name, "why": "planted", "file": file, "from": old, "to": new}
            for name, (old, new) in changes.items()
        ]
        (self.root / "mutations.json").write_text(json.dumps(entries))
        return "--mutations", "mutations.json"

    def git(self, *arguments):
        return subprocess.run(
            ["git", *arguments],
            cwd=self.root,
            env=self.env,
            check=True,
            capture_output=True,
            text=True,
        ).stdout

    def commit(self, message="change"):
        """Commits everything, making the repository first if need be."""
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def start(self, *arguments, cwd="."):
        """Starts killrate in its own process group, and does not wait."""
        return subprocess.Popen(
            [KILLRATE, *map(str, arguments)],
            cwd=self.root / cwd,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        )

    def killrate(self, *arguments, code=0, cwd="."):
        """Runs killrate, and checks its exit code."""
        with self.start(*arguments, cwd=cwd) as process:
            try:
                out, err = process.communicate(timeout=900)
            finally:
                process.kill()
        assert process.returncode == code, f"killrate {arguments}:\n{out}\n{err}"
        return subprocess.CompletedProcess(arguments, code, out, err)

    def json(self, command, *arguments, code=0):
        return json.loads(self.killrate(command, "--format", "json", *arguments, code=code).stdout)

    def export(self):
        return Matrix(self.json("export"))

    def measure(self, *arguments, code=0):
        """Runs without the audit, so that it repairs nothing, and returns the matrix."""
        self.killrate("run", "--audit", "0", *arguments, code=code)
        return self.export()
