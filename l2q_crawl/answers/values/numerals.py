"""How a language writes numbers, in digits and in words, as ICU knows it."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import regex
from icu4py.messageformat import MessageFormat
from price_parser.parser import parse_number

from l2q_crawl.text.language import Language

_ENGLISH_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "bn": 1e9, "trillion": 1e12}
_GAP, _FRACTION = regex.compile(r"[\s']"), regex.compile(r"0[.,]\d+")
_AMBIGUOUS = regex.compile(r"[1-9]\d{0,2}([.,])\d{3}")


class Numerals(NamedTuple):
    decimal_mark: str
    words: Mapping[str, int]  # such as "twelve"
    scales: Mapping[str, float]  # such as "million"

    @property
    def digits(self) -> str:
        """A pattern. Where the decimal mark is a comma, a space may part the thousands."""
        gap = " " if self.decimal_mark == "," else ""
        return (
            rf"\d{{1,3}}(?:[,.'\u202f{gap}]\d{{3}}){{1,5}}(?:[.,]\d{{1,9}})?(?!\d)"
            r"|\d{1,18}(?:[.,]\d{1,9})?(?!\d)"
        )

    def amount(self, written: str) -> float:
        if written.isascii() and written.isdigit():
            return float(written)
        if written.lower() in self.words:
            return self.words[written.lower()]
        digits = _GAP.sub("", written)
        if found := _AMBIGUOUS.fullmatch(digits):
            return float(digits.replace(found[1], "." if found[1] == self.decimal_mark else ""))
        is_fraction = _FRACTION.fullmatch(digits)
        return float(digits.replace(",", ".") if is_fraction else parse_number(digits) or 0)


@cache
def numerals(language: Language) -> Numerals:
    def written(number: float, style: str) -> str:
        text = MessageFormat(f"{{n,{style}}}", language.code).format({"n": number})
        return text.replace("\N{SOFT HYPHEN}", "").lower()

    scales = dict(_ENGLISH_SCALES)
    for scale in (1e4, 1e6, 1e8, 1e9):
        for count, length in ((1, "long"), (2, "long"), (5, "long"), (2, "short")):
            text = written(count * scale, f"number,::compact-{length}")
            word = text.removeprefix(str(count)).strip()
            # A lone Latin letter is more often a unit.
            if word[:1].isalpha() and word != text and (len(word) > 1 or not word.isascii()):
                scales[word] = scale
    # "One" is more often an article or a pronoun.
    words = {written(n, "spellout"): n for n in range(2, 100)} if language.spaced else {}
    return Numerals("," if "," in written(1.5, "number") else ".", words, scales)
