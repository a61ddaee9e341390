"""Loads and calls the properties of a bench: the functions `p_*(tree)` in bench/properties.py."""

from __future__ import annotations

import ast
import importlib.util
import inspect
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, Callable

from .expectations import watch_expectations


class Refused(Exception):
    """The properties file breaks the bench's rules."""


class Tree(str):
    """A tree's path, for properties that want a string and for those that want a Path."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(Path(str(self)), name)

    def __truediv__(self, name: str) -> Path:
        return Path(str(self), name)


def _check_names(path: str, source: bytes) -> None:
    lines: dict[str, int] = {}
    for node in ast.parse(source, path).body:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and node.name.startswith("p_"):
            if node.name in lines:
                raise Refused(
                    f"the property '{node.name}' is defined twice, at lines {lines[node.name]} "
                    f"and {node.lineno}, so the first would never run"
                )
            lines[node.name] = node.lineno


def load(path: str, tree: str, check: bool) -> dict[str, Callable[[Tree], Any]]:
    sys.path[:0] = [tree, os.path.dirname(path), os.path.dirname(os.path.dirname(path))]
    source = Path(path).read_bytes()
    if check:
        _check_names(path, source)
    spec = importlib.util.spec_from_file_location("properties", path)
    assert spec and spec.loader
    module = sys.modules["properties"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    # A property may import its framework only as it runs.
    for framework in re.findall(rb"(?m)^[ \t]+(?:import|from) (pytest|unittest)\b", source):
        with suppress(ImportError):
            importlib.import_module(framework.decode())
    watch_expectations()
    found = {
        name: value
        for name, value in vars(module).items()
        if name.startswith("p_") and callable(value)
    }
    for name, value in found.items():
        inner = inspect.unwrap(value)
        is_generator = inspect.isgeneratorfunction(inner) or inspect.isasyncgenfunction(inner)
        if is_generator:
            raise Refused(
                f"the property '{name}' is a generator, so calling it would check nothing"
            )
    return found


def call(function: Callable[[Tree], Any], tree: str) -> None:
    returned = function(Tree(tree))
    if inspect.iscoroutine(returned):
        import asyncio

        asyncio.run(returned)
    elif inspect.isgenerator(returned) or inspect.isasyncgen(returned):
        raise Refused("it returned a generator, so it checked nothing")
