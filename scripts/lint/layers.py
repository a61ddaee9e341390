"""Checks that includes in src/ go one way. docs/architecture.md explains the layers."""

import re
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2] / "src"
# A folder may include only those on earlier lines.
LAYERS = [
    {"base"},
    {"model"},
    {"analysis", "store", "syntax", "formats", "workspace"},
    {"plan", "corpus", "reuse", "switch"},
    {"runners"},
    {"engine"},
    {"run"},
    {"policy", "draft"},
    {"report"},
    {"cli"},
]
WITHIN_A_LAYER = {("reuse", "corpus")}
# Each family of runners sees runner.h and common/. These see the relay too.
RELAY_USERS = {"js", "jvm"}


def layer_of(folder: str) -> int:
    return next(number for number, folders in enumerate(LAYERS) if folder in folders)


def is_allowed(file: tuple[str, ...], header: tuple[str, ...]) -> bool:
    if header[0] == "runners" and header[1] != "runner.h":
        seen = {file[1], "common", *(["relay"] if file[1] in RELAY_USERS else [])}
        return file[0] == "runners" and header[1] in seen
    return (
        file[0] == header[0]
        or layer_of(header[0]) < layer_of(file[0])
        or (file[0], header[0]) in WITHIN_A_LAYER
    )


def main() -> None:
    faults = [
        f"src/{path.relative_to(SOURCE)} may not include {header}"
        for path in sorted(SOURCE.rglob("*.[ch]"))
        for header in re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE)
        if not is_allowed(path.relative_to(SOURCE).parts, Path(header).parts)
    ]
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
