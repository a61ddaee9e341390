"""What a test may check without running any of the project's code."""

from __future__ import annotations

import builtins
import inspect
from types import CodeType
from typing import Any, Iterator

from .self_contained import LOOK_AROUND


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _keys(constants: tuple[Any, ...]) -> Iterator[str]:
    """Strings that could be the name of a field."""
    for constant in constants:
        if isinstance(constant, tuple):
            yield from _keys(constant)
        elif isinstance(constant, str) and constant.isidentifier():
            yield constant


def _is_outward(name: str) -> bool:
    """Not what pytest's rewriting of `assert` adds, a method that asserts, or a plain builtin."""
    added = name.startswith(("@", "_call_", "_saferepr", "_format_", "_should_repr", "assert"))
    return name in LOOK_AROUND or not (added or hasattr(builtins, name))


def names_in(function: Any) -> str | None:
    """Divided by spaces; empty if it can look at nothing but itself. None if it is no function."""
    code = getattr(inspect.unwrap(function), "__code__", None) if callable(function) else None
    if not isinstance(code, CodeType):
        return None
    names = set(_names(code))
    if "@pytest_ar" in names:  # a rewritten assert asks these what is a local name
        names -= {"locals", "append"}
    arguments = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    found = {*filter(_is_outward, names), *arguments, *code.co_freevars} - {"self"}
    return " ".join(sorted({*found, *_keys(code.co_consts)})) if found else ""
