"""The candidate queries in an entity's pages, and their templates. Its harvests share them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from itertools import count, pairwise

import numpy as np

from l2q_crawl.arrays import Ints
from l2q_crawl.querying.candidates import Query, Vocabulary
from l2q_crawl.querying.knowledge import Knowledge
from l2q_crawl.querying.lookup import scattered
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity


class PageQueries:
    """Reads each page once, and finds each query's templates once. A query keeps its number."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._lexicon, self._known = knowledge.lexicon, knowledge.templates
        self.vocabulary = Vocabulary()
        self.keys: Ints = np.empty(0, np.int64)
        self._numbers = defaultdict[int, int](count().__next__)
        self._units = self._known.unit_table(self._lexicon)
        self._templates: Ints = np.empty(0, np.int64)  # those of each query in turn
        self._starts: Ints = np.zeros(1, np.int64)
        self._read: dict[Document, Ints] = {}

    def copy(self) -> PageQueries:
        twin = copy(self)
        twin.vocabulary, twin._units = self.vocabulary.copy(), copy(self._units)
        twin._numbers, twin._read = self._numbers.copy(), dict(self._read)
        twin._numbers.default_factory = count(len(self.keys)).__next__
        return twin

    def of_queries(self, queries: Iterable[Query]) -> Ints:
        return self._number(self.vocabulary.pack(queries))

    def of_pages(self, documents: Sequence[Document], entity: Entity) -> list[Ints]:
        """The numbers of each page's windows, in the order of its text."""
        found = list(map(self._read.get, documents))
        if unread := [n for n, queries in enumerate(found) if queries is None]:
            sentences = [self._lexicon.sentences(documents[n], entity) for n in unread]
            keys, bounds = self.vocabulary.windows(sentences)
            numbers = self._number(keys)
            for n, (start, end) in zip(unread, pairwise(bounds.tolist()), strict=True):
                found[n] = self._read[documents[n]] = numbers[start:end]
        return [queries for queries in found if queries is not None]

    def templates(self, queries: Ints) -> tuple[Ints, Ints]:
        """How many templates each query has, and those of each in turn."""
        ends = self._starts[1:][queries]
        counts = ends - self._starts[queries]
        places = (ends - counts.cumsum()).repeat(counts)
        places += np.arange(len(places))
        return counts, self._templates[places]

    def _number(self, keys: Ints) -> Ints:
        known, hashed = len(self.keys), scattered(keys).tolist()
        numbers = np.fromiter(map(self._numbers.__getitem__, hashed), np.int64, len(keys))
        self.keys = np.concatenate([self.keys, keys[: len(self._numbers) - known]])
        self.keys[numbers] = keys
        self._units.extend(self.vocabulary.tokens[len(self._units) :])
        positions, templates = self._known.match(self._units, self.keys[known:])
        ends = np.bincount(positions, minlength=len(self.keys) - known).cumsum()
        self._starts = np.concatenate([self._starts, ends + len(self._templates)])
        self._templates = np.concatenate([self._templates, templates])
        return numbers
