"""Reading a stored sheet, and a user's word on one of its cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, Literal, NamedTuple

from sqlalchemy import exists, func, select

from l2q_crawl.errors import ConfigError
from l2q_crawl.store import schema
from l2q_crawl.store.records import CellRecord, RowRecord, SheetFileRecord
from l2q_crawl.store.store import Store
from l2q_crawl.text.words import unaccented

Review = Literal["accepted", "corrected", "cleared", ""]
_CELLS, _ROWS = schema.cells.c, schema.sheet_rows.c
_CELL_FIELDS = [_CELLS[name] for name in CellRecord.__match_args__]
_OPEN = _CELLS.status != "given", _CELLS.review == ""
LARGEST_FILE = 50 * 2**20  # bytes, that are kept of a sheet's file
_BATCH = 200  # rows
_NUMBER = re.compile(r"(\d+(?:,\d{3}(?!\d))*)(\.\d+)?")
_DIGITS, _LONGEST_KEY = 18, 120


class StoredRow(NamedTuple):
    row: RowRecord
    cells: dict[str, CellRecord]  # by question


def sort_key(value: str | None) -> str:
    """Texts sort without regard to case and accents, and the numbers in them by size."""
    text = unaccented(value or "").casefold()
    padded = _NUMBER.sub(lambda n: n[1].replace(",", "").zfill(_DIGITS) + (n[2] or ""), text)
    return padded[:_LONGEST_KEY]


def all_rows(store: Store, sheet_id: str) -> Iterator[StoredRow]:
    """In the sheet's order, a few at a time."""
    first = select(_ROWS.position).filter_by(sheet_id=sheet_id).order_by(_ROWS.position)
    last = -1
    while True:
        with store.database.transaction("read") as connection:
            positions = list(connection.scalars(first.where(_ROWS.position > last).limit(_BATCH)))
        if not positions:
            return
        yield from rows_at(store, sheet_id, positions)
        last = positions[-1]


def rows_of(store: Store, sheet_id: str, entity_ids: Iterable[str]) -> Iterator[StoredRow]:
    """The rows of these entities, a few at a time."""
    ids = iter(entity_ids)
    while part := list(islice(ids, _BATCH)):
        # A condition on the sheet might lead the database to read all of its rows.
        listed = select(_ROWS.sheet_id, _ROWS.position).where(_ROWS.entity_id.in_(part))
        with store.database.transaction("read") as connection:
            positions = [at for sheet, at in connection.execute(listed) if sheet == sheet_id]
        yield from rows_at(store, sheet_id, sorted(positions))


def rows_at(store: Store, sheet_id: str, positions: Collection[int]) -> list[StoredRow]:
    """In the order of the positions."""

    def read(kind: Any) -> list[Any]:
        columns = schema.TABLES[kind].c
        statement = select(*(columns[name] for name in kind.__match_args__))
        wanted = columns.sheet_id == sheet_id, columns.position.in_(positions)
        return [kind(*row) for row in connection.execute(statement.where(*wanted))]

    cells: defaultdict[int, dict[str, CellRecord]] = defaultdict(dict)
    with store.database.transaction("read") as connection:
        rows = {row.position: row for row in read(RowRecord)}
        for cell in read(CellRecord):
            cells[cell.position][cell.question] = cell
    return [StoredRow(rows[at], cells[at]) for at in positions if at in rows]


def harvested_entities(store: Store, sheet_id: str) -> set[str]:
    """The ids of a sheet's entities for which any page was listed."""
    listed = exists().where(schema.findings.c.entity_id == _ROWS.entity_id)
    with store.database.transaction("read") as connection:
        return set(
            connection.scalars(select(_ROWS.entity_id).filter_by(sheet_id=sheet_id).where(listed))
        )


def count_cells(
    store: Store, sheet_id: str, questions: Collection[str]
) -> Counter[tuple[str, str]]:
    """How many there are, by question and status. The found ones, often most, are the rest."""
    keys, counted = (_CELLS.question, _CELLS.status), ("given", "not found", "incomplete")
    chosen = _CELLS.sheet_id == sheet_id, _CELLS.question.in_(questions), _CELLS.status.in_(counted)
    statement = select(*keys, func.count()).where(*chosen).group_by(*keys)
    with store.database.transaction("read") as connection:
        rows = connection.scalar(select(func.count()).where(_ROWS.sheet_id == sheet_id)) or 0
        counts = Counter({(name, status): n for name, status, n in connection.execute(statement)})
    for name in questions:
        counts[name, "found"] = rows - sum(counts[name, status] for status in counted)
    return +counts


def has_file(store: Store, sheet_id: str) -> bool:
    with store.database.transaction("read") as connection:
        kept = exists().where(schema.sheet_files.c.sheet_id == sheet_id)
        return bool(connection.scalar(select(kept)))


def reviewed_cells(store: Store, sheet_id: str) -> list[CellRecord]:
    """Without those whose entity recurs in a row where that cell is still open."""
    reviewed = select(*_CELL_FIELDS).where(_CELLS.sheet_id == sheet_id, _CELLS.review != "")
    others = select(_CELLS.entity_id, _CELLS.question).where(_CELLS.sheet_id == sheet_id, *_OPEN)
    with store.database.transaction("read") as connection:
        cells = [CellRecord(*row) for row in connection.execute(reviewed)]
        still_open = set(map(tuple, connection.execute(others))) if cells else set()
    return [cell for cell in cells if (cell.entity_id, cell.question) not in still_open]


def open_cells_below(
    store: Store, sheet_id: str, confidence: float, start: int, limit: int
) -> list[CellRecord]:
    """The first cells from the row at `start` that are neither given, reviewed nor that sure."""
    wanted = _CELLS.sheet_id == sheet_id, _CELLS.position >= start, _CELLS.confidence < confidence
    statement = select(*_CELL_FIELDS).where(*wanted, *_OPEN).order_by(_CELLS.position)
    with store.database.transaction("read") as connection:
        return [CellRecord(*row) for row in connection.execute(statement.limit(limit))]


def keep_file(store: Store, sheet_id: str, name: str, content: bytes) -> None:
    """In place of the sheet's earlier one. A file that is too large is not kept."""
    record = SheetFileRecord(sheet_id, name, content)
    store.write([record] if len(content) <= LARGEST_FILE else [], remove=[record])


def remove_sheet(store: Store, sheet_id: str) -> None:
    """With its cells, reviews and file. Its entities stay, with their replies and pages."""
    with store.database.transaction("write to") as connection:
        for table in (schema.cells, schema.sheet_rows, schema.sheet_files):
            connection.execute(table.delete().where(table.c.sheet_id == sheet_id))
        connection.execute(schema.sheets.delete().where(schema.sheets.c.id == sheet_id))


def review_cell(store: Store, cell: CellRecord, review: Review, value: str = "") -> CellRecord:
    """Keep a user's word on a cell, which no later run overrules. Returns the cell as it now is.

    An accepted or corrected value is given from now on, and so an example. A correction to one of
    the alternatives takes its sources. A cleared cell stays blank. An empty review takes the word
    back, and the cell is filled when it is next judged.
    """
    value = (cell.value or "") if review == "accepted" else value.strip()
    if review in ("accepted", "corrected"):
        if not value:
            raise ConfigError(f"a cell needs a value to be {review}")
        taken = [s for each in cell.alternatives if each["value"] == value for s in each["sources"]]
        new = replace(
            cell,
            value=value,
            status="given",
            confidence=1.0,
            sources=cell.sources if value == cell.value else taken,
            alternatives=[each for each in cell.alternatives if each["value"] != value],
        )
    else:
        new = replace(cell, value=None, status="not found", confidence=0.0, sources=[])
    new = replace(
        new,
        sort_key=sort_key(new.value),
        review=review,
        is_correction=review == "corrected",
        model=cell.model if review == "accepted" else "",
    )
    store.write([new])
    return new
