"""The life of a fork that seeks kills: it takes one test and one mutant after another."""

from __future__ import annotations

import _thread
import gc
import itertools
from os import _exit, getpid
from resource import RUSAGE_SELF, getrusage
from signal import ITIMER_REAL, setitimer
from typing import TYPE_CHECKING, Any, NoReturn

from .outcomes import Result
from .swap import Codes, assign
from .system_state import has_had_children

if TYPE_CHECKING:
    from .server import Driver, Server

_RELEASE_SECONDS = 60
# A fork ends after so many searches, or so many errors in a row, which may be its own fault.
_MOST_SEARCHES, _MOST_ERRORS = 100, 6
# Collecting garbage is a fifth of a test on mocks, and the fork's end does it for nothing. So it
# waits for this many objects, until the fork has grown by so much.
_GARBAGE_OBJECTS, _GARBAGE_MB = 1_000_000, 200


class Searches:
    def __init__(self, server: Server, driver: Driver) -> None:
        assert server.swaps
        self._server, self._driver, self._swaps = server, driver, server.swaps
        self._errors = 0

    def _search(self, request: dict[str, Any], plan: Codes) -> bool:
        server, driver = self._server, self._driver
        driver.reset(request["tests"][0])
        clean = assign(plan)
        red = server.run_tests(driver, request, [0]) is not None
        if server.outcome == "fail" and not server.control(driver, request, 0, clean, plan):
            return False
        assign(clean)
        self._errors = self._errors + 1 if red and server.outcome != "fail" else 0
        has_threads = _thread._count() and not server.keeps_setup
        return self._errors < _MOST_ERRORS and not (
            server.spoiled or has_threads or has_had_children()[1]
        )

    def _answer(self, request: dict[str, Any]) -> bool:
        """False if this fork is of no more use."""
        server = self._server
        plan = server.codes_for(request)
        if plan == [] and self._swaps.is_unloaded(request["swap"]):
            server.begin_request(request)
            has_imported = server.run_again(self._driver, request, 0) == "pass"
            if not (has_imported and (plan := server.codes_for(request))):
                return False
        return not plan or self._search(request, plan)

    def serve(self, request: dict[str, Any]) -> NoReturn:
        """The fork stays for the next searches. Its end is the reply to the last."""
        link = self._server.link
        self._swaps.import_clean()
        thresholds = gc.get_threshold()
        gc.set_threshold(thresholds[0] and _GARBAGE_OBJECTS)
        for count in itertools.count(1):
            if getrusage(RUSAGE_SELF).ru_maxrss >> 10 > self._server.base_mb + _GARBAGE_MB:
                gc.set_threshold(*thresholds)
            if not self._answer(request) or count >= _MOST_SEARCHES:
                break
            link.reply(f"ready 1 {self._server.base_mb}")
            request = link.receive()
            if request["op"] == "leave":
                break
            link.put(f"P{getpid()}\n")
        if self._server.keeps_setup:
            setitimer(ITIMER_REAL, _RELEASE_SECONDS)
            self._driver.release(Result(describe=False))
        _exit(0)
