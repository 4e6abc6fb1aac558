"""Dates as spreadsheets save them in any locale, and their plain form: 2014-05-03."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from functools import cache

from icu4py.messageformat import MessageFormat

from l2q_crawl.text.words import unaccented

DAY_FIRST, MONTH_FIRST = "day first", "month first"

_LOCALES = "en de de_AT fr es it pt nl sv da nb pl cs tr ru uk".split()
_MIDNIGHT = re.compile(r"[ T,]+(?:0?0:00(?::00(?:\.0+)?)?(?:Z|\+00:00)?|12:00(?::00)? AM)$")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年년] ?)(\d\d?)(?:[-/.月월] ?)(\d\d?)[.日일]?")
# 1.2.10 is a version, and 01.02.10 a date.
_YEAR_LAST = re.compile(
    r"(?!\d\.\d\d?\.\d\d$|\d\d\.\d\.\d\d$)(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)"
)
_NAME = r"(?P<month>[^\W\d_]{3,})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_WEEKDAY = r"(?:[^\W\d_]{2,}\.?, )?"
_NAMED = [
    re.compile(rf"{_WEEKDAY}{_DAY}[ /-]?(?:de |of )?{_NAME},?[ /-]?(?:de )?(?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"{_WEEKDAY}{_NAME} {_DAY},? (?P<year>\d{{4}})"),
    re.compile(rf"{_NAME}(?P<day>)[ /-](?:de )?(?P<year>\d{{4}})"),
]


def is_date(text: str) -> bool:
    return bool(_readings(text))


def is_ambiguous(text: str) -> bool:
    """As 03/05/2014 is."""
    return len(set(_readings(text).values())) > 1


def date_order(texts: Iterable[str]) -> str:
    """The one that these dates show, or "" if they show none or both."""
    votes = Counter(order for found in map(_readings, texts) if len(found) == 1 for order in found)
    return next(iter(votes)) if len(votes) == 1 else ""


def plain_date(text: str, order: str) -> str:
    """`order` settles only what can be read both ways. Without one, that stays as it is."""
    found = _readings(text)
    dates = set(found.values())
    return found.get(order) or (dates.pop() if len(dates) == 1 else text)


def _readings(text: str) -> dict[str, str]:
    """The plain form, by each order in which the text is a date."""
    text = _MIDNIGHT.sub("", text) if len(text) < 50 else ""
    one = other = ""
    if found := _YEAR_FIRST.fullmatch(text):
        one = other = _iso(found[1], int(found[2]), found[3])
    elif found := _YEAR_LAST.fullmatch(text):
        first, mark, second, year = found.groups()
        one, other = _iso(year, int(second), first), _iso(year, int(first), second)
        other = "" if one and mark == "." else other  # no locale with dots starts with the month
    elif found := next(filter(None, (pattern.fullmatch(text) for pattern in _NAMED)), None):
        one = other = _iso(found["year"], _months().get(_key(found["month"]), 0), found["day"])
    return {order: iso for order, iso in {DAY_FIRST: one, MONTH_FIRST: other}.items() if iso}


def _iso(digits: str, month: int, day: str) -> str:
    year = int(digits)
    if len(digits) == 2:  # as Excel reads it
        year += 2000 if year < 30 else 1900
    with suppress(ValueError):
        return date(year, month, int(day or 1)).isoformat()[: 10 if day else 7]
    return ""


@cache
def _months() -> dict[str, int]:
    """By each name and abbreviation that means one month in all of the locales."""
    meanings: defaultdict[str, set[int]] = defaultdict(set, mrz={3})  # as Excel has März
    for locale in _LOCALES:
        names = MessageFormat("{day,date,MMMM} {day,date,LLLL} {day,date,MMM}", locale)
        for month in range(1, 13):
            for name in map(_key, names.format({"day": datetime(2000, month, 15)}).split()):
                for spelling in (name, name[:3], name[:4]):
                    meanings[spelling].add(month)
    return {name: min(months) for name, months in meanings.items() if len(months) == 1}


def _key(name: str) -> str:
    return unaccented(name).casefold().rstrip(".")
