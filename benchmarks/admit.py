"""What `admit` costs on an application, for one edited function and one new test."""

from __future__ import annotations

import argparse
import ast
import json
import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from harness import (
    applied,
    counted_verdicts,
    empty_store,
    export,
    killrate,
    print_table,
    quick_store,
    suite_time_s,
)

TARGETS = {"with the store": 1, "without": 3}
Edit = tuple[Path, bytes]


def edited_function(path: Path, line: int) -> Edit | None:
    """Puts brackets around a value on that line, which changes the code and not what it does."""
    lines = path.read_text().splitlines(keepends=True)
    for node in ast.walk(ast.parse("".join(lines))):
        value = node.value if isinstance(node, (ast.Return, ast.Assign)) else None
        if value and value.lineno == value.end_lineno == line and lines[line - 1].isascii():
            text, start, end = lines[line - 1], value.col_offset, value.end_col_offset
            lines[line - 1] = f"{text[:start]}({text[start:end]}){text[end:]}"
            return path, "".join(lines).encode()
    return None


def copied_test(path: Path, name: str) -> Edit | None:
    lines = path.read_text().splitlines(keepends=True)
    for node in ast.walk(ast.parse("".join(lines))):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and node.name == name:
            first = min(part.lineno for part in (node, *node.decorator_list))
            copy = "".join(lines[first - 1 : node.end_lineno]).replace(name, f"{name}_again", 1)
            lines.insert(first - 1, f"{copy}\n")
            return path, "".join(lines).encode()
    return None


def changes(folder: Path, matrix: Any, seed: int) -> Iterator[tuple[str, list[Edit]]]:
    """Each edits the line of a random killed mutant, and adds a copy of a test that killed it."""
    for mutant in random.Random(seed).sample(matrix["mutants"], len(matrix["mutants"])):
        killers = [test for test, cell in mutant["cells"].items() if cell == "fail"]
        if not killers or not mutant["function"] or "[" in killers[0]:
            continue
        name, place = killers[0].rpartition("::")[2], mutant["edits"][0]
        code = edited_function(folder / place["file"], place["line"])
        test = copied_test(folder / killers[0].partition("::")[0], name)
        if code and test:
            yield mutant["function"], [code, test]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folders", nargs="+", type=Path, help="git checkouts with pytest in a .venv"
    )
    parser.add_argument("--changes", type=int, default=3, help="how many, with the store")
    parser.add_argument("--without", type=int, default=1, help="how many of them also without")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rows, missed = [], False
    for folder in map(Path.resolve, options.folders):
        store, after_s = quick_store(folder), suite_time_s(folder)
        drawn = changes(folder, export(folder, "--store", store), options.seed)
        for number, (function, edits) in enumerate(islice(drawn, options.changes)):
            stores = {"with the store": store, "without": empty_store("admit")}
            for way in list(stores)[: 1 + (number < options.without)]:
                admit = ("admit", "--since", "HEAD", "--format", "json")
                with applied(edits):
                    usage = killrate(folder, *admit, "--store", stores[way], codes=(0, 1))
                # A machine's speed drifts, so the suite is timed on both sides of each run.
                before_s, after_s = after_s, suite_time_s(folder)
                suite_s, result = (before_s + after_s) / 2, json.loads(usage.out)
                verdicts = counted_verdicts(result["tests"])
                times = usage.cpu_s / suite_s
                missed |= times > TARGETS[way] or "KEEP" not in verdicts
                cost = [f"{suite_s:.1f}", f"{usage.cpu_s:.1f}", f"{times:.2f}"]
                rows.append([folder.name, function, way, *cost, verdicts, len(result["left_open"])])
    headings = ["project", "function", "way", "suite s", "admit s", "suite-times", "verdict"]
    print_table([*headings, "left open"], rows)
    if missed:
        raise SystemExit("missed a target")


if __name__ == "__main__":
    main()
