"""Numbers with their units, and sums of money."""

from collections.abc import Iterator

import regex
from price_parser import Price
from price_parser.parser import SAFE_CURRENCY_SYMBOLS, parse_number

from l2q_crawl.answers.page_text import PageText
from l2q_crawl.answers.tokens import stems
from l2q_crawl.answers.values import units
from l2q_crawl.answers.values.base import Key, Value, ValueType
from l2q_crawl.text.language import ENGLISH

_DIGITS = r"\d{1,3}(?:[,.\u202f]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)?"
_SCALES = {"thousand": 1e3, "k": 1e3, "million": 1e6, "m": 1e6, "billion": 1e9, "bn": 1e9}
_SCALES |= {"b": 1e9, "trillion": 1e12}
_SCALE = r" ?(?P<scale>(?i:thousand|[mb]illion|trillion|bn))\b"
_UNIT = r"""''|["”″'′’%×]|°[CF]|(?:sq\.? |square )?\p{L}+[²³]?(?:/\p{L}+)?"""
_NUMBER = regex.compile(
    rf"(?<![\p{{L}}\d$€£¥#/]|\d[.,:]|\p{{L}}-)(?P<sign>(?<=\s)[-−])?(?P<digits>{_DIGITS})"
    rf"(?![:/]\d|\.\d)(?:{_SCALE})?"
    r"(?:(?P<feet> ?(?:['′’]|ft\.?|feet) ?(?P<inches>\d\d?) ?(?:[\"”″]|''|in(?:ches)?\b)?)"
    rf"|(?=\+?[ -]?(?P<unit>{_UNIT}))|)"
)
_SYMBOLS = "|".join(map(regex.escape, [s for s in SAFE_CURRENCY_SYMBOLS if not s.isalpha()]))
_CODES = r"USD|EUR|GBP|CHF|CAD|AUD|JPY|CNY|INR|SEK|NOK|DKK|PLN|BRL|Rs\.?|kr|zł"
_MONEY = regex.compile(
    rf"(?:{_SYMBOLS}|\b(?:{_CODES})) ?(?P<digits>{_DIGITS})(?:{_SCALE}|(?P<scale>[kKmMB])\b)?"
    rf"|(?<![\w.,])(?P<digits>{_DIGITS})(?:{_SCALE})? ?"
    rf"(?:[€£₽]|(?:{_CODES}|(?i:dollars|euros?))\b)(?! ?\d)"
)
_BARE = regex.compile(rf"(?P<digits>{_DIGITS})")
_THREE_DECIMALS = regex.compile(r"\d{1,3}\.\d{3}")
_YEAR = regex.compile(r"1[5-9]\d\d|20\d\d")


class Number(ValueType):
    """With a `unit`, its text is the bare number in that unit. Without, it is as the page has it.

    A unit may be any word that follows numbers, such as "rooms". If `converts` is off, a number
    in another unit of the same measure stays in that unit.
    """

    reach = 4.0

    def __init__(self, unit: str = "", *, converts: bool = True) -> None:
        self._unit, self._converts = unit, converts
        self._stems = stems(units.unit_name(unit), ENGLISH)

    def find(self, page: PageText) -> Iterator[Value]:
        for found in _NUMBER.finditer(page.text):
            amount, unit = _amount(found), found["unit"] or ""
            start, end = found.span()
            if found["feet"]:
                amount, unit = 12 * amount + int(found["inches"]), "inch"
            whole = max(end, found.end("unit"))
            written = page.text[start:whole]
            if self._unit:
                if measured := self._measured(amount, unit, page.label_at(start)):
                    amount, fit, has_unit = measured
                    text = _shown(amount) if self._converts else written if has_unit else found[0]
                    yield Value(start, whole if has_unit else end, text, (_shown(amount),), fit)
            elif units.is_unit(unit):
                yield Value(start, whole, written, (_shown(amount), unit.lower()), 0.9, "unit")
            else:
                fit = 0.4 if _YEAR.fullmatch(found[0]) else 0.9
                yield Value(start, end, found[0], (_shown(amount),), fit)

    def same(self, one: Key, other: Key) -> bool:
        """A number equals its rounded form."""
        if not (one and other) or (len(one) == len(other) and one[1:] != other[1:]):
            return False
        short, long = sorted((one[0], other[0]), key=len)
        decimals = len(short.partition(".")[2])
        is_close = abs(float(short) - float(long)) <= 0.02 * abs(float(long))
        return is_close and round(float(long), decimals) == float(short)

    def _measured(self, amount: float, unit: str, label: str) -> tuple[float, float, bool] | None:
        """The amount in the wanted unit, its fit, and whether its unit follows it."""
        name = units.unit_name(unit)
        if name and stems(name, ENGLISH) == self._stems:
            return amount, 1.0, True
        if (other := units.converted(amount, name, self._unit)) is not None:
            return (amount, 0.95, True) if other == amount else (float(f"{other:.4g}"), 0.8, True)
        if name and units.abbreviates(name, units.unit_name(self._unit)):
            return amount, 0.95, True
        if units.is_unit(unit) or name != unit:
            return None
        said = [units.unit_name(word) for word in regex.findall(r"\p{L}+|%", label)]
        is_labelled = any(stems(word, ENGLISH) == self._stems for word in said)
        return amount, 0.9 if is_labelled else 0.45 if label and not unit else 0.1, False


class Money(ValueType):
    reach = 4.0

    def find(self, page: PageText) -> Iterator[Value]:
        for found in _MONEY.finditer(page.text):
            if amount := _amount(found):
                currency = Price.fromstring(found[0]).currency or ""
                yield Value(found.start(), found.end(), found[0], (_shown(amount), currency))
        for field in page.fields:  # markup gives the currency apart
            if "price" in field.label.lower() and (bare := _BARE.fullmatch(page.text_of(field))):
                yield Value(field.start, field.end, bare[0], (_shown(_amount(bare)),), 0.9)

    def key_of(self, text: str) -> Key:
        return super().key_of(text) or Number().key_of(text)[:1]

    def same(self, one: Key, other: Key) -> bool:
        return bool(one) and one[:1] == other[:1]


def _amount(found: regex.Match[str]) -> float:
    groups, digits = found.groupdict(), found["digits"].replace("\u202f", "")
    scale = _SCALES[groups["scale"].lower()] if groups.get("scale") else 1
    # A price of "1.299" is in the thousands, but not "0.125" or "1.299 million".
    is_decimal = _THREE_DECIMALS.fullmatch(digits) and (scale > 1 or found.re is not _MONEY)
    number = float(digits if is_decimal else parse_number(digits) or 0)
    return (-1 if groups.get("sign") else 1) * scale * number


def _shown(amount: float) -> str:
    return f"{amount:.6f}".rstrip("0").rstrip(".")
