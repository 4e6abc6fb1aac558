"""Dates and years."""

import re
from collections.abc import Iterator

from l2q_crawl.answers.page_text import PageText
from l2q_crawl.answers.values.base import Key, Value, ValueType
from l2q_crawl.answers.values.periods import PERIOD, dated

RANGE_START, RANGE_END = "range start", "range end"
_BEGINS = re.compile(r"\b(?:began|begun|started|starting|joined|enrolled|entered)\b[^,;\n]*$")
_OLDEST = "1400"  # a smaller number is more often no year
_FIT_OF_YEAR = 0.85  # where a whole date is asked for


class Date(ValueType):
    """Its text is ISO 8601, as precise as the page is."""

    def find(self, page: PageText) -> Iterator[Value]:
        for found in PERIOD.finditer(page.text):
            before, after = page.text[found.start() - 1], page.text[found.end() : found.end() + 2]
            if (before in "-/.#" or after[:1] in "-/.") and after[1:].isdigit():
                continue  # a part of a longer number
            when = dated(found[0])
            if "date" in when:
                begins = _BEGINS.search(page.text, max(found.start() - 90, 0), found.start())
                yield self._value(*found.span("start"), when["date"], RANGE_START if begins else "")
                continue
            yield self._value(*found.span("start"), when["start"], RANGE_START)
            if when.get("end", "present") != "present":
                span = found.span("end") if found["end"] else (found.end() - 2, found.end())
                yield self._value(*span, when["end"], RANGE_END)

    def same(self, one: Key, other: Key) -> bool:
        return bool(one and other) and one[: len(other)] == other[: len(one)]

    def _value(self, start: int, end: int, date: str, tag: str) -> Value:
        key = tuple(date.split("-"))
        return Value(start, end, date, key, 1.0 if len(key) > 1 else _FIT_OF_YEAR, tag)


class Year(Date):
    def fit_of(self, text: str) -> float:
        return super().fit_of(text) if text.isdigit() else 0.0

    def _value(self, start: int, end: int, date: str, tag: str) -> Value:
        return Value(start, end, date[:4], (date[:4],), 1.0 if date >= _OLDEST else 0.5, tag)
