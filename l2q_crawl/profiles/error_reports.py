"""Facts that a user has reported as wrong, and all that they hide."""

import time
from dataclasses import asdict, replace
from typing import Any, cast

from l2q_crawl.profiles.aggregation import merged
from l2q_crawl.profiles.agreement import same_fact
from l2q_crawl.profiles.facts import Citation, Fact, Mention
from l2q_crawl.profiles.question_sets import KINDS, ready_set
from l2q_crawl.store.records import EntityRecord, ErrorReportRecord
from l2q_crawl.store.statements import ReportedStatements
from l2q_crawl.store.store import Store
from l2q_crawl.text.documents import Document, Paragraph
from l2q_crawl.text.language import ENGLISH
from l2q_crawl.text.words import words


def report_error(store: Store, entity_id: str, fact: Fact) -> ErrorReportRecord:
    """A fact that is reported again keeps its first report."""
    if earlier := store.read(ErrorReportRecord, entity_id=entity_id, fact_id=fact.id):
        return earlier[0]
    sources = [asdict(source) for source in fact.sources]
    report = ErrorReportRecord(
        entity_id, fact.id, fact.aspect, fact.kind, fact.value, sources, time.time(), {**fact.parts}
    )
    store.write([report])
    return report


def reported_fact(report: ErrorReportRecord) -> Fact:
    """The fact as it was reported, without a confidence."""
    sources = tuple(Citation(**source) for source in report.sources)
    fact = Fact(report.aspect, report.value, 0.0, sources, cast(Any, report.kind), report.parts)
    object.__setattr__(fact, "id", report.fact_id)  # an earlier release may have made another
    return fact


def withdraw_report(store: Store, entity_id: str, fact_id: str) -> bool:
    """Whether there was such a report."""
    if reports := store.read(ErrorReportRecord, entity_id=entity_id, fact_id=fact_id):
        store.write([], remove=reports)
    return bool(reports)


class ReportedFacts(ReportedStatements):
    """The facts of one entity that were reported as wrong.

    They are matched by what they say, since a later harvest changes ids and pages.
    """

    def __init__(self, store: Store, entity_id: str) -> None:
        reports = store.read(ErrorReportRecord, entity_id=entity_id)
        super().__init__(reports)
        self._fields = [report for report in reports if report.kind == "field"]
        self._texts = ReportedStatements(report for report in reports if report.kind != "field")
        record = store.get(EntityRecord, [entity_id]).get(entity_id) if self._fields else None
        self._entity = record.as_entity() if record else None
        parts = (part for r in self._fields for part in r.parts.values() or [r.value])
        self._clues = {word for part in parts for word in words(part)} - ENGLISH.stop_words

    def hides_passage(self, aspect: str, text: str) -> bool:
        """The answer is the same for every aspect."""
        return self.held_by(text)

    def hides_field(self, fact: Fact) -> bool:
        return any(_covers(report, fact) for report in self._fields)

    def without_reported_text(self, page: Document) -> Document:
        """A page without its reported passages and events. The rest keeps its layout.

        A reported field spares the other fields of its sentence.
        """
        if not self._texts:
            return page
        paragraphs = (
            paragraph if text == paragraph.text else Paragraph(text, paragraph.heading)
            for paragraph in page.paragraphs
            for text in self._texts.rest_of(paragraph.text)
        )
        return replace(page, paragraphs=tuple(paragraphs))

    def _is_reported(self, sentence: str) -> bool:
        if super()._is_reported(sentence):
            return True
        if not self._entity or self._clues.isdisjoint(words(sentence)):  # extraction is slow
            return False
        from l2q_crawl.profiles.asking import asked  # slow to import, and seldom needed

        pages = {"": Document(self._entity.name, (Paragraph(sentence.strip()),))}
        names = {report.aspect for report in self._fields}
        sets = (each for each in map(ready_set, KINDS) if not names.isdisjoint(each.fields))
        return any(self.hides_field(f) for s in sets for f in merged(asked(s, self._entity, pages)))


def _covers(report: ErrorReportRecord, fact: Fact) -> bool:
    if (report.kind, report.aspect) != (fact.kind, fact.aspect):
        return False
    if report.fact_id == fact.id:
        return True
    reported = Mention(report.aspect, report.value, "", "", report.parts)
    if not same_fact(reported, Mention(fact.aspect, fact.value, "", "", fact.parts)):
        return False
    # A vaguer statement from elsewhere may be true: it may be the year that was wrong.
    return len(fact.parts) >= len(report.parts) or any(
        Citation(**source) in fact.sources for source in report.sources
    )
