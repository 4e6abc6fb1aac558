"""Filtering, sorting and counting a stored sheet's rows. Indexes spare reading the cells."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import BigInteger, ColumnElement, Connection, Text, and_, cast, func, select, true

from l2q_crawl.store import schema
from l2q_crawl.store.sheets import sort_key
from l2q_crawl.store.store import Store

Order = Literal["position", "name", "value", "status", "confidence"]
_CELLS, _ROWS = schema.cells.c, schema.sheet_rows.c
_STEPS, _POSITIONS = 10**4, 10**6  # a confidence and a position make one number that sorts by both
_BATCH = 250  # rows


@dataclass(frozen=True, slots=True)
class RowQuery:
    """Some of a sheet's rows, in an order.

    Attributes:
        questions: A row is chosen if its cell for one of these has the status and the confidence.
        confidence: At least the first, and below the second unless that is 1. A blank has 0, and
            a cell that a user has cleared is in no range.
        name: A part of the row's name or context.
        by: The question whose cells give the order. Without one, the order by confidence is that
            of each row's first matching cell.
    """

    sheet_id: str
    questions: Sequence[str]
    status: str = ""
    confidence: tuple[float, float] | None = None
    name: str = ""
    order: Order = "position"
    by: str = ""
    descending: bool = False


class FoundRows(NamedTuple):
    positions: list[int]
    total: int  # of the rows that match


def find_rows(store: Store, query: RowQuery, page: int = 1, size: int | None = None) -> FoundRows:
    """One page of the rows, or all. A page beyond the last is the last.

    Rows that tie keep the sheet's order, and blanks follow all values.
    """
    with store.database.transaction("read") as connection:
        chosen = _chosen(connection, query)
        if not (total := len(chosen)):
            return FoundRows([], 0)
        size = size or total
        start = min(page - 1, (total - 1) // size) * size
        if query.by or query.order == "name":
            wanted = set(chosen.tolist())
            with closing(_in_order(connection, query)) as ordered:
                matching = filter(wanted.__contains__, ordered)
                return FoundRows(list(islice(matching, start, min(start + size, total))), total)
    return FoundRows(chosen[start : start + size].tolist(), total)


def count_between(
    store: Store, sheet_id: str, questions: Sequence[str], least: float, below: float
) -> dict[str, int]:
    """By question, how many cells have such a confidence."""
    query = RowQuery(sheet_id, questions, confidence=(least, below))
    statement = select(_CELLS.question, func.count()).where(_in_columns(query), *_matching(query))
    with store.database.transaction("read") as connection:
        return dict(connection.execute(statement.group_by(_CELLS.question)).all())


def _chosen(connection: Connection, query: RowQuery) -> NDArray[Any]:
    """The positions that match, by position or by any column's confidence.

    They come as one text, since a database is several times slower to group or send so many rows.
    """

    def numbers(number: ColumnElement[int], *conditions: ColumnElement[bool]) -> NDArray[Any]:
        listed = select(func.aggregate_strings(cast(number, Text), " ")).where(*conditions)
        return np.fromstring(connection.scalar(listed) or "", np.int64, sep=" ")

    in_sheet, matching = _ROWS.sheet_id == query.sheet_id, _matching(query)
    if query.order == "confidence" and not query.by:
        key = 1 - _CELLS.confidence if query.descending else _CELLS.confidence
        code = cast(key * _STEPS, BigInteger) * _POSITIONS + _CELLS.position
        codes = numbers(code, _in_columns(query), *matching)
        positions, unset = codes % _POSITIONS, codes.max(initial=0) + 1
        least = np.full(positions.max(initial=0) + 1, unset)
        np.minimum.at(least, positions, codes)
        chosen: NDArray[Any] = np.sort(least[least < unset]) % _POSITIONS
    else:
        positions = (
            numbers(_CELLS.position, _in_columns(query), *matching)
            if matching
            else numbers(_ROWS.position, in_sheet)
        )
        chosen = np.flatnonzero(np.bincount(positions))[:: -1 if query.descending else 1]
    if query.name:
        named = _ROWS.sort_key.contains(sort_key(query.name), autoescape=True)
        chosen = chosen[np.isin(chosen, numbers(_ROWS.position, in_sheet, named))]
    return chosen


def _in_order(connection: Connection, query: RowQuery) -> Generator[int, None, None]:
    """All positions, by name or by one column. An index is read only as far as they are taken."""
    table = _CELLS if query.by else _ROWS
    key = table["sort_key" if query.order in ("name", "value") else query.order]
    ordered = select(table.position).where(table.sheet_id == query.sheet_id)
    ordered = ordered.order_by(key.desc() if query.descending else key, table.position)
    if query.by:
        ordered = ordered.where(_CELLS.question == query.by)
    parts = [key > "", key == ""] if query.order == "value" else [true()]
    for part in parts:
        with connection.execute(ordered.where(part)) as result:
            for batch in result.scalars().partitions(_BATCH):
                yield from batch


def _in_columns(query: RowQuery) -> ColumnElement[bool]:
    return and_(_CELLS.sheet_id == query.sheet_id, _CELLS.question.in_(query.questions))


def _matching(query: RowQuery) -> list[ColumnElement[bool]]:
    conditions = [_CELLS.status == query.status] if query.status else []
    if query.confidence:
        least, below = query.confidence
        conditions.append(_CELLS.confidence >= least)
        conditions += [_CELLS.confidence < below] if below < 1 else []
        conditions += [] if least else [_CELLS.review != "cleared"]
    return conditions
