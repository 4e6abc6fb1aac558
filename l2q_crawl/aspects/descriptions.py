"""Matching aspects' descriptions with a page's labels, such as its headings, and with its text."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

from l2q_crawl.text.language import ENGLISH, Language

Strengths = dict[str, float]  # by aspect, from 0 to 1; one that is missing has 0

PART = 0.55  # the strength of one word of a phrase: "group" for "group members"
KIN = 0.5  # of a related word: "public" for "publications", "bio" for "biography"
SHORT_LABEL = 3  # words; in a longer label, one word says less
RIVAL = 2  # the power of its share of the label's best match, by which a match is weakened
REPEATS = 0.8  # the power of a word's count in a text
_FEWEST_OTHERS = 3  # words; all of a shorter description are easily said by chance
_INFLECTION = 3  # letters by which two forms of one word may differ in length
_SHORTEST_CLIPPING, _SHORTEST_PART = 3, 5  # letters
_US = re.compile(r"(?<=\w) [Uu]s\b")  # no stop word, as "US" folds to it
_PHRASE_END = re.compile(r"[,;/|\n、，；،]")


def description_terms(aspect: str, description: str, language: Language) -> dict[str, float]:
    """The stems of an aspect's name and description. One that is said again weighs more."""
    plain = [
        word
        for word in language.words(f"{aspect} {description}")
        if word not in language.stop_words
    ]
    return {stem: math.sqrt(count) for stem, count in Counter(language.stems(plain)).items()}


class Descriptions:
    """The name of each aspect and the phrases, between commas, that describe it."""

    def __init__(self, descriptions: Mapping[str, str], language: Language) -> None:
        self._given, self._language = dict(descriptions), language
        self.terms: dict[str, dict[str, float]] = {}
        self._phrases: list[tuple[str, list[str]]] = []
        self._idioms: list[tuple[str, str]] = []  # the first words of phrases like "about me"
        for aspect, text in descriptions.items():
            text = _US.sub("", text) if language == ENGLISH else text
            self.terms[aspect] = description_terms(aspect, text, language)
            for phrase in dict.fromkeys([aspect, *map(str.strip, _PHRASE_END.split(text))]):
                words = language.words(phrase)
                if plain := [word for word in words if word not in language.stop_words]:
                    self._phrases.append((aspect, plain))
                elif words:
                    self._idioms.append((aspect, words[0]))
        self.stems = frozenset[str]().union(*self.terms.values())
        described = [word for _, phrase in self._phrases for word in phrase]
        self._words = dict(zip(described, language.stems(described), strict=True))
        self._likeness = lru_cache(10_000)(self._likeness_to_words)
        self.named_by = lru_cache(4096)(self._named_by)

    def __reduce__(self) -> tuple[object, ...]:
        return Descriptions, (self._given, self._language)  # its caches cannot be pickled

    def match(self, aspect: str, stems: Mapping[str, int]) -> float:
        """How often a text says the aspect's words. A long description is not held to them all."""
        terms = self.terms[aspect]
        said = sum(
            weight * stems[term] ** REPEATS for term, weight in terms.items() if term in stems
        )
        return float(said / max(len(terms), 1) ** 0.25)

    def coverage(self, aspect: str, stems: Mapping[str, int]) -> float:
        """The share of the aspect's other words that a text says, if it says one."""
        terms = self.terms[aspect]
        return (sum(term in stems for term in terms) - 1) / max(len(terms) - 1, _FEWEST_OTHERS)

    def _named_by(self, label: tuple[str, ...]) -> Strengths:
        """How plainly a label, given as its words, names each aspect."""
        plain = [w for w in label if w not in self._language.stop_words and not w.isdigit()]
        held: Strengths = {}
        for word in plain:
            for described, likeness in self._likeness(word, len(plain) == 1):
                held[described] = max(likeness, held.get(described, 0))
        found: defaultdict[str, list[float]] = defaultdict(list)
        for aspect, phrase in self._phrases if held else ():
            if any(parts := [held.get(word, 0) for word in phrase]):
                found[aspect].append(max(min(parts), PART * max(parts)))
        for aspect, first in self._idioms:
            if label[:1] == (first,) and plain in ([], ["us"]):
                found[aspect].append(1)
        said = {aspect: max(each) + 0.25 * (len(each) > 1) for aspect, each in found.items()}
        brevity = min(SHORT_LABEL / max(len(plain), 1), 1)
        return {a: min(s, 1) * (s / max(said.values())) ** RIVAL * brevity for a, s in said.items()}

    def _likeness_to_words(self, word: str, alone: bool) -> list[tuple[str, float]]:
        """Only a word that stands `alone` is taken for a longer one cut short."""
        (stem,) = self._language.stems([word])
        found = []
        for described, its_stem in self._words.items():
            if stem == its_stem and abs(len(word) - len(described)) <= _INFLECTION:
                found.append((described, 1.0))
            elif (
                stem == its_stem
                or (alone and len(word) >= _SHORTEST_CLIPPING and described.startswith(word))
                or (len(its_stem) >= _SHORTEST_PART and its_stem in word)
            ):
                found.append((described, KIN))
        return found


def strongest(many: Iterable[Strengths], share: float = 1.0) -> Strengths:
    """Each aspect's greatest strength, times `share`."""
    found: Strengths = {}
    for strengths in many:
        for aspect, strength in strengths.items():
            found[aspect] = max(share * strength, found.get(aspect, 0))
    return found
