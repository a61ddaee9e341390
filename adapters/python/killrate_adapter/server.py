"""The fork points, and the loop that runs tests in a fork.

The early point is where no project code has run yet; each load is a fork from it. The late point is
where the tests are loaded; each run is a fork from that.
"""

from __future__ import annotations

import _thread
import gc
import math
import os
import random
import signal
import stat
import sys
import warnings
from importlib.machinery import SourceFileLoader
from os import _exit, getpid
from resource import RUSAGE_SELF, getrusage
from signal import ITIMER_PROF, setitimer
from time import perf_counter
from typing import Any, Callable, NoReturn, Protocol

from . import paths
from .bytecode import SharedCode
from .database_use import DatabaseUse
from .entries import entries_for
from .forking import Ending, Forker, wait_for
from .harmless import Harmless, watch_seeding
from .learning import report_modules
from .link import Link
from .load_watch import LoadWatch
from .loader import Loader, compile_file
from .native import go_back, use_huge_pages
from .outcomes import Result, description
from .own_time import Collections, OwnTime
from .patterns import compile_patterns
from .reused_fork import ReusedFork, Work
from .searches import Searches
from .state import Graph, Snapshot
from .swap import Codes, assign
from .swaps import Swaps
from .system_state import SystemState, has_had_children
from .trace import Tracer, opened_files
from .trace_marks import MarkTracer
from .trace_reads import Reads

# Shared set-up that is cheaper than this is redone for each test, as it would be alone.
KEEP_SECONDS = 0.01
# Little of what a load makes is garbage, so looking for that can wait.
_USUAL_THRESHOLD, _LOADING_THRESHOLD = gc.get_threshold()[0], 123_457
_AGAIN_SECONDS = 0.25  # by the clock, beyond the limit on its CPU time
_LOAD = 0  # a kind of fork


class Driver(Protocol):
    def prepare(self, request: dict[str, Any]) -> None:
        """Called before the fork that will serve the request."""

    def run(self, test: str, following: str | None) -> Result | None:
        """None if there is no such test. Set-up may be kept for `following`."""

    def release(self, result: Result) -> None:
        """Tears down what is kept. A failure goes into the last test's result."""

    def reset(self, test: str) -> None:
        """Lets a test that has run, and was released, run once more."""

    def set_up(self) -> None:
        """Makes the costly set-up that the loaded tests share, before the late point."""

    def roots(self) -> list[Any]:
        """Objects outside the project's modules that tests share."""


class Databases(Protocol):
    """Test databases that killrate makes itself."""

    def close(self) -> None:
        """Closes their connections, which open again when they are used."""

    def settle(self) -> None:
        """Called at a late point that will fork."""

    def renew(self) -> None:
        """Called before each fork: puts back what they held at the late point."""


def _descriptors() -> dict[int, os.stat_result]:
    found = {}
    for name in os.listdir("/proc/self/fd"):
        try:
            found[int(name)] = os.fstat(int(name))
        except OSError:
            continue
    return found


def _kind_of_run(request: dict[str, Any]) -> int | None:
    """Runs of about as many tests write about the same memory."""
    return None if request["search"] or request["trace"] else len(request["tests"]).bit_length()


def _silence() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    null = os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, 1)
    os.dup2(null, 2)
    os.close(null)


class Server:
    def __init__(self, spec: dict[str, Any], link: Link) -> None:
        self.spec, self.link = spec, link
        self.mode: str = spec["mode"]  # suite, fresh, warm or cold
        self.forks = self.mode in ("warm", "cold")
        self.describe = False  # whether failures are put into words
        self.first_pid = getpid()
        self.shared_folder: str = os.path.dirname(spec["learnt_file"])  # among all workers
        self.databases: Databases | None = None
        self._database_use = DatabaseUse() if spec["learns"] else None
        self.shared_code = SharedCode(self.shared_folder, writes=self.mode == "suite")
        self.loader = (
            Loader(spec["top"], self.shared_code) if self.forks or spec["load"]["trace"] else None
        )
        self.own_time = OwnTime(spec["learns"])
        self.own_time.watch(SourceFileLoader, "source_to_code")
        self.own_time.watch(self.loader, "_compile")
        self._collections: Collections | None = None
        self._forker = Forker() if self.forks else None
        self._reused: ReusedFork | None = None
        self._entries = entries_for(spec) if self.forks else None
        self._only_libraries = False  # were loaded at the early point
        self._holds_setup = False  # what one test has set up in this process may serve others
        self.tracer: Tracer | None = None
        self.load: dict[str, Any] | None = None
        self._snapshot: Snapshot | None = None
        self.snapshot_seconds = 0.0  # what one takes; no end if the project holds too much
        self.swaps: Swaps | None = None
        self.request: dict[str, Any] = {}  # the run at hand
        # Whether each test meets what the earlier ones left, as in the project's own runs.
        self.in_order = self.mode == "suite"
        self.keeps_setup = False  # whether a test's shared set-up stays for the next search
        self.learnt: dict[str, Any] = {}  # what a driver adds to the first pass's notes
        self.spoiled = False  # a driver sets it when no further test may run in this process
        self.position = 0  # of the running test, in its request
        self.outcome = ""  # of the last test
        self.base_mb = 0
        self._offsets: dict[int, int] = {}
        self._random: Any = None
        self._load_watch: LoadWatch | None = None
        self._before: tuple[set[tuple[int, int]], Any, bytes] = (set(), None, b"")
        link.put(f"P{getpid()}\n")
        # The first run is to take what the project's own does, and a fresh one has no shortcuts.
        if self.mode != "fresh" and not spec["learns"]:
            gc.set_threshold(_LOADING_THRESHOLD)
            use_huge_pages()
        for stream in (sys.stdout, sys.stderr):
            stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
        if self.forks:
            watch_seeding()
        if self.loader:
            self.loader.preload(spec["learnt"].get("libraries", []))
            compile_patterns(spec["learnt"].get("patterns", []))
            self.loader.before_first = self.early_point
        if self.loader and self._entries:
            self.loader.on_load.append(self._entries.add_spelling)

    def begin_request(self, request: dict[str, Any]) -> None:
        self.request, self.keeps_setup = request, request["keeps"]
        self.in_order = self.mode == "suite" or request["in_order"]

    def _fork(self, kind: int | None, wait: Callable[[int], Ending] = wait_for) -> bool:
        """True in the child. The parent waits for it, and tells killrate how it ended."""
        assert self._forker
        child = self._forker.fork(kind)
        if not child:
            os.setpgid(0, 0)
            self.link.put(f"P{getpid()}\n")
            return True
        self._report(wait(child))
        return False

    def _report(self, ending: Ending) -> None:
        if self._entries and (entered := self._entries.take_from_ended_fork()):
            self.link.put(entered)
        if ending.is_doubtful:
            self.link.put("W\n")
        self.link.reply(f"end {ending.status} {ending.peak_mb}")

    def _fork_for_run(self, request: dict[str, Any], plan: Codes) -> Work | None:
        """As `_fork`. A fork that is reused comes back from here with each later run."""
        assert self._forker and self._reused
        if request["reuses"] and (ending := self._reused.resume(request, plan)):
            self._report(ending)
            return None
        if not (request["reuses"] and self._reused.takes_next_fork()):
            return (request, plan) if self._fork(_kind_of_run(request)) else None
        if not self._fork(None, self._reused.adopt):
            return None
        work = self._reused.checkpoint(_descriptors())
        if work:
            self._forker.reseed()
            self.link.put(f"P{getpid()}\n")
        return work or (request, plan)

    def _compiles(self, files: list[str]) -> bool:
        build = self.loader.code if self.loader else compile_file
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                for name in files:
                    build(os.path.join(self.spec["root"], name))
        except (SyntaxError, ValueError) as error:
            self.link.event("unbuilt", detail=description(error))
            return False
        return True

    def _serve_loads(self) -> dict[str, Any]:
        assert self.loader and self._forker
        started = opened_files(self.link, self.spec["folders"])
        self.link.event("startup", files=sorted(started or ()))
        self.loader.precompile(
            [os.path.join(self.spec["top"], name) for name in self.spec["learnt"].get("own", [])]
        )
        self._only_libraries = not any(map(self.loader.is_own, paths.module_files().values()))
        paths.set_mark()
        _silence()
        gc.collect()
        gc.freeze()
        self._forker.settle(many=True)
        self.link.reply("ready 1 0")
        edited: list[str] = []
        while True:
            request = self.link.receive()
            if request["op"] == "leave":
                _exit(0)
            # Compiling here keeps the result for the mutant's other loads, and the clean code's.
            self.loader.precompile([os.path.join(self.spec["root"], name) for name in edited])
            edited = request["edited"]
            if not self._compiles(request["edited"]) or request["op"] == "check":
                self.link.reply("end 0 0")
            elif self._fork(_LOAD):
                return request

    def early_point(self) -> None:
        """Returns in a process that is to load `self.load["files"]` (None: the whole suite)."""
        if self.load is not None:
            return
        self.load = {}
        if self.loader:
            self.loader.before_first = None
        self.load = self._serve_loads() if self.mode == "cold" else self.spec["load"]
        assert self.load is not None
        self.describe = self.load["describe"]
        if self.mode == "fresh" and not self._compiles(self.load["edited"]):
            _exit(0)
        if self.loader:
            known = {(info.st_dev, info.st_ino) for info in _descriptors().values()}
            self._before = (known, random.getstate(), self.link.changes())
        if self.loader and self.mode == "warm":
            self._load_watch = LoadWatch(self.loader.is_own)
        if self.load["trace"]:
            self._trace(from_start=True).begin(None)
        elif self._entries:
            self._entries.begin(0)
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        setitimer(ITIMER_PROF, self.load["limit"] / 1e3)

    def _trace(self, from_start: bool = False) -> Tracer:
        assert self.loader
        if not self.tracer:
            kind, reads = (Tracer, Reads(from_start)) if self.forks else (MarkTracer, None)
            self.tracer = kind(self.spec, self.link, self.loader, reads)
            self.own_time.watch(self.tracer, "begin", "report", "recorded", "replay")
        return self.tracer

    def _prepare_to_fork(self) -> bool:
        """Notes what a fork would lose or share. False if no fork could be a true copy."""
        known, random_state, changes = self._before
        self._random = random.getstate() if random.getstate() != random_state else None
        safe = not _thread._count() and not has_had_children()[1]
        for fd, info in _descriptors().items():
            if stat.S_ISREG(info.st_mode) and fd not in self.link.descriptors:
                self._offsets[fd] = os.lseek(fd, 0, os.SEEK_CUR)
            elif (info.st_dev, info.st_ino) not in known and not stat.S_ISCHR(info.st_mode):
                safe = False
        return safe and self.link.changes() == changes and not os.listdir(self.spec["temp"])

    def take_snapshot(self, roots: list[Any]) -> None:
        assert self.loader
        began, is_own = perf_counter(), self.loader.is_own
        files = paths.module_files(after_mark=self._only_libraries)
        modules = {name: sys.modules[name] for name, path in files.items() if is_own(path)}
        numpy = getattr(sys.modules.get("numpy.random.mtrand"), "_rand", None)
        roots += [random._inst if self._random else None, getattr(numpy, "_bit_generator", None)]
        system = SystemState(self.spec["temp"], self.link) if self.spec["watched"] else None
        graph = Graph(modules, roots, Harmless(self.spec["learnt"].get("caches_show", True)))
        graph.widen(modules)
        self._snapshot = Snapshot(graph, system)
        self._snapshot.arm()
        self._holds_setup = bool(self.request)
        self.snapshot_seconds = perf_counter() - began if graph.whole else math.inf

    def late_point(self, driver: Driver) -> NoReturn:
        """Call it once the tests are loaded."""
        assert self.load
        if gc.get_threshold()[0] == _LOADING_THRESHOLD:
            gc.set_threshold(_USUAL_THRESHOLD)
        if self._load_watch and self._load_watch.finish():
            self.link.event("entangled")
        if self.load["sets_up"]:
            driver.set_up()
        setitimer(ITIMER_PROF, 0)
        if self.databases and self.forks:
            self.databases.settle()
        if self.tracer:
            self.link.put(self.tracer.report(None))
            self.tracer.begin(None)  # or each fork would forget the loading for itself
        if self._entries:
            self.link.put(self._entries.take("L"))
        safe = self.forks and self._prepare_to_fork()
        _silence()
        if self._load_watch and self.loader:
            for path, hook in self.loader.rewritten.items():
                file = os.path.relpath(path, self.spec["root"])
                self.link.event("rewritten", file=file, hook=hook)
            self.swaps = Swaps(self.loader, self.spec)
            gc.collect()
        if self.spec["learns"] and self.tracer:  # a quick run's budget comes from its time
            self._collections = Collections()
        else:
            gc.freeze()
        if self._forker:
            self._forker.end_work()
            self._forker.settle(many=self.mode == "warm")
            self._reused = ReusedFork()
        self.base_mb = getrusage(RUSAGE_SELF).ru_maxrss >> 10
        self.link.reply(f"ready {safe:d} {self.base_mb}")
        while True:
            request = self.link.receive()
            if self._reused and (request["op"] == "leave" or request["here"]):
                self._reused.end()
            if request["op"] == "leave":
                _exit(0)
            self._serve_run(driver, request)

    def codes_for(self, request: dict[str, Any]) -> Codes | None:
        """What to swap in. None, once killrate is told why, if the mutant cannot be."""
        try:
            plan = self.swaps.plan(request["swap"]) if self.swaps and request["swap"] else []
        except (SyntaxError, ValueError) as error:
            self.link.event("unbuilt", detail=description(error))
            return None
        if plan is None:
            self.link.event("unswappable")
        return plan

    def _serve_run(self, driver: Driver, request: dict[str, Any]) -> None:
        plan = self.codes_for(request)
        if request["search"]:
            is_idle = not plan and not (self.swaps and self.swaps.is_unloaded(request["swap"]))
        else:
            is_idle = not (request["tests"] or request["here"])
        if plan is None or is_idle:
            self.link.reply("end 0 0")
            return
        driver.prepare(request)
        if self.databases and self.forks:
            self.databases.renew()
        if self._reused and request["compares"] and not (self._snapshot or request["in_order"]):
            self._reused.end()
            self.take_snapshot(driver.roots())
            gc.freeze()
        if request["here"]:
            self.link.put(f"P{getpid()}\n")
        elif work := self._fork_for_run(request, plan):
            request, plan = work
        else:
            return
        try:
            if not request["here"]:
                for fd, offset in self._offsets.items():
                    os.lseek(fd, offset, os.SEEK_SET)
                if self._random:
                    random.setstate(self._random)
            if request["search"]:
                Searches(self, driver).serve(request)
            clean = assign(plan)
            red = self.run_tests(driver, request, request["controls"] if plan else [])
            if red is not None:
                self.control(driver, request, red, clean, plan)
            if self._forker:
                self._forker.end_work()
            if self.spec["learns"]:
                self.link.event("cold-start", ms=self.own_time.ms)
            if self.mode == "suite" and (self.spec["learns"] or not self.tracer):
                report_modules(self.spec, self.link, self.learnt, self._database_use)
        finally:
            go_back(0)

    def run_again(self, driver: Driver, request: dict[str, Any], at: int) -> str | None:
        """Costs a small part of what another fork would. A hang ends the fork, and is no result."""
        test, seconds, pid = request["tests"][at], request["limits"][at] / 1e3, getpid()
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        setitimer(signal.ITIMER_REAL, seconds + _AGAIN_SECONDS)
        driver.reset(test)
        result = driver.run(test, None)
        if getpid() != pid:
            _exit(0)
        if result and not self.keeps_setup:
            driver.release(result)
        setitimer(signal.ITIMER_REAL, 0)
        return result.outcome if result else None

    def control(
        self, driver: Driver, request: dict[str, Any], at: int, clean: Codes, plan: Codes
    ) -> bool:
        """This fork may hold anything by now, so a red result counts only if it goes with the
        mutant and comes back with it. False if the test is red without the mutant too."""
        assign(clean)
        if self.run_again(driver, request, at) != "pass":
            return False
        assign(plan)
        if self.run_again(driver, request, at) == self.outcome:
            self.link.event("control", test=at)
        return True

    def _undo(self) -> bool:
        if self._snapshot is None or self._holds_setup or self.databases:
            return False
        return self._snapshot.undo()

    def run_tests(self, driver: Driver, request: dict[str, Any], controls: list[int]) -> int | None:
        """Stops early after a test that leaves a change that cannot be undone, and after one of
        `controls` that is red. Returns that one."""
        tests, limits, put, pid = request["tests"], request["limits"], self.link.put, getpid()
        tracer = self._trace() if request["trace"] else None
        self.describe = request["describe"]
        self.begin_request(request)
        compares = self.forks and request["compares"] and not self.in_order
        entries = None if self.describe or self.in_order or request["search"] else self._entries
        counter = self._entries if tracer else None
        if self._snapshot and compares:
            self._snapshot.arm()
        lines, red, all_pass, undone = "", None, True, False
        for at, test in enumerate(tests):
            put(f"{lines}S{at}\n")
            if entries and not self._holds_setup:
                entries.begin(request["most_calls"][at])
            elif counter:
                counter.begin(0)
            self.position = at
            following = tests[at + 1] if at + 1 < len(tests) else None
            if tracer:
                tracer.begin(test)
            setitimer(ITIMER_PROF, limits[at] / 1e3)
            collected_ms = self._collections.ms if self._collections else 0
            result = driver.run(test, following)
            if getpid() != pid:  # the test forked, and both came back
                _exit(0)
            if result is None:
                self.outcome = "unknown"
                lines = f"R{at} unknown 0 0 \n"
                continue
            if self._collections:
                result.ms = max(0.0, result.ms + collected_ms - self._collections.ms)
            # Undoing leaves what libraries hold, so a red test may have met half of a change.
            if undone and result.outcome not in ("pass", "skip"):
                driver.release(result)
                lines = "W\n"
                break
            lines = tracer.report(at) if tracer and following else ""
            if at in controls and result.outcome in ("fail", "error") and not self.spoiled:
                red = at
            all_pass &= result.outcome in ("pass", "skip")
            last = following is None or red is not None or self.spoiled
            # After the last test, it matters only where the mutant may survive.
            looks = compares and (not last or (all_pass and not self.describe and not self.spoiled))
            tidy = looks and self._snapshot is not None and not self._snapshot.changed()
            if compares and not (tidy or last):
                undone = all_pass and self._undo()
                last = not undone
            if last and not self.keeps_setup:
                driver.release(result)
                lines = tracer.report(at) if tracer else ""
            if counter:
                lines += self.link.format("calls", test=at, count=counter.calls())
            if entries:
                entered = entries.take("E", may_have_children=not tidy)
                lines += "" if self._holds_setup else entered
            self.outcome = result.outcome
            lines += f"R{at} {result.outcome} {result.ms:.4f} "
            flags = result.shared_failure + 2 * (tidy and not result.shares_setup)
            lines += f"{flags} {result.detail}\n"
            if last:
                break
        setitimer(ITIMER_PROF, 0)
        put(lines)
        return red
