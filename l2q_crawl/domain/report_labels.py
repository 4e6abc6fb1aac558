"""A store's error reports, as labels: this paragraph is not about that aspect."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from l2q_crawl.aspects.counterexamples import Counterexample
from l2q_crawl.domain.corrections import ReviewAnswer, paragraph_id
from l2q_crawl.domain.harvested import Corrections, HarvestedPage
from l2q_crawl.profiles.building import build_profile
from l2q_crawl.profiles.own_pages import own_pages
from l2q_crawl.profiles.question_sets import field_named
from l2q_crawl.store.records import BACKGROUND, EntityRecord, ErrorReportRecord, RoundRecord
from l2q_crawl.store.store import Store
from l2q_crawl.text.corpus import LabelledPage
from l2q_crawl.text.documents import Document, Paragraph
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.words import unspaced


class SkipReason(StrEnum):
    """Why an error report gives no label."""

    NO_ASPECT = "on an aspect that this domain lacks"
    OTHER_DOMAIN = "on an entity that was harvested mostly for other aspects (--store counts them)"
    EVENT = "on a timeline's sentence, which says nothing of its paragraph"
    NO_PARAGRAPH = "quoted by no stored paragraph"
    SHARED = "in a paragraph that also states an unreported fact of its field"
    ANSWERED = "answered otherwise in a review sheet"
    CONTRADICTED = "in words that the corpus labels with that aspect for another peer"


@dataclass(frozen=True, slots=True)
class ReportLabels:
    """The labels that one error report gives, or the reason why it gives none."""

    examples: Sequence[Counterexample] = ()
    skip_reason: SkipReason | None = None


def read_labels(
    store: Store, aspects: Collection[str], answers: Iterable[ReviewAnswer], *, mixed: bool = False
) -> list[ReportLabels]:
    """One for each report. A `mixed` store may hold other domains, with aspects of equal names."""
    reports = defaultdict[str, list[ErrorReportRecord]](list)
    for report in store.read(ErrorReportRecord):
        reports[report.entity_id].append(report)
    affirmed = {(answer.paragraph, answer.aspect) for answer in answers if answer.relevant}
    labels: list[ReportLabels] = []
    for key, record in sorted(store.get(EntityRecord, reports).items()):
        subject = _ReportedEntity(store, record)
        if mixed and not subject.belongs_with(aspects):
            labels += [ReportLabels(skip_reason=SkipReason.OTHER_DOMAIN)] * len(reports[key])
        else:
            labels += (subject.labels(report, aspects, affirmed) for report in reports[key])
    return labels


def uncontradicted(
    labels: Sequence[ReportLabels], pages: Iterable[LabelledPage]
) -> list[ReportLabels]:
    """Drop the reported texts that are labelled with the aspect for other peers."""
    texts = {example.text for each in labels for example in each.examples}
    holders = defaultdict[tuple[str, str], set[str]](set)
    for page in pages:
        for paragraph, label in zip(page.document.paragraphs, page.labels, strict=True):
            for aspect in label if paragraph.text in texts else ():
                holders[paragraph.text, aspect].add(page.entity)

    def rest(each: ReportLabels) -> ReportLabels:
        kept = [e for e in each.examples if holders[e.text, e.aspect] <= _names(e.entity)]
        return ReportLabels(kept, None if kept else each.skip_reason or SkipReason.CONTRADICTED)

    return list(map(rest, labels))


def corrections_of_peers(
    pages: Iterable[LabelledPage | HarvestedPage], examples: Iterable[Counterexample]
) -> Corrections:
    """Where a reported entity is a peer, its own label is wrong and must not be learned from."""
    aspects = defaultdict[tuple[str, str], set[str]](set)
    for example in examples:
        for name in _names(example.entity):
            aspects[name, example.text].add(example.aspect)
    return {
        (paragraph.text, aspect): False
        for page in pages
        for paragraph in page.document.paragraphs
        for aspect in aspects.get((page.entity, paragraph.text), ())
    }


def skip_reasons(labels: Iterable[ReportLabels], learned: Collection[str]) -> Counter[SkipReason]:
    """Of the reports that taught none of the aspects that were learned in the end."""
    unused = (each for each in labels if not any(e.aspect in learned for e in each.examples))
    return Counter(each.skip_reason or SkipReason.NO_ASPECT for each in unused)


class _ReportedEntity:
    """An entity with reports. Its pages are read only if one of them fits the domain."""

    def __init__(self, store: Store, record: EntityRecord) -> None:
        self._store, self._record = store, record
        self._entity = record.as_entity()

    def belongs_with(self, aspects: Collection[str]) -> bool:
        """Whether they include at least half of those that it was harvested for."""
        rounds = self._store.read(RoundRecord, entity_id=self._record.id)
        own = {round_.aspect.casefold() for round_ in rounds} - {BACKGROUND}
        return 2 * len(own & {aspect.casefold() for aspect in aspects}) >= len(own)

    def labels(
        self,
        report: ErrorReportRecord,
        aspects: Collection[str],
        affirmed: Collection[tuple[str, str]],
    ) -> ReportLabels:
        if report.kind == "event":
            return ReportLabels(skip_reason=SkipReason.EVENT)
        if not (called := [aspect for aspect in aspects if _concerns(report, aspect)]):
            return ReportLabels(skip_reason=SkipReason.NO_ASPECT)
        places = dict.fromkeys(self._places(report))
        examples = [Counterexample(a, self._entity, *place) for a in called for place in places]
        if not examples:
            return ReportLabels(skip_reason=SkipReason.NO_PARAGRAPH)
        if report.kind == "field":
            examples = [
                e for e in examples if (report.aspect, e.text) not in self._supporting_paragraphs
            ]
        if not examples:
            return ReportLabels(skip_reason=SkipReason.SHARED)
        examples = [e for e in examples if (paragraph_id(e.text), e.aspect) not in affirmed]
        return ReportLabels(examples, None if examples else SkipReason.ANSWERED)

    def _places(self, report: ErrorReportRecord) -> Iterator[tuple[Document, int]]:
        for source in report.sources:
            document = self._documents.get(source["url"], Document("", ()))
            rows = _rows_quoting(document, source["quote"])
            yield from ((document, row) for row in rows)
            if not rows and report.kind == "passage":  # its page has changed since, or is gone
                yield Document(document.title, (Paragraph(source["quote"]),)), 0

    @cached_property
    def _documents(self) -> Mapping[str, Document]:
        pages = own_pages(self._store, self._record.id, self._entity)
        return {page.url: page.document for page in pages}

    @cached_property
    def _supporting_paragraphs(self) -> set[tuple[str, str]]:
        """Each field with the paragraphs that state a fact of it that nobody reported."""
        return {
            (fact.aspect, document.paragraphs[row].text)
            for fact in build_profile(self._store, self._record, passages=0).facts
            for source in fact.sources
            if (document := self._documents.get(source.url))
            for row in _rows_quoting(document, source.quote)
        }


def _names(entity: Entity) -> set[str]:
    """What the peers' pages may call it."""
    return {entity.name, entity.seed}


def _concerns(report: ErrorReportRecord, aspect: str) -> bool:
    if report.kind == "field":
        return field_named(aspect) == report.aspect
    return aspect.casefold() == report.aspect.casefold()


def _rows_quoting(document: Document, quote: str) -> list[int]:
    """The paragraphs that are the quote, or else those that hold it, or else are its lines."""
    texts = [unspaced(paragraph.text) for paragraph in document.paragraphs]
    whole, lines = unspaced(quote), set(map(unspaced, quote.splitlines()))
    return (
        [row for row, text in enumerate(texts) if text == whole]
        or [row for row, text in enumerate(texts) if whole and whole in text]
        or [row for row, text in enumerate(texts) if text in lines]
    )
