"""What the models need to know of a collection and of a query's words, type by type."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import log

import numpy as np

from l2q_crawl.arrays import Floats, Ints
from l2q_crawl.index.collection import Collection

_RESPELLED = 0.5  # the weight of an occurrence with other accents than the query has


class TypePartition:
    """The documents of one type, numbered from 0."""

    def __init__(self, name: str, ids: range, lengths: Ints) -> None:
        self.name, self.ids = name, ids
        self.lengths = lengths[ids.start : ids.stop]
        self.field_sizes: Floats = self.lengths.sum(axis=0, dtype=np.float64)
        self.mean_lengths: Floats = (self.field_sizes / len(ids)).astype(np.float32)

    @cached_property
    def inverse_lengths(self) -> Floats:
        return 1 / np.maximum(self.lengths, 1).astype(np.float32)

    @cached_property
    def inverse_sizes(self) -> Floats:
        """One over each document's length in all fields together."""
        inverse: Floats = 1 / np.maximum(self.lengths.sum(axis=1), 1).astype(np.float32)
        return inverse


@dataclass(frozen=True, slots=True)
class TypePostings:
    """The documents of one type that hold a word."""

    numbers: Ints  # within the type, ascending
    counts: Floats  # documents x fields
    shares: Floats  # the counts over the fields' lengths


@dataclass(frozen=True, slots=True)
class QueryTerm:
    """A word of a query, with its statistics in the collection."""

    text: str
    background: float  # its share of all words in the collection
    idf: float
    holders: list[TypePostings]  # by type
    field_counts: Floats  # types x fields


class CollectionStatistics:
    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        self.fields = list(collection.fields)
        spans = sorted(collection.types.items(), key=lambda pair: pair[1].start)
        self.parts = [TypePartition(name, ids, collection.lengths) for name, ids in spans if ids]
        self.types = [part.name for part in self.parts]
        self.field_sizes = np.array([part.field_sizes for part in self.parts])
        self._size = float(self.field_sizes.sum())
        # As narrow as the postings, or searchsorted would convert a whole list for each word.
        self._bounds = np.array([0, *(part.ids.stop for part in self.parts)], np.int32)

    def type_of(self, id: int) -> int:
        return int(self._bounds.searchsorted(id, side="right")) - 1

    def words(self, query: str) -> list[QueryTerm]:
        """The query's words, without those that no document holds."""
        terms = self.collection.terms(query)
        known = {term: self._word(term) for term in set(terms)}
        return [word for term in terms if (word := known[term])]

    def _postings(self, term: str) -> tuple[Ints, Floats] | None:
        """Of the term with any accents. The spelling that was typed counts most."""
        found: dict[str, tuple[Ints, Floats]] = {
            spelling: (postings[0], postings[1].astype(np.float32))
            for spelling in (term, *self.collection.other_spellings(term))
            if (postings := self.collection.postings(spelling))
        }
        if len(found) < 2:
            return next(iter(found.values()), None)
        ids = np.unique(np.concatenate([own for own, _ in found.values()]))
        counts = np.zeros((len(ids), len(self.fields)), np.float32)
        for spelling, (own, own_counts) in found.items():
            counts[ids.searchsorted(own)] += own_counts * (1 if spelling == term else _RESPELLED)
        return ids, counts

    def _word(self, term: str) -> QueryTerm | None:
        if (postings := self._postings(term)) is None:
            return None
        ids, counts = postings
        ones = np.ones(len(ids), np.float32)
        holders, field_counts = [], np.zeros(self.field_sizes.shape)
        cuts = pairwise(ids.searchsorted(self._bounds).tolist())
        for number, (part, (first, last)) in enumerate(zip(self.parts, cuts, strict=True)):
            numbers, own = ids[first:last].astype(np.intp), counts[first:last]
            shares = own
            if first < last:
                numbers -= part.ids.start
                shares = part.inverse_lengths.take(numbers, axis=0)
                shares *= own
                field_counts[number] = ones[first:last] @ own  # far faster than a sum by column
            holders.append(TypePostings(numbers, own, shares))
        idf = log(1 + (len(self.collection) - len(ids) + 0.5) / (len(ids) + 0.5))
        return QueryTerm(term, float(field_counts.sum()) / self._size, idf, holders, field_counts)
