"""Caching what is computed from the whole store, and refreshing it in the background."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Any, Generic, TypeVar

from sqlalchemy import Select, func, select

from l2q_crawl.errors import L2QError
from l2q_crawl.store.database import Database
from l2q_crawl.store.schema import entities, error_reports, findings, rounds, runs
from l2q_crawl.web.problems import NotReady
from l2q_crawl.web.tables import training

MAX_WAIT = 3.0  # seconds that a visitor waits for a rebuild
QUIET = 2.0  # seconds without a change, at least, before a rebuild that nobody asked for
_T = TypeVar("_T")

# Cheap measures, of which one changes whenever the thing that they are named for does.
NAMES = (select(func.count()).select_from(runs), select(func.count()).select_from(entities))
_PAGES = (*NAMES, select(func.max(runs.c.ended_at)), select(func.count()).select_from(findings))
SEARCH = (*_PAGES, select(func.max(training.c.trained_at)))
FIGURES = (
    *_PAGES,
    select(func.max(rounds.c.position)),
    select(func.count(), func.max(error_reports.c.reported_at)),
)


def state_of(
    database: Database, measures: Iterable["Select[*tuple[Any, ...]]"], files: Iterable[Path] = ()
) -> object:
    """A value that changes with what is measured, and with the files."""
    with database.transaction("read") as connection:
        rows = [tuple(connection.execute(measure).one()) for measure in measures]
    return rows, [file.stat().st_mtime_ns for file in files if file.exists()]


class BackgroundCache(Generic[_T]):
    """A value that is rebuilt in a thread when it is asked for after a change.

    The previous value is served until the new one is ready.
    """

    def __init__(self, build: Callable[[], _T], state: Callable[[], object], doing: str) -> None:
        self._build, self._state, self._doing = build, state, doing
        self._lock = Lock()
        self._building: Future[_T] | None = None
        self._wanted: object = None  # the state that is or was being built
        self._last: _T | None = None
        self._seconds = 0.0  # that it took

    def get(self) -> tuple[_T, bool]:
        """Return the value and whether it is up to date. Raises `NotReady` until one is built."""
        state = self._state()
        with self._lock:
            if not self._building or (self._building.done() and state != self._wanted):
                self._building, self._wanted = Future(), state
                Thread(target=self._rebuild, args=(self._building,), daemon=True).start()
            building, wanted = self._building, self._wanted
        if wait([building], MAX_WAIT if self._seconds < MAX_WAIT else 0).done:
            if building.exception():
                self._wanted = None  # it has been told, and the next visitor tries again
            return building.result(), state == wanted
        if self._last is None:
            raise NotReady(self._doing)
        return self._last, False

    def follow(self, ended: Event) -> None:
        """Rebuild after each change until `ended` is set, so that no visitor has to ask first.

        It waits for a pause as long as a rebuild takes, or a long run would keep a core busy.
        A value that nobody has asked for is never built.
        """
        before = None
        while not ended.wait(max(QUIET, self._seconds)):
            if self._last is None:
                continue
            with suppress(L2QError):  # the next visitor meets it too, and is told
                state = self._state()
                if state == before != self._wanted:
                    self.get()
                before = state

    def _rebuild(self, building: Future[_T]) -> None:
        started = time.monotonic()
        try:
            self._last = built = self._build()
        except Exception as error:
            building.set_exception(error)
        else:
            self._seconds = time.monotonic() - started
            building.set_result(built)
