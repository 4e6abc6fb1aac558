"""Filtering, sorting and counting a stored sheet's rows. Only indexes are read."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Select, and_, distinct, func, select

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

    @property
    def is_filtered(self) -> bool:
        return bool(self.status or self.confidence or self.name)


def find_rows(store: Store, query: RowQuery, start: int = 0, stop: int | None = None) -> list[int]:
    """The positions of a slice of the rows. Rows that tie keep the sheet's order."""
    with store.database.transaction("read") as connection:
        if query.order == "confidence" and not query.by:
            return _by_any_confidence(connection, query, stop)[start:stop]
        statement = _ordered(query).offset(start).limit(None if stop is None else stop - start)
        return list(connection.scalars(statement))


def count_rows(store: Store, query: RowQuery) -> int:
    if matching := _matching(query):
        conditions = *matching, _in_columns(query), *_named(query, _CELLS.position)
        statement = select(func.count(distinct(_CELLS.position))).where(*conditions)
    else:
        statement = select(func.count()).where(*_rows(query))
    with store.database.transaction("read") as connection:
        return connection.scalar(statement) or 0


def count_between(
    store: Store, sheet_id: str, questions: Sequence[str], least: float, below: float
) -> dict[str, int]:
    """By question, how many cells have such a confidence."""
    query = RowQuery(sheet_id, questions, confidence=(least, below))
    statement = select(_CELLS.question, func.count()).where(_in_columns(query), *_matching(query))
    with store.database.transaction("read") as connection:
        return dict(connection.execute(statement.group_by(_CELLS.question)).all())


def _ordered(query: RowQuery) -> "Select[int]":
    keys: list[Any]
    if query.order in ("position", "name"):
        position, conditions = _ROWS.position, _rows(query)
        keys = [_ROWS.sort_key if query.order == "name" else position]
    else:
        position, keys = _CELLS.position, [_CELLS[query.order.replace("value", "sort_key")]]
        conditions = [_CELLS.sheet_id == query.sheet_id, _CELLS.question == query.by]
        conditions += _named(query, position)
    if matching := _matching(query):
        chosen = select(_CELLS.position).where(_in_columns(query), *matching).correlate(None)
        conditions.append(position.in_(chosen))
    keys = [key.desc() if query.descending else key for key in keys]
    blanks_last = [_CELLS.sort_key == ""] if query.order == "value" else []
    return select(position).where(*conditions).order_by(*blanks_last, *keys, position)


def _by_any_confidence(connection: Connection, query: RowQuery, stop: int | None) -> list[int]:
    """The first rows of all are among the first rows of each column."""
    key = -_CELLS.confidence if query.descending else _CELLS.confidence
    conditions = _CELLS.sheet_id == query.sheet_id, *_named(query, _CELLS.position)
    first = select(key, _CELLS.position).where(*conditions, *_matching(query))
    first = first.order_by(key, _CELLS.position).limit(stop)
    columns = (connection.execute(first.where(_CELLS.question == q)).all() for q in query.questions)
    return list(dict.fromkeys(position for _, position in heapq.merge(*columns, key=tuple)))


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


def _rows(query: RowQuery) -> list[ColumnElement[bool]]:
    named = [_ROWS.sort_key.contains(sort_key(query.name), autoescape=True)] if query.name else []
    return [_ROWS.sheet_id == query.sheet_id, *named]


def _named(query: RowQuery, position: ColumnElement[int]) -> list[ColumnElement[bool]]:
    return [position.in_(select(_ROWS.position).where(*_rows(query)))] if query.name else []
