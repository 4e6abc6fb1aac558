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
_YEAR = r"(?:1[89]|20)\d\d"
_DATE = (
    rf"(?:{_YEAR}-[01]\d-[0-3]\d|{_YEAR}[/.](?:1[0-2]|0?[1-9])(?![\d/])"
    rf"|(?:{_DAY} (?:of )?{_MONTH},? |{_MONTH},? (?:{_DAY},? )?"
    rf"|(?:\d\d?[/.]){{1,2}}|(?:spring|summer|fall|autumn|winter),? )?{_YEAR})"
)
PERIOD = re.compile(
    rf"(?<![\w$€£])(?:(?P<since>since )|from |in |between )?(?P<start>{_DATE})"
    rf"(?: ?(?:[-–—~/]+|to|until) ?(?P<end>{_DATE}|present|now|current|today|date|\d\d(?![/.]?\d))"
    rf"|(?P<open> ?[-–—](?= ?(?:[),:]|$))))?(?!\w)",
    re.IGNORECASE,
)
_TWO_DEFAULTS = datetime(2000, 1, 1), datetime(2000, 3, 3)


def dated(text: str) -> dict[str, str]:
    """`start` and `end` of the first period in the text, or else its first `date`."""
    found = list(PERIOD.finditer(text))
    if not found:
        return {}
    period = next((each for each in found if each["end"]), found[0])
    start, end = _iso(period["start"]), period["end"]
    if not end:
        return {"start" if period["since"] or period["open"] else "date": start}
    if end.isalpha():
        return {"start": start, "end": "present"}
    end = start[:2] + end if len(end) == 2 else _iso(end)
    return {"start": start, "end": end} if end[:4] >= start[:4] else {"date": start}


def undated(text: str) -> str:
    """The text with a comma in place of each date."""
    return re.sub(r"[(\[][ ,;&]*[)\]]", ",", PERIOD.sub(",", text))


@lru_cache(1024)  # each field's rules date the same passage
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
