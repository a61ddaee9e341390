import fcntl

import postgresql
import pytest
from harness import KILLRATE, Project, need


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
def postgres():
    with postgresql.running() as server:
        yield server
