"""Facts that a user has reported as wrong, and all that they hide."""

import time
from collections import defaultdict
from dataclasses import asdict

from l2q_crawl.profiles.agreement import same_fact
from l2q_crawl.profiles.facts import Fact, Source
from l2q_crawl.profiles.mentions import Mention
from l2q_crawl.profiles.wording import Wording
from l2q_crawl.store.records import ErrorReportRecord
from l2q_crawl.store.store import Store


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


def withdraw_report(store: Store, entity_id: str, fact_id: str) -> bool:
    """Whether there was such a report."""
    if reports := store.read(ErrorReportRecord, entity_id=entity_id, fact_id=fact_id):
        store.write([], remove=reports)
    return bool(reports)


class Reported:
    """One entity's reports. They go by what is said, as a later harvest changes ids and pages."""

    def __init__(self, store: Store, entity_id: str) -> None:
        self.reports = store.read(ErrorReportRecord, entity_id=entity_id)
        self._wordings = defaultdict[str, list[Wording]](list)
        for report in self.reports:
            if report.kind == "passage":
                texts = {source["quote"] for source in report.sources} or {report.value}
                self._wordings[report.aspect] += map(Wording, texts)

    def hides_passage(self, aspect: str, text: str) -> bool:
        if aspect not in self._wordings:
            return False
        wording = Wording(text)
        return any(wording.shortens(w) or wording.extends(w) for w in self._wordings[aspect])

    def hides_event(self, event: Fact) -> bool:
        return any((report.kind, report.value) == ("event", event.value) for report in self.reports)

    def hides_field(self, fact: Fact) -> bool:
        return any(_covers(report, fact) for report in self.reports)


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
        Source(**source) in fact.sources for source in report.sources
    )
