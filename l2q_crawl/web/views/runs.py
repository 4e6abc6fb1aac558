"""One run's queries, a page of entities at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from sqlalchemy import select, union

from l2q_crawl.reports.results import EntityResult, results_of
from l2q_crawl.reports.totals import Totals
from l2q_crawl.store.records import EntityRecord, RunRecord
from l2q_crawl.store.schema import entities, harvests, rounds
from l2q_crawl.store.store import Store
from l2q_crawl.web.problems import NotFound
from l2q_crawl.web.views.entities import PAGE_SIZE
from l2q_crawl.web.views.report import RunSummary, run_summary


@dataclass(frozen=True, slots=True)
class RunQuery:
    aspect: str
    query: str
    page: int  # of the results
    why: str
    results: int
    new_pages: int  # that are relevant, and that no earlier query of the entity brought
    paid: bool


@dataclass(frozen=True, slots=True)
class RunEntity:
    id: str
    name: str
    context: str
    queries: Sequence[RunQuery]
    problems: Sequence[str]  # why the run left some of its harvests undone


@dataclass(frozen=True, slots=True)
class RunView:
    summary: RunSummary
    page: int
    pages: int
    entities: Sequence[RunEntity]


def run_with(store: Store, totals: Totals, run_id: str, page: int) -> RunView:
    """A page beyond the last is the last. Peers and forgotten entities are left out."""
    if not (run := store.get(RunRecord, [run_id]).get(run_id)):
        raise NotFound("there is no such run")
    reached = union(*(select(t.c.entity_id).filter_by(run_id=run_id) for t in (rounds, harvests)))
    own = select(entities.c.id).where(entities.c.id.in_(reached), ~entities.c.peer)
    with store.database.transaction("read") as connection:
        ids = connection.scalars(own.order_by(entities.c.name, entities.c.id)).all()
    pages = max(ceil(len(ids) / PAGE_SIZE), 1)
    page = min(page, pages)
    shown = ids[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    records = store.get(EntityRecord, shown)
    listed = [_part_in(run_id, results_of(store, records[id])) for id in shown if id in records]
    return RunView(run_summary(totals, run), page, pages, listed)


def _part_in(run_id: str, result: EntityResult) -> RunEntity:
    queries = [
        RunQuery(r.aspect, r.query, r.page, r.why, len(r.urls), round_.gain, r.paid)
        for round_ in result.rounds
        if (r := round_.record).run_id == run_id
    ]
    undone = (h.end for a in result.aspects.values() for h in a.harvests if not h.complete)
    problems = dict.fromkeys(end.reason for end in undone if end and end.run_id == run_id)
    entity = result.entity
    return RunEntity(entity.id, entity.name, entity.context, queries, list(problems))
