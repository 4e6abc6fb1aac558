"""The names of countries and their regions, and their postcodes, from Google's address data."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from l2q_crawl.answers.values.base import Key, word_key

_OTHER_NAMES = "USA, US, UK, England, Scotland, Wales, Northern Ireland, Great Britain, Korea, DC"


@cache
def countries() -> frozenset[Key]:
    names = [entry.get("name", "") for key, entry in _data().items() if key.isalpha()]
    return frozenset(map(word_key, [*names, *_OTHER_NAMES.split(", ")])) - {()}


@cache
def regions() -> frozenset[Key]:
    """States and provinces."""
    entries = (entry for key, entry in _data().items() if key.count("/") == 1)
    names = (entry.get("lname") or entry.get("name") or entry["key"] for entry in entries)
    return frozenset(map(word_key, names)) - {()}


def is_postcode_in(region: str, code: str) -> bool:
    """Whether the postcodes of a state or a country with this name or abbreviation begin so."""
    return any(re.match(start, code) for start in _postcodes().get(word_key(region), ()))


def lettered_postcodes() -> str:
    """A pattern for the postcodes that their letters make unmistakable."""
    return "|".join(_data()[country]["zip"] for country in ("GB", "CA"))


@cache
def _postcodes() -> dict[Key, list[str]]:
    starts: dict[Key, list[str]] = {}
    for key, entry in _data().items():
        if "zip" in entry and key.count("/") <= 1:
            names = {entry.get("name", ""), entry.get("lname", ""), entry["key"] * ("/" in key)}
            for name in filter(None, names):
                starts.setdefault(word_key(name), []).append(entry["zip"])
    return starts


@cache
def _data() -> Mapping[str, Mapping[str, Any]]:
    from i18naddress import load_validation_data

    data: dict[str, Any] = load_validation_data()
    return data


def is_state_code(key: Key) -> bool:
    """Such as "OH" or "NSW"."""
    return len(key) == 1 and len(key[0]) <= 3 and key in _postcodes()
