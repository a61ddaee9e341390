import fcntl
import os

import postgresql
import pytest
from harness import KILLRATE, REPOSITORY, Project, need


@pytest.fixture
def project(tmp_path):
    """An empty project folder."""
    return Project(tmp_path / "project")


@pytest.fixture
def maven():
    """Two Mavens that fetch the same artifact at once can spoil it, so their tests take turns."""
    need("mvn", "javac")
    with open(KILLRATE, "rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@pytest.fixture
def gradle(project, monkeypatch):
    """Prefers the Gradle that `./dev test --all` installs."""
    monkeypatch.setenv("PATH", str(REPOSITORY / "build/gradle/bin"), prepend=os.pathsep)
    need("gradle", "javac")
    project.env["PATH"] = os.environ["PATH"]
    project.env["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1"  # halves the CPU of a short build


@pytest.fixture
def postgres():
    with postgresql.running() as server:
        yield server
