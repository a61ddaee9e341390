"""Spares runs of the suite some rewriting of assertions, which is most of what a load takes."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

from _pytest.assertion import rewrite

from .bytecode import SharedCode


def rewrite_once(shared: SharedCode) -> None:
    """As pytest's own bytecode would, which may not be written to the copy."""
    original = rewrite._rewrite_test

    def kept(fn: Path, config: Any) -> Any:
        if not sys.dont_write_bytecode:  # only bytecode needs the first of the two values
            return original(fn, config)
        code = shared.get(str(fn), fn.read_bytes(), "rewritten", lambda: original(fn, config)[1])
        return None, code

    rewrite._rewrite_test = kept


def rewrite_only(tests: list[str], test_files: list[str]) -> None:
    """The other test files are only listed."""
    wanted = {os.path.basename(test.partition("::")[0]) for test in tests}
    listed = set(map(os.path.basename, test_files)) - wanted
    hook: Any = rewrite.AssertionRewritingHook
    should_rewrite = hook._should_rewrite
    hook._should_rewrite = lambda self, name, path, state: (
        os.path.basename(path) not in listed and should_rewrite(self, name, path, state)
    )
