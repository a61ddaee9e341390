"""Reads the spec, and hands over to the driver that it names."""

from __future__ import annotations

import json
import os
import sys

from . import paths
from .link import Link
from .server import Server


def main(spec_file: str) -> None:
    with open(spec_file, encoding="utf-8") as file:
        spec = json.load(file)
    spec["learnt"] = {}
    if not spec["learns"] and os.path.exists(spec["learnt_file"]):
        with open(spec["learnt_file"], encoding="utf-8") as file:
            spec["learnt"] = json.load(file)
    if spec["learns"]:  # the drivers are imported while no bytecode may be written
        import compileall

        compileall.compile_dir(os.path.dirname(__file__), quiet=2)
    del sys.path[0]
    link = Link()
    paths.redirect(spec["user_top"], spec["top"], spec["root"])
    # On another host, the user's tree is itself a copy, and installs may lead to the original.
    if "KILLRATE_ORIGIN" in os.environ:
        paths.redirect(os.environ["KILLRATE_ORIGIN"], spec["top"], spec["root"])
    server = Server(spec, link)
    if spec["driver"] == "pytest":
        from .pytest_driver import main as drive
    elif spec["driver"] == "bench":
        from .bench_driver import main as drive
    else:
        from .unittest_driver import main as drive
    try:
        drive(server)
    finally:
        # A driver only returns if loading failed. Threads of the project must not hold us up.
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(1)
