"""Dates and years."""

import re
from collections.abc import Iterator

from l2q_crawl.answers.page_text import PageText
from l2q_crawl.answers.values.base import Form, Key, Value, ValueType
from l2q_crawl.answers.values.periods import PERIOD, dated
from l2q_crawl.inputs import plain_dates
from l2q_crawl.text.language import ENGLISH

RANGE_START, RANGE_END = "range start", "range end"
_BEGINS = re.compile(r"\b(?:began|begun|started|starting|joined|enrolled|entered)\b[^,;\n]*$")
# A whole date in digits or in another language, or one that a time follows.
_WHOLE = re.compile(
    r"(?<![\d/.-])(?:\d{4}(?:-\d\d-\d\d(?=T\d)|[年년] ?\d\d?[月월] ?\d\d?[日일]|/\d\d?/\d\d?\b)"
    r"|\d\d?(?:([-/.])\d\d?\1|(?:\.|er)? (?:de )?[^\W\d]{3,12}\.? (?:de )?)(?:1\d|20)\d\d\b)"
)
_OLDEST = "1400"  # a smaller number is more often no year
_FIT_OF_YEAR = 0.85  # where a whole date is asked for


class Date(ValueType):
    """Its text is ISO 8601, as precise as the page is and the `form` allows."""

    def __init__(self, form: Form | None = None) -> None:
        self._precision = (form or Form()).precision

    def find(self, page: PageText) -> Iterator[Value]:
        values = {value.end: value for value in self._in_periods(page)}
        wholes = list(_WHOLE.finditer(page.text))
        order = plain_dates.date_order(found[0] for found in wholes)
        if not order and page.language != ENGLISH:
            order = plain_dates.DAY_FIRST
        for found in wholes:
            date = plain_dates.plain_date(found[0], order)
            if re.fullmatch(r"\d{4}-\d\d-\d\d", date):
                tag = values[found.end()].tag if found.end() in values else ""
                values.pop(found.start() + 4, None)  # its year alone
                values[found.end()] = self._value(*found.span(), date, tag)
        yield from values.values()

    def _in_periods(self, page: PageText) -> Iterator[Value]:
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
        key = tuple(date.split("-"))[: self._precision]
        fit = 1.0 if len(key) >= min(2, self._precision) else _FIT_OF_YEAR
        return Value(start, end, "-".join(key), key, fit, tag)


class Year(Date):
    def fit_of(self, text: str) -> float:
        return super().fit_of(text) if text.isdigit() else 0.0

    def _value(self, start: int, end: int, date: str, tag: str) -> Value:
        return Value(start, end, date[:4], (date[:4],), 1.0 if date >= _OLDEST else 0.5, tag)
