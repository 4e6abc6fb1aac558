"""A stored sheet as the app shows it: its columns with their counts, and a page of its rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Literal, cast

from sqlalchemy import select

from l2q_crawl.answers.cells import Status
from l2q_crawl.answers.questions import LEAST_CONFIDENCE, SURE
from l2q_crawl.store.records import CandidatesRecord, CellRecord, SheetRecord
from l2q_crawl.store.schema import sheets
from l2q_crawl.store.sheet_queries import RowQuery, count_between, find_rows
from l2q_crawl.store.sheets import Review, count_cells, has_file, rows_at
from l2q_crawl.store.store import Store
from l2q_crawl.web.problems import NotFound
from l2q_crawl.web.sheets.fills import FillView

PAGE_SIZE = 50  # rows

Kind = Literal["given", "reviewed", "sure", "unsure", "not-found", "cleared", "incomplete"]


@dataclass(frozen=True, slots=True)
class CellCounts:
    given: int  # with those that were accepted or corrected
    sure: int
    unsure: int  # found, with a confidence below 0.8
    not_found: int
    incomplete: int

    @property
    def total(self) -> int:
        return self.filled + self.not_found + self.incomplete

    @property
    def filled(self) -> int:
        return self.given + self.sure + self.unsure


@dataclass(frozen=True, slots=True)
class SheetColumn:
    number: int  # from 0
    name: str
    question: str  # its wording, unless that is the heading
    cells: CellCounts


@dataclass(frozen=True, slots=True)
class SheetView:
    id: str
    name: str
    rows: int
    updated_at: float
    has_file: bool  # without it, a download has only the names and the columns to fill
    cells: CellCounts
    columns: list[SheetColumn]
    fill: FillView | None  # None unless the app has started one


@dataclass(frozen=True, slots=True)
class TableCell:
    value: str | None
    status: Status
    confidence: float | None  # of a value that was found
    review: Review


@dataclass(frozen=True, slots=True)
class TableRow:
    position: int  # in the sheet, from 0
    entity_id: str
    name: str
    context: str
    bearers: int  # of its name, as far as its pages show
    cells: list[TableCell]  # in the order of the columns


@dataclass(frozen=True, slots=True)
class TablePage:
    total: int  # of the rows that match
    page: int
    pages: int
    first: int  # the place of this page's first row among them, from 1
    rows: list[TableRow]


def stored_sheet(store: Store, sheet_id: str) -> SheetRecord:
    if not (record := store.get(SheetRecord, [sheet_id]).get(sheet_id)):
        raise NotFound("there is no such sheet")
    return record


def latest_sheets(store: Store, start: int, count: int) -> list[SheetRecord]:
    ids = select(sheets.c.id).order_by(sheets.c.updated_at.desc()).offset(start).limit(count)
    with store.database.transaction("read") as connection:
        wanted = list(connection.scalars(ids))
    return sorted(store.get(SheetRecord, wanted).values(), key=lambda record: -record.updated_at)


def question_names(record: SheetRecord) -> list[str]:
    return [question["name"] for question in record.questions]


def view_of(store: Store, record: SheetRecord, fill: FillView | None) -> SheetView:
    cells = count_cells(store, record.id, names := question_names(record))
    doubts = Counter(count_between(store, record.id, names, LEAST_CONFIDENCE, SURE))

    def counts(names: Sequence[str]) -> CellCounts:
        given, found, missing, incomplete = (sum(cells[n, s] for n in names) for s in Status)
        unsure = sum(doubts[name] for name in names)
        return CellCounts(given, found - unsure, unsure, missing, incomplete)

    columns = [
        SheetColumn(number, question["name"], question["text"], counts([question["name"]]))
        for number, question in enumerate(record.questions)
    ]
    rows = columns[0].cells.total  # a removed entity's rows are gone
    about = record.id, record.name, rows, record.updated_at, has_file(store, record.id)
    return SheetView(*about, counts(names), columns, fill)


def page_of(store: Store, record: SheetRecord, query: RowQuery, page: int, size: int) -> TablePage:
    """A page beyond the last is the last."""
    names, (positions, total) = question_names(record), find_rows(store, query, page, size)
    page = min(page, pages := max(ceil(total / size), 1))
    stored = rows_at(store, record.id, positions)
    known = store.get(CandidatesRecord, {row.entity_id for row, _ in stored})
    bearers = Counter({key: len(each.candidates) for key, each in known.items()})
    rows = [
        TableRow(
            row.position,
            row.entity_id,
            row.name,
            row.context,
            bearers[row.entity_id],
            [table_cell(cells[name]) for name in names],
        )
        for row, cells in stored
    ]
    return TablePage(total, page, pages, (page - 1) * size + 1, rows)


def table_cell(cell: CellRecord) -> TableCell:
    confidence = cell.confidence if cell.status == Status.FOUND else None
    return TableCell(cell.value, Status(cell.status), confidence, cast(Review, cell.review))


def kind_of(cell: TableCell | CellRecord) -> Kind:
    """How the table marks it."""
    if cell.review:
        return "cleared" if cell.review == "cleared" else "reviewed"
    if cell.status == Status.FOUND:
        return "sure" if (cell.confidence or 0) >= SURE else "unsure"
    return cast(Kind, cell.status.replace(" ", "-"))
