"""Each package, installed outside the checkout, ranks a project. The portable build and the bare
root are for scripts/release/check.sh."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import KILLRATE, REPOSITORY, Project, need

pytestmark = pytest.mark.heavy

SHARED_FILES = [
    "man/man1/killrate.1",
    "bash-completion/completions/killrate",
    "fish/vendor_completions.d/killrate.fish",
]


def call(project, *command, cwd=None):
    done = subprocess.run(
        command, cwd=cwd or project.root, env=project.env, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{command}:\n{done.stdout}\n{done.stderr}"
    return done.stdout


@pytest.fixture
def checkout(tmp_path):
    """The work tree as a repository of its own. It builds without optimisation, for speed."""
    checkout = Project(tmp_path / "checkout")
    names = call(checkout, "git", "ls-files", "-zco", "--exclude-standard", cwd=REPOSITORY)
    paths = [name for name in names.split("\0") if (REPOSITORY / name).is_file()]
    checkout.write({name: (REPOSITORY / name).read_bytes() for name in paths}).commit()
    del checkout.env["VIRTUAL_ENV"]
    checkout.env.setdefault("KILLRATE_TARBALLS", str(REPOSITORY / "build" / "packages"))
    checkout.env["CMAKE_BUILD_TYPE"] = checkout.env["SKBUILD_CMAKE_BUILD_TYPE"] = "None"
    checkout.env["CCACHE_BASEDIR"] = str(tmp_path)
    return checkout


def check_program(project, program, sample):
    project.copy(f"tests/projects/first_run/{sample}")
    options = "--audit=0", "--repeats=2", "--jobs=1", "--format=json"
    ranking = json.loads(call(project, program, "run", *options))
    assert ranking["tests"][0]["verdict"] == "KEEP"
    assert "var uPlot=" in call(project, program, "report", "--format=html")


def check_files(project, prefix, zsh_folder="site-functions"):
    assert call(project, prefix / "bin" / "killrate", "--version").startswith("killrate ")
    for name in [*SHARED_FILES, f"zsh/{zsh_folder}/_killrate"]:
        assert "budget" in (prefix / "share" / name).read_text()
    [notices] = prefix.rglob("THIRD-PARTY-NOTICES")
    assert "==== tree-sitter-python-" in notices.read_text()
    assert "==== uplot-" in notices.read_text()


def test_the_packages_of_this_build(project, tmp_path):
    need("cpack", "dpkg-shlibdeps", "file", "npm")
    build, packages = Path(KILLRATE).parent, tmp_path / "packages"
    call(project, "cmake", "--install", build, "--prefix", tmp_path / "local")
    check_files(project, tmp_path / "local")
    call(project, "cpack", "--config", build / "CPackConfig.cmake", "-B", packages)

    [deb] = packages.glob("killrate_*.deb")
    assert "libsqlite3" in call(project, "dpkg-deb", "--field", deb, "Depends")
    call(project, "dpkg-deb", "--extract", deb, tmp_path / "root")
    check_files(project, tmp_path / "root" / "usr", "vendor-completions")

    [tarball] = packages.glob("killrate-*.tar.gz")
    project.env["TARBALL"], project.env["RUNNER_TEMP"] = str(tarball), str(tmp_path)
    project.env["GITHUB_PATH"] = str(tmp_path / "path")
    call(project, REPOSITORY / "action/install.sh")
    check_files(project, Path((tmp_path / "path").read_text().strip()).parent)

    [package] = packages.glob("killrate-*.tgz")
    call(
        project, "npm", "install", "--offline", "--no-audit", "--prefix", tmp_path / "npm", package
    )
    assert (tmp_path / "npm/node_modules/killrate/THIRD-PARTY-NOTICES").is_file()
    check_program(project, tmp_path / "npm/node_modules/.bin/killrate", "node")


def test_pip_from_git(checkout, project, tmp_path):
    prefix = tmp_path / "environment"
    call(checkout, sys.executable, "-m", "venv", prefix)
    call(checkout, prefix / "bin" / "pip", "install", f"git+file://{checkout.root}")
    shutil.rmtree(checkout.root)
    assert not [name for name in os.listdir(checkout.temp) if not name.startswith("node-")]
    check_files(project, prefix)
    check_program(project, prefix / "bin" / "killrate", "python")
