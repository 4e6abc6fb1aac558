"""Search results, and the documents that they lead to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from l2q_crawl.index.entries import Entry
from l2q_crawl.index.sources import without_statements
from l2q_crawl.profiles.error_reports import ReportedFacts
from l2q_crawl.search.passages import Passage, passage
from l2q_crawl.web.document_index import DocumentIndex, document_id
from l2q_crawl.web.problems import NotFound
from l2q_crawl.web.views.marking import MarkedLine, Span, lines_of, with_words

PAGE_SIZE = 10
_IN_THE_LINES = ("title", "subject", "headings", "body")


@dataclass(frozen=True, slots=True)
class HitView:
    id: str
    url: str
    type: str
    title: str
    entity: str
    entity_id: str | None  # if the store has its profile
    aspects: Sequence[str]
    score: float
    passage: Passage
    title_highlights: Sequence[Span] = ()


@dataclass(frozen=True, slots=True)
class ResultsView:
    hits: Sequence[HitView]
    page: int
    has_more: bool
    documents: int  # that were searched
    types: Sequence[str]  # to filter by
    aspects: Sequence[str]
    up_to_date: bool  # or else the newest pages are still being indexed


@dataclass(frozen=True, slots=True)
class DocumentView:
    id: str
    url: str
    type: str
    title: str
    entity: str
    entity_id: str | None
    details: Mapping[str, str]  # such as a message's sender
    lines: Sequence[MarkedLine]


def hits_for(
    document_index: DocumentIndex,
    query: str,
    places: range,
    types: Sequence[str] = (),
    aspect: str = "",
) -> list[HitView]:
    hits: list[HitView] = []
    seen: set[int] = set()
    count = places.stop
    while True:  # further down the ranking, for as many as were left out
        ranked = document_index.searcher.search(query, count, types=types, aspect=aspect)
        for each in ranked:
            if each.id not in seen and len(hits) < places.stop:
                seen.add(each.id)
                if hit := _hit(document_index, each.id, each.score, query):
                    hits.append(hit)
        if len(hits) == places.stop or len(ranked) < count:
            return hits[places.start :]
        count *= 2


def _hit(document_index: DocumentIndex, number: int, score: float, query: str) -> HitView | None:
    """None if the document is gone, or matches only in what was reported."""
    if not (found := document_index.read(number)):
        return None
    whole, owner = found
    entry = _unreported(document_index, whole, owner)
    shown = passage(entry.fields, query)
    (title,) = with_words([MarkedLine(entry.title)], query)
    if not shown.highlights and not title.marks and entry != whole:
        return None
    return HitView(*_identity(entry), owner, sorted(entry.aspects), score, shown, title.marks)


def _unreported(document_index: DocumentIndex, entry: Entry, owner: str | None) -> Entry:
    """Done on reading, so that a report and its withdrawal need not wait for a rebuild."""
    return without_statements(entry, ReportedFacts(document_index.store, owner)) if owner else entry


def results_for(
    document_index: DocumentIndex,
    up_to_date: bool,
    query: str,
    types: Sequence[str],
    aspect: str,
    page: int,
) -> ResultsView:
    start, collection = (page - 1) * PAGE_SIZE, document_index.collection
    hits = hits_for(document_index, query, range(start, start + PAGE_SIZE + 1), types, aspect)
    return ResultsView(
        hits[:PAGE_SIZE],
        page,
        len(hits) > PAGE_SIZE,
        len(collection),
        list(collection.types),
        sorted(collection.aspects),
        up_to_date,
    )


def document_with(document_index: DocumentIndex, id: str, query: str = "") -> DocumentView:
    if not (found := document_index.find(id)):
        raise NotFound("there is no such document; it may have been removed")
    whole, owner = found
    entry = _unreported(document_index, whole, owner)
    details = {name: text for name, text in entry.fields.items() if name not in _IN_THE_LINES}
    lines = with_words(lines_of(entry.document), query)
    return DocumentView(*_identity(entry), owner, details, lines)


def _identity(entry: Entry) -> tuple[str, str, str, str, str]:
    return document_id(entry.url), entry.url, entry.type, entry.title, entry.entity
