"""Candidate queries: every window of up to three tokens in a sentence.

A query is packed into one integer, 21 bits a token, so that millions of them can be counted,
matched and abstracted as arrays. Token 0 pads the shorter ones.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import count, filterfalse

import numpy as np

from l2q_crawl.arrays import Ints
from l2q_crawl.errors import InputError

MAX_LENGTH = 3
BITS = 21
MAX_TOKENS = (1 << BITS) - 1
_SHIFTS = BITS * np.arange(MAX_LENGTH)
_PADDING = ("",) * MAX_LENGTH

Query = tuple[str, ...]
Sentences = Sequence[Sequence[str]]


def unpack(keys: Ints) -> Ints:
    """One row of token numbers for each packed key."""
    rows: Ints = (keys[:, None] >> _SHIFTS) & MAX_TOKENS
    return rows


def distinct(values: Ints) -> Ints:
    """Sorted, without repeats. Sorting is several times faster here than `np.unique` is."""
    ordered: Ints = np.sort(values)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def distinct_pairs(first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """Sorted by their first numbers, and then by their second."""
    pairs = distinct(first << 32 | second)
    return pairs >> 32, pairs & 0xFFFFFFFF


class Vocabulary:
    """A growing list of tokens, by whose numbers queries are packed."""

    def __init__(self) -> None:
        self.tokens: list[str] = [""]
        self._numbers = {"": 0}

    def copy(self) -> Vocabulary:
        twin = Vocabulary()
        twin.tokens, twin._numbers = list(self.tokens), dict(self._numbers)
        return twin

    def pack(self, queries: Iterable[Query]) -> Ints:
        padded = [token for query in queries for token in (*query, *_PADDING)[:MAX_LENGTH]]
        rows = np.array(self._number(padded), np.int64).reshape(-1, MAX_LENGTH)
        keys: Ints = (rows << _SHIFTS).sum(axis=1)
        return keys

    def key(self, query: Query) -> int | None:
        """The packed query, if its tokens are known."""
        if not 0 < len(query) <= MAX_LENGTH or not all(map(self._numbers.__contains__, query)):
            return None
        return sum(self._numbers[token] << BITS * place for place, token in enumerate(query))

    def query(self, key: int) -> Query:
        numbers = [key >> shift & MAX_TOKENS for shift in range(0, BITS * MAX_LENGTH, BITS)]
        return tuple([self.tokens[number] for number in numbers if number])

    def windows(self, pages: Sequence[Sentences]) -> tuple[Ints, Ints]:
        """The pages' packed windows, and the bounds of each page's among them."""
        tokens: list[str] = []
        bounds = [0]
        for page in pages:
            for sentence in page:
                tokens += sentence
                tokens.append("")
            bounds.append(MAX_LENGTH * len(tokens))
        stream = np.array(self._number(tokens) + [0] * MAX_LENGTH, np.int64)
        stream[stream == 0] = -1  # a window that holds a sentence's end is negative
        windows = np.empty((len(tokens), MAX_LENGTH), np.int64)
        windows[:, 0] = stream[: len(tokens)]
        for last in range(1, MAX_LENGTH):
            windows[:, last] = (
                windows[:, last - 1] | stream[last : last - MAX_LENGTH] << BITS * last
            )
        inside = (windows.ravel() > 0).nonzero()[0]
        return windows.take(inside), inside.searchsorted(bounds)

    def _number(self, tokens: Sequence[str]) -> list[int]:
        numbers = self._numbers
        new = list(dict.fromkeys(filterfalse(numbers.__contains__, tokens)))
        numbers.update(zip(new, count(len(self.tokens))))
        self.tokens += new
        if len(self.tokens) > MAX_TOKENS:
            raise InputError(f"the pages hold over {MAX_TOKENS:,} distinct words; use fewer pages")
        return list(map(numbers.__getitem__, tokens))


class Candidates:
    """A growing list of distinct queries. A query keeps its number."""

    def __init__(self, vocabulary: Vocabulary | None = None, keys: Ints | None = None) -> None:
        self._vocabulary = vocabulary or Vocabulary()
        self.keys: Ints = np.empty(0, np.int64) if keys is None else keys

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, number: int) -> Query:
        return self._vocabulary.query(self.keys.item(number))

    @property
    def tokens(self) -> list[str]:
        return self._vocabulary.tokens

    def add_queries(self, queries: Iterable[Query]) -> Ints:
        """Add whole queries, and return their numbers."""
        return self._add(self._vocabulary.pack(queries))

    def add_pages(self, pages: Sequence[Sentences]) -> tuple[Ints, Ints]:
        """Add the pages' windows. Returns each distinct (page, query) pair, sorted by page."""
        keys, bounds = self._vocabulary.windows(pages)
        return distinct_pairs(np.arange(len(pages)).repeat(np.diff(bounds)), self._add(keys))

    def find(self, query: Query) -> int | None:
        """The query's number, if it is a candidate."""
        if (key := self._vocabulary.key(query)) is None:
            return None
        found = (self.keys == key).nonzero()[0]
        return int(found[0]) if len(found) else None

    def _add(self, keys: Ints) -> Ints:
        unique, inverse = np.unique(keys, return_inverse=True)
        numbers = np.full(len(unique), -1)
        if len(unique):
            places = unique[:-1].searchsorted(self.keys)
            known = (unique[places] == self.keys).nonzero()[0]
            numbers[places[known]] = known
        new = (numbers < 0).nonzero()[0]
        numbers[new] = np.arange(len(self), len(self) + len(new))
        self.keys = np.concatenate([self.keys, unique[new]])
        return numbers[inverse]
