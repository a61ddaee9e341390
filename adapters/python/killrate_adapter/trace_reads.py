"""Records which of the project's global names and default arguments may have been read."""

from __future__ import annotations

import os
import sys
from opcode import EXTENDED_ARG, opmap
from types import CodeType, FrameType, ModuleType
from typing import Any, Iterator

_LOAD_NAME, _LOAD_GLOBAL, _STORE_NAME, _IMPORT_FROM = (
    opmap[name] for name in ("LOAD_NAME", "LOAD_GLOBAL", "STORE_NAME", "IMPORT_FROM")
)
_IMPORTS = {opmap.get(name) for name in ("IMPORT_FROM", "IMPORT_STAR", "CALL_INTRINSIC_1")}
_GLOBAL_FLAG_BITS = int(sys.version_info >= (3, 11))
_STANDARD = (os.path.dirname(os.__file__) + "/", "<frozen ")
# These look into modules only for tests, for a name that they were given, or to run code in them.
_INCURIOUS = ("_pytest", "killrate_adapter", "importlib", "_frozen_importlib")
_INCURIOUS_OF_DICTS = (*_INCURIOUS, "doctest", "dataclasses", "typing")
_OTHERS_GLOBALS = frozenset(("f_globals", "f_locals", "__globals__", "getattr_static"))
_NAMESPACE = vars(ModuleType)["__dict__"].__get__


def _names_loaded(module: CodeType) -> Iterator[str]:
    """Not those that the code only binds, or imports under the same name."""
    names, data, high, imported = module.co_names, module.co_code, 0, None
    for operation, low in zip(data[::2], data[1::2]):
        number, high = high | low, (high | low) << 8 if operation == EXTENDED_ARG else 0
        if operation == EXTENDED_ARG:
            continue
        if imported and not (operation == _STORE_NAME and names[number] == imported):
            yield imported
        imported = names[number] if operation == _IMPORT_FROM else None
        if operation in (_LOAD_NAME, _LOAD_GLOBAL):
            yield names[number >> _GLOBAL_FLAG_BITS if operation == _LOAD_GLOBAL else number]


def _package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


class Reads:
    """Errs towards more names, if it sees the project's modules being loaded (`from_start`).
    Otherwise it knows only those that the code spells out, which can add to an earlier trace."""

    def __init__(self, from_start: bool) -> None:
        self._from_start = from_start
        self._read: set[str] = set()
        self._anything = False
        self._bound: set[str] = set()
        self._exposed: dict[int, dict[str, Any]] = {}  # namespaces that can be read unseen, by id
        self._watched: list[ModuleType] = []
        self._namespaces: set[int] = set()  # the ids of theirs
        note = self._note_attribute

        def get_attribute(module: ModuleType, name: str) -> Any:
            note(module, name, sys._getframe().f_back)
            return ModuleType.__getattribute__(module, name)

        members = {"__getattribute__": get_attribute, "__slots__": (), "__module__": "builtins"}
        self._kind = type("module", (ModuleType,), members)

    def clear(self) -> None:
        self._read, self._anything = set(), False

    def _note_attribute(self, module: ModuleType, name: str, caller: FrameType | None) -> None:
        is_whole = name == "__dict__"
        if not is_whole and (name in self._read or name not in self._bound):
            return
        if caller and _package_of(caller) in (_INCURIOUS_OF_DICTS if is_whole else _INCURIOUS):
            return
        if caller and self._is_importing(caller):
            return
        if is_whole:
            self._expose(_NAMESPACE(module))
        else:
            self._read.add(name)

    def _expose(self, namespace: dict[str, Any]) -> None:
        """The names that it has now, and those that it gets later."""
        self._exposed[id(namespace)] = namespace
        self._read.update(namespace)

    def _is_importing(self, frame: FrameType) -> bool:
        """Whether it copies names into a module that is watched too."""
        code = frame.f_code
        return (
            code.co_name == "<module>"
            and id(frame.f_globals) in self._namespaces
            and frame.f_locals is frame.f_globals
            and code.co_code[frame.f_lasti] in _IMPORTS
        )

    def _watch(self, frame: FrameType, code: CodeType) -> None:
        self._bound.update(code.co_names)
        module = sys.modules.get(frame.f_globals.get("__name__", ""))
        if type(module) in (ModuleType, self._kind) and _NAMESPACE(module) is frame.f_globals:
            assert module
            module.__class__ = self._kind
            self._watched.append(module)
            self._namespaces.add(id(frame.f_globals))
        else:
            self._expose(dict.fromkeys(code.co_names))

    def enter(self, frame: FrameType, code: CodeType, is_own: bool) -> None:
        """Call it at least once for all code that runs."""
        path, is_module = code.co_filename, code.co_name == "<module>"
        if path.startswith(_STANDARD) and "-packages" not in path and not is_own:
            return
        if not _OTHERS_GLOBALS.isdisjoint(code.co_names):
            self._anything |= _package_of(frame) not in ("_pytest", "pluggy", "killrate_adapter")
        if is_own and is_module:
            self._watch(frame, code)
        # A library's code runs in the library's globals. Code from a string may run in any.
        if is_own or frame.f_globals.get("__file__") != path:
            names = set(_names_loaded(code) if is_module else code.co_names)
            self._read |= names
            if "globals" in names or (is_module and not names.isdisjoint(("locals", "vars"))):
                self._expose(frame.f_globals)
                self._expose(dict.fromkeys(code.co_names if is_module else ()))  # it may drop some

    def defaults_of(self, code: CodeType) -> None:
        self._read.add(f"{code.co_name}()")

    def names(self) -> str | None:
        """Divided by spaces; "f()" stands for the defaults of f. None if it may be any."""
        for module in self._watched:
            if type(module) is not self._kind:
                self._expose(_NAMESPACE(module))
        read = self._read.union(*self._exposed.values())
        known = self._bound if self._from_start else self._read
        found = [
            name for name in read if type(name) is str and (name in known or name.endswith("()"))
        ]
        return None if self._anything else " ".join(sorted(found))
