"""What the first run of the suite notes, so that later processes can start faster."""

from __future__ import annotations

import json
import os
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
        database_use.report(link)
        with open(spec["learnt_file"], "w", encoding="utf-8") as file:
            json.dump(notes, file)
