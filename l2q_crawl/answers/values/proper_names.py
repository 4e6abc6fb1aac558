"""Where a text has names: runs of capitalised words, and the small words that join them."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from l2q_crawl.answers.lexicon import heads
from l2q_crawl.text.language import ENGLISH
from l2q_crawl.text.words import unaccented

_WORD = (
    r"(?:St|Mt|Univ|Dept|Inc|Prof|Dr|Mrs?|Ms|Jr|Ph\. ?D)\.|(?:\p{Lu}\.)+(?!\p{Lu}\p{Ll}{0,3}\b)"
    r"|(?:[dl]['’])?\p{Lu}[\p{L}\p{M}\d&]*(?:(?:[-'’]|\.(?=\p{Lu}))[\p{L}\p{M}\d]+)*"
)
_RUN = regex.compile(rf"(?<![\w@./-])(?:{_WORD})(?:(?: |(?<=\.))(?:{_WORD})){{0,9}}")
_ONE = regex.compile(_WORD)
_LINK = regex.compile(
    r"(?: (?:of|for|and|&|the|de|des|du|et|di|do|da|del|der|für|degli|la|van|von|zu)){1,2} "
    r"(?:l['’])?"
)
_JOINING = frozenset(["of", "for", "and"])  # in "Baker Of The Year", with its "The"
_CALENDAR = frozenset(
    "january february march april may june july august september october november december jan feb "
    "mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday "
    "sunday spring summer fall winter present".split()
)
_OPENERS = frozenset(
    "i my he his she her we our you your it its they from after before since during currently "
    "previously prior now then born about welcome contact when while here recently".split()
)


class Word(NamedTuple):
    start: int
    end: int
    plain: str  # in lower case, without accents, stops or a possessive ending


class Run(NamedTuple):
    words: tuple[Word, ...]
    link: str  # the small words that join it to the run before, if any do

    @property
    def start(self) -> int:
        return self.words[0].start

    @property
    def end(self) -> int:
        return self.words[-1].end


@lru_cache(4)  # several types read the same page
def runs_in(text: str) -> list[Run]:
    runs: list[Run] = []
    for found in _RUN.finditer(text):
        for words in _parts(text, found):
            between = text[runs[-1].end : words[0].start] if runs else ""
            is_linked = len(between) < 12 and _LINK.fullmatch(between)
            runs.append(Run(words, between.strip() if is_linked else ""))
    return runs


def continues_name(text: str, offset: int) -> bool:
    """Whether the word that starts here is a name's second or later one."""
    runs = runs_in(text)
    number = bisect_left(runs, offset, key=lambda run: run.start)
    return number > 0 and offset < runs[number - 1].end


@cache
def is_post(word: str) -> bool:
    """Whether it is a word of a role or a degree, which may stand right before a name."""
    return word in heads("role") or word in _degrees() or word in TITLES


TITLES = frozenset("prof professor dr mr mrs ms sir dame rev".split())


@cache
def _degrees() -> frozenset[str]:
    return frozenset(degree.lower() for degree in heads("degree") if len(degree) > 2)


@lru_cache(20_000)
def _read(word: str) -> tuple[str, str, bool]:
    """Without a possessive ending, its plain form, and whether it is no part of a name."""
    bare = regex.sub(r"['’](?:s|m|ve)$", "", word)
    plain = unaccented(bare).replace(".", "").replace(" ", "").lower()
    return bare, plain, plain in _OPENERS or (plain in ENGLISH.stop_words and "." not in bare)


def _parts(text: str, run: regex.Match[str]) -> Iterator[tuple[Word, ...]]:
    """Without dates, and the words that have a capital only because they begin a sentence."""
    words: list[Word] = []
    for found in _ONE.finditer(text, *run.span()):
        bare, plain, is_small = _read(found[0])
        is_joining = bool(words) and (words[-1].plain if plain == "the" else plain) in _JOINING
        if plain in _CALENDAR or (is_small and not is_joining):
            if words:
                yield tuple(words)
            words = []
        elif words and text[words[-1].end] in "'’" and plain in heads("unit"):
            yield tuple(words)
            words = [Word(found.start(), found.start() + len(bare), plain)]
        else:
            words.append(Word(found.start(), found.start() + len(bare), plain))
    if words:
        yield tuple(words)
