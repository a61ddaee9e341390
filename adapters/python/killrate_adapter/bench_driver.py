"""Runs the properties of a bench."""

from __future__ import annotations

import inspect
import os
import traceback
from contextlib import suppress
from time import perf_counter
from typing import Any

from . import bench
from .outcomes import Result
from .seeding import steady_hypothesis
from .server import Server

FILE = "bench/properties.py"


class Properties:
    def __init__(self, server: Server) -> None:
        root, tree = server.spec["root"], server.spec["args"][0]
        self._server, self._tree = server, os.path.join(root, tree)
        self.found = bench.load(os.path.join(root, FILE), self._tree, server.mode == "suite")

    def run(self, test: str, following: str | None) -> Result | None:
        if test not in self.found:
            return None
        result, began = Result(self._server.describe), perf_counter()
        try:
            bench.call(self.found[test], self._tree)
        except BaseException as error:
            result.note(error)
        result.ms = (perf_counter() - began) * 1e3
        return result

    def release(self, result: Result) -> None:
        """Properties share no set-up."""

    def prepare(self, request: dict[str, Any]) -> None:
        """Properties need nothing around them."""

    def reset(self, test: str) -> None:
        """A property is only a function."""

    def set_up(self) -> None:
        """Properties share no set-up."""

    def roots(self) -> list[Any]:
        return []


def main(server: Server) -> None:
    with open(os.path.join(server.spec["root"], FILE), "rb") as file:
        if b"hypothesis" in file.read():  # a property may import it only as it runs
            with suppress(ImportError):
                import hypothesis  # noqa: F401
    server.early_point()
    server.link.put("C\n")
    try:
        properties = Properties(server)
    except BaseException as error:
        is_rule = isinstance(error, bench.Refused)
        server.link.event("unloaded", detail=str(error) if is_rule else traceback.format_exc())
        return
    steady_hypothesis(server.spec["seed"], list(properties.found.values()))
    for name, function in properties.found.items() if server.mode == "suite" else ():
        code = getattr(inspect.unwrap(function), "__code__", None)
        line = code.co_firstlineno if code else 0
        server.link.event("test", id=name, file=FILE, line=line, test_code=True)
    server.late_point(properties)
