"""Each package, installed outside the checkout, ranks a project with its build folder gone."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
from harness import REPOSITORY, Project, need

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
    checkout.env["PIP_CACHE_DIR"] = str(tmp_path / "pip-cache")
    checkout.env.pop("PIP_NO_CACHE_DIR", None)
    return checkout


def check_installation(project, prefix, zsh_folder="site-functions"):
    program = prefix / "bin" / "killrate"
    project.write(
        {
            "sizes.py": "def is_big(size):\n    return size > 10\n",
            "test_sizes.py": """
                from sizes import is_big

                def test_edge():
                    assert [is_big(10), is_big(11)] == [False, True]

                def test_nothing():
                    is_big(3)
            """,
        }
    )
    shutil.rmtree(project.root / ".killrate-cache", ignore_errors=True)
    ranking = json.loads(call(project, program, "run", "--audit=0", "--repeats=2", "--format=json"))
    assert [test["verdict"] for test in ranking["tests"]] == ["KEEP", "TAUTOLOGY"]
    assert "var uPlot=" in call(project, program, "report", "--format=html")
    for name in [*SHARED_FILES, f"zsh/{zsh_folder}/_killrate"]:
        assert "budget" in (prefix / "share" / name).read_text()
    [notices] = prefix.rglob("THIRD-PARTY-NOTICES")
    assert "==== tree-sitter-python-" in notices.read_text()
    assert "==== uplot-" in notices.read_text()


def test_the_deb_and_cmake_install(checkout, project, tmp_path):
    need("cpack", "dpkg-shlibdeps", "file")
    call(checkout, "cmake", "-B", "build", "-G", "Ninja")
    call(checkout, "cmake", "--build", "build")
    call(checkout, "cmake", "--install", "build", "--prefix", tmp_path / "local")
    call(checkout, "cpack", "--config", "build/CPackConfig.cmake", "-B", tmp_path / "packages")
    [deb] = (tmp_path / "packages").glob("killrate_*.deb")
    assert "libsqlite3" in call(checkout, "dpkg-deb", "--field", deb, "Depends")
    call(checkout, "dpkg-deb", "--extract", deb, tmp_path / "root")
    shutil.rmtree(checkout.root)

    check_installation(project, tmp_path / "root" / "usr", "vendor-completions")
    check_installation(project, tmp_path / "local")


def test_pip_from_git_and_the_wheel(checkout, project, tmp_path):
    def pip_install(prefix, what):
        call(checkout, sys.executable, "-m", "venv", prefix)
        call(checkout, prefix / "bin" / "pip", "install", what)

    # For a source named by its commit pip keeps the wheel that it built, so one build serves both.
    commit = checkout.git("rev-parse", "HEAD").strip()
    pip_install(tmp_path / "from-git", f"git+file://{checkout.root}@{commit}")
    [wheel] = (tmp_path / "pip-cache").rglob("killrate-*.whl")
    assert wheel.name.endswith(f"-py3-none-{sysconfig.get_platform().replace('-', '_')}.whl")
    pip_install(tmp_path / "from-wheel", wheel)
    shutil.rmtree(checkout.root)
    assert not [name for name in os.listdir(checkout.temp) if not name.startswith("node-")]

    check_installation(project, tmp_path / "from-git")
    check_installation(project, tmp_path / "from-wheel")
