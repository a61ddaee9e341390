"""--on, against a real Slurm and against real GNU parallel over ssh."""

import os
import signal
from pathlib import Path

import daemons
import pytest
from harness import Project, need
from shop import FILES, QUICK, findings, wait_for

# While the file exists, this mutant's row cannot finish, and says which process it is in.
HELD = """import os, time
    hold = os.environ.get("KILLRATE_TEST_HOLD", "")
    while os.path.exists(hold):
        with open(hold + ".new", "w") as note:
            note.write(str(os.getpid()))
        os.replace(hold + ".new", hold + ".pid")
        time.sleep(0.1)
    return 0"""
OPTIONS = (*QUICK, "--mutations", "mutations.json", "--generate", "--timeout", "300")


def make_shop(project):
    project.write(FILES).mutations("prices.py", held=("return amount * count + 2", HELD))
    project.commit()
    project.env["KILLRATE_TEST_HOLD"] = str(project.temp / "hold")
    return project


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    project = make_shop(Project(tmp_path_factory.mktemp("local") / "project"))
    return findings(project.measure(*OPTIONS))


@pytest.fixture
def shop(tmp_path):
    return make_shop(Project(tmp_path / "the shop's $files"))


def start_held(shop, *options):
    """Starts a run, and returns it and the held test's process id once a shard is halfway."""
    (shop.temp / "hold.pid").unlink(missing_ok=True)
    (shop.temp / "hold").touch()
    process = shop.start("run", *OPTIONS, *options)
    wait_for(lambda: (shop.temp / "hold.pid").exists() or process.poll() is not None)
    assert process.returncode is None, process.communicate()
    return process, int((shop.temp / "hold.pid").read_text())


def shard_above(pid):
    """The id of the shard's killrate that started this process."""
    while Path(f"/proc/{pid}/comm").read_text() != "killrate\n":
        pid = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])
    assert b"--shard" in Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
    return pid


def check_backend(shop, local, options):
    process, held = start_held(shop, *options)
    with process:
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 130
    wait_for(lambda: not Path(f"/proc/{held}").exists())

    process, held = start_held(shop, *options, "--fresh")
    with process:
        os.kill(shard_above(held), signal.SIGKILL)
        (shop.temp / "hold").unlink()
        out, err = process.communicate()
    assert process.returncode == 0, err
    assert "was lost, and is submitted again" in err
    assert "stability and costs are from" in out
    matrix = shop.export()
    assert findings(matrix) == local
    assert matrix.run["reused"] > 0  # the killed job's rows

    again = shop.measure(*OPTIONS, *options)
    assert (findings(again), again.run["measured"]) == (local, 0)


@pytest.mark.heavy
def test_slurm_equals_local_through_ctrl_c_and_a_killed_job(shop, local):
    need("sbatch", "/usr/sbin/slurmctld", "/usr/sbin/slurmd", "/usr/sbin/munged")
    with daemons.slurm() as variables:
        shop.env.update(variables)
        check_backend(shop, local, ("--on", "slurm"))
        assert daemons.queue(shop.env) == []
        refused = shop.killrate("run", "--on", "slurm", "--sbatch=--partition=none", code=2)
        assert "partition" in refused.stderr
        failed = shop.killrate("run", "--on", "slurm", "--shards", 1, "--", "-k", "none", code=2)
        assert "shard 1/1 failed" in failed.stderr


@pytest.mark.heavy
def test_parallel_equals_local_through_ctrl_c_and_a_killed_job(shop, local, tmp_path):
    need("parallel", "rsync", "ssh", "/usr/sbin/sshd")
    with daemons.sshd(tmp_path) as variables:
        shop.env.update(variables)
        options = ("--on", "parallel", "--hosts", "far", "--carry-env", "KILLRATE_TEST_*")
        check_backend(shop, local, options)
        wait_for(lambda: not any(files for _, _, files in os.walk(tmp_path / "home")), 30)


@pytest.mark.heavy
def test_parallel_can_use_this_machine_too(shop, local):
    need("parallel")
    shop.env["HOME"] = str(shop.temp)
    assert findings(shop.measure(*OPTIONS, "--on", "parallel", "--hosts", ":")) == local


def test_missing_backend_is_named(shop):
    shop.env["PATH"] = str(shop.temp)
    for backend, program in (("slurm", "sbatch"), ("parallel", "parallel")):
        assert f"'{program}'" in shop.killrate("run", "--on", backend, code=2).stderr
