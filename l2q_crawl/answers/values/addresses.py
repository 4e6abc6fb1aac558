"""Postal addresses, and their streets and postcodes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache

import regex

from l2q_crawl.answers.lexicon import heads
from l2q_crawl.answers.page_text import PageText
from l2q_crawl.answers.values import regions
from l2q_crawl.answers.values.base import Key, Value, ValueType, Wording, word_key

_WORD = r"(?:\p{Lu}[\p{L}'’&-]*\.?|\d+(?i:st|nd|rd|th)\b)"
_COMPASS = r"(?:[NS]\.? ?[EW]|[NSEW]|North|South|East|West)\b\.?"
_ROOM = (
    r"(?:(?i:suite|ste|unit|apt|floor|fl|room|rm|bldg|building|level)\b\.? ?#? ?|# ?)"
    r"(?:\p{Lu}?-?\d[\w-]*|\p{Lu}\b)|\d+(?i:st|nd|rd|th) (?i:floor)"
)
_HOUSE = r"(?<![\w$€£.:#-])\p{Lu}?\d{1,6}\p{L}?(?: ?[-–] ?\d{1,4})?,?"
_BOX = r"(?i:\b(?:p\.? ?o\.?|post office) ?box):? ?#?\d+"
# In much of Europe the kind of street is joined to its name or comes first.
_CONTINENTAL = (
    r"(?:\p{Lu}[\p{L}-]+ ?)(?i:stra(?:ss|ß)e|str\.|weg|platz|gasse|allee|straat|laan|gatan|vej)"
    r" \d{1,4}\p{L}?\b|(?:\d{1,4},? )?\b(?:[Rr]ue|Via|Viale|Piazza|Calle|Avenida|Rua|Carrer)"
    rf"(?: \p{{Ll}}{{1,5}}){{0,2}}(?: {_WORD}){{1,3}}(?:,? \d{{1,4}}\b)?"
)
_NUMERIC_CODE = regex.compile(
    r"(?<![\d$€£#/]|\d[.,-])(?:\d{5}(?:-\d{4})?|\d{4} ?[A-Z]{2}\b|\d{3} ?\d{3}|\d{4})"
    r"(?!\w|[.,/-]\d)"
)
_REGION_BEFORE = regex.compile(r"(?r)((?:\p{Lu}[\p{L}.]* )?\p{Lu}[\p{L}.]*)[,\s]{0,3}$")
_TOWN_AFTER = regex.compile(r" \p{Lu}[\p{L}-]+(?: \p{Lu}[\p{L}-]+)?")
_TO_POSTCODE = 70  # characters from a street
_SHORT_FORMS = dict(
    pair.split(":")
    for pair in "street:st avenue:ave road:rd boulevard:blvd drive:dr lane:ln court:ct place:pl "
    "parkway:pkwy highway:hwy suite:ste north:n south:s east:e west:w".split()
)


class Street(ValueType):
    def find(self, page: PageText) -> Iterator[Value]:
        for found in _street().finditer(page.text):
            after = page.text[found.end() : found.end() + _TO_POSTCODE]
            has_code = any(fit > 0.8 for _, fit in _postcodes(after))
            if found["kind"] or has_code:
                fit = (0.6 if found["kind"] else 0.35) + 0.4 * has_code - 0.1 * bool(found["box"])
                text = regex.sub(r",?\n", ", ", found[0]).rstrip(",")
                yield Value(found.start(), found.end(), text, self.key_of(text), fit)

    def fit_of(self, text: str) -> float:
        """In a cell of its own, a street has no postcode to bear it out."""
        return min(1.5 * super().fit_of(text), 1)

    def key_of(self, text: str) -> Key:
        return tuple(_SHORT_FORMS.get(word, word) for word in word_key(text))

    def same(self, one: Key, other: Key) -> bool:
        """With or without a room, or the rest of the address."""
        shared = min(len(one), len(other))
        return shared > 1 and one[:shared] == other[:shared]


class Postcode(ValueType):
    def find(self, page: PageText) -> Iterator[Value]:
        streets = [found.end() for found in _street().finditer(page.text) if found["kind"]]
        for found, fit in _postcodes(page.text):
            above = bisect_right(streets, found.start())
            follows = above > 0 and found.start() - streets[above - 1] <= _TO_POSTCODE
            if follows or fit > 0.3 or page.label_at(found.start()):
                yield Value(
                    found.start(),
                    found.end(),
                    found[0],
                    self.key_of(found[0]),
                    min(fit + 0.5 * follows, 1),
                )

    def key_of(self, text: str) -> Key:
        return ("".join(word_key(text.partition("-")[0])),)

    def same(self, one: Key, other: Key) -> bool:
        """A spreadsheet drops the zeros with which a postcode begins."""
        return one[0].lstrip("0") == other[0].lstrip("0")


class Address(Street, Wording):
    """From the street to the postcode, and to a town that follows it."""

    def find(self, page: PageText) -> Iterator[Value]:
        codes = sorted(code for code in Postcode().find(page) if code.fit > 0.5)
        for street in super().find(page):
            number = bisect_left(codes, street.end, key=lambda code: code.start)
            near = (c for c in codes[number : number + 1] if c.start - street.end <= _TO_POSTCODE)
            code = next(near, None)
            if code is None:
                yield street._replace(fit=0.7 * street.fit)
                continue
            comes_first = not regex.search(r"\p{L}", page.text[street.end : code.start])
            town = _TOWN_AFTER.match(page.text, code.end) if comes_first else None
            end = town.end() if town else code.end
            text = regex.sub(r",? ?[\n|•·]+ ?", ", ", page.text[street.start : end])
            yield Value(street.start, end, text, self.key_of(text), max(street.fit, 0.9))


def _postcodes(text: str) -> Iterator[tuple[regex.Match[str], float]]:
    for found in _lettered_code().finditer(text):
        yield found, 0.9
    for found in _NUMERIC_CODE.finditer(text):
        before = _REGION_BEFORE.search(text, max(found.start() - 40, 0), found.start())
        names = (before[1], before[1].rpartition(" ")[2]) if before else ()
        is_year = len(found[0]) == 4 and found[0][:2] in ("19", "20")
        if any(regions.is_postcode_in(name, found[0]) for name in names):
            yield found, 0.4 if is_year else 0.9
        elif not is_year and (before or _TOWN_AFTER.match(text, found.end())):
            yield found, 0.3


@cache
def _lettered_code() -> regex.Pattern[str]:
    return regex.compile(rf"\b(?=[A-Z]{{1,2}}\d)(?:{regions.lettered_postcodes()})\b")


@cache
def _street() -> regex.Pattern[str]:
    kinds = "|".join(sorted(heads("street")))
    room = rf"(?:[, \n-]{{1,3}}(?:{_ROOM}))?"
    named = rf"(?:{_WORD} ){{0,4}}(?=\p{{Lu}})(?i:{kinds})\b"
    compass = rf"(?:\.? {_COMPASS}(?! \p{{Lu}}\p{{Ll}}+,))?(?:\.(?=[, \n-]{{1,3}}(?:{_ROOM})))?"
    # In Britain a unit or a building may come before the street, or stand for its number.
    unit = rf"(?:{_ROOM})[, \n]{{1,2}}"
    return regex.compile(
        rf"(?<![\p{{L}}\d])(?:(?P<kind>(?P<box>{_BOX})|{_CONTINENTAL}"
        rf"|(?:{unit}|(?:{unit})?{_HOUSE}(?: \p{{Lu}}\d+)? ){named}(?: \d{{1,3}}\b)?{compass}{room}"
        rf"(?:,?[ \n](?:\d+ )?(?={_WORD} ){named}(?=[,\n]))?)"
        rf"|{_HOUSE}(?: {_WORD}){{1,3}}{room}(?=[,\n]| [|•·-])"
        rf"|(?<=\n|, )(?={_WORD} ){named}(?=[,\n]))"
    )
