"""Templates (Definition 1): queries in which any of the words may be replaced by its type."""

from array import array
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from l2q_crawl.arrays import Ints
from l2q_crawl.querying.candidates import BITS, MAX_LENGTH, MAX_TOKENS, unpack
from l2q_crawl.querying.lexicon import Lexicon
from l2q_crawl.querying.lookup import KeyTable

_REMEMBERED_TOKENS = 100_000


class UnitTable:
    """For each token of a `Candidates`, the units that can stand for it: itself and its types."""

    def __init__(self, lexicon: Lexicon, numbers: Mapping[str, int]) -> None:
        self.lexicon, self._numbers = lexicon, numbers
        self._rows: dict[str, bytes] = {}  # packed, as bytes join fast. Copies share them.
        self._units: Ints = np.zeros(1, np.int64)  # padding stands for padding
        self._counts: Ints = np.ones(1, np.int64)
        self._ends = self._counts

    def __len__(self) -> int:
        return len(self._counts)

    def extend(self, tokens: Iterable[str]) -> None:
        rows = [self._rows.get(token) or self._row(token) for token in tokens]
        counts = np.fromiter(map(len, rows), np.int64, len(rows)) // self._units.itemsize
        self._units = np.concatenate([self._units, np.frombuffer(b"".join(rows), np.int64)])
        self._counts = np.concatenate([self._counts, counts])
        self._ends = np.concatenate([self._ends, self._ends[-1] + counts.cumsum()])

    def abstract(self, queries: Ints) -> tuple[Ints, Ints]:
        """Every template of the packed queries: (the query's position, the packed template)."""
        rows, keys = np.arange(len(queries)), np.zeros(len(queries), np.int64)
        for shift in range(0, BITS * MAX_LENGTH, BITS):
            token = (queries >> shift & MAX_TOKENS)[rows]
            counts = self._counts[token]
            parent = np.arange(len(rows)).repeat(counts)
            slots = (self._ends[token] - counts.cumsum())[parent] + np.arange(len(parent))
            rows, keys = rows[parent], keys[parent] | self._units[slots] << shift
        return rows, keys

    def _row(self, token: str) -> bytes:
        units = (token, *self.lexicon.types_of(token))
        row = array("q", [self._numbers[unit] for unit in units if unit in self._numbers]).tobytes()
        if len(self._rows) < _REMEMBERED_TOKENS:
            self._rows[token] = row
        return row


@dataclass(frozen=True)
class Templates:
    """The templates that a domain knows, packed like queries and sorted."""

    units: list[str]  # the first is the padding
    keys: Ints

    def __len__(self) -> int:
        return len(self.keys)

    def text(self, number: int) -> str:
        return " ".join(self.units[u] for u in unpack(self.keys[number : number + 1])[0] if u)

    def unit_table(self, lexicon: Lexicon) -> UnitTable:
        """An empty table. Those of one lexicon share what they have looked up."""
        if not any(table.lexicon is lexicon for table in self._empty_tables):
            self._empty_tables.append(UnitTable(lexicon, self._unit_numbers))
        return copy(next(table for table in self._empty_tables if table.lexicon is lexicon))

    def match(self, table: UnitTable, queries: Ints) -> tuple[Ints, Ints]:
        """Which known templates abstract which of the packed queries: (position, template)."""
        rows, keys = table.abstract(queries)
        known, templates = self._key_table.find(keys)
        return rows[known], templates

    @cached_property
    def _empty_tables(self) -> list[UnitTable]:
        return []

    @cached_property
    def _key_table(self) -> KeyTable:
        return KeyTable(self.keys)

    @cached_property
    def _unit_numbers(self) -> dict[str, int]:
        return {unit: number for number, unit in enumerate(self.units)}
