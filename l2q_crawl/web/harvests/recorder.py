"""Following a crawl through its signals, and keeping its job's row up to date."""

import os
import signal
import time
from contextlib import suppress
from dataclasses import replace
from threading import Event, Thread
from typing import Self

from scrapy.crawler import Crawler

from l2q_crawl import signals
from l2q_crawl.backends.backend import Fault, SearchFailure
from l2q_crawl.harvest.endings import Ending
from l2q_crawl.querying.strategy import Move, Outcome
from l2q_crawl.store.database import Database, StoreError
from l2q_crawl.web.harvests.jobs import JobState, SentQuery, note_progress, state_of

_POLL_INTERVAL = 0.2  # seconds
_HEARTBEAT_INTERVAL = 2.0  # seconds between writes when nothing happens
_STOP_GRACE = 1.0  # seconds in which a stopped job still takes the replies that it has paid for


class ProgressRecorder:
    """Writes a job's queries and heartbeat from a thread, so that the crawl never waits."""

    def __init__(self, database: Database, job_id: str) -> None:
        self._database, self._job_id = database, job_id
        self._queries: dict[tuple[str, int], SentQuery] = {}
        self._over = Event()
        self._thread = Thread(target=self._write_until_over, daemon=True)
        self.undone: dict[Ending, str] = {}  # a reason for each way in which harvests fell short
        self.fault: Fault | None = None  # of the last call that was given up

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._thread.join()
        self._write(list(self._queries.values()))

    def connect(self, crawler: Crawler) -> None:
        crawler.signals.connect(self._query_chosen, signals.query_chosen)
        crawler.signals.connect(self._call_failed, signals.call_failed)
        crawler.signals.connect(self._round_finished, signals.round_finished)
        crawler.signals.connect(self._harvest_finished, signals.harvest_finished)

    def _query_chosen(self, aspect: str, round: int, query: str, move: Move) -> None:
        self._queries[aspect, round] = SentQuery(aspect, round, query, move.page)

    def _call_failed(
        self, aspect: str, round: int, failure: SearchFailure, retry_in: float | None
    ) -> None:
        sent = self._queries[aspect, round]
        retry_at = None if retry_in is None else time.time() + retry_in
        self._queries[aspect, round] = replace(
            sent, failures=sent.failures + 1, failure=failure.message, retry_at=retry_at
        )
        if retry_in is None:
            self.fault = failure.fault

    def _round_finished(
        self, aspect: str, round: int, query: str, outcome: Outcome, paid: bool
    ) -> None:
        relevant = sum(page.relevant for page in outcome.pages)
        failures = sent.failures if (sent := self._queries.get((aspect, round))) else 0
        self._queries[aspect, round] = SentQuery(
            aspect, round, query, outcome.move.page, outcome.results, relevant, paid, failures
        )

    def _harvest_finished(self, aspect: str, ending: Ending, reason: str, calls: int) -> None:
        if not ending.complete:
            self.undone.setdefault(ending, reason)
        if ending is not Ending.SEARCH_FAILED:  # a vetoed or capped query was never sent
            self._queries.pop((aspect, calls + 1), None)

    def _write_until_over(self) -> None:
        written: list[SentQuery] = []
        written_at = 0.0
        while not self._over.wait(_POLL_INTERVAL):
            queries = list(self._queries.values())
            with suppress(StoreError):  # the crawl meets the same failure, and ends
                if queries != written or time.monotonic() - written_at > _HEARTBEAT_INTERVAL:
                    self._write(queries)
                    written, written_at = queries, time.monotonic()
                if self._is_told_to_stop():
                    self._interrupt()
                    return

    def _interrupt(self) -> None:
        """As Ctrl-C does: the first waits for the requests in flight, and the second does not."""
        os.kill(os.getpid(), signal.SIGINT)
        if not self._over.wait(_STOP_GRACE):
            os.kill(os.getpid(), signal.SIGINT)

    def _write(self, queries: list[SentQuery]) -> None:
        with self._database.transaction("write to") as connection:
            note_progress(connection, self._job_id, queries)

    def _is_told_to_stop(self) -> bool:
        with self._database.transaction("read") as connection:
            return state_of(connection, self._job_id) is not JobState.RUNNING
