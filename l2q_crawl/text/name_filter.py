"""Reading a text without its entity's name, which says nothing about any aspect."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import filterfalse
from typing import Self

from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import Language


@dataclass(frozen=True, slots=True)
class NameFilter:
    """Drops the name's words. One that is also an aspect's word is dropped only in the name.

    So for Food Lion and the aspect food, "Food Lion sells food" reads "sells food".
    """

    _language: Language
    _name: frozenset[str]
    _shared: frozenset[str]
    _shortest: int

    @classmethod
    def of(cls, entity: Entity, language: Language, aspect_stems: Collection[str]) -> Self:
        name = language.name_words(entity)
        stems = zip(name, language.stems(list(name)), strict=True)
        shared = frozenset(word for word, stem in stems if stem in aspect_stems)
        # Two of its words in a row are the name, or a short form of it.
        shortest = min(len(set(language.words(entity.name)) - language.stop_words), 2)
        return cls(language, name, shared, shortest)

    def words(self, text: str) -> list[str]:
        words = self._language.words(text)
        if not self._shared or self._shared.isdisjoint(words):
            return list(filterfalse(self._name.__contains__, words))
        return list(self._outside_the_name(words))

    def _outside_the_name(self, words: list[str]) -> Iterator[str]:
        run: list[str] = []
        for word in words:
            if word not in self._name or word in run:
                yield from self._kept(run)
                run = []
            if word in self._name:
                run.append(word)
            else:
                yield word
        yield from self._kept(run)

    def _kept(self, run: list[str]) -> list[str]:
        is_name = len(set(run) - self._language.stop_words) >= self._shortest
        return [] if is_name else [word for word in run if word in self._shared]


def aspect_stems(texts: Iterable[str], language: Language) -> frozenset[str]:
    """The stems of aspects' names or descriptions, without stop words."""
    words = {word for text in texts for word in language.words(text)} - language.stop_words
    return frozenset(language.stems(list(words)))
