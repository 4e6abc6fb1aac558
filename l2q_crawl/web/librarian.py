"""Keeping the catalogue up with the store and the index, without keeping a visitor waiting."""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from threading import Lock, Thread

from sqlalchemy import func, select

from l2q_crawl.index.storage import FILE_NAME
from l2q_crawl.search import recipe
from l2q_crawl.store import schema
from l2q_crawl.store.store import Store
from l2q_crawl.web.catalogue import Catalogue
from l2q_crawl.web.problems import NotReady

PATIENCE = 4.0  # seconds that a visitor waits for a rebuild
_MEASURES = (
    select(func.count(), func.max(schema.runs.c.ended_at)),
    select(func.count()).select_from(schema.entities),
    select(func.count()).select_from(schema.findings),
)


class Librarian:
    """Rebuilds in a thread when someone asks after a change. The last one serves meanwhile."""

    def __init__(
        self, store: Store, index: Path | None, trained: Callable[[], recipe.Recipe | None]
    ) -> None:
        self._store, self._index, self._trained = store, index, trained
        self._lock = Lock()
        self._building: Future[Catalogue] | None = None
        self._wanted: object = None  # the state that is or was being built
        self._last: Catalogue | None = None
        self._seconds = 0.0  # that it took

    def catalogue(self) -> tuple[Catalogue, bool]:
        """With whether it is up to date. Raises `NotReady` until the first one is built."""
        state = self._state()
        with self._lock:
            building = self._building
            if not building or (
                building.done() and (state != self._wanted or building.exception())
            ):
                building = self._building = Future()
                self._wanted = state
                Thread(target=self._build, args=(building,), daemon=True).start()
            wanted = self._wanted
        if wait([building], PATIENCE if self._seconds < PATIENCE else 0).done:
            return building.result(), state == wanted
        if self._last is None:
            raise NotReady("the documents are being indexed; try again in a moment")
        return self._last, False

    def _build(self, building: Future[Catalogue]) -> None:
        started = time.monotonic()
        try:
            self._last = Catalogue(self._store, self._index, self._trained())
        except Exception as error:  # for the visitor who asked
            building.set_exception(error)
        else:
            self._seconds = time.monotonic() - started
            building.set_result(self._last)

    def _state(self) -> object:
        files = (
            [self._index / name for name in (FILE_NAME, recipe.FILE_NAME)] if self._index else []
        )
        with self._store.database.transaction("read") as connection:
            measures = [tuple(connection.execute(measure).one()) for measure in _MEASURES]
        return measures, [file.stat().st_mtime_ns for file in files if file.exists()]
