"""Records what a test touches: lines, files, processes, and things that workers share."""

from __future__ import annotations

import inspect
import linecache
import os
import struct
import sys
import threading
from contextlib import contextmanager, nullcontext
from types import FrameType
from typing import Any, Callable, ContextManager, Iterator

from .checks import runs_check
from .link import Link, drain
from .loader import Loader
from .native import forget_events, set_trace
from .paths import below
from .system_state import has_had_children
from .trace_forks import ForkLines
from .trace_reads import Reads

_EVENT = struct.Struct("iIII")
_IS_FOLDER, _OVERFLOW = 0x40000000, 0x4000
# These read source only to show it or to number its lines.
_ONLY_SHOW_SOURCE = ("_pytest", "doctest", "hypothesis")
_STARTS_PROGRAM = {"subprocess.Popen", "os.exec", "os.posix_spawn", "os.spawn", "os.system"}


def opened_files(link: Link, folders: list[str | None] | None) -> set[str] | None:
    """The project files that any process opened since the last call; None if that is not known."""
    data, at, files = drain(link.opens), 0, set()
    while folders is not None and at < len(data):
        number, mask, _, size = _EVENT.unpack_from(data, at)
        at += _EVENT.size + size
        if mask & _OVERFLOW:
            return None
        folder = folders[number] if number < len(folders) else None
        if size and not mask & _IS_FOLDER and folder is not None:
            files.add(os.path.join(folder, os.fsdecode(data[at - size : at].rstrip(b"\0"))))
    return None if folders is None else files


def lines_within(tracer: Tracer | None) -> ContextManager[dict[str, set[int]]]:
    """As `Tracer.apart`; without a tracer, there are none."""
    if tracer:
        return tracer.apart()
    return nullcontext({})


class Tracer:
    """Stays on for the rest of the process, so that threads which outlive a test are seen too."""

    def __init__(
        self, spec: dict[str, Any], link: Link, loader: Loader, reads: Reads | None
    ) -> None:
        self._spec, self._link, self._loader = spec, link, loader
        self._lines: dict[str, set[int]] = {}
        self._loaded: set[str] = set()
        self._imported: dict[str, set[int]] = {}
        self._in_test = self._lost = False
        self._body: str | None = None  # the name of the test's function, until that starts
        self._body_file = ""
        self._setup: dict[str, set[int]] = {}  # the lines before it
        self.inherited: list[dict[str, set[int]]] = []  # of set-up from before the fork
        self._import: tuple[FrameType, dict[str, set[int]]] | None = None  # and the lines before it
        self._reads = reads
        self._names: dict[str, str | None] = {}
        self._used: set[str] | None = set()
        self._contends = self._in_fork = self._starts_program = False
        self._forks: ForkLines | None = None
        self._recorders: dict[str, Callable[[Any], None] | None] = {}
        self._children = has_had_children()
        self._on_event = self._trace_event
        loader.on_load.append(self._loaded.add)
        loader.reading = self._read_source
        self._excuse_source_readers()
        os.register_at_fork(before=self._before_fork, after_in_child=lambda: self._redirect(True))
        sys.addaudithook(self._audit)
        self._start()

    def _start(self) -> None:
        threading.settrace(self._trace_thread)
        self._resume()

    def _stop(self) -> bool:
        """Returns whether the trace has missed nothing."""
        intact = sys.gettrace() is self._on_event and not (self._lost or forget_events())
        sys.settrace(None)
        return intact

    def _resume(self) -> None:
        set_trace(self._on_event)

    def start_body(self) -> None:
        """The test's fixtures are made. This tracer waits for the call of its function."""

    def _relative(self, path: str) -> str | None:
        if path not in self._names:
            self._names[path] = below(self._spec["root"], os.path.realpath(path))
        return self._names[path]

    def _by_name(self, *recorded: dict[str, set[int]]) -> dict[str, list[int]]:
        lines: dict[str, set[int]] = {}
        for path, numbers in (pair for part in recorded for pair in part.items()):
            lines.setdefault(self._relative(path) or "", set()).update(filter(None, numbers))
        return {name: list(numbers) for name, numbers in lines.items()}

    def _trace_thread(self, frame: FrameType, event: str, argument: Any) -> Any:
        set_trace(self._on_event)
        return self._on_event(frame, event, argument)

    def _trace_event(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        path = code.co_filename
        if path not in self._recorders:
            self._recorders[path] = self._recorder_for(path)
        record = self._recorders[path]
        if event == "call" and self._reads:
            self._reads.enter(frame, code, is_own=bool(record))
        if not record:
            return None
        if event != "call":
            record(frame.f_lineno)
        if event == "return" and self._import and self._import[0] is frame:
            self._end_import()
        elif event == "call" and self._in_test and code.co_name == self._body:
            self._body, self._body_file, self._setup = None, path, self._take()
        elif event == "call" and self._in_test and code.co_name == "<module>":
            caller = frame.f_back
            if caller and caller.f_code.co_name == "_call_with_frames_removed":
                self._in_test, self._import = False, (frame, self._take())
        return self._on_event

    def _end_import(self) -> None:
        """What a test's own import executes is loading: in a warm process it may be over."""
        assert self._import
        self._add_imported(self._take())
        self.replay(self._import[1])
        self._in_test, self._import = True, None

    @contextmanager
    def apart(self) -> Iterator[dict[str, set[int]]]:
        """Gives, once it ends, the lines that ran within it."""
        before = self._take()
        within: dict[str, set[int]] = {}
        yield within
        within.update(self.recorded())
        self.replay(before)

    @contextmanager
    def as_loading(self) -> Iterator[None]:
        """For what a warm process does as it loads. It counts for the test too."""
        with self.apart() as within:
            yield
        self._add_imported(within)

    def _add_imported(self, recorded: dict[str, set[int]]) -> None:
        for path, lines in recorded.items():
            self._imported.setdefault(path, set()).update(lines)

    def _is_own(self, path: str) -> bool:
        return not path.startswith("<") and self._loader.is_own(path)

    def _recorder_for(self, path: str) -> Callable[[Any], None] | None:
        if not self._is_own(path):
            return None
        lines = self._lines.setdefault(path, set())
        return self._forks.recorder(path) if self._in_fork and self._forks else lines.add

    def _before_fork(self) -> None:
        self._forks = self._forks or ForkLines({*self._loader.loaded, *self._lines})

    def _redirect(self, in_fork: bool) -> None:
        self._in_fork = in_fork
        self._recorders = {}

    def _note_opens(self) -> None:
        opened = opened_files(self._link, self._spec["folders"])
        self._used = None if opened is None or self._used is None else self._used | opened

    def _read_source(self, read: Callable[[], bool]) -> None:
        self._note_opens()
        if read():
            drain(self._link.opens)

    def _excuse_source_readers(self) -> None:
        """Tracebacks and warnings open source files without depending on them; getsource does."""
        update, get_lines = linecache.updatecache, inspect.getsourcelines

        def update_unseen(*arguments: Any) -> Any:
            self._note_opens()
            try:
                return update(*arguments)
            finally:
                drain(self._link.opens)

        def get_lines_seen(target: Any) -> Any:
            frame: Any = sys._getframe(1)
            while frame.f_globals.get("__name__") == "inspect":
                frame = frame.f_back
            path = self._relative(inspect.getsourcefile(inspect.unwrap(target)) or "/")
            caller = str(frame.f_globals.get("__name__"))
            if path and self._used is not None and not caller.startswith(_ONLY_SHOW_SOURCE):
                self._used.add(path)
            return get_lines(target)

        linecache.updatecache = update_unseen  # type: ignore[assignment]
        inspect.getsourcelines = get_lines_seen  # type: ignore[assignment]

    def _is_shared_path(self, path: Any) -> bool:
        if not isinstance(path, (str, bytes, os.PathLike)):
            return False
        text = os.fsdecode(path)
        return text.startswith("/") and not text.startswith(
            ("/dev/", "/proc/", self._spec["folder"], os.path.dirname(self._spec["learnt_file"]))
        )

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            writes = arguments[2] & (os.O_WRONLY | os.O_RDWR)
            self._contends |= bool(writes) and self._is_shared_path(arguments[0])
        elif event == "object.__getattr__":
            if self._reads and arguments[1] in ("__defaults__", "__kwdefaults__"):
                code = arguments[0].__code__
                if self._is_own(code.co_filename):
                    self._reads.defaults_of(code)
        elif event == "sqlite3.connect":
            self._contends |= self._is_shared_path(arguments[0])
        elif event == "socket.bind":
            address = arguments[1]
            has_port = isinstance(address, tuple) and len(address) > 1 and bool(address[1])
            self._contends |= has_port or self._is_shared_path(address)
        self._starts_program |= event in _STARTS_PROGRAM
        if self._in_fork and self._forks and (self._starts_program or self._contends):
            self._forks.note_more()

    def _spawns(self) -> bool:
        """A mere fork is traced like the test itself, so it does not count."""
        if self._forks:
            return self._starts_program or self._forks.did_more()
        return has_had_children() != self._children

    def _take(self) -> dict[str, set[int]]:
        taken = self.recorded()
        for path in taken:
            self._lines[path].clear()
        self._lost |= bool(forget_events())
        return taken

    def begin(self, test: str | None) -> None:
        """Without a test, what follows is the loading."""
        drain(self._link.opens)
        self._take()
        self._in_test, self._import, self._lost = test is not None, None, False
        divider = "::" if test and "::" in test else "."
        self._body, self._setup = test and test.split("[")[0].rpartition(divider)[2], {}
        self.inherited, self._body_file = [], ""
        if self._reads:
            self._reads.clear()
        self._imported = {}
        self._loaded.clear()
        self._used = set()
        self._contends, self._starts_program, self._forks = False, False, None
        if self._in_fork:  # the fork was killrate's own
            self._redirect(False)
        self._children = has_had_children()

    def so_far(self) -> dict[str, set[int]]:
        """With the lines from before the test's body."""
        lines = self.recorded()
        for path, numbers in self._setup.items():
            lines.setdefault(path, set()).update(numbers)
        return lines

    def replay_setup(self, recorded: dict[str, set[int]]) -> None:
        for path, lines in recorded.items():
            self._setup.setdefault(path, set()).update(lines)

    def recorded(self) -> dict[str, set[int]]:
        return {path: set(lines) for path, lines in self._lines.items() if lines}

    def replay(self, recorded: dict[str, set[int]]) -> None:
        for path, lines in recorded.items():
            self._lines.setdefault(path, set()).update(lines)

    def report(self, test: int | None) -> str:
        """The event for all since `begin`. Without a test it is about the loading."""
        intact = self._stop()
        if self._import:  # a thread is still at it
            self.replay(self._import[1])
        self._note_opens()
        forked = self._forks.read() if self._forks else {}
        self.replay(forked or {})
        # A fork that the loading made may serve any test later.
        used = None if forked is None or (self._forks and test is None) else self._used
        loaded: dict[str, set[int]] = {path: set() for path in self._loaded}
        lines = self.recorded()
        event = self._link.format(
            "trace",
            test=test,
            lines=self._by_name({**loaded, **lines}),
            setup=self._by_name({p: own - lines.get(p, set()) for p, own in self._setup.items()}),
            inherited=self._by_name(*self.inherited),
            uses=sorted(used) if intact and used is not None else None,
            reads=self._reads.names() if self._reads and not self._forks else None,
            spawns=self._spawns(),
            contends=self._contends,
            idle=list(lines) == [self._body_file]
            and not self._imported
            and not runs_check(self._body_file, lines[self._body_file]),
        )
        if self._imported:
            imported = self._by_name(self._imported)
            event += self._link.format("trace", lines=imported, uses=[], reads="")
        drain(self._link.opens)
        self._resume()
        return event
