"""A fact's words in the stored page that states it."""

from collections.abc import Sequence
from dataclasses import dataclass

from l2q_crawl.profiles.error_reports import reported_fact
from l2q_crawl.profiles.facts import Citation, Fact
from l2q_crawl.profiles.own_pages import snippet_urls
from l2q_crawl.store.pages import document_of
from l2q_crawl.store.records import EntityRecord, ErrorReportRecord
from l2q_crawl.store.store import Store
from l2q_crawl.web.problems import NotFound
from l2q_crawl.web.views.marking import MarkedLine, lines_of, with_quote
from l2q_crawl.web.views.profile import fact_with, stored_pages


@dataclass(frozen=True, slots=True)
class Evidence:
    entity_id: str
    name: str
    fact: Fact
    source: Citation
    fetched_at: float | None  # None if the store lacks the page
    lines: Sequence[MarkedLine]  # none is marked if the quote is from the page's metadata
    snippet: bool = False  # the quote is from a search result, since the page could not be read
    reported: bool = False  # the fact was reported as wrong, and has no confidence any more


def evidence_of(store: Store, record: EntityRecord, fact_id: str, number: int = 0) -> Evidence:
    """Of the fact's source with this number, from 0."""
    reports = store.read(ErrorReportRecord, entity_id=record.id, fact_id=fact_id)
    fact = reported_fact(reports[0]) if reports else fact_with(store, record, fact_id)
    if number >= len(fact.sources):
        raise NotFound("this fact has no such source")
    source = fact.sources[number]
    if not (page := stored_pages(store, record.id, [source.url]).get(source.url)):
        snippet = source.url in snippet_urls(store, record.id)
        return Evidence(record.id, record.name, fact, source, None, [], snippet, bool(reports))
    lines = with_quote(lines_of(document_of(page.item)), source.quote)
    return Evidence(
        record.id, record.name, fact, source, page.fetched_at, lines, False, bool(reports)
    )
