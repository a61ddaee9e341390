"""Makes the session's costly fixtures once, before the fork point, and not in every fork.

The first run of the suite shows which those are. Only a fixture that lives wholly in memory, or in
databases that killrate renews, qualifies: each fork then gets a true copy, and no teardown is
missed.
"""

from __future__ import annotations

import _thread
import os
import sys
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from time import perf_counter
from typing import Any, Iterator

from .server import Server
from .system_state import has_had_children
from .trace import Tracer, lines_within

_COSTLY_SECONDS = 0.03  # what a load takes, which the mutants that it runs then need
_OUTSIDE_EVENTS = ("socket.connect", "socket.bind", "os.mkdir", "os.rename", "os.symlink")


def _leaves_memory(event: str, arguments: tuple[Any, ...]) -> bool:
    """Appending to a log changes nothing that a test meets."""
    if event == "open":
        writes = arguments[2] & (os.O_WRONLY | os.O_RDWR) and not arguments[2] & os.O_APPEND
        return bool(writes) and not str(arguments[0]).startswith("/dev/")
    if event == "sqlite3.connect":
        return not any(word in str(arguments[0]) for word in (":memory:", "mode=memory"))
    return event in _OUTSIDE_EVENTS


def _resources() -> tuple[Any, ...]:
    return sorted(os.listdir("/proc/self/fd")), _thread._count(), has_had_children()


class SessionSetup:
    def __init__(self, server: Server, session: Any) -> None:
        self._server, self._session = server, session
        self._ahead: dict[str, list[str]] = server.spec["learnt"].get("ahead", {})
        self.values: list[Any] = []
        self._lines: dict[Any, dict[str, set[int]]] = {}
        # While learning.
        self._seconds: dict[Any, float | None] = {}  # in the order made; None if it left memory
        self.chosen: set[Any] = set()
        self._judged: set[Any] = set()
        self._users: dict[str, list[Any]] = {}
        self._watching = self._escapes = 0

    @contextmanager
    def watch(self, fixture: Any) -> Iterator[None]:
        """Around the making of a fixture that tests share."""
        server, is_suite = self._server, self._server.mode == "suite"
        learns = is_suite and server.spec["learns"] and fixture.scope == "session"
        with ExitStack() as stack:
            if is_suite and server.tracer:
                stack.enter_context(self._trace(server.tracer, fixture, learns))
            if learns:
                stack.enter_context(self._learn(fixture))
            yield

    @contextmanager
    def _trace(self, tracer: Tracer, fixture: Any, learns: bool) -> Iterator[None]:
        """Its lines count for all tests that use it, and not only for the first. While learning, it
        may yet be chosen to be made ahead."""
        is_ahead = fixture.scope == "session" and any(
            fixture.argname in names for names in self._ahead.values()
        )
        with tracer.as_loading() if is_ahead or learns else nullcontext(), tracer.apart() as lines:
            yield
        self._lines[fixture] = lines

    def _is_ours(self, path: Any) -> bool:
        return isinstance(path, (str, Path)) and str(path).startswith(self._server.shared_folder)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self._watching and not (arguments and self._is_ours(arguments[0])):
            self._escapes += _leaves_memory(event, arguments)

    @contextmanager
    def _learn(self, fixture: Any) -> Iterator[None]:
        if not (self._seconds or self._watching):
            sys.addaudithook(self._audit)
        before, began = (self._escapes, _resources()), perf_counter()
        self._watching += 1
        yield
        self._watching -= 1
        if self._server.databases:
            self._server.databases.close()
        stays = fixture.params is None and before == (self._escapes, _resources())
        self._seconds[fixture] = perf_counter() - began if stays else None

    def _choose(self, used: list[Any]) -> None:
        """A costly fixture takes along those of its test that were made before it."""
        for count, fixture in enumerate(used, 1):
            seconds = self._seconds[fixture]
            if seconds is None:
                break
            if seconds >= _COSTLY_SECONDS and fixture not in self._judged:
                self.chosen.update(used[:count])
        self._judged.update(used)

    def note_use(self, item: Any, fixtures: list[Any]) -> None:
        """Call it with the fixtures of each test that has run."""
        if self._server.tracer:
            self._server.tracer.inherited = [self._lines[f] for f in fixtures if f in self._lines]
        if not self._seconds:
            return
        used = [fixture for fixture in self._seconds if fixture in fixtures]
        self._users[item.nodeid] = used
        known = len(self.chosen)
        self._choose(used)
        ahead = self._server.learnt.setdefault("ahead", {})
        for test in self._users if len(self.chosen) > known else [item.nodeid]:
            names = [fixture.argname for fixture in self._users[test] if fixture in self.chosen]
            if names:
                ahead[test] = names

    def make(self, items: list[Any]) -> None:
        """A fixture that fails keeps its exception for the tests that ask for it."""
        wanted = {
            (item.path, *self._ahead[item.nodeid]): item
            for item in items
            if item.nodeid in self._ahead
        }
        if not wanted:
            return
        self._server.link.event("setting-up")
        state, tracer = self._session._setupstate, self._server.tracer
        state.setup(self._session)
        for item in wanted.values():
            state.stack[item] = ([], None)
            for name in self._ahead[item.nodeid]:
                with lines_within(tracer) as lines:
                    try:
                        self.values.append(item._request.getfixturevalue(name))
                    except BaseException:
                        break
                self._lines.setdefault(item._request._fixture_defs[name], lines)
            item._initrequest()
        state.stack.clear()  # with the finalizers, so that no fork tears them down
