"""A PostgreSQL server of the test's own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
from harness import skip_for_lack_of

USER = "nobody" if os.getuid() == 0 else None  # it refuses to run as root


class Server:
    def __init__(self, programs, folder):
        self._programs, self._folder = programs, folder
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self._call("initdb", "--no-sync", "-A", "trust", "-U", "postgres")

    def _call(self, program, *arguments, check=True):
        command = [self._programs / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, user=USER, cwd=self._folder, check=check, capture_output=True)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k '' -F"
        self._call("pg_ctl", "-w", "-l", self._folder / "log", "-o", options, "start")

    def kill(self):
        self._call("pg_ctl", "-w", "-m", "immediate", "stop", check=False)

    def url(self, name):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    def execute(self, statement, database="postgres"):
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return [row[0] for row in cursor] if cursor.description else None

    def databases(self):
        names = self.execute("select datname from pg_database where not datistemplate")
        return set(names) - {"postgres"}


@contextmanager
def running():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    skip_for_lack_of([] if found else ["PostgreSQL"])
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        if USER:
            shutil.chown(folder, USER)
        server = Server(found[-1].parent, Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.kill()
