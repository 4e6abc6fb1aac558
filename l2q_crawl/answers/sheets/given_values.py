"""The values that a user gave, in the same plain form however a spreadsheet saved them."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Self

from l2q_crawl.inputs import plain_dates, plain_numbers
from l2q_crawl.inputs.placeholders import is_placeholder

CODES = frozenset({"phone", "postcode"})  # types whose digits are no number

_TRUTH = dict.fromkeys("true wahr vrai verdadero vero waar verdadeiro".split(), "yes")
_TRUTH |= dict.fromkeys("false falsch faux falso onwaar".split(), "no")
_WIDE_DIGITS = str.maketrans("０１２３４５６７８９．", "0123456789.")
_DAY_ZERO = date(1899, 12, 30)  # of a spreadsheet's serial numbers


def without_placeholders(texts: Sequence[str], choices: Sequence[str] = ()) -> list[str]:
    """A column's cells, with "" for those such as "n/a" that only say that a value is missing."""
    meant = {choice.casefold() for choice in choices}
    if any(re.fullmatch("[A-Z]{2}|EMEA|APAC", text) for text in set(texts) - {"NA"}):
        meant.add("na")  # Namibia, or North America
    return ["" if is_placeholder(t) and t.casefold() not in meant else t for t in texts]


@dataclass(frozen=True, slots=True)
class Notation:
    """How numbers and dates are written. Either is "" if nothing shows it."""

    decimal_mark: str = ""
    date_order: str = ""

    @classmethod
    def of(cls, columns: Iterable[Sequence[str]]) -> Self:
        numbers: list[str] = []
        dates: list[str] = []
        for column in columns:
            texts = list(dict.fromkeys(filter(None, column)))[:1000]
            numbers += texts if _mostly(plain_numbers.is_amount, texts) else []
            dates += texts if _mostly(plain_dates.is_date, texts) else []
        return cls(plain_numbers.decimal_mark(numbers), plain_dates.date_order(dates))

    def or_else(self, other: "Notation") -> "Notation":
        return Notation(
            self.decimal_mark or other.decimal_mark, self.date_order or other.date_order
        )

    def leaves_open(self, text: str) -> bool:
        return (not self.decimal_mark and plain_numbers.is_ambiguous(text)) or (
            not self.date_order and plain_dates.is_ambiguous(text)
        )

    def plain(self, text: str) -> str:
        if plain_dates.is_date(text):
            return plain_dates.plain_date(text, self.date_order)
        return _TRUTH.get(text.casefold()) or plain_numbers.plain_number(text, self.decimal_mark)


def plain_values(texts: Sequence[str], kind: str, notations: Sequence[Notation]) -> list[str]:
    """A column's cells, each in its notation. `kind` is the type that its question tells."""
    texts = [text.translate(_WIDE_DIGITS) for text in texts]
    filled = list(filter(None, texts))
    if all(re.fullmatch(r"\d{4,}[.,]0", text) for text in filled):  # whole numbers beside blanks
        texts, filled = [text[:-2] for text in texts], [text[:-2] for text in filled]
    if kind == "postcode" and _has_lost_zeros(filled):
        return [text.zfill(5) if re.fullmatch(r"\d{3,4}", text) else text for text in texts]
    if kind in CODES or not _mostly(_has_plain_form, filled):
        return list(texts)
    if kind == "date":
        texts = [str(_DAY_ZERO + timedelta(int(t))) if _is_serial(t) else t for t in texts]
    pairs = zip(texts, notations, strict=True)
    return ["\n".join(map(notation.plain, text.split("\n"))) for text, notation in pairs]


def _has_plain_form(text: str) -> bool:
    text = text.partition("\n")[0]
    return plain_numbers.is_amount(text) or plain_dates.is_date(text) or text.casefold() in _TRUTH


def _is_serial(text: str) -> bool:
    return bool(re.fullmatch(r"[1-6]\d{4}", text))


def _has_lost_zeros(codes: Sequence[str]) -> bool:
    are_long = _mostly(lambda code: bool(re.fullmatch(r"\d{5}(-\d{4})?", code)), codes)
    return are_long and not any(re.fullmatch(r"0\d+", code) for code in codes)


def _mostly(holds: Callable[[str], bool], texts: Sequence[str]) -> bool:
    return 2 * sum(map(holds, texts)) >= len(texts)
