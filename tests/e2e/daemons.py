"""A one-node Slurm and an sshd, each on loopback with its own keys, ports and folders."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from shop import wait_for


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket()) for _ in range(count)]
        for each in sockets:
            each.bind(("127.0.0.1", 0))
        return [each.getsockname()[1] for each in sockets]


def succeeds(*command, env=None):
    return subprocess.run(command, env=env, capture_output=True, check=False).returncode == 0


@contextmanager
def running(log, *command, env=None):
    with open(log, "w") as out:
        process = subprocess.Popen(
            command, env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=out
        )
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def on_loopback():
    """Slurm listens on its host name's address, so where that is not loopback it gets another."""
    try:
        if socket.gethostbyname(socket.gethostname()).startswith("127."):
            return (
                (),
                socket.gethostname().split(".")[0],
                socket.gethostbyname(socket.gethostname()),
            )
    except OSError:
        pass
    rights = () if os.getuid() == 0 else ("--map-current-user", "--keep-caps")
    prefix = ("unshare", *rights, "--uts", "sh", "-c", 'hostname localhost && exec "$@"', "sh")
    if not succeeds(*prefix, "true"):
        pytest.skip("needs a host name that stands for loopback, or the right to unshare one")
    return prefix, "localhost", "127.0.0.1"


@contextmanager
def slurm():
    """Yields the variables that lead Slurm's commands to the cluster."""
    prefix, host, address = on_loopback()
    with ExitStack() as stack:
        # Short, since socket paths are limited; munge wants it open to all.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        folder.chmod(0o755)
        (folder / "key").write_bytes(os.urandom(128))
        (folder / "key").chmod(0o600)
        control, node = free_ports(2)
        user = getpass.getuser()
        settings = f"""
            ClusterName=test SlurmctldHost={host}({address}) SlurmUser={user} SlurmdUser={user}
            SlurmctldPort={control} SlurmdPort={node} AuthInfo=socket={folder}/munge
            CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
            StateSaveLocation={folder}/state SlurmdSpoolDir={folder}/spool
            SlurmctldPidFile={folder}/slurmctld.pid SlurmdPidFile={folder}/slurmd.pid
            ProctrackType=proctrack/linuxproc TaskPlugin=task/none SelectType=select/cons_tres
            SelectTypeParameters=CR_CPU SchedulerParameters=batch_sched_delay=0,sched_interval=1
            SlurmdParameters=config_overrides MpiDefault=none ReturnToService=2 MailProg=/bin/true
            """.split()
        settings += [
            f"NodeName=node NodeHostname={host} NodeAddr={address} CPUs=2",
            "PartitionName=all Nodes=node Default=YES State=UP",
        ]
        (folder / "slurm.conf").write_text("\n".join(settings) + "\n")
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        variables = {"SLURM_CONF": str(folder / "slurm.conf")}
        env = {**os.environ, **variables}
        files = [f"--{kind}-file={folder}/{kind}" for kind in ("key", "pid", "seed")]
        munge = ("/usr/sbin/munged", "--foreground", "--force", f"--socket={folder}/munge", *files)
        stack.enter_context(running(folder / "munged.log", *munge))
        wait_for((folder / "munge").exists)
        for name, *more in (("slurmctld",), ("slurmd", "-N", "node")):
            daemon = (*prefix, f"/usr/sbin/{name}", "-D", *more)
            stack.enter_context(running(folder / f"{name}.log", *daemon, env=env))
        state = ("sinfo", "--noheader", "--format=%T")
        wait_for(lambda: subprocess.run(state, env=env, capture_output=True).stdout == b"idle\n")
        try:
            yield variables
        finally:
            succeeds("scancel", "--user", user, env=env)
            wait_for(lambda: not queue(env))


def queue(env):
    """The ids of the tasks that have not ended."""
    command = ("squeue", "--noheader", "--array", "--format=%i")
    return subprocess.run(command, env=env, capture_output=True, text=True).stdout.split()


@contextmanager
def sshd(folder):
    """Yields the variables that lead GNU parallel to the host "far", at home in `folder`."""
    for key in ("host", "user"):
        assert succeeds("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key)
    (folder / "home").mkdir()
    shutil.copy(folder / "user.pub", folder / "authorized")
    (folder / "known").write_text("far " + (folder / "host.pub").read_text())
    (port,) = free_ports(1)
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {folder}/authorized\nAuthenticationMethods publickey\n"
        f"UsePAM {'yes' if os.getuid() == 0 else 'no'}\nSetEnv HOME={folder}/home\n"
        f'ForceCommand cd {folder}/home && eval "$SSH_ORIGINAL_COMMAND"\n'
    )
    (folder / "ssh_config").write_text(
        f"Host far\nHostName 127.0.0.1\nPort {port}\nHostKeyAlias far\nBatchMode yes\n"
        f"IdentityFile {folder}/user\nIdentitiesOnly yes\nUserKnownHostsFile {folder}/known\n"
        "KexAlgorithms curve25519-sha256\n"
    )
    ssh = ("ssh", "-F", str(folder / "ssh_config"))
    (folder / "parallel").mkdir()
    with running(folder / "log", "/usr/sbin/sshd", "-D", "-e", "-f", folder / "sshd_config"):
        wait_for(lambda: succeeds(*ssh, "far", "true"))
        yield {"PARALLEL_SSH": " ".join(ssh), "PARALLEL_HOME": str(folder / "parallel")}
