"""What `killrate gate` asks for, and the account that it reads back. See runners/python/gate.c."""

from __future__ import annotations

import json
import os

with open(os.environ["KILLRATE_GATE"], encoding="utf-8") as _file:
    order = json.load(_file)
_left_out = frozenset(order["left_out"])
_idle = {os.path.abspath(name): name for name in order["idle_files"]}
# Taken now, since tests may mock any of them. Workers share the file, so a line is one write.
_account, _write, _dumps = (
    os.open(order["account"], os.O_WRONLY | os.O_APPEND),
    os.write,
    json.dumps,
)


def note(kind: str, name: str = "") -> None:
    _write(_account, f"{_dumps([kind, name])}\n".encode())


def leaves_out(test: str) -> bool:
    if test in _left_out:
        note("out", test)
    return test in _left_out


def leaves_unloaded(path: str) -> bool:
    if path in _idle:
        note("unloaded", _idle[path])
    return path in _idle
