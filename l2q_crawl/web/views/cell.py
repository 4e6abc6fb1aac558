"""A sheet's cell with its evidence: its sources, its alternatives, and one stored page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from l2q_crawl.answers.cells import Status
from l2q_crawl.answers.questions import SURE, Answer, Source
from l2q_crawl.filling.sheets import filled_cell
from l2q_crawl.store.choices import stored_candidates
from l2q_crawl.store.denied_sites import allowed_pages
from l2q_crawl.store.pages import document_of, pages_of, snippets_of
from l2q_crawl.store.records import CellRecord, FindingRecord, RowRecord, SheetRecord
from l2q_crawl.store.sheets import Review, open_cells_below, rows_at
from l2q_crawl.store.store import Store
from l2q_crawl.text.words import words
from l2q_crawl.web.problems import NotFound
from l2q_crawl.web.rejudging import Place
from l2q_crawl.web.views.marking import MarkedLine, lines_of, with_quote, with_words
from l2q_crawl.web.views.sheets import stored_sheet

_AROUND = 40  # the lines that are shown on each side of the first mark


class StoredCell(NamedTuple):
    sheet: SheetRecord
    row: RowRecord
    column: int
    cells: Sequence[CellRecord]  # the row's, in the order of the columns

    @property
    def cell(self) -> CellRecord:
        return self.cells[self.column]


@dataclass(frozen=True, slots=True)
class CellSource:
    url: str
    quote: str  # empty for a page that was read, and is no source of any value
    value: str  # that it states: the cell's, or an alternative


@dataclass(frozen=True, slots=True)
class ShownPage:
    source: int  # its number among the cell's `sources`
    fetched_at: float | None  # None if the store lacks the page
    snippet: bool  # only a search result's lines of it are known
    lines: Sequence[
        MarkedLine
    ]  # with the quote marked, or else the heading's and the value's words
    lines_left_out: int


@dataclass(frozen=True, slots=True)
class CellView:
    sheet_id: str
    position: int
    column: int
    entity_id: str
    name: str
    context: str
    question: str
    value: str | None
    status: Status
    confidence: float | None
    review: Review
    model: str  # the language model that gave or confirmed the value
    alternatives: Sequence[Answer]
    sources: Sequence[CellSource]  # the value's, the alternatives', and the row's other pages
    page: ShownPage | None
    bearers: int  # of the row's name
    next_doubt: Place | None  # the next gap or unsure cell, from the top after the last


def cell_at(store: Store, sheet_id: str, position: int, column: int) -> StoredCell:
    sheet, rows = stored_sheet(store, sheet_id), rows_at(store, sheet_id, [position])
    if not rows or column >= len(sheet.questions):
        raise NotFound("this sheet has no such cell; its row may have been removed")
    [(row, cells)] = rows
    return StoredCell(sheet, row, column, [cells[each["name"]] for each in sheet.questions])


def view_of(store: Store, stored: StoredCell, source: int = 0, whole: bool = False) -> CellView:
    row, record, cell = stored.row, stored.cell, filled_cell(stored.cell)
    own = {f.url: f for f in allowed_pages(store, row.entity_id)[0] if f.status == "judged"}
    stated: list[tuple[str, Sequence[Source]]] = [(cell.value or "", cell.sources)]
    stated += ((each.value, each.sources) for each in cell.alternatives)
    sources = [CellSource(s.url, s.quote, value) for value, cited in stated for s in cited]
    others = sorted(own.keys() - {each.url for each in sources})
    sought = f"{record.question} {cell.value or ''}"
    if not sources:
        others = _likeliest_first(store, [own[url] for url in others], sought)
    sources += [CellSource(url, "", "") for url in others]
    if source >= max(len(sources), 1):
        raise NotFound("this cell has no such source")
    page = None
    if sources:
        shown = sources[source]
        page = _page(store, own.get(shown.url), source, shown.quote, sought, whole)
    return CellView(
        *(row.sheet_id, row.position, stored.column, row.entity_id, row.name, row.context),
        record.question,
        cell.value,
        cell.status,
        cell.confidence,
        cast(Review, record.review),
        cell.model,
        cell.alternatives,
        sources,
        page,
        len(stored_candidates(store, row.entity_id)),
        _next_doubt(store, stored),
    )


def _likeliest_first(store: Store, findings: Sequence[FindingRecord], sought: str) -> list[str]:
    """Their URLs, by how many of the words each page has, and how often for its length."""
    pages, wanted = pages_of(store, findings), set(words(sought))

    def fit(url: str) -> tuple[int, float]:
        lines = lines_of(document_of(pages[url].item)) if url in pages else []
        said = words(" ".join(line.text for line in lines))
        found = [word for word in said if word in wanted]
        return len(set(found)), len(found) / (len(said) or 1)

    return sorted((finding.url for finding in findings), key=fit, reverse=True)


def _page(
    store: Store, finding: FindingRecord | None, source: int, quote: str, sought: str, whole: bool
) -> ShownPage:
    findings = [finding] if finding else []
    pages = list(pages_of(store, findings).values())
    documents = [*(document_of(p.item) for p in pages), *snippets_of(store, findings).values()]
    lines = lines_of(documents[0]) if documents else []
    lines = with_quote(lines, quote) if quote else with_words(lines, sought)
    first = next((number for number, line in enumerate(lines) if line.marks), 0)
    start = max(first - _AROUND, 0)
    shown = lines if whole else lines[start : start + 2 * _AROUND + 1]
    fetched_at, is_snippet = pages[0].fetched_at if pages else None, bool(documents and not pages)
    return ShownPage(source, fetched_at, is_snippet, shown, len(lines) - len(shown))


def _next_doubt(store: Store, stored: StoredCell) -> Place | None:
    numbers = {cell.question: number for number, cell in enumerate(stored.cells)}
    here = stored.row.position, stored.column
    for start, after in ((here[0], here), (0, (-1, 0))):
        # Two rows' worth, so that the first row after this one is among them whole.
        cells = open_cells_below(store, stored.sheet.id, SURE, start, 2 * len(numbers))
        places = ((cell.position, numbers[cell.question]) for cell in cells)
        if found := min((p for p in places if p > after and p != here), default=None):
            return Place(*found)
    return None
