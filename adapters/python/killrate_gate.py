"""Runs `killrate gate` in the user's own tree. KILLRATE_GATE names the file with the order."""

from __future__ import annotations

import os
import sys
import traceback
from typing import Callable

from killrate_adapter.gate_order import leaves_out, note, order


def look_in_project_first() -> None:
    """As under `python -m`."""
    sys.path[:] = [os.getcwd(), *sys.path[1:], sys.path[0]]


def run_pytest() -> int:
    import pytest

    look_in_project_first()
    listing = ["--collect-only", "-q"] if order["list_only"] else []
    sys.argv[:] = ["pytest", *order["args"]]
    return int(pytest.main(["-p", "killrate_adapter.gate_plugin", *order["args"], *listing]))


def run_unittest() -> int:
    from killrate_adapter import gate_unittest

    look_in_project_first()
    return gate_unittest.run()


def holds(name: str, check: Callable[[], None]) -> bool:
    """Each property gets a process, as when it was measured; only its word counts as a pass."""
    from killrate_adapter.outcomes import is_skip

    reading, writing = os.pipe()
    sys.stdout.flush()
    child = os.fork()
    if not child:
        try:
            check()
            word = "ok"
        except BaseException as error:
            word = "skipped" if is_skip(error) else "FAILED"
            if word == "FAILED":
                traceback.print_exc()
        sys.stdout.flush()
        os.write(writing, word.encode())
        os._exit(0)
    os.close(writing)
    os.waitpid(child, 0)
    os.set_blocking(reading, False)
    try:
        word = os.read(reading, 16).decode()
    except BlockingIOError:
        word = ""
    os.close(reading)
    print(f"{name}: {word or 'FAILED (it ended the process)'}")
    return word in ("ok", "skipped")


def run_bench() -> int:
    sys.dont_write_bytecode = True
    from functools import partial

    from killrate_adapter import bench

    tree = os.path.abspath(order["args"][0])
    found = bench.load(os.path.abspath("bench/properties.py"), tree, check=True)
    names = [name for name in found if not leaves_out(name)]
    failed = 0
    for name in names:
        note("test", name)
        if not order["list_only"] and not holds(name, partial(bench.call, found[name], tree)):
            note("fail", name)
            failed += 1
    print(f"{len(names) - failed} passed, {failed} failed")
    note("done")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit({"pytest": run_pytest, "bench": run_bench}.get(order["driver"], run_unittest)())
