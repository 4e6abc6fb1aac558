"""Letting downloads go first: reading and judging wait until the event loop is idle."""

from collections import deque
from time import perf_counter

from scrapy.utils.asyncio import call_later
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import Deferred

_QUIET = 1e-4  # seconds, within which a pass of the loop can have done little else
_QUIET_PASSES = 2  # in a row, after which the loop counts as idle
_MOST_PASSES = 24  # between two turns, however busy the loop is
_TURN = 3e-3  # seconds, in which several callers with little to do may follow each other


class IdleQueue:
    """From one reply to the next request, Scrapy takes about ten passes of the event loop.

    If each pass also read some pages, a download slot would stand empty for most of the time.
    """

    def __init__(self) -> None:
        self._waiting: deque[Deferred[None]] = deque()
        self._turn_ends = 0.0

    async def wait(self) -> None:
        """Returns when the caller may spend some milliseconds."""
        if perf_counter() < self._turn_ends:
            return
        turn: Deferred[None] = Deferred()
        self._waiting.append(turn)
        if len(self._waiting) == 1:
            self._watch(0, 0)
        await maybe_deferred_to_future(turn)

    def _watch(self, passes: int, quiet: int) -> None:
        call_later(0, self._passed, perf_counter(), passes + 1, quiet)

    def _passed(self, since: float, passes: int, quiet: int) -> None:
        if (now := perf_counter()) >= self._turn_ends:
            quiet = quiet + 1 if now - since < _QUIET else 0
            if quiet < _QUIET_PASSES and passes < _MOST_PASSES:
                self._watch(passes, quiet)
                return
            self._turn_ends = now + _TURN
        turn = self._waiting.popleft()
        if self._waiting:
            self._watch(0, 0)
        turn.callback(None)
