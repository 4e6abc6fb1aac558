"""The tables. All that is about one entity is indexed by it."""

import json
import zlib
from functools import partial
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

from l2q_crawl.store import records

FORMAT = 2  # `migrations` has a step for each earlier one


def to_json(value: object) -> str:
    """A user's item may hold anything. What JSON lacks, such as a date, is kept as text."""
    return json.dumps(value, default=str, separators=(",", ":"))


class _SafeText(TypeDecorator[str]):
    """Untrusted text. No database takes a lone surrogate, and PostgreSQL takes no NUL."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.encode(errors="replace").decode().replace("\0", "?")


class _Packed(TypeDecorator[Any]):
    """Compressed JSON."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> bytes:
        return zlib.compress(to_json(value).encode(), level=1)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Any:
        return value and json.loads(zlib.decompress(value))


def table_in(
    metadata: MetaData, name: str, /, primary: str, index: str = "", **types: Any
) -> Table:
    columns = (
        Column(column, type_, primary_key=column in primary.split(), index=column in index.split())
        for column, type_ in types.items()
    )
    return Table(f"l2q_{name}", metadata, *columns)


metadata = MetaData()
_table = partial(table_in, metadata)

version = _table("format", primary="", version=Integer)
runs = _table(
    "runs",
    primary="id",
    index="command",
    id=Text,
    command=Text,
    settings=JSON,
    started_at=Double,
    ended_at=Double,
    reason=_SafeText,
    calls=BigInteger,
    failed_calls=BigInteger,
    reused=BigInteger,
)
entities = _table(
    "entities",
    primary="id",
    index="name folded",
    id=Text,
    name=_SafeText,
    context=_SafeText,
    aliases=JSON,
    website=_SafeText,
    columns=JSON,
    peer=Boolean,
    folded=Text,
)
harvests = _table(
    "harvests",
    primary="id",
    index="entity_id",
    id=Text,
    entity_id=Text,
    aspect=_SafeText,
    run_id=Text,
    budget=BigInteger,
    calls=Integer,
    ending=Text,
    reason=_SafeText,
    ended_at=Double,
)
rounds = _table(
    "rounds",
    primary="position",
    index="entity_id run_id",
    position=BigInteger().with_variant(Integer, "sqlite"),  # counts up by itself
    harvest_id=Text,
    entity_id=Text,
    aspect=_SafeText,
    run_id=Text,
    number=Integer,
    query=_SafeText,
    words=JSON,
    page=Integer,
    why=_SafeText,
    expected=Double,
    call=Text,
    paid=Boolean,
    urls=JSON,
    answered_at=Double,
    source=_SafeText,
    details=JSON,
)
replies = _table("replies", primary="call", call=Text, received_at=Double, results=_Packed)
pages = _table(
    "pages", primary="key", key=Text, url=_SafeText, fetched_at=Double, item_type=Text, item=_Packed
)
losses = _table(
    "losses", primary="key", key=Text, reason=_SafeText, lasting=Boolean, lost_at=Double
)
findings = _table(
    "findings",
    primary="entity_id address",
    index="page_key",
    entity_id=Text,
    address=Text,
    url=_SafeText,
    page_key=Text,
    run_id=Text,
    status=Text,
    detail=_SafeText,
    scores=JSON,
)
items = _table(
    "items",
    primary="entity_id aspect address",
    entity_id=Text,
    aspect=_SafeText,
    address=Text,
    first_run_id=Text,
    run_id=Text,
    item=JSON,
)
sources = _table(
    "sources",
    primary="entity_id source",
    entity_id=Text,
    source=Text,
    mentions=_Packed,
    received_at=Double,
)
error_reports = _table(
    "error_reports",
    primary="entity_id fact_id",
    entity_id=Text,
    fact_id=_SafeText,
    aspect=_SafeText,
    kind=Text,
    value=_SafeText,
    sources=JSON,
    reported_at=Double,
    parts=JSON,
)
candidates = _table("candidates", primary="entity_id", entity_id=Text, candidates=JSON)
choices = _table(
    "choices", primary="entity_id address", entity_id=Text, address=Text, url=_SafeText, own=Boolean
)
sheets = _table(
    "sheets",
    primary="id",
    id=Text,
    name=_SafeText,
    questions=JSON,
    rows=Integer,
    language=Text,
    learned=_Packed,
    created_at=Double,
    updated_at=Double,
)
sheet_rows = _table(
    "sheet_rows",
    primary="sheet_id position",
    index="entity_id",
    sheet_id=Text,
    position=Integer,
    entity_id=Text,
    name=_SafeText,
    context=_SafeText,
    aliases=JSON,
    website=_SafeText,
    is_complete=Boolean,
    sort_key=_SafeText,
)
sheet_files = _table(
    "sheet_files", primary="sheet_id", sheet_id=Text, name=_SafeText, content=LargeBinary
)
cells = _table(
    "cells",
    primary="sheet_id position question",
    index="entity_id",
    sheet_id=Text,
    position=Integer,
    question=_SafeText,
    entity_id=Text,
    value=_SafeText,
    status=Text,
    confidence=Double,
    sources=JSON,
    alternatives=JSON,
    sort_key=_SafeText,
    review=Text,
    is_correction=Boolean,
    model=_SafeText,
)
# `sheet_queries` sorts and filters by these alone, without reading a cell.
for _key, *_more in (("status", "confidence"), ("confidence", "review"), ("sort_key",)):
    Index(f"ix_l2q_cells_{_key}", *cells.c["sheet_id", "question", _key, "position", *_more])
Index("ix_l2q_sheet_rows_sort_key", *sheet_rows.c["sheet_id", "sort_key", "position"])
model_replies = _table(
    "model_replies",
    primary="key",
    index="entity_id",
    key=Text,
    entity_id=Text,
    claims=_Packed,
    received_at=Double,
)

TABLES: dict[type, Table] = {
    records.RunRecord: runs,
    records.EntityRecord: entities,
    records.HarvestRecord: harvests,
    records.RoundRecord: rounds,
    records.ReplyRecord: replies,
    records.PageRecord: pages,
    records.LossRecord: losses,
    records.FindingRecord: findings,
    records.ItemRecord: items,
    records.SourceRecord: sources,
    records.ErrorReportRecord: error_reports,
    records.CandidatesRecord: candidates,
    records.ChoiceRecord: choices,
    records.SheetRecord: sheets,
    records.SheetFileRecord: sheet_files,
    records.RowRecord: sheet_rows,
    records.CellRecord: cells,
    records.ModelReplyRecord: model_replies,
}
