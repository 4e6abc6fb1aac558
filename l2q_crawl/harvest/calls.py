"""The calls to one backend: their pace, their retries, and when the backend counts as down."""

import math
import time
from collections import deque
from dataclasses import replace

from l2q_crawl.backends.backend import Backend, Fault, SearchFailure
from l2q_crawl.backends.pace import CallRefused, Pace
from l2q_crawl.harvest.budget import Budget
from l2q_crawl.harvest.config import Config
from l2q_crawl.harvest.log import RunLog
from l2q_crawl.harvest.tasks import Search, Wait

LONGEST_WAIT = 300  # seconds before a retry; a backend that asks for more has failed
FAILURES_IN_A_ROW = 5  # entities whose calls ran out of retries, before the backend counts as down
_RETRY_FACTOR = 3  # times L2Q_RETRIES, for a call that fails while others are answered


class CallQueue:
    """Calls wait here rather than in the driver's queues, where no pause could hold them back.

    Each waiting call holds one unit of the budget, which an attempt that may be billed uses up.
    """

    def __init__(
        self,
        config: Config,
        backend: Backend,
        log: RunLog,
        budget: Budget,
        at_once: int,
        pace: Pace,
    ) -> None:
        self._config, self._backend, self._log = config, backend, log
        self._budget, self._pace = budget, pace
        self._queue: deque[Search] = deque()
        self._retries: dict[Wait, bool] = {}  # with whether the driver has got the wait
        self._pace_wait: Wait | None = None  # until the pace may allow the next call
        self._sent_at = -math.inf
        self._at_once = at_once
        # The limit on calls in flight. It halves when told to slow down, and then regrows.
        self._window = float(at_once)
        self._answers = 0
        self._failing: set[str] = set()  # entities, since the last call that was answered
        self.in_flight = 0
        self.failure: SearchFailure | None = None  # that has stopped this backend

    def add(self, search: Search) -> None:
        self._queue.append(search)

    def due(self) -> list[Search | Wait]:
        """The calls to send now, and the waits that are new. Raises `CallRefused`."""
        tasks: list[Search | Wait] = [wait for wait, given in self._retries.items() if not given]
        self._retries = dict.fromkeys(self._retries, True)
        if self._pace_wait or any(wait.pauses_backend for wait in self._retries):
            return tasks
        while self._queue and self.in_flight < int(self._window):
            try:
                seconds = self._until_own_turn() or self._pace.admit()
            except CallRefused:
                if tasks or self.in_flight:
                    break
                raise
            if seconds:
                self._pace_wait = Wait(seconds)
                return [*tasks, self._pace_wait]
            tasks.append(self._queue.popleft())
            self.in_flight += 1
            self._sent_at = time.monotonic()
            self._log.search_sent()
        return tasks

    def answered(self) -> None:
        self.in_flight -= 1
        self._answers += 1
        self._window = min(self._window + 1 / self._window, self._at_once)
        self._failing.clear()

    def withdraw(self) -> None:
        """A call in flight has ended, and costs nothing."""
        self.in_flight -= 1
        self._budget.refund()
        self._pace.refund()
        self._log.search_refunded()

    def failed(self, search: Search, failure: SearchFailure, billable: bool) -> list[Search]:
        """Returns the calls that are given up, which are none if this one is retried."""
        if billable:
            self.in_flight -= 1
        else:
            self.withdraw()
        self._log.search_failed(failure)
        if self.failure:
            return [search]
        if failure.fault.fatal:
            return self._halt_at(search, failure)
        if failure.fault.transient:
            if (asked := failure.retry_after or 0) > LONGEST_WAIT:
                message = f"{failure.message} (it asks for a wait of {asked:.0f} s)"
                return self._halt_at(search, replace(failure, message=message))
            if (wait := self._retry(search, failure)) is None:
                self._failing.add(search.round.harvest.entity.key)
                if len(self._failing) >= FAILURES_IN_A_ROW:
                    return self._halt_at(search, replace(failure, retry_after=None))
            elif self._budget.left >= 1:
                self._budget.spend()
                self._log.search_retried(search.round, failure, wait.seconds)
                self._retries[wait] = False
                if wait.pauses_backend:
                    self._pace.paused(wait.seconds)
                return []
            else:
                search.round.capped = True
        self._log.search_given_up(search.round, failure)
        return [search]

    def waited(self, wait: Wait) -> None:
        if wait is self._pace_wait:
            self._pace_wait = None
        elif self._retries.pop(wait, None) and wait.search:
            self._queue.appendleft(wait.search)

    def halt(self, failure: SearchFailure) -> list[Search]:
        """Send no further call. Returns those that were still waiting."""
        self.failure = failure
        self._pace.halted(failure)
        unsent = [*self._queue, *(wait.search for wait in self._retries if wait.search)]
        self._queue.clear()
        self._retries.clear()
        self._budget.refund(len(unsent))
        return unsent

    def _halt_at(self, search: Search, failure: SearchFailure) -> list[Search]:
        self._log.backend_failed(search.round, failure)
        return [search, *self.halt(failure)]

    def _until_own_turn(self) -> float:
        rate = None if self._config.rate else self._backend.default_rate
        return max(self._sent_at + 1 / rate - time.monotonic(), 0) if rate else 0

    def _retry(self, search: Search, failure: SearchFailure) -> Wait | None:
        slow_down, most = failure.fault is Fault.SLOW_DOWN, self._config.retries
        if slow_down:
            self._window = max(self._window / 2, 1)
        # While other calls are answered, this one was just unlucky or came too soon.
        failures = search.failures if search.answers == self._answers else 0
        if failures >= most or (not slow_down and search.retries >= _RETRY_FACTOR * most):
            return None
        backoff = min(self._config.retry_delay * 2 ** min(failures, 64), LONGEST_WAIT)
        return Wait(
            max(backoff, failure.retry_after or 0),
            Search(search.round, search.retries + (not slow_down), failures + 1, self._answers),
            pauses_backend=slow_down or bool(failure.retry_after),
        )
