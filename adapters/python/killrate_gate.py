"""Runs `killrate gate` in the user's own tree. KILLRATE_GATE names the file with the order."""

from __future__ import annotations

import json
import os
import sys
import traceback
from typing import Any, Callable


def run_pytest(order: dict[str, Any]) -> int:
    import pytest

    sys.path[:] = [os.getcwd(), *sys.path[1:], sys.path[0]]
    listing = ["--collect-only", "-q"] if order["list_only"] else []
    sys.argv[:] = ["pytest", *order["args"]]
    return int(pytest.main(["-p", "killrate_adapter.gate_plugin", *order["args"], *listing]))


def run_unittest(order: dict[str, Any]) -> int:
    import unittest

    from killrate_adapter.unittest_command import COMMANDS, Build, cases_in, load_failure

    named = set(order["tests"])
    chosen: list[Any] = []
    add: Any = unittest.BaseTestSuite.addTest

    def add_if_chosen(suite: Any, test: Any) -> None:
        is_case = isinstance(test, unittest.TestCase) and not load_failure(test)
        if not is_case or (test.id() in named) != order["except"]:
            add(suite, test)

    def load(build: Build) -> Any:
        unittest.BaseTestSuite.addTest = add_if_chosen  # type: ignore[method-assign,assignment]
        suite = build(None)
        unittest.BaseTestSuite.addTest = add  # type: ignore[method-assign]
        chosen.extend(cases_in(suite))
        if order["list_only"]:
            sys.exit(next(filter(None, map(load_failure, chosen)), 0))  # type: ignore[arg-type]
        return suite

    sys.path[:] = [os.getcwd(), *sys.path[1:], sys.path[0]]
    try:
        COMMANDS[order["driver"]](order["args"], load, one_process=order["list_only"])
    finally:
        with open(order["answer"], "w", encoding="utf-8") as file:
            json.dump(list(dict.fromkeys(case.id() for case in chosen)), file)
    return 0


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


def run_bench(order: dict[str, Any]) -> int:
    sys.dont_write_bytecode = True
    from functools import partial

    from killrate_adapter import bench

    tree = os.path.abspath(order["args"][0])
    found = bench.load(os.path.abspath("bench/properties.py"), tree, check=True)
    names = [name for name in found if (name in order["tests"]) != order["except"]]
    with open(order["answer"], "w", encoding="utf-8") as file:
        json.dump(names, file)
    if order["list_only"]:
        return 0
    passed = sum(holds(name, partial(bench.call, found[name], tree)) for name in names)
    print(f"{passed} passed, {len(names) - passed} failed")
    return int(passed < len(names))


if __name__ == "__main__":
    with open(os.environ["KILLRATE_GATE"], encoding="utf-8") as order_file:
        given = json.load(order_file)
    sys.exit({"pytest": run_pytest, "bench": run_bench}.get(given["driver"], run_unittest)(given))
