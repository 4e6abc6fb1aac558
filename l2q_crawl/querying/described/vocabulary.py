"""The words that an aspect's queries are made of, and which of the run's pages hold them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

import numpy as np

from l2q_crawl.arrays import Flags, Floats
from l2q_crawl.querying.candidates import Query
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import Language
from l2q_crawl.text.tokens import is_keyword

PHRASE_WORDS = 4
LEARNED = 14  # words of relevant pages that join the description's
LEAST_ENTITIES, ENTITY_SHARE = 4, 0.25  # must have a word on a relevant page
LEAST_LIFT = 1.5  # how much more often a learned word is on relevant pages than on others
MOST_PAGES = 2000  # that teach; further ones would only cost memory
FIRST_PEERS = 3  # entities with pages, before words are chosen on them
UNASKED = 0.4  # relevant pages of each entity that only a word which no query has said would find
BREAK_EVEN = 0.2  # the credit at which a page speaks neither for its words nor against them
TRUST_PAGES = 3  # on which a word is taken to be as usual, before any is seen
_SMOOTHING = 0.02


class Vocabulary:
    """One aspect's words. The run's pages are peers, on which a choice of words is tried for free.

    Attributes:
        phrases: The description, in pieces that a person might type.
        whole: The words of the description and of the aspect's name.
        described: One of them for each stem.
        trust: By stem, up to 1, how surely a described word marks the aspect.
        learned: Further words that many entities' relevant pages share, by stem, best first.
    """

    def __init__(self, aspect: str, description: str, language: Language) -> None:
        self._language = language
        self.phrases = list(dict.fromkeys(_phrases(description, language)))
        # An empty description asks for the entity's pages at large.
        named = _phrases(aspect, language) if self.phrases else ()
        self.whole = tuple(dict.fromkeys(w for p in (*self.phrases, *named) for w in p))
        self.described = by_stem(list(self.whole), language)
        self.learned: dict[str, str] = {}
        self._pages: list[tuple[frozenset[str], float]] = []
        self._relevant: dict[Entity, set[str]] = {}  # the stems of each entity's relevant pages
        self._words: dict[str, str] = {}
        # By stem: the entities with it on a relevant page, the credit of the pages that speak for
        # it, and the number of those that speak against it.
        self._spread, self._against = Counter[str](), Counter[str]()
        self._credit = defaultdict[str, float](float)
        self._asked = Counter[str]()
        self._numbers: dict[str, int] = {}
        self._holds: Flags = np.empty((0, 0), bool)  # by stem and page
        self._tabulate()

    def note_asked(self, stems: Iterable[str]) -> None:
        """One more entity's queries have said these."""
        self._asked.update(stems)

    def add(self, entity: Entity, words: Mapping[str, str], credit: float) -> None:
        """Take in a page, as its words by their stems and the chance that it is relevant."""
        if words and len(self._pages) < MOST_PAGES:
            self._pages.append((frozenset(words), credit))
            stems = self._relevant.setdefault(entity, set())
            if credit < BREAK_EVEN:
                self._against.update(words.keys())
            else:
                for stem in words:
                    self._credit[stem] += credit
            if credit > 1.5 * BREAK_EVEN:
                self._spread.update(new := words.keys() - stems)
                stems |= new
                self._words.update((s, words[s]) for s in new if s not in self._words)
            if len(self._pages) > 1.15 * len(self._credits):
                self.learned = self._best_words() if self.described else {}
                self._tabulate()

    def cover(self, said: Collection[str], length: int, *, learned: bool) -> Query:
        """Words that were not said, each for the most relevant pages that lack the ones before."""
        if len(self._relevant) < FIRST_PEERS:
            return ()
        words = self.described | self.learned if learned else self.described
        stems = [stem for stem in words if stem not in said]
        holds, worth = self._rows(stems), self._credits - BREAK_EVEN
        left = worth * ~self._rows(said).any(axis=0)
        base = np.array([self._hope(stem) for stem in stems]) + 0.05 * holds @ worth
        chosen: list[int] = []
        for _ in range(min(length, len(stems))):
            gains = base + holds @ left
            gains[chosen] = -np.inf
            chosen.append(int(gains.argmax()))
            left = left * ~holds[chosen[-1]]
        return tuple(words[stems[number]] for number in chosen)

    def supply(self, stems: Collection[str], said: Collection[str]) -> float:
        """The relevant pages of an entity that hold one of `stems` and none of `said`."""
        held = self._rows(stems).any(axis=0) & ~self._rows(said).any(axis=0)
        hope = max((self._hope(stem) for stem in stems if stem not in said), default=0)
        return float(held @ self._credits + hope) / self._entities

    def precision(self, stems: Collection[str]) -> float:
        """The share of the pages with these words that are relevant."""
        held = self._rows(stems).sum(axis=0)
        return float((held @ self._credits + 2) / (held.sum() + 4))

    def _hope(self, stem: str) -> float:
        """The run's pages cannot show what a word finds until it has been asked for."""
        return (stem in self.described) * UNASKED * self._entities / (1 + self._asked[stem])

    def _rows(self, stems: Collection[str]) -> Flags:
        numbers = self._numbers
        return self._holds.take([numbers[stem] for stem in stems if stem in numbers], axis=0)

    def _tabulate(self) -> None:
        self._entities = max(len(self._relevant), 1)
        self._credits: Floats = np.array([credit for _, credit in self._pages])
        numbers = {stem: n for n, stem in enumerate(self.described | self.learned)}
        holds = np.empty((len(numbers), len(self._pages)), bool)
        for stem, row in zip(numbers, holds, strict=True):
            known = self._rows([stem]).ravel()
            row[: len(known)] = known
            row[len(known) :] = [stem in page for page, _ in self._pages[len(known) :]]
        self._numbers, self._holds = numbers, holds
        self.trust = dict(zip(self.described, self._trust().tolist(), strict=True))

    def _trust(self) -> Floats:
        """A word that is seen with the description's others less than is usual is too general."""
        holds = self._holds[: len(self.described)]
        held, together = holds.sum(axis=1), (holds & (holds.sum(axis=0) > 1)).sum(axis=1)
        usual = together.sum() / max(held.sum(), 1)
        share = (together + TRUST_PAGES * usual) / (held + TRUST_PAGES)
        trust: Floats = np.minimum((share + _SMOOTHING) / (usual + _SMOOTHING), 1)
        return trust

    def _best_words(self) -> dict[str, str]:
        least = max(LEAST_ENTITIES, ENTITY_SHARE * len(self._relevant))
        shared = {stem for stem, count in self._spread.items() if count >= least}
        shared -= self.described.keys()
        total = sum(credit for _, credit in self._pages if credit >= BREAK_EVEN)
        rest = max(sum(credit < BREAK_EVEN for _, credit in self._pages), 1)

        def worth(stem: str) -> float:
            p, q = self._credit[stem] / total, self._against[stem] / rest
            return math.sqrt(p) * math.log((p + _SMOOTHING) / (q + _SMOOTHING) / LEAST_LIFT)

        ranked = sorted((-worth(stem), stem) for stem in shared if is_keyword(self._words[stem]))
        return {stem: self._words[stem] for loss, stem in ranked[:LEARNED] if loss < 0}


def by_stem(words: list[str], language: Language) -> dict[str, str]:
    """The first word of each stem."""
    first: dict[str, str] = {}
    for stem, word in zip(language.stems(words), words, strict=True):
        first.setdefault(stem, word)
    return first


def _phrases(description: str, language: Language) -> Iterator[Query]:
    for part in re.split(r"[,;\n、，；]", description):
        words = [word for word in language.words(part) if word not in language.stop_words]
        pieces = math.ceil(len(words) / PHRASE_WORDS)
        for n in range(pieces):
            yield tuple(words[n * len(words) // pieces : (n + 1) * len(words) // pieces])
