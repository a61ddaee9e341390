"""What the first run of the suite notes, so that later processes can start faster."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

from . import paths
from .database_use import DatabaseUse
from .link import Link
from .patterns import compiled_patterns


def report_modules(
    spec: dict[str, Any], link: Link, learnt: dict[str, Any], database_use: DatabaseUse | None
) -> None:
    """What the suite loaded: ours, the libraries', and any of the user's own copy."""
    own, libraries = [], []
    for name, path in paths.module_files().items():
        if paths.own_part(spec["top"], path) is not None:
            own.append(paths.below(spec["top"], os.path.realpath(path)))
        elif paths.own_part(spec["user_top"], path) is not None:
            link.event("foreign", file=path)
        elif not name.startswith(("__", "killrate_")) and not name.endswith("__main__"):
            libraries.append(name)
    notes = {**learnt, "own": own, "libraries": libraries, "patterns": compiled_patterns()}
    if database_use:
        code = [Path(spec["top"], name) for name in own if name]
        code += [Path(spec["root"], name) for name in learnt.get("doctest_files", ())]
        notes["caches_show"] = any(
            path.is_file() and b"cache_info" in path.read_bytes() for path in code
        )
        database_use.report(link)
        with open(spec["learnt_file"], "w", encoding="utf-8") as file:
            json.dump(notes, file)
