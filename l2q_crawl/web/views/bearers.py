"""The bearers of an entity's name, and the rows that depend on which of them it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, cast

from l2q_crawl.store.choices import choices_of, stored_candidates
from l2q_crawl.store.denied_sites import allowed_pages
from l2q_crawl.store.pages import pages_of
from l2q_crawl.store.records import EntityRecord, RowRecord, address_of
from l2q_crawl.store.store import Store
from l2q_crawl.web.views.cell import cell_at

_Status = Literal["accepted", "namesake", "chosen", "rejected"]
_MOST_ROWS = 10


@dataclass(frozen=True, slots=True)
class BearerPage:
    url: str
    title: str
    confidence: float  # that it is about the user's entity
    rejected: bool  # by the user


@dataclass(frozen=True, slots=True)
class Bearer:
    number: int  # from 1
    description: str  # the line that tells it from the others
    status: _Status  # the first two are the harvest's verdicts, and the others the user's
    pages: Sequence[BearerPage]


@dataclass(frozen=True, slots=True)
class EntityRow:
    sheet_id: str
    sheet: str
    position: int
    cells: dict[str, str | None]  # by question, in the order of the columns


@dataclass(frozen=True, slots=True)
class Bearers:
    entity_id: str
    name: str
    context: str
    bearers: Sequence[Bearer]
    has_choices: bool
    rows: Sequence[EntityRow]  # the first of its rows in sheets


def bearers_of(store: Store, record: EntityRecord) -> Bearers:
    choices = choices_of(store, record.id)
    findings = [f for f in allowed_pages(store, record.id)[0] if f.status != "lost"]
    titles = {url: str(p.item.get("title") or "") for url, p in pages_of(store, findings).items()}
    bearers = [
        Bearer(
            candidate.number,
            candidate.description,
            cast(_Status, candidate.status),
            [
                BearerPage(url, titles.get(url, ""), chance, choices.get(address_of(url)) is False)
                for url, chance in candidate.pages.items()
            ],
        )
        for candidate in stored_candidates(store, record.id)
    ]
    rows = [_row(store, row) for row in store.read(RowRecord, entity_id=record.id)[:_MOST_ROWS]]
    return Bearers(record.id, record.name, record.context, bearers, bool(choices), rows)


def _row(store: Store, row: RowRecord) -> EntityRow:
    sheet, _, _, cells = cell_at(store, row.sheet_id, row.position, 0)
    return EntityRow(sheet.id, sheet.name, row.position, {c.question: c.value for c in cells})
