"""The descriptors that connect us to killrate. Results never travel with the tests' output."""

from __future__ import annotations

import fcntl
import json

# Bound now, because tests patch modules.
from fcntl import ioctl
from os import close, read, write
from termios import FIONREAD
from typing import Any

_HIGH = 200  # out of the way of tests that count on low numbers


def _move(fd: int) -> int:
    moved = fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, _HIGH)
    close(fd)
    return moved


class Link:
    def __init__(self) -> None:
        self.descriptors = [_move(fd) for fd in (3, 4, 5, 6)]
        self._channel, self._events, self.changes_descriptor, self.opens = self.descriptors
        self._encode = json.JSONEncoder().encode
        self._decode = json.JSONDecoder().decode

    def changes(self) -> bytes:
        """Differs after any write to the copy. Reading the watch would hide it from killrate."""
        try:
            return ioctl(self.changes_descriptor, FIONREAD, b"1234")
        except OSError:
            return b""

    def receive(self) -> dict[str, Any]:
        data = b""
        while not data.endswith(b"\n"):
            chunk = read(self._channel, 1 << 16)
            if not chunk:
                return {"op": "leave"}
            data += chunk
        request: dict[str, Any] = self._decode(data.decode("utf-8"))
        return request

    def reply(self, text: str) -> None:
        write(self._channel, text.encode() + b"\n")

    def put(self, lines: str) -> None:
        write(self._events, lines.encode("utf-8", "replace"))

    def format(self, kind: str, **fields: Any) -> str:
        return self._encode({"kind": kind, **fields}) + "\n"

    def event(self, kind: str, **fields: Any) -> None:
        self.put(self.format(kind, **fields))


def drain(fd: int) -> bytes:
    """All that a non-blocking descriptor holds."""
    data = b""
    try:
        while True:
            chunk = read(fd, 1 << 16)
            if not chunk:
                return data
            data += chunk
    except OSError:
        return data
