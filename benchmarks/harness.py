"""What the benchmarks share: pinned subjects, environments and timing."""

from __future__ import annotations

import ctypes
import json
import os
import resource
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[1]
KILLRATE = os.environ.get("KILLRATE", str(REPOSITORY / "build" / "killrate"))
CACHE = Path(os.environ.get("KILLRATE_BENCH_DIR", Path.home() / ".cache" / "killrate-bench"))
CATCHES = {"fail", "timeout", "error", "crash", "memory", "load-error"}
PYTEST = ("pytest==9.2.0", "pytest-cov==7.1.0")
PLAIN_PYTEST = ("-m", "pytest", "-q", "-p", "no:cacheprovider")
PR_SET_CHILD_SUBREAPER = 36
WITH_BYTECODE = {"PYTHONDONTWRITEBYTECODE": ""}


@dataclass(frozen=True)
class Subject:
    """A Python project whose source distribution ships its tests."""

    name: str
    version: str
    source: str  # the code that every tool mutates
    tests: str = "tests"
    needs: tuple[str, ...] = ()
    peers_skip: tuple[str, ...] = ()  # pytest options without which other tools do not run


SUBJECTS = {
    subject.name: subject
    for subject in (
        Subject(
            "semver",
            "3.0.4",
            "src/semver",
            peers_skip=("-k", "not test_should_process_parsed_cli_arguments"),
        ),
        Subject("cachetools", "7.0.6", "src/cachetools"),
        Subject(
            "toolz",
            "1.2.0",
            "toolz",
            "toolz/tests",
            peers_skip=("-k", "not test_curried_operator and not test_curried_namespace"),
        ),
        Subject("more_itertools", "11.2.1", "more_itertools/more.py"),
        Subject("cssselect", "1.3.0", "cssselect", needs=("lxml==6.0.2",)),
        Subject("isodate", "0.7.2", "src/isodate"),
    )
}
# The other subjects serve only the benchmark of speed.
LIBRARIES = ("semver", "cachetools", "toolz", "more_itertools")


@dataclass(frozen=True)
class Usage:
    """What a command and all of its descendants took.

    The kernel counts those that were waited for, and killrate waits even for those that it kills.
    """

    cpu_s: float
    wall_s: float
    peak_mb: float  # of the largest process
    code: int
    out: str
    err: str


def timed(
    command: Sequence[str | Path],
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    codes: Sequence[int] | None = (0,),
    watch: Callable[[int], None] | None = None,
) -> Usage:
    """Runs the command with `env` added to ours. An exit code not in `codes` ends everything.

    `watch` is called with the process id twice a second.
    """
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        began = time.monotonic()
        process = subprocess.Popen(
            command,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
        )
        while watch and not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            watch(process.pid)
            time.sleep(0.5)
        _, status, used = os.wait4(process.pid, 0)
        wall_s = time.monotonic() - began
        code = process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        printed, warned = (file.read().decode(errors="replace") for file in (out, err))
    if codes is not None and code not in codes:
        sys.exit(f"{command} exited with {code}:\n{printed[-2000:]}{warned[-2000:]}")
    return Usage(
        used.ru_utime + used.ru_stime, wall_s, used.ru_maxrss / 1024, code, printed, warned
    )


def adopt_orphans() -> None:
    """Makes `children_cpu_s` count the processes that other tools leave behind."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def children_cpu_s() -> float:
    """Of all processes that have ended, also those that their parent did not wait for."""
    with suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def environment(folder: Path, *requirements: str) -> Path:
    """A virtual environment with those pip arguments installed. Returns its bin folder."""
    done = folder / "installed"
    if not (done.exists() and done.read_text() == repr(requirements)):
        timed([sys.executable, "-m", "venv", folder])
        timed([folder / "bin" / "pip", "install", "--quiet", *requirements])
        done.write_text(repr(requirements))
    return folder / "bin"


def python_subject(name: str, copy: str = "killrate", also: Sequence[str] = ()) -> Path:
    """The subject's source, installed editable in its own .venv with pytest and `also`.

    Each `copy` is a folder of its own, for benchmarks and tools that edit the project.
    """
    subject = SUBJECTS[name]
    folder = CACHE / copy / f"{name}-{subject.version}"
    if not folder.exists():
        downloads = CACHE / "downloads" / f"{name}-{subject.version}"
        if not any(downloads.glob("*.tar.gz")):
            pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", name]
            timed([*pip, "--dest", str(downloads), f"{name}=={subject.version}"])
        with tempfile.TemporaryDirectory() as unpacked:
            with tarfile.open(next(downloads.glob("*.tar.gz"))) as archive:
                archive.extractall(unpacked)
            folder.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(next(Path(unpacked).iterdir()), folder)
    environment(folder / ".venv", "-e", str(folder), *PYTEST, *subject.needs, *also)
    return folder


def killrate(
    folder: Path,
    *arguments: str | Path,
    codes: Sequence[int] | None = (0,),
    watch: Callable[[int], None] | None = None,
) -> Usage:
    """Runs killrate in the folder, so that it finds the project's own environment."""
    return timed([KILLRATE, *arguments], folder, {"VIRTUAL_ENV": ""}, codes, watch)


def python_of(folder: Path) -> Path:
    """The interpreter of the nearest .venv, which in a monorepo is above the project."""
    places = (place / ".venv/bin/python" for place in (folder, *folder.parents))
    return next((python for python in places if python.exists()), None) or sys.exit(
        f"there is no .venv in or above {folder}"
    )


def plain_tests(folder: Path) -> tuple[Sequence[str], Sequence[str]]:
    """Python's arguments that run the project's tests, and further ones that only load them."""
    if (folder / "manage.py").exists():
        return ("manage.py", "test", "--noinput"), ("-k", "no-such-test")
    return PLAIN_PYTEST, ("--collect-only",)


def suite_time_s(folder: Path) -> float:
    """The CPU of one plain, warm run of the project's tests. Some of them may fail."""
    arguments, only_load = plain_tests(folder)
    command: list[str | Path] = [python_of(folder), *arguments]
    timed([*command, *only_load], folder, WITH_BYTECODE, codes=None)
    return timed(command, folder, WITH_BYTECODE, codes=(0, 1)).cpu_s


def counted_verdicts(tests: Any) -> str:
    counts = Counter(test["verdict"] for test in tests)
    return ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())


def quick_store(folder: Path, *options: str) -> Path:
    """The store of `run --quick` on a git checkout, which is measured once for each commit."""
    commit = timed(["git", "rev-parse", "--short", "HEAD"], folder).out.strip()
    store = CACHE / "gates" / f"{folder.name}-{commit}" / "matrix.db"
    if not store.with_name("done").exists():
        store.parent.mkdir(parents=True, exist_ok=True)
        killrate(folder, "run", "--quick", "--store", store, *options)
        store.with_name("done").touch()
    return store


@contextmanager
def gated(folder: Path, budget: str = "20%") -> Iterator[Path]:
    """Gives the project the gate that `run --quick` leads to, for a while. Yields the store."""
    policy = folder / ".killrate"
    if policy.exists():
        sys.exit(f"{policy} is in the way")
    store = quick_store(folder)
    keep = store.with_name("keep.txt")
    try:
        killrate(folder, "select", "--store", store, "--no-run", "--budget", budget, "-o", keep)
        killrate(folder, "apply", "--store", store, "--keep-list", keep, "--owner", "benchmark")
        yield store
    finally:
        shutil.rmtree(policy, ignore_errors=True)


@contextmanager
def applied(edits: Sequence[tuple[Path, bytes]]) -> Iterator[None]:
    """Gives each file that content for a while."""
    before = [(path, path.read_bytes()) for path, _ in edits]
    try:
        for path, content in edits:
            path.write_bytes(content)
        yield
    finally:
        for path, content in before:
            path.write_bytes(content)


def empty_store(name: str) -> Path:
    """A place for a store, with nothing left of an earlier run."""
    folder = CACHE / "stores" / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder / "matrix.db"


def store_of(name: str, sample: int = 0) -> Path:
    """Where the subject's matrix is kept, so that one benchmark can use what another measured."""
    return CACHE / f"{name}-{SUBJECTS[name].version}-{sample or 'all'}.db"


def measure(name: str, *options: str, sample: int = 0) -> Usage:
    store = store_of(name, sample)
    store.with_suffix(".done").unlink(missing_ok=True)
    corpus = ["--source", SUBJECTS[name].source, *(["--sample", str(sample)] if sample else [])]
    usage = killrate(python_subject(name), "run", "--store", store, *corpus, *options)
    store.with_suffix(".done").touch()
    return usage


def measured(name: str, sample: int) -> tuple[Path, Path]:
    """The subject's folder, and a store that holds its matrix. It is measured only once."""
    store = store_of(name, sample)
    if not store.with_suffix(".done").exists():
        measure(name, "--audit", "0", sample=sample)
    return python_subject(name), store


def export(folder: Path, *arguments: str | Path) -> Any:
    return json.loads(killrate(folder, "export", "--format", "json", *arguments).out)


def select(folder: Path, store: Path, *goal: str) -> Any:
    arguments = ("select", "--store", str(store), "--no-run", "--format", "json", *goal)
    return json.loads(killrate(folder, *arguments).out)


def voters(matrix: Any) -> dict[str, Any]:
    """The tests whose catches count, by id."""
    return {
        test["id"]: test
        for test in matrix["tests"]
        if test["verdict"] != "QUARANTINE" and test["reason"] != "order-dependent"
    }


def with_verdict(matrix: Any, verdict: str) -> set[str]:
    return {test["id"] for test in matrix["tests"] if test["verdict"] == verdict}


def judged_share(matrix: Any) -> float:
    """Of the tests that are not skipped, the share with a verdict other than UNMEASURED."""
    verdicts = [test["verdict"] for test in matrix["tests"] if test["reason"] != "skipped"]
    return 1 - verdicts.count("UNMEASURED") / len(verdicts) if verdicts else 0.0


def viable(matrix: Any) -> list[Any]:
    return [mutant for mutant in matrix["mutants"] if mutant["status"] != "unviable"]


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """As Markdown, to go into the docs as it is."""
    for row in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)


def floor_s(matrix: Any) -> float:
    """The clean time of the tests that execute a mutant, summed over the mutants."""
    return float(sum((t["cost_ms"] or 0) * (t["reached"] or 0) for t in matrix["tests"])) / 1e3
