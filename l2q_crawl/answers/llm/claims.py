"""Checking what the model says against the pages, and weighing it against the extractor."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from l2q_crawl.answers.columns import Column
from l2q_crawl.answers.cues import CueWords
from l2q_crawl.answers.llm.prompts import Claim
from l2q_crawl.answers.mentions import ReadPage
from l2q_crawl.answers.page_text import PageText
from l2q_crawl.answers.questions import LEAST_ALTERNATIVE, LEAST_CONFIDENCE, SURE, Answer, Source
from l2q_crawl.answers.values import names, phrases
from l2q_crawl.answers.values.base import Value, ValueType

# Assumed, not measured. A model's own word on how sure it is would be no better.
CONFIDENCE = 0.6
_LEAST_FIT = 0.3
_LONGEST_VALUE = 120  # characters
_MOST_PLACES = 5  # of one quote on a page
_MARKS = {mark: f"[{alike}]" for alike in ("'‘’", '"“”', "-–—") for mark in alike}


def checked(claim: Claim, column: Column, pages: Iterable[ReadPage], model: str) -> Answer | None:
    """The answer, if a page bears the claim out. Its value and quote are the page's own text."""
    for page in pages:
        text = page.text
        for start, end in islice(_places(claim.quote, text.text, 0, len(text.text)), _MOST_PLACES):
            first, last = text.statement_at(start), text.statement_at(end - 1)
            if first != last and (first.paragraph is None or first.paragraph != last.paragraph):
                continue
            for value in _values(claim.value, column.values, text, start, end):
                asked = CueWords(column, page.language).words
                if page.subjects.at(value.start, asked).other < 1:
                    source = Source(page.url, text.quote(value.start, value.end))
                    return Answer(value.text, CONFIDENCE, [source], model=model)
    return None


def merged(answers: Sequence[Answer], new: Answer, column: Column) -> list[Answer]:
    """The extractor's answers with one of the model's. A value that loses is an alternative."""
    values, key = column.values, column.values.key_of(new.value)
    known = [
        replace(each, alternatives=())
        for answer in answers
        for each in (answer, *answer.alternatives)
    ]
    same = next((each for each in known if values.same(key, values.key_of(each.value))), None)
    if same:
        known.remove(same)
        new = _confirmed(same, new)
    ranked = sorted([*known, new], key=lambda answer: -answer.confidence)
    if column.question.several:
        return ranked
    others = [answer for answer in ranked[1:] if answer.confidence >= LEAST_ALTERNATIVE]
    return [replace(ranked[0], alternatives=others)]


def _confirmed(own: Answer, new: Answer) -> Answer:
    """Both read the same pages, so their agreement never makes a cell sure."""
    if own.confidence < LEAST_CONFIDENCE:
        return new
    if own.confidence >= SURE or own.model:
        return own
    both, neither = own.confidence * CONFIDENCE, (1 - own.confidence) * (1 - CONFIDENCE)
    confidence = round(min(both / (both + neither), SURE - 0.01), 2)
    return replace(own, confidence=confidence, model=new.model)


def _places(words: str, text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Where they stand, whatever their case, spacing, quotation marks and dashes."""
    spelled = ("".join(_MARKS.get(c) or re.escape(c) for c in word) for word in words.split())
    if pattern := r"\s+".join(spelled):
        yield from (found.span() for found in re.compile(pattern, re.I).finditer(text, start, end))


def _values(said: str, values: ValueType, page: PageText, start: int, end: int) -> Iterator[Value]:
    """The values of the column's type, in this stretch of the page, that are what was said."""
    if isinstance(values, names.Name | phrases.Text):  # whose bounds the extractor often misses
        for first, last in _places(said, page.text, start, end):
            text = " ".join(page.text[first:last].split())
            is_cut = re.search("[A-Za-z0-9À-ž]", page.text[first - 1 : first] + page.text[last])
            fits = len(text) <= _LONGEST_VALUE and values.fit_of(text) >= _LEAST_FIT
            if isinstance(values, names.Name):  # with no ordinary word at either end
                fits &= not (text.partition(" ")[0].islower() or text.rpartition(" ")[2].islower())
            if fits and not is_cut and (key := values.key_of(text)):
                yield Value(first, last, text, key)
    if key := values.key_of(said):
        for value in values.find(page):
            is_inside = start <= value.start and value.end <= end
            if isinstance(values, phrases.YesNo):  # its value is a whole clause, with any denial
                is_inside = start < value.end and value.start < end
            if is_inside and value.fit >= _LEAST_FIT and values.same(key, value.key):
                yield value
