"""Units of measure, as pages and questions write them."""

from __future__ import annotations

import logging
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pint

_SIGNS = {
    '"': "inch",
    "”": "inch",
    "″": "inch",
    "''": "inch",
    "'": "foot",
    "′": "foot",
    "’": "foot",
}
_SIGNS |= {"%": "percent", "°C": "degC", "°F": "degF", "x": "times", "×": "times", "X": "times"}
# Pint reads these as units, such as "a" for a year, and pages hardly ever mean them so.
_WORDS = frozenset("a am are as at c d e f for from has i k n of on or p pm r the to u us".split())


def unit_name(written: str) -> str:
    """A sign's word, and any other unit as it is written."""
    return _SIGNS.get(written, written)


def is_unit(word: str) -> bool:
    return _unit(word) is not None


@lru_cache(5000)
def converted(number: float, unit: str, wanted: str) -> float | None:
    """The number in the wanted unit, or None if the two do not measure the same."""
    pair = _convertible(unit, wanted)
    return float(_registry().convert(number, *pair)) if pair else None


def are_same(unit: str, other: str) -> bool:
    return unit.lower() == other.lower() or converted(1, unit, other) == 1


def abbreviates(short: str, word: str) -> bool:
    """Whether it has the word's first letter and some of the others, in their order."""
    letters = iter(word.lower().removesuffix("s"))
    is_marked = short[0].isupper() or len(short) > 2
    same_start = short[0].lower() == word[0].lower()
    return len(short) > 1 and is_marked and same_start and all(c in letters for c in short.lower())


@lru_cache(5000)
def _convertible(unit: str, other: str) -> tuple[pint.Unit, pint.Unit] | None:
    given, target = _unit(unit), _unit(other)
    if given is None or target is None or not given.is_compatible_with(target):
        return None
    if given.dimensionless and _root(given) != _root(target):  # such as bytes and per cent
        return None
    return given, target


def _root(unit: pint.Unit) -> object:
    return _registry().get_root_units(unit)[1]


@lru_cache(5000)
def _unit(written: str) -> pint.Unit | None:
    name = unit_name(written).replace("²", "**2").replace("³", "**3").replace("square ", "sq ")
    name = re.sub(r"(?<=m)([23])$", r"**\1", name.replace("sq. ", "sq "))
    if name.lower() in _WORDS or not name[:1].isalpha():
        return None
    # "Kg" and "LBS" are misspelled, but "MB" and "mb" are different units.
    for spelling in (
        (name.lower(), name) if name.istitle() and len(name) > 1 else (name, name.lower())
    ):
        try:
            unit: pint.Unit = _registry().Unit(spelling)
        except Exception:  # Pint's parser raises errors of many kinds
            continue
        return unit
    return None


@cache
def _registry() -> pint.UnitRegistry[Any]:
    import pint  # slow to import

    logging.getLogger("pint").setLevel(logging.ERROR)  # it warns of each ambiguous word of a page
    return pint.UnitRegistry()
