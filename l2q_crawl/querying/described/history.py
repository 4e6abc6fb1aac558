"""What one harvest has seen so far, and the features that this gives a further move."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import compress, islice

from l2q_crawl.querying.candidates import Query
from l2q_crawl.querying.described.features import Features
from l2q_crawl.querying.described.pages import is_own, read_page
from l2q_crawl.querying.described.vocabulary import Vocabulary, by_stem
from l2q_crawl.querying.described.yields import Option
from l2q_crawl.querying.strategy import JudgedPage, Outcome
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import Language
from l2q_crawl.text.name_filter import NameFilter


@dataclass
class _Fired:
    """A query's pages so far, and the shares of its last reply."""

    listed: set[str] = field(default_factory=set)
    strangers: float = 0
    empty: float = 0
    credit: float = 0.5


class History:
    """The entity's known pages, and the harvest's queries.

    Attributes:
        said: The stems of its queries.
    """

    def __init__(self, entity: Entity, vocabulary: Vocabulary, language: Language) -> None:
        self._entity, self._vocabulary, self._language = entity, vocabulary, language
        self._name = NameFilter.of(entity, language, vocabulary.described)
        self._name_words = tuple(entity.name.split())
        self.said: dict[str, None] = {}
        self._spent: set[str] = set()  # stems whose pages have all been listed
        self._weights: dict[str, dict[str, float]] = {}  # by URL
        self._by_stem: dict[str, list[float]] = {}
        self._credits: dict[str, float] = {}
        self._fillers: set[str] = set()
        self._fired: dict[Query, _Fired] = {}
        self._places = self._own = 0

    def unknown(self, pages: Iterable[JudgedPage]) -> list[JudgedPage]:
        return [page for page in pages if is_own(page) and page.url not in self._credits]

    def add(self, pages: Iterable[JudgedPage]) -> None:
        """Take in pages, however they came."""
        for page in self.unknown(pages):
            read = read_page(page, self._name, self._vocabulary.trust, self._language)
            self._weights[page.url], self._credits[page.url] = read.weights, read.credit
            self._vocabulary.add(self._entity, read.words, read.credit)

    def note(self, outcome: Outcome, size: int) -> tuple[float, float, float, float]:
        """Take in a reply. Returns its places, and its own, new and relevant pages."""
        stems = self._stems(outcome.move.words)
        self._vocabulary.note_asked(stem for stem in stems if stem not in self.said)
        self.said |= dict.fromkeys(stems)
        own, new = [p.url for p in outcome.pages if is_own(p)], self.unknown(outcome.pages)
        self.add(new)
        missing = max(size - outcome.results, 0)
        places = len(outcome.pages) + missing  # a page that could not be read says nothing
        self._places, self._own = self._places + places, self._own + len(own)
        fillers = [u for u in own if self._weights[u] and self._weights[u].keys().isdisjoint(stems)]
        self._fillers.update(fillers)
        if fillers or (missing and len(stems) == 1):
            self._spent.update(stems)
        fired = self._fired.setdefault(outcome.move.words, _Fired())
        fired.listed.update(own)
        fired.strangers, fired.empty = (len(outcome.pages) - len(own)) / size, missing / size
        fired.credit = sum(self._credits[url] for url in own) / max(len(own), 1)
        return places, len(own), len(new), sum(self._credits[page.url] for page in new)

    def option(self, query: Query, page: int, size: int) -> Option:
        """A result page of `size` places, as the yield model sees it."""
        vocabulary, stems = self._vocabulary, self._stems(query)
        count, is_new = max(len(stems), 1), query not in self._fired
        last = self._fired.get(query, _Fired())
        others = [url not in last.listed for url in self._weights]
        matches = compress(map(sum, zip(*map(self._weights_of, stems), strict=True)), others)
        scale = 1.5 / math.sqrt(count)
        overlap = sum([min(scale * match, 1) for match in matches if match])
        said = self.said.keys() - (() if is_new else stems)
        learned = sum(stem not in vocabulary.described for stem in stems)
        whole = len(stems) - learned == len(vocabulary.described)
        features = Features(
            bias=1,
            size=math.log(count),
            several=count > 1,
            long=count > 4,
            whole=whole,
            expanded=whole and learned > 0,
            learned=0 if whole else learned / count,
            named_size=math.log(count) * (query != self._without_name(query)),
            later=page > 1,
            depth=math.log(page),
            depth_size=math.log(page) * math.log(count),
            continues=not is_new,
            last_strangers=last.strangers,
            last_empty=last.empty,
            last_credit=last.credit - 0.5,
            entity_lost=is_new * (self._places - self._own) / (self._places + size),
            overlap=min(overlap / size, 1.2),
            known=math.log1p(min(sum(others) / size, 4)),
            fillers=(page == 1) * min(len(self._fillers) / size, 1) / math.sqrt(count),
            said=len(said & set(stems)) / count,
            spent=is_new * len(self._spent.intersection(stems)) / count,
            supply=math.log((vocabulary.supply(stems, said) + 0.5) / 3),
            precision=vocabulary.precision(vocabulary.described if whole else stems) - 0.5,
        )
        return Option(features, stems)

    def _weights_of(self, stem: str) -> list[float]:
        """In each known page."""
        known = self._by_stem.setdefault(stem, [])
        if len(known) < len(self._weights):
            known += [
                page.get(stem, 0) for page in islice(self._weights.values(), len(known), None)
            ]
        return known

    def _stems(self, query: Query) -> tuple[str, ...]:
        return tuple(by_stem(list(self._without_name(query)), self._language))

    def _without_name(self, query: Query) -> Query:
        name = self._name_words
        while name and len(query) > len(name) and query[: len(name)] == name:
            query = query[len(name) :]
        return query
