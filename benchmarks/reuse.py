"""What a rerun and --since cost on semver, as shares of the first run."""

from __future__ import annotations

import argparse
import os
import shutil
import sys

from harness import SUBJECTS, Usage, export, killrate, print_table, python_subject, timed

FILE = "src/semver/version.py"
BEFORE = "return cls(self._major, self._minor + 1)"
AFTER = "return cls(self._major, 1 + self._minor)"
TARGETS = {"rerun, nothing changed": 0.05, "--since, one function edited": 0.25}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", help="take this many mutants, only to try the benchmark out")
    sample = parser.parse_args().sample
    corpus = ["--source", SUBJECTS["semver"].source, *(("--sample", sample) if sample else ())]
    folder = python_subject("semver", "reuse")
    git = ("git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid")
    os.chown(folder, os.getuid(), -1)  # unpacked by root, it keeps the archive's owner
    source = (folder / FILE).read_text().replace(AFTER, BEFORE)
    if BEFORE not in source:
        sys.exit(f"{FILE} lacks the line to edit")
    (folder / FILE).write_text(source)
    (folder / ".venv" / ".gitignore").write_text("*\n")
    for step in (("init", "-q"), ("add", "-A"), ("commit", "-q", "--allow-empty", "-m", "clean")):
        timed([*git, *step], folder)
    shutil.rmtree(folder / ".killrate-cache", ignore_errors=True)

    runs: dict[str, tuple[Usage, int, int]] = {}

    def measure(name: str, *more: str) -> None:
        usage = killrate(folder, "run", "--audit", "0", *corpus, *more)
        facts = export(folder)["run"]
        runs[name] = usage, facts["measured"], facts["reused"]

    measure("first run")
    measure("rerun, nothing changed")
    (folder / FILE).write_text(source.replace(BEFORE, AFTER))
    measure("--since, one function edited", "--since", "HEAD")

    first = runs["first run"][0]
    print_table(
        ("Run", "Measured", "Reused", "CPU s", "Share of CPU", "Wall s", "Share of wall"),
        [
            (
                name,
                measured,
                reused,
                f"{usage.cpu_s:.2f}",
                f"{usage.cpu_s / first.cpu_s:.1%}",
                f"{usage.wall_s:.1f}",
                f"{usage.wall_s / first.wall_s:.1%}",
            )
            for name, (usage, measured, reused) in runs.items()
        ],
    )
    missed = [name for name, share in TARGETS.items() if runs[name][0].cpu_s >= share * first.cpu_s]
    if missed:
        sys.exit(f"over the target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
