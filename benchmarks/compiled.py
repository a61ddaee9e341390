"""The runners of compiled languages on real projects.

agree  the rows of sampled mutants, from the switched build and from patched builds
audit  how many of 1,000 cells differ in patched builds
speed  CPU for each viable mutant, beside gremlins, cargo-mutants and a rebuild for each mutant
quick  the share of the tests that `run --quick` judges, and its CPU in suite-times
"""

from __future__ import annotations

import argparse
import json
import random
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import (
    CACHE,
    CATCHES,
    KILLRATE,
    export,
    floor_s,
    judged_share,
    killrate,
    print_table,
    timed,
    viable,
)

TOOLS = CACHE / "tools"
RIVAL_MUTANTS = 200
AUDIT_CELLS = 1000
GREMLINS = "github.com/go-gremlins/gremlins/cmd/gremlins@v0.6.0"
CARGO_MUTANTS = "cargo-mutants@25.3.1"
# A sample bears all of the fixed costs, so it understates a full run's advantage.
SPEED_SAMPLE = 900
TARGET_RATIO = 20
# A compiler cache would answer for the builds that are being timed.
NO_CACHE = {"CCACHE_DISABLE": "1"}


def debian_source(name: str, work: Path) -> Path:
    """Uses lists of its own, since most machines have no deb-src line."""
    archive = timed(
        ["apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE)", "Component: main"]
    ).out.splitlines()
    release = min((line for line in archive if "-" not in line.split()[1]), key=len)
    apt = CACHE / "apt"
    for folder in ("lists/partial", "none"):
        (apt / folder).mkdir(parents=True, exist_ok=True)
    (apt / "sources.list").write_text(f"deb-src {release} main universe\n")
    places = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "none"}
    places |= {"State::Lists": "lists", "Cache": "."}
    command = ["apt-get", "-qq", *(f"-oDir::{key}={apt / path}" for key, path in places.items())]
    timed([*command, "update"])
    timed([*command, "source", name], work)
    return next(path for path in work.iterdir() if path.is_dir())


def go_module(name: str, work: Path) -> Path:
    return Path(json.loads(timed(["go", "mod", "download", "-json", name], work).out)["Dir"])


def crate(name: str, work: Path) -> Path:
    timed(["cargo", "init", "--vcs", "none", "--name", "fetch"], work)
    timed(["cargo", "add", name], work)
    timed(["cargo", "vendor"], work)
    return work / "vendor" / name.split("@")[0]


@dataclass(frozen=True)
class Project:
    fetch: Callable[[str, Path], Path]
    package: str
    options: tuple[str, ...] = ()


PROJECTS = {
    "cjson": Project(debian_source, "cjson"),
    "yaml-cpp": Project(
        debian_source, "yaml-cpp", ("--source", "src", "--build-arg=-DYAML_CPP_BUILD_TOOLS=OFF")
    ),
    "jansson": Project(debian_source, "jansson"),
    "gods": Project(go_module, "github.com/emirpasic/gods@v1.18.1"),
    "pflag": Project(go_module, "github.com/spf13/pflag@v1.0.6"),
    "roaring": Project(go_module, "github.com/RoaringBitmap/roaring/v2@v2.4.5"),
    "semver": Project(go_module, "github.com/Masterminds/semver/v3@v3.3.1"),
    "strsim": Project(crate, "strsim@=0.11.1"),
    "textwrap": Project(crate, "textwrap@=0.16.2"),
}


@contextmanager
def copy_of(name: str) -> Iterator[Path]:
    kept = CACHE / "compiled" / name
    with tempfile.TemporaryDirectory() as work:
        if not kept.exists():
            project = PROJECTS[name]
            shutil.copytree(project.fetch(project.package, Path(work)), kept, symlinks=True)
            timed(["chmod", "-R", "u+w", kept])
        yield Path(shutil.copytree(kept, Path(work) / "copy" / name, symlinks=True))


def catchers(mutant: Any) -> set[str]:
    return {test for test, outcome in mutant["cells"].items() if outcome in CATCHES}


def differences(fast: Any, patched: Any) -> set[tuple[str, str]]:
    """A disabled test is `skip` on a patched build, and unreached behind the switch."""
    ours, theirs = fast["cells"], patched["cells"]
    disabled = {(test, "skip") for test in theirs if test not in ours}
    return set(ours.items()) ^ (set(theirs.items()) - disabled)


def agree(name: str, options: argparse.Namespace) -> list[object]:
    matrices = []
    for engine in ("fast", "reference"):
        with copy_of(name) as folder:
            sample = ("--sample", str(options.sample or 20), "--repeats", "2", "--jobs", "1")
            killrate(
                folder, "run", "--audit", "0", "--engine", engine, *sample, *PROJECTS[name].options
            )
            matrices.append(export(folder))
    pairs = list(zip(*(matrix["mutants"] for matrix in matrices), strict=True))
    same = 0
    for fast, patched in pairs:
        dropped = [mutant["status"] == "unviable" for mutant in (fast, patched)]
        same += catchers(fast) == catchers(patched) and dropped[0] == dropped[1]
        differing = differences(fast, patched)
        if differing or dropped[0] != dropped[1]:
            print(name, fast["id"], dropped, sorted(differing)[:6], file=sys.stderr)
    return [
        name,
        len(matrices[0]["tests"]),
        f"{len(pairs)} ({len(viable(matrices[0]))})",
        sum(len(catchers(fast)) for fast, _ in pairs),
        same,
        sum(not differences(fast, patched) for fast, patched in pairs),
    ]


def audit(name: str, options: argparse.Namespace) -> list[object]:
    with copy_of(name) as folder:
        sample = () if options.full else ("--sample", str(options.sample or SPEED_SAMPLE))
        usage = killrate(folder, "run", "--audit", str(AUDIT_CELLS), *sample)
        run = export(folder)["run"]
    sys.stderr.writelines(line for line in usage.err.splitlines(True) if "warning: audit" in line)
    return [name, run["audited"], run["audit_disagreed"]]


def gremlins(folder: Path, _matrix: Any, _full: bool) -> tuple[float, int]:
    if not (TOOLS / "bin" / "gremlins").exists():
        timed(["go", "install", GREMLINS], env={"GOBIN": str(TOOLS / "bin")})
    command = [str(TOOLS / "bin" / "gremlins"), "unleash", "--workers=1", "--output=report.json"]
    command += ["--timeout-coefficient=30"]
    timed([*command, "--dry-run"], folder)  # fills Go's cache with the coverage build
    fixed_s = timed([*command, "--dry-run"], folder).cpu_s
    used_s = timed(command, folder).cpu_s
    files = json.loads((folder / "report.json").read_text())["files"]
    ran = ("KILLED", "LIVED", "TIMED OUT")
    return used_s - fixed_s, sum(m["status"] in ran for file in files for m in file["mutations"])


def cargo_mutants(folder: Path, _matrix: Any, full: bool) -> tuple[float, int]:
    if not (TOOLS / "bin" / "cargo-mutants").exists():
        timed(["cargo", "install", "--locked", "--root", TOOLS, CARGO_MUTANTS])
    command = [str(TOOLS / "bin" / "cargo-mutants"), "mutants", "--in-place", "--baseline=skip"]
    listed = len(timed([*command, "--list"], folder).out.splitlines())
    shards = 1 if full else max(1, listed // RIVAL_MUTANTS)
    command += ["--timeout=20", f"--shard=0/{shards}"]
    used_s = timed(command, folder, codes=(0, 2, 3)).cpu_s
    report = json.loads((folder / "mutants.out" / "outcomes.json").read_text())
    return used_s, report["total_mutants"] - report["unviable"]


def rebuild(folder: Path, matrix: Any, full: bool) -> tuple[float, int]:
    """Patches, builds what changed and runs ctest, for a sample of killrate's own mutants."""
    timed(["cmake", "-S", ".", "-B", "out", "-GNinja", "-DCMAKE_C_FLAGS=-w"], folder, NO_CACHE)
    timed(["cmake", "--build", "out"], folder, NO_CACHE)
    mutants = random.Random(0).sample(
        viable(matrix), len(viable(matrix)) if full else RIVAL_MUTANTS
    )
    used_s = 0.0
    for mutant in sorted(mutants, key=lambda mutant: str(mutant["edits"][0]["file"])):
        (edit,) = mutant["edits"]
        path = folder / edit["file"]
        clean = path.read_bytes()
        path.write_bytes(clean[: edit["start"]] + edit["text"].encode() + clean[edit["end"] :])
        used_s += timed(["cmake", "--build", "out"], folder, NO_CACHE).cpu_s
        used_s += timed(["ctest", "--timeout", "3"], folder / "out", codes=(0, 8)).cpu_s
        path.write_bytes(clean)
    return used_s, len(mutants)


RIVALS = {
    "cjson": ("a rebuild for each mutant", rebuild),
    "jansson": ("a rebuild for each mutant", rebuild),
    "pflag": ("gremlins", gremlins),
    "semver": ("gremlins", gremlins),
    "strsim": ("cargo-mutants", cargo_mutants),
    "textwrap": ("cargo-mutants", cargo_mutants),
}


def run_cpu_s(folder: Path, *options: str) -> float:
    return timed([KILLRATE, "run", "--jobs", "1", *options], folder, NO_CACHE).cpu_s


@contextmanager
def tested_copy_of(name: str) -> Iterator[Path]:
    """As its developer has it. Go keeps what it has compiled elsewhere, and cargo in the copy."""
    with copy_of(name) as folder:
        if (folder / "Cargo.toml").exists():
            timed(["cargo", "test"], folder)
        yield folder


def speed(name: str, options: argparse.Namespace) -> list[object]:
    rival, measure = RIVALS[name]
    with tested_copy_of(name) as folder:
        sample = () if options.full else ("--sample", str(options.sample or SPEED_SAMPLE))
        ours_s = run_cpu_s(folder, "--audit", "0", *sample)
        matrix = export(folder)
    with tested_copy_of(name) as folder:
        builds_s = run_cpu_s(folder, "--max-time", "1x", *sample)
    with tested_copy_of(name) as folder:
        theirs_s, their_count = measure(folder, matrix, options.full)
    count = len(viable(matrix))
    ours_ms, theirs_ms = 1000 * ours_s / count, 1000 * theirs_s / their_count
    return [
        *(name, count, f"{ours_ms:.0f}", f"{1000 * (ours_s - builds_s) / count:.1f}"),
        f"{1000 * floor_s(matrix) / count:.1f}",
        *(rival, their_count, f"{theirs_ms:.0f}", f"{theirs_ms / ours_ms:.1f}", TARGET_RATIO),
    ]


def quick(name: str, _options: argparse.Namespace) -> list[object]:
    with copy_of(name) as folder:
        timed(["go", "test", "-run=^$", "./..."], folder)  # fills Go's cache
        suite_s = timed(["go", "test", "-count=1", "./..."], folder).cpu_s
        times = run_cpu_s(folder, "--quick") / suite_s
        matrix = export(folder)
    counts = len(matrix["tests"]), len(matrix["mutants"])
    return [name, *counts, f"{suite_s:.0f} s", f"{judged_share(matrix):.0%}", f"{times:.1f}"]


Measure = Callable[[str, argparse.Namespace], list[object]]
PARTS: dict[str, tuple[Measure, list[str], str]] = {
    "agree": (
        agree,
        ["cjson", "yaml-cpp", "semver", "strsim"],
        "project,tests,mutants (viable),catches,same catchers,same outcomes",
    ),
    "audit": (audit, list(RIVALS), "project,cells,that disagree"),
    "speed": (
        speed,
        list(RIVALS),
        "project,mutants,CPU ms each,without the builds,floor,beside,mutants,CPU ms each,ratio,aim",
    ),
    "quick": (quick, ["roaring"], "project,tests,mutants,suite-time,verdicts,suite-times"),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=PARTS)
    parser.add_argument("projects", nargs="*", help="default: all that the part has")
    parser.add_argument(
        "--sample", type=int, help="killrate's mutants (default: 20; for audit and speed 900)"
    )
    parser.add_argument("--full", action="store_true", help="take all mutants, not samples")
    options = parser.parse_args()
    measure, known, headings = PARTS[options.what]
    if set(options.projects) - set(known):
        parser.error(f"the projects are {', '.join(known)}")
    print_table(headings.split(","), [measure(name, options) for name in options.projects or known])


if __name__ == "__main__":
    main()
