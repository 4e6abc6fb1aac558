"""Dates and periods in text, in ISO 8601 to the precision that the text gives."""

import re
from datetime import datetime
from functools import lru_cache

from dateutil import parser

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:1\d|20)\d\d"
_DATE = (
    rf"(?:{_YEAR}-[01]\d-[0-3]\d|{_YEAR}-(?:0[1-9]|1[0-2])(?![/.]?\d)"
    rf"|{_YEAR}[/.](?:1[0-2]|0?[1-9])(?![\d/])"
    rf"|(?:{_DAY} (?:of )?{_MONTH},? |{_MONTH},? (?:{_DAY},? )?"
    rf"|(?:\d\d?[/.]){{1,2}}|(?:spring|summer|fall|autumn|winter),? )?{_YEAR})"
)
PERIOD = re.compile(
    rf"(?<![\w$€£])(?:(?P<since>since )|from |in |between )?(?P<start>{_DATE})"
    rf"(?: ?(?:[-–—~/]+|to|until) ?(?P<end>{_DATE}|present|now|current|today|date"
    rf"|(?:['’]?\d\d|(?<=\d[–—])\d)(?![/.]?\d))"
    rf"|(?P<open> ?[-–—](?= ?(?:[),:]|$))))?(?!\w)",
    re.IGNORECASE,
)
_LONGEST_INTO_NEXT_CENTURY = 60  # years; "1985–79" is a slip, and does not end in 2079
_TWO_DEFAULTS = datetime(2000, 1, 1), datetime(2000, 3, 3)


def dated(text: str) -> dict[str, str]:
    """`start` and `end` of the first period in the text, or else its first `date`."""
    found = list(PERIOD.finditer(text))
    if not found:
        return {}
    period = next((each for each in found if _bounds(each)[1]), found[0])
    start, end = _bounds(period)
    if not end:
        return {"start" if period["since"] or period["open"] else "date": start}
    if end.isalpha():
        return {"start": start, "end": "present"}
    end = _iso(end) if len(end) >= 4 else _end_year(int(start[:4]), end.lstrip("'’"), period)
    return {"start": start, "end": end} if end[:4] >= start[:4] else {"date": start}


def _bounds(period: re.Match[str]) -> tuple[str, str | None]:
    """Its start in ISO 8601, and its end as written."""
    # A hyphen may give a month or an end. "2009-10" is usually the latter, and "1999-03" not.
    short = re.fullmatch(r"(\d\d(\d\d))-(\d\d)", period["start"])
    if short and short[3] > short[2] and not any(period.group("end", "since", "open")):
        return short[1], short[3]
    return _iso(period["start"]), period["end"]


def _end_year(start: int, digits: str, period: re.Match[str]) -> str:
    """The year that its last digits stand for. It is before the start if they stand for none."""
    step = 10 ** len(digits)
    year = start - start % step + int(digits)
    may_be_count = period[0].endswith(f" {int(digits)}")  # as in "1999 - 20 papers"
    if year < start and year + step - start <= _LONGEST_INTO_NEXT_CENTURY and not may_be_count:
        year += step
    return str(year)


@lru_cache(1024)  # several columns read the same dates
def _iso(date: str) -> str:
    year = re.findall(_YEAR, date)[-1]
    date = re.sub(r"^(\d+)\.(\d+)$", r"\1/\2", date)  # or it is read as a decimal number
    try:
        # What the text leaves out differs between two readings with different defaults.
        one, other = (parser.parse(date, default=default) for default in _TWO_DEFAULTS)
        turned = parser.parse(date, default=_TWO_DEFAULTS[0], dayfirst=not date.startswith(year))
    except (ValueError, OverflowError):
        return str(year)
    if one.month != other.month or one != turned or str(one.year) != year:
        return str(year)
    return one.strftime("%Y-%m-%d" if one.day == other.day else "%Y-%m")
