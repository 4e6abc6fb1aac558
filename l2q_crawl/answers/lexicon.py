"""The general English that the extractor starts with, as `lexicon.toml` has it."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Generic, NamedTuple, TypeVar

from l2q_crawl.answers.tokens import Token, tokens
from l2q_crawl.text.language import ENGLISH, Language
from l2q_crawl.text.words import unaccented

T = TypeVar("T")


@dataclass(frozen=True)
class Concept:
    """See `lexicon.toml`."""

    name: str
    words: tuple[str, ...]
    related: tuple[str, ...] = ()
    type: str = ""
    where: str = ""
    when: str = ""
    who: str = ""
    implied: float = 0.0
    set: str = ""
    marks: str = ""


class Match(NamedTuple, Generic[T]):
    start: int
    end: int
    meanings: list[T]


class Phrases(Generic[T]):
    """Finds phrases in a text whatever their endings, the longest first."""

    def __init__(self, meanings: Iterable[tuple[str, T]], language: Language) -> None:
        self._meanings: dict[tuple[str, ...], list[tuple[bool, T]]] = {}
        self._longest: dict[str, int] = {}
        for phrase, meaning in meanings:
            if found := tokens(phrase, language):
                key = tuple(token.stem for token in found)
                # Written in lower case, "MA" is another word, but "phd" is not.
                needs_capitals = found[0].is_capitals and len(key[0]) <= 2
                self._meanings.setdefault(key, []).append((needs_capitals, meaning))
                self._longest[key[0]] = max(len(key), self._longest.get(key[0], 0))

    def find(self, text: Sequence[Token]) -> Iterator[Match[T]]:
        free = 0
        for number in [n for n, token in enumerate(text) if token.stem in self._longest]:
            first = text[number]
            for length in range(self._longest[first.stem], 0, -1) if number >= free else ():
                phrase = text[number : number + length]
                known = self._meanings.get(tuple(token.stem for token in phrase), ())
                if meanings := [m for capitals, m in known if first.is_capitals or not capitals]:
                    yield Match(first.start, phrase[-1].end, meanings)
                    free = number + len(phrase)
                    break


@cache
def concepts() -> Mapping[str, Concept]:
    return {
        name: Concept(name, **entry | {k: _listed(entry.get(k, "")) for k in ("words", "related")})
        for name, entry in _lexicon()["concepts"].items()
    }


@cache
def concept_phrases() -> Phrases[Concept]:
    return Phrases(((word, c) for c in concepts().values() for word in c.words), ENGLISH)


@cache
def heads(kind: str) -> frozenset[str]:
    """The words by which a name or phrase of this kind is known, without accents."""
    return frozenset(unaccented(_lexicon()["heads"][kind]).split())


@cache
def known_words() -> frozenset[str]:
    """The longer words of all concepts. The shorter ones may be names too."""
    phrases = (phrase for concept in concepts().values() for phrase in concept.words)
    return frozenset(word for phrase in phrases for word in phrase.split() if len(word) > 4)


@cache
def words_of_others(kind: str) -> frozenset[str]:
    return frozenset(_lexicon()["others"][kind].split())


def _listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, text.split(", ")))


@cache
def _lexicon() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text("utf-8"))
