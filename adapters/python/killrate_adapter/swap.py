"""Puts a mutant into a process that has loaded the clean code, by replacing one function's code."""

from __future__ import annotations
import __future__

import gc
import io
import tokenize
import warnings
from inspect import CO_OPTIMIZED
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import Any, Iterator, List, Tuple

from .loader import compile_file

_FUTURE_FLAGS = __future__.annotations.compiler_flag
_SUSPENDED = {GeneratorType: "gi_code", CoroutineType: "cr_code", AsyncGeneratorType: "ag_code"}

Place = Tuple[str, int, str]
Codes = List[Tuple[FunctionType, CodeType]]  # what to assign to each function


def _place(code: CodeType) -> Place:
    return code.co_filename, code.co_firstlineno, code.co_name


def _inner(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if type(constant) is CodeType]


def _functions(
    code: CodeType, classes: tuple[str, ...] = ()
) -> Iterator[tuple[CodeType, tuple[str, ...]]]:
    """The outermost functions of a module, each with the classes around it."""
    for inner in _inner(code):
        if inner.co_name.startswith("<generic"):
            yield from _functions(inner, classes)
        elif inner.co_flags & CO_OPTIMIZED:
            yield inner, classes
        else:
            yield from _functions(inner, (*classes, inner.co_name))


def _function_at(module: CodeType, name: str, line: int) -> tuple[CodeType, tuple[str, ...]] | None:
    found = [
        pair
        for pair in _functions(module)
        if pair[0].co_name == name and pair[0].co_firstlineno <= line
    ]
    return max(found, key=lambda pair: pair[0].co_firstlineno) if found else None


def assign(codes: Codes) -> Codes:
    """Returns what undoes it."""
    before = [(function, function.__code__) for function, _ in codes]
    for function, code in codes:
        function.__code__ = code
    return before


def compile_unit(path: str, unit: dict[str, Any], classes: tuple[str, ...], flags: int) -> CodeType:
    """A module that holds the one function as it is on disk. Far cheaper than the whole file."""
    with open(path, "rb") as file:
        source = file.read()
    encoding = tokenize.detect_encoding(io.BytesIO(source).readline)[0]
    text = source[source.rfind(b"\n", 0, unit["start"]) + 1 : unit["end"]].decode(encoding)
    heads = [f"class {name}:\n" for name in classes] or ["if 1:\n"] * text[0].isspace()
    head = "".join(text[:1] * depth + line for depth, line in enumerate(heads))
    try:
        stub = "\n" * (unit["line"] - 1 - len(heads)) + head + text + "\n"
        code: CodeType = compile(stub, path, "exec", flags & _FUTURE_FLAGS, dont_inherit=True)
        return code
    except SyntaxError:
        return compile_file(path)


class Swapper:
    def __init__(self, loaded: dict[str, CodeType]) -> None:
        self._loaded = loaded
        self._live: dict[Place, list[FunctionType]] = {}
        self._suspended: set[Place] = set()
        for item in gc.get_objects():
            kind = type(item)
            if kind is FunctionType:
                if item.__code__.co_filename in loaded:
                    self._live.setdefault(_place(item.__code__), []).append(item)
            elif kind in _SUSPENDED:
                self._suspended.add(_place(getattr(item, _SUSPENDED[kind])))

    def _in_use(self, code: CodeType) -> bool:
        place = _place(code)
        return (
            place in self._live or place in self._suspended or any(map(self._in_use, _inner(code)))
        )

    def _pair(self, old: CodeType, new: CodeType, plan: Codes) -> bool:
        """Closures that were made while loading run the inner code, so that is paired too."""
        functions = self._live.get(_place(old), [])
        if _place(old) in self._suspended or any(
            function.__code__ != old or old.co_freevars != new.co_freevars for function in functions
        ):
            return False
        plan += [(function, new) for function in functions]
        for name in {inner.co_name for inner in _inner(old) if self._in_use(inner)}:
            olds, news = ([c for c in _inner(code) if c.co_name == name] for code in (old, new))
            if len(olds) != len(news) or not all(
                self._pair(a, b, plan) for a, b in zip(olds, news)
            ):
                return False
        return True

    def plan(self, path: str, unit: dict[str, Any], spellings: list[str]) -> Codes | None:
        """What to assign, or None if swapping would not do. Raises SyntaxError for a bad mutant."""
        plan: Codes = []
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if not spellings:  # whoever imports it will read it from disk
                compile_unit(path, unit, (), 0)
            for spelling in spellings:
                module = self._loaded[spelling]
                old = _function_at(module, unit["name"], unit["line"])
                stub = old and compile_unit(spelling, unit, old[1], module.co_flags)
                new = stub and _function_at(stub, unit["name"], unit["line"])
                if not old or not new or not self._pair(old[0], new[0], plan):
                    return None
        return plan
