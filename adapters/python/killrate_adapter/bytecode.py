"""A copy of the project has no bytecode, and none may be written there, where it could go stale."""

from __future__ import annotations

import marshal
import os
from _imp import _fix_co_filename  # type: ignore[attr-defined]
from importlib.util import source_hash
from types import CodeType
from typing import Callable


class SharedCode:
    """Lets all workers use what one process compiled, by the hash of its source."""

    def __init__(self, folder: str, writes: bool) -> None:
        self._folder, self._writes = folder, writes

    def compile(self, path: str, source: bytes) -> CodeType:
        return self.get(
            path, source, "code", lambda: compile(source, path, "exec", dont_inherit=True)
        )

    def get(self, path: str, source: bytes, kind: str, make: Callable[[], CodeType]) -> CodeType:
        kept = os.path.join(self._folder, f"{source_hash(source).hex()}.{kind}")
        try:
            with open(kept, "rb") as file:
                code: CodeType = marshal.loads(file.read())
            _fix_co_filename(code, path)
        except (OSError, EOFError):
            code = make()
            if self._writes:
                with open(kept, "wb") as file:
                    file.write(marshal.dumps(code))
        return code
