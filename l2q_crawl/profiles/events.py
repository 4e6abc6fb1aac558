"""Extracting dated sentences from passages, for an entity that has no dated fields."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from l2q_crawl.answers.values.periods import PERIOD, dated
from l2q_crawl.profiles.facts import Event, Fact, timeline_of
from l2q_crawl.text.language import ENGLISH
from l2q_crawl.text.sentences import SENTENCE_END
from l2q_crawl.text.words import unspaced

_LONGEST = 400  # characters; a longer sentence is a table or a list run together
_YEARS = re.compile(r"(?:(?P<lead>since|from|in|between) )?\d{4}(?:\W+(?:to|until)?\W*\d+)?", re.I)
_UNIT = re.compile(r" ?([a-z]+|[A-Z]{3}|[%$€£])(?![a-zA-Z])")


def events_in(facts: Iterable[Fact]) -> list[Fact]:
    """Return an event for each dated sentence. Each has its own id, so it can be reported alone."""
    passages = (fact for fact in facts if fact.kind == "passage")
    return list({event.value: event for fact in passages for event in _events(fact)}.values())


def with_sentences(fields: Sequence[Event], facts: Iterable[Fact]) -> list[Event]:
    """Add the passages' dated sentences to a timeline, except those that a field was read from.

    A field that is only a date, such as a founding, takes the words of its sentence.
    """
    sentences = timeline_of(events_in(facts))
    timeline = [each for each in sentences if not any(_states(each, field) for field in fields)]
    for field in fields:
        own = (each.value for each in sentences if field.is_bare and _states(each, field))
        timeline.append(replace(field, value=next(own, field.value)))
    return sorted(timeline, key=Event.order)


def _states(sentence: Event, field: Event) -> bool:
    text, quotes = unspaced(sentence.value), (unspaced(source.quote) for source in field.sources)
    same_date = sentence.date.startswith(field.date) or field.date.startswith(sentence.date)
    # A quote that is only the date would be found in any sentence of that year.
    return same_date and any(text in q or (q in text and not PERIOD.fullmatch(q)) for q in quotes)


def _events(passage: Fact) -> Iterator[Fact]:
    for sentence in map(str.strip, SENTENCE_END.split(passage.value)):
        dates = list(PERIOD.finditer(sentence))
        # With two dates, it is not plain which is that of the event.
        if len(dates) == 1 and _is_date(dates[0]) and len(sentence) <= _LONGEST:
            sources = tuple(
                replace(s, quote=sentence) for s in passage.sources if sentence in s.quote
            )
            yield replace(
                passage, kind="event", value=sentence, sources=sources, parts=dated(sentence)
            )


def _is_date(found: re.Match[str]) -> bool:
    """Four digits may be a quantity, as in "from 1900 employees", or a statistic's vintage."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d", found[0]) or not (years := _YEARS.fullmatch(found[0])):
        return True
    following = _UNIT.match(found.string, found.end())
    return bool(years["lead"]) and (not following or following[1] in ENGLISH.stop_words)
