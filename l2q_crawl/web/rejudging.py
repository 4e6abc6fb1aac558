"""Judging stored rows again, from their stored pages. No search or language model is called."""

import logging
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from threading import Lock, Thread
from typing import Literal

from sqlalchemy import func, select

from l2q_crawl.answers.extractor import Extractor
from l2q_crawl.errors import L2QError
from l2q_crawl.filling.fitting import fitted
from l2q_crawl.filling.judging import judge_row
from l2q_crawl.filling.sheets import is_open, load_sheet
from l2q_crawl.store.records import CellRecord, RowRecord, SheetRecord
from l2q_crawl.store.schema import runs
from l2q_crawl.store.sheets import all_rows, rows_at
from l2q_crawl.store.store import Store

logger = logging.getLogger("l2q")

MOST_LISTED = 100  # of the changed cells
_WAIT = 1.0  # seconds, in which a short sheet is done
_LAST_RUN = select(func.max(runs.c.ended_at))


@dataclass(frozen=True, slots=True)
class Place:
    """Where a cell is: its row's position and its question's number, both from 0."""

    position: int
    column: int


@dataclass(frozen=True, slots=True)
class Judging:
    """How far the judging of a sheet's rows has come."""

    state: Literal["learning", "judging", "finished", "failed"]
    rows: int
    rows_done: int = 0
    changed: int = 0  # the cells that now have another value
    first_changed: tuple[Place, ...] = ()
    error: str = ""

    @property
    def is_live(self) -> bool:
        return self.state in ("learning", "judging")


class Rejudging:
    """Keeps the latest sheets' extractors, since fitting one takes longer than judging a row."""

    def __init__(self, store: Store) -> None:
        self._store, self._lock, self._fitting = store, Lock(), Lock()
        self._latest: dict[str, Judging] = {}
        self._started: dict[str, int] = {}  # how often, by sheet

        @lru_cache(8)
        def fit(sheet_id: str, *_state: object) -> Extractor:
            return fitted(store, load_sheet(store, sheet_id))

        self._fit = fit

    def latest(self, sheet_id: str) -> Judging | None:
        return self._latest.get(sheet_id)

    def start(self, sheet: SheetRecord) -> Judging:
        """Learn from the reviews, and judge all rows in a thread. That ends an earlier pass."""
        with self._lock:
            self._started[sheet.id] = number = self._started.get(sheet.id, 0) + 1
            self._latest[sheet.id] = Judging("learning", sheet.rows)

        def report(progress: Judging) -> bool:
            with self._lock:
                if is_wanted := self._started[sheet.id] == number:
                    self._latest[sheet.id] = progress
            return is_wanted

        thread = Thread(target=self._judge_all, args=(sheet, report), daemon=True)
        thread.start()
        thread.join(_WAIT)
        return self._latest[sheet.id]

    def judge(self, row: RowRecord, questions: Collection[str] | None = None) -> list[CellRecord]:
        """Judge one row's open cells, or only these. Returns those that have another value."""
        sheet = self._store.get(SheetRecord, [row.sheet_id]).get(row.sheet_id)
        stored = rows_at(self._store, row.sheet_id, [row.position])
        names = [name for each in stored for name, cell in each.cells.items() if is_open(cell)]
        names = [name for name in names if questions is None or name in questions]
        if not (sheet and names):
            return []
        return judge_row(self._store, self._extractor(sheet), stored[0].row, names)

    def prepare(self, sheet_ids: Collection[str]) -> None:
        """Fit in a thread, so that a row can be judged at once when the user has chosen."""

        def fit() -> None:
            with suppress(L2QError):  # whoever needs the extractor is told
                for sheet in self._store.get(SheetRecord, sheet_ids).values():
                    self._extractor(sheet)

        Thread(target=fit, daemon=True).start()

    def drop_extractors(self) -> None:
        self._fit.cache_clear()

    def _extractor(self, sheet: SheetRecord) -> Extractor:
        with self._store.database.transaction("read") as connection:
            state = sheet.updated_at, connection.scalar(_LAST_RUN), self._started.get(sheet.id)
        with self._fitting:  # a second caller waits for the first one's fit
            return self._fit(sheet.id, *state)

    def _judge_all(self, sheet: SheetRecord, report: Callable[[Judging], bool]) -> None:
        numbers = {question["name"]: n for n, question in enumerate(sheet.questions)}
        now = Judging("judging", sheet.rows)
        try:
            extractor = self._extractor(sheet)
            for row, cells in all_rows(self._store, sheet.id):
                if not report(now):
                    return
                # What a language model has read could not be read again without a call.
                names = [name for name in numbers if is_open(cells[name]) and not cells[name].model]
                changed = judge_row(self._store, extractor, row, names) if names else []
                places = sorted(numbers[cell.question] for cell in changed)
                listed = *now.first_changed, *(Place(row.position, n) for n in places)
                counts = now.rows_done + 1, now.changed + len(changed)
                now = Judging("judging", sheet.rows, *counts, listed[:MOST_LISTED])
            report(replace(now, state="finished", rows=now.rows_done))
        except L2QError as error:
            report(replace(now, state="failed", error=str(error)))
        except Exception:
            logger.exception("The rows of %s could not be judged", sheet.name)
            report(replace(now, state="failed", error="the output of `l2q serve` has the details"))
