"""Numbers with their units, and sums of money."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from string import ascii_lowercase
from typing import NamedTuple

import regex
from price_parser import Price
from price_parser.parser import SAFE_CURRENCY_SYMBOLS

from l2q_crawl.answers.page_text import Field, PageText
from l2q_crawl.answers.tokens import stems
from l2q_crawl.answers.values import units
from l2q_crawl.answers.values.base import Form, Key, Value, ValueType
from l2q_crawl.answers.values.numerals import numerals
from l2q_crawl.text.language import ENGLISH, Language

_UNIT = r"""''|["”″'′’%×]|°[CF]|(?:sq\.? |square )?\p{L}{1,20}+(?:[²³]|(?<=m)[23]\b)?(?:/\p{L}+)?"""
_SYMBOLS = "|".join(map(regex.escape, [s for s in SAFE_CURRENCY_SYMBOLS if not s.isalpha()]))
_LONGEST_SYMBOL = max(map(len, SAFE_CURRENCY_SYMBOLS))
_CODES = r"USD|EUR|GBP|CHF|CAD|AUD|JPY|CNY|INR|SEK|NOK|DKK|PLN|BRL|Rs\.?|kr|zł"
_NO_INITIALS = "".join(
    sorted(set(ascii_lowercase) - {s[0] for s in [*SAFE_CURRENCY_SYMBOLS, *_CODES.split("|")]})
)
_LETTER_SCALES = {"k": 1e3, "m": 1e6, "b": 1e9}  # only after a currency
_TO = regex.compile(r"[-–]| ?– ?| to ")
_TO_OR_DASH = regex.compile(r" ?[-–] ?| to ")
_YEAR = regex.compile(r"1[5-9]\d\d|20\d\d")
_ISO_DURATION = regex.compile(r"\bPT(?=\d)(?:(\d{1,4})H)?(?:(\d{1,4})M)?(?:\d+S)?\b")
_CODE = regex.compile(r"^0\d|\d{12}|\d-\d+-\d")  # digits that count nothing
_REMARK = regex.compile(r" ?[(\[;].*")
_LABEL_WORD, _BRACKETED = regex.compile(r"\p{L}+|%"), regex.compile(r"\((\w+)\)")
_BARE_PRICE = regex.compile(r"\d[\d,]{0,12}(?:\.\d+)?")
_THREE_DECIMALS = regex.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_LONGEST_FIGURE = 40  # characters


class Quantity(NamedTuple):
    start: int
    end: int  # of its digits
    unit_end: int
    amounts: tuple[float, ...]  # two for a range
    unit: str  # or whatever word follows it


class Number(ValueType):
    """A number or a range. Its text is as the page has it, unless the `form` says otherwise.

    The form's unit may be any word that follows numbers, such as "rooms".
    """

    reach = 4.0

    def __init__(self, form: Form | None = None) -> None:
        self._form = form or Form()
        self._unit = self._form.unit.strip()
        self._stems = stems(units.unit_name(self._unit), ENGLISH)

    def find(self, page: PageText) -> Iterator[Value]:
        for quantity in _quantities(page):
            start, end, unit_end, amounts, unit = quantity
            if self._unit:
                yield from self._measured(page, quantity)
                continue
            key = ("–".join(map(_shown, amounts)),)
            if units.is_unit(unit):
                written = page.text[start:unit_end]
                yield Value(start, unit_end, written, (*key, unit), 0.9, "unit")
            else:
                written = page.text[start:end]
                is_word = written[0].isalpha()
                fit = 0.4 if _YEAR.match(written) and len(written) != 5 else 0.9 - 0.1 * is_word
                # A sheet would take "12.450" for a fraction.
                is_plain = is_word or numerals(page.language).decimal_mark == ","
                is_plain = (is_plain or self._form.is_bare) and not _CODE.search(written)
                text = key[0] if is_plain else written
                yield Value(start, end, text, key, fit)

    def under_label(self, page: PageText, field: Field, found: Sequence[Value]) -> Sequence[Value]:
        """A figure of several numbers, as "4.5 out of 5" is, stays whole."""
        if self._unit:  # which "215 lb (98 kg)" may give itself
            return sorted(found, key=lambda value: -value.fit)[:1]
        text = _REMARK.sub("", page.text_of(field)).rstrip(" .")
        end = field.start + len(text)
        is_compound = len(regex.findall(numerals(page.language).digits, text)) > 1
        is_compound &= not any(v.start == field.start and v.end >= end for v in found)
        if self._form != Form() or not is_compound or len(text) > _LONGEST_FIGURE:
            return found
        return [Value(field.start, end, text, found[0].key if found else ("", text))]

    def fit_of(self, text: str) -> float:
        return 0.0 if _CODE.search(text) else super().fit_of(text)

    def same(self, one: Key, other: Key) -> bool:
        """A number equals its rounded form."""
        if not (one and other):
            return False
        if len(one) == len(other) > 1 and not units.are_same(one[1], other[1]):
            return False
        short, long = sorted((one[0], other[0]), key=len)
        if not short or "–" in short + long:
            return short == long
        decimals = len(short.partition(".")[2])
        is_close = abs(float(short) - float(long)) <= 0.02 * abs(float(long))
        return is_close and round(float(long), decimals) == float(short)

    def _measured(self, page: PageText, quantity: Quantity) -> Iterator[Value]:
        """The quantity in the wanted unit, unless it measures something else."""
        start, _, end, amounts, unit = quantity
        name = units.unit_name(unit)
        others = [units.converted(amount, name, self._unit) for amount in amounts]
        if name and stems(name, ENGLISH) == self._stems:
            fit = 1.0
        elif None not in others:
            fit = 0.95 if tuple(others) == amounts else 0.8
            amounts = amounts if fit > 0.8 else tuple(_rounded(other or 0) for other in others)
        elif name and units.abbreviates(name, units.unit_name(self._unit)):
            fit = 0.95
        elif units.is_unit(unit) or name != unit:
            return
        else:
            label, end = page.label_at(start), quantity.end
            if self._stems in _unit_stems(label or page.line_above(start)):
                fit = 0.9
            elif len(amounts) > 1 or any(map(units.is_unit, _BRACKETED.findall(label))):
                return
            else:
                fit = 0.45 if label and not unit else 0.1
        shown = "–".join(map(_shown, amounts))
        yield Value(start, end, shown + self._form.unit * (not self._form.is_bare), (shown,), fit)


class Money(ValueType):
    """A sum or a range."""

    reach = 4.0

    def __init__(self, form: Form | None = None) -> None:
        self._is_bare = bool(form and form.is_bare)

    def find(self, page: PageText) -> Iterator[Value]:
        sums: list[Value] = []
        for found in _money(page.language).finditer(page.text):
            if amount := _amount(found, page.language, is_money=True):
                key = _shown(amount), Price.fromstring(found[0]).currency or ""
                text = key[0] if self._is_bare else found[0]
                value = Value(found.start(), found.end(), text, key)
                last = sums[-1] if sums else None
                is_joined = last and _TO_OR_DASH.fullmatch(page.text, last.end, value.start)
                if last and is_joined and float(last.key[0]) < amount and not self._is_bare:
                    sums[-1] = last._replace(end=value.end, text=page.text[last.start : value.end])
                else:
                    sums.append(value)
        yield from sums
        for field in page.fields:  # markup gives the currency apart
            text = page.text_of(field)
            if "price" in field.label.lower() and _BARE_PRICE.fullmatch(text):
                key_alone = (_shown(numerals(ENGLISH).amount(text)),)
                yield Value(field.start, field.end, text, key_alone, 0.9)

    def key_of(self, text: str) -> Key:
        return super().key_of(text) or Number().key_of(text)[:1]

    def same(self, one: Key, other: Key) -> bool:
        return bool(one) and one[:1] == other[:1]


@lru_cache(1000)
def _unit_stems(label: str) -> frozenset[tuple[str, ...]]:
    """Of each of its words, read as a unit."""
    return frozenset(stems(units.unit_name(word), ENGLISH) for word in _LABEL_WORD.findall(label))


@lru_cache(1)  # one column after another reads the same page
def _quantities(page: PageText) -> Sequence[Quantity]:
    quantities: list[Quantity] = []
    for found in _number(page.language).finditer(page.text):
        amount, unit = _amount(found, page.language), found["unit"] or ""
        if found["inches"]:
            amount, unit = 12 * amount + int(found["inches"]), "inch"
        start, end = found.span()
        quantity = Quantity(start, end, max(end, found.end("unit")), (amount,), unit)
        if quantities and (joined := _joined(page.text, quantities[-1], quantity)):
            quantities[-1] = joined
        else:
            quantities.append(quantity)
    for found in _ISO_DURATION.finditer(page.text):
        minutes = 60 * int(found[1] or 0) + int(found[2] or 0)
        quantities.append(Quantity(found.start(), found.end(), found.end(), (minutes,), "min"))
    return quantities


def _joined(text: str, first: Quantity, second: Quantity) -> Quantity | None:
    """The two as one, if they are a range or a sum such as "2 h 15 min"."""
    if second.start - first.unit_end > 4 or len(first.amounts) > 1:
        return None
    [one], [other] = first.amounts, second.amounts
    if _TO.fullmatch(text, first.end, second.start) and one < other:
        return second._replace(start=first.start, amounts=(one, other))
    if text[first.unit_end : second.start] in (" ", ". "):
        step = units.converted(1, first.unit, second.unit)
        if step and round(step, 6) in (12, 14, 16, 60) and other < step:
            return second._replace(start=first.start, amounts=(one * step + other,))
    return None


def _scale(language: Language) -> str:
    scales = sorted(numerals(language).scales, key=len, reverse=True)
    return rf" ?(?P<scale>(?i:{'|'.join(map(regex.escape, scales))}))(?!\p{{Latin}})"


@cache
def _number(language: Language) -> regex.Pattern[str]:
    written = numerals(language)
    words = "|".join(sorted(written.words, key=len, reverse=True)) or "(?!)"
    return regex.compile(
        r"(?:(?P<sign>[-−](?<=\s.))?(?=\d)(?<![\p{Cased}\d$€£¥#/]|\d[.,:]|\p{L}-)"
        rf"(?P<digits>{written.digits})|(?<![\w-])(?P<digits>{words})(?![\w-]))"
        rf"(?![:/]\d|\.\d)(?:{_scale(language)})?"
        r"(?: ?(?:['′’]|ft\.?|feet) ?(?P<inches>\d\d?)(?!\d) ?(?:[\"”″]|''|in(?:ches)?\b)?"
        rf"|(?=\+?[ -]?(?P<unit>{_UNIT}))|)"
    )


@cache
def _money(language: Language) -> regex.Pattern[str]:
    digits, scale = rf"(?P<digits>{numerals(language).digits})", _scale(language)
    return regex.compile(
        # This only spares the places where no sum can begin a try of each symbol.
        rf"\D+(?=\D{{{_LONGEST_SYMBOL + 1}}})(*SKIP)(*FAIL)|(?![\d{_NO_INITIALS}])"
        rf"(?:{_SYMBOLS}|\b(?:{_CODES})) ?{digits}(?:{scale}|(?P<scale>[kKmMB])\b)?"
        rf"|(?<![\w.,]){digits}(?:{scale})? ?"
        rf"(?:[€£₽円元]|(?:{_CODES}|(?i:dollars|euros?))\b)(?! ?\d)"
    )


def _amount(found: regex.Match[str], language: Language, *, is_money: bool = False) -> float:
    written, digits, word = numerals(language), found["digits"], (found["scale"] or "").lower()
    scale = written.scales.get(word) or _LETTER_SCALES.get(word, 1)
    if is_money and scale == 1 and _THREE_DECIMALS.fullmatch(digits):
        digits = digits[:-4] + digits[-3:]  # no price has three decimals
    return (-1 if not is_money and found["sign"] else 1) * scale * written.amount(digits)


def _rounded(amount: float) -> float:
    return float(f"{amount:.4g}") if abs(amount) < 1000 else round(amount)


def _shown(amount: float) -> str:
    return f"{amount:.6f}".rstrip("0").rstrip(".")
