"""A timeline for an entity that has no dated fields: its passages' sentences that tell a date."""

import re
from collections.abc import Iterable, Iterator

from l2q_crawl.profiles.facts import Event, Fact
from l2q_crawl.profiles.fields.dates import PERIOD, dated
from l2q_crawl.profiles.fields.passages import SENTENCE_END

_LONGEST = 400  # characters; a longer sentence is a table or a list run together
# A bare year may be a number, a model's name or a statistic's vintage.
_TOLD = re.compile(r"[^\W\d]{2}|^\d{4}-\d\d-\d\d$")


def chronicle_of(facts: Iterable[Fact]) -> list[Event]:
    """The earliest first. A sentence that several aspects share stands once."""
    events = {e.value: e for fact in facts if fact.kind == "passage" for e in _events(fact)}
    return sorted(events.values(), key=lambda event: (event.date, event.end or "", event.value))


def _events(passage: Fact) -> Iterator[Event]:
    for sentence in SENTENCE_END.split(passage.value):
        dates = [found[0] for found in PERIOD.finditer(sentence)]
        # With two dates, it is not plain which is that of the event.
        if len(dates) == 1 and _TOLD.search(dates[0]) and len(sentence) <= _LONGEST:
            when = dated(sentence)
            start, said = when.get("start") or when["date"], sentence.strip()
            yield Event(start, when.get("end"), passage.aspect, said, passage.sources, passage.id)
