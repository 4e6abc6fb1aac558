"""The list of entities, a page at a time, and finding one of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import func, select

from l2q_crawl.reports.results import EntityResult, Status, results_of
from l2q_crawl.store.records import EntityRecord
from l2q_crawl.store.schema import entities
from l2q_crawl.store.store import Store
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.words import fold, unaccented
from l2q_crawl.web.problems import NotFound

PAGE_SIZE = 25
_NAMES = select(entities.c.id, entities.c.name, entities.c.context)
_IN_ORDER = _NAMES.order_by(func.lower(entities.c.name), entities.c.context, entities.c.id)


@dataclass(frozen=True, slots=True)
class Coverage:
    aspect: str
    pages: int  # that are relevant
    complete: bool  # or else its harvest has calls left to make


@dataclass(frozen=True, slots=True)
class EntitySummary:
    id: str
    name: str
    context: str
    status: Status
    pages: int  # relevant to some aspect
    paid_calls: int
    coverage: Sequence[Coverage]


@dataclass(frozen=True, slots=True)
class EntityList:
    total: int  # that match
    page: int
    pages: int
    entities: Sequence[EntitySummary]


def list_entities(store: Store, name: str = "", page: int = 1, size: int = PAGE_SIZE) -> EntityList:
    """Those whose name or context holds `name`. A page beyond the last is the last."""
    with store.database.transaction("read") as connection:
        if wanted := _plain(name):
            rows = connection.execute(_IN_ORDER)
            matching = [row.id for row in rows if wanted in _plain(f"{row.name} {row.context}")]
            total = len(matching)
        else:
            total = connection.execute(select(func.count()).select_from(entities)).scalar_one()
        pages = max(-(-total // size), 1)
        start = ((page := min(page, pages)) - 1) * size
        if wanted:
            ids = matching[start : start + size]
        else:
            ids = list(connection.scalars(_IN_ORDER.offset(start).limit(size)))
    records = store.get(EntityRecord, ids)
    summaries = [summary_of(results_of(store, records[id])) for id in ids if id in records]
    return EntityList(total, page, pages, summaries)


def summary_of(result: EntityResult) -> EntitySummary:
    entity = result.entity
    coverage = [Coverage(name, len(a.items), a.complete) for name, a in result.aspects.items()]
    return EntitySummary(
        entity.id,
        entity.name,
        entity.context,
        result.status,
        result.pages,
        result.paid_calls,
        coverage,
    )


def entity_with(store: Store, entity_id: str) -> EntityRecord:
    if not (record := store.get(EntityRecord, [entity_id]).get(entity_id)):
        raise NotFound("the store has no such entity; it may have been forgotten")
    return record


def as_stored(store: Store, name: str, context: str) -> Entity:
    """The store's spelling, if only case differs: "kenya" must not pay for Kenya again."""
    wanted = fold(name), fold(context)
    with store.database.transaction("read") as connection:
        same = [r for r in connection.execute(_NAMES) if (fold(r.name), fold(r.context)) == wanted]
    if not same:
        return Entity(name, context)
    best = max(same, key=lambda row: (row.name, row.context) == (name, context))
    record = entity_with(store, best.id)
    return Entity(record.name, record.context, tuple(record.aliases), record.website)


def _plain(text: str) -> str:
    return " ".join(unaccented(fold(text)).split())
