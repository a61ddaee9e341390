"""What a test may leave behind without changing what any later test does: the place of a random
generator that nobody seeded, and the entries in a pure function's cache or in one of Python's."""

from __future__ import annotations

import os
from dis import get_instructions
from functools import lru_cache, wraps
from gc import get_referents
from random import Random
from types import CodeType, FunctionType
from typing import Any, Callable
from weakref import WeakSet

_CACHE: Any = type(lru_cache(None)(len))
_VALUES = (int, str, bytes, type(None), object)
_PURE_BUILTINS = {
    *("abs", "all", "any", "bin", "bytes", "chr", "divmod", "enumerate", "hex", "int", "len"),
    *("list", "max", "min", "oct", "ord", "pow", "range", "reversed", "sorted", "str", "sum"),
    *("tuple", "zip", "ValueError", "TypeError"),
}
_LEAVES_THE_FUNCTION = ("IMPORT_NAME", "STORE_GLOBAL", "DELETE_GLOBAL", "LOAD_BUILD_CLASS")

_unseeded: WeakSet[Random] = WeakSet()


def watch_seeding() -> None:
    """Call it before any library is loaded."""

    def watched(method: Callable[..., None]) -> Callable[..., None]:
        @wraps(method)
        def set_and_note(generator: Random, *given: Any, **named: Any) -> None:
            method(generator, *given, **named)
            if type(generator) is Random:
                is_given = any(value is not None for value in (*given, *named.values()))
                (_unseeded.discard if is_given else _unseeded.add)(generator)

        return set_and_note

    for name in ("seed", "setstate"):
        setattr(Random, name, watched(getattr(Random, name)))


def _is_value(item: Any) -> bool:
    return type(item) in _VALUES or (type(item) is tuple and all(map(_is_value, item)))


def _is_closed(code: CodeType, is_fixed: Callable[[str], bool]) -> bool:
    """Whether it sees only its arguments, and such global names."""
    return all(
        step.opname not in _LEAVES_THE_FUNCTION
        and (step.opname != "LOAD_GLOBAL" or is_fixed(step.argval))
        and (type(step.argval) is not CodeType or _is_closed(step.argval, is_fixed))
        for step in get_instructions(code)
    )


def _is_pure(cache: Any) -> bool:
    """Given values, it gives the same result each time. It may call itself."""
    function = vars(cache).get("__wrapped__")
    if type(function) is not FunctionType or function.__closure__:
        return False
    names = function.__globals__
    defaults = (function.__defaults__, *(function.__kwdefaults__ or {}).values())
    return _is_value(defaults) and _is_closed(
        function.__code__,
        lambda name: names[name] is cache if name in names else name in _PURE_BUILTINS,
    )


def _is_of_python(cache: Any) -> bool:
    """Such as that of `urlsplit`, which would not be watched had the project imported its module.
    A cache that the project puts around one of Python's functions is the project's."""
    function = vars(cache).get("__wrapped__")
    if type(function) is not FunctionType:
        return False
    file = function.__code__.co_filename
    return (
        file.startswith(os.path.dirname(os.__file__) + os.sep)
        and "-packages" not in file
        and function.__globals__.get(function.__name__) is cache
    )


def _size(cache: Any) -> int:
    return int(_CACHE.cache_info(cache).currsize)


def _entries(cache: Any, empty: list[Any]) -> list[Any]:
    """Its keys and results. A cache with no limit has them in its table, another in its links."""
    own, held = set(map(id, empty)), get_referents(cache)
    tables = [part for part in empty if type(part) is dict and part is not vars(cache)]
    is_limited = _CACHE.cache_info(cache).maxsize is not None
    return [part for part in held if id(part) not in own] if is_limited else get_referents(*tables)


class Harmless:
    """Takes such objects off a Graph's hands. `caches_show` says that the project may ask a cache
    how full it is."""

    def __init__(self, caches_show: bool) -> None:
        self._caches_show = caches_show
        self._generators: list[Random] = []
        self._caches: list[tuple[Any, list[Any]]] = []  # each with the parts that it has when empty

    def takes(self, item: Any) -> bool:
        if type(item) is Random and item in _unseeded:
            self._generators.append(item)
        elif type(item) is _CACHE and not (self._caches_show or _size(item)) and _is_pure(item):
            self._caches.append((item, get_referents(item)))
        else:
            return type(item) is _CACHE and _is_of_python(item)
        return True

    def clear(self) -> bool:
        """Empties the caches. False if a test or the mutant has made one of the objects matter."""
        for cache, parts in self._caches:
            if _size(cache):
                if not (_is_pure(cache) and all(map(_is_value, _entries(cache, parts)))):
                    return False
                _CACHE.cache_clear(cache)
        return not self._generators or _unseeded.issuperset(self._generators)
