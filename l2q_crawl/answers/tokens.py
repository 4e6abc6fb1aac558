"""Words with their places, in the form in which questions and pages are compared."""

from functools import lru_cache
from typing import NamedTuple

import regex

from l2q_crawl.text.language import Language
from l2q_crawl.text.words import UNSPACED, unaccented

# An abbreviation with stops inside is one word, and "12kg" is two.
_TOKEN = regex.compile(
    rf"\p{{Lu}}\p{{L}}?(?:\. ?\p{{Lu}}\p{{Ll}}{{0,3}}(?!\p{{L}}))+|[{UNSPACED}]"
    rf"|[[\p{{L}}\p{{M}}]--[{UNSPACED}]]+|\d+",
    regex.VERSION1,
)


class Token(NamedTuple):
    start: int
    end: int
    stem: str
    is_capitals: bool  # "MA" and "B.Sc", but not "Ma"


def tokens(text: str, language: Language) -> list[Token]:
    code = language.code
    return [Token._make(found.span() + _stem(found[0], code)) for found in _TOKEN.finditer(text)]


@lru_cache(5000)  # each column reads the same labels and headings
def stems(text: str, language: Language) -> tuple[str, ...]:
    return tuple([_stem(word, language.code)[0] for word in _TOKEN.findall(text)])


def spelled(text: str) -> list[str]:
    """The words as they are written."""
    words: list[str] = _TOKEN.findall(text)
    return words


@lru_cache(50_000)
def _stem(word: str, code: str) -> tuple[str, bool]:
    """It takes a language's code, which is much quicker to hash than the language."""
    bare = unaccented(word).replace(".", "").replace(" ", "").lower()
    is_capitals = sum(map(str.isupper, word)) > 1
    # Three letters are more often an abbreviation than an inflected word.
    return bare if len(bare) <= 3 else Language(code).stems([bare])[0], is_capitals
