"""Filtering, sorting and counting a stored sheet's rows. Indexes spare reading the cells."""

import heapq
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, Executable, Text, and_, cast, func, select

from l2q_crawl.store import schema
from l2q_crawl.store.sheets import sort_key
from l2q_crawl.store.store import Store

Order = Literal["position", "name", "value", "status", "confidence"]
_CELLS, _ROWS = schema.cells.c, schema.sheet_rows.c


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
        total = int(np.count_nonzero(chosen))
        size = size or max(total, 1)
        start = min(page - 1, max(total - 1, 0) // size) * size
        if not total:
            return FoundRows([], 0)
        if query.order == "position":
            ordered = np.flatnonzero(chosen)[:: -1 if query.descending else 1]
            return FoundRows(ordered[start : start + size].tolist(), total)
        with ExitStack() as results:
            rows = [results.enter_context(connection.execute(s)) for s in _orders(query)]
            merged = (
                chain(*rows) if query.by or query.order == "name" else heapq.merge(*rows, key=tuple)
            )
            positions = _first_of((row[-1] for row in merged), chosen, min(start + size, total))
        return FoundRows(positions[start:], total)


def count_between(
    store: Store, sheet_id: str, questions: Sequence[str], least: float, below: float
) -> dict[str, int]:
    """By question, how many cells have such a confidence."""
    query = RowQuery(sheet_id, questions, confidence=(least, below))
    statement = select(_CELLS.question, func.count()).where(_in_columns(query), *_matching(query))
    with store.database.transaction("read") as connection:
        return dict(connection.execute(statement.group_by(_CELLS.question)).all())


def _chosen(connection: Connection, query: RowQuery) -> NDArray[np.bool_]:
    """By position. A database is several times slower to make a set of so many numbers."""

    def positions(column: ColumnElement[int], *conditions: ColumnElement[bool]) -> NDArray[Any]:
        listed = select(func.aggregate_strings(cast(column, Text), " ")).where(*conditions)
        return np.fromstring(connection.scalar(listed) or "", int, sep=" ")

    found = []
    if matching := _matching(query):
        found.append(positions(_CELLS.position, _in_columns(query), *matching))
    if query.name or not matching:
        named = (
            [_ROWS.sort_key.contains(sort_key(query.name), autoescape=True)] if query.name else []
        )
        found.append(positions(_ROWS.position, _ROWS.sheet_id == query.sheet_id, *named))
    length = max(each.max(initial=0) for each in found) + 1
    return np.all([np.bincount(each, minlength=length) for each in found], axis=0)


def _orders(query: RowQuery) -> list[Executable]:
    """Each gives positions last, and is read from an index only as far as it is needed."""

    def ordered(key: ColumnElement[Any], position: ColumnElement[int]) -> Any:
        return select(position).order_by(key.desc() if query.descending else key, position)

    if query.order == "name":
        return [ordered(_ROWS.sort_key, _ROWS.position).where(_ROWS.sheet_id == query.sheet_id)]
    key = _CELLS[query.order.replace("value", "sort_key")]
    cells = ordered(key, _CELLS.position).where(_CELLS.sheet_id == query.sheet_id)
    if not query.by:
        keyed = cells.with_only_columns(-key if query.descending else key, _CELLS.position)
        return [keyed.where(_CELLS.question == q, *_matching(query)) for q in query.questions]
    column = cells.where(_CELLS.question == query.by)
    return [column.where(key > ""), column.where(key == "")] if query.order == "value" else [column]


def _first_of(positions: Iterable[int], chosen: NDArray[np.bool_], count: int) -> list[int]:
    """Without repeats."""
    wanted, first = set(np.flatnonzero(chosen).tolist()), []
    for position in positions:
        if position in wanted:
            wanted.remove(position)
            first.append(position)
            if len(first) == count:
                break
    return first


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
