"""The fielded index: documents of several types, and where each term occurs in them."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from l2q_crawl.index.entries import Entry
from l2q_crawl.index.inversion import Arrays, invert, term_hash
from l2q_crawl.index.names import EntityNames
from l2q_crawl.index.storage import map_arrays, write_arrays
from l2q_crawl.index.strings import Strings
from l2q_crawl.text.words import indexed_words, plain_spelling

__all__ = ["Collection", "Entry"]

Ids = NDArray[np.int32]
# In UTF-8, the first bytes of Latin letters beyond ASCII and of combining accents.
_LATIN_LEADS = [*range(0xC3, 0xCE), 0xE1]


class Collection:
    """An inverted index of documents that have types and fields.

    Make one with `build` or `open`. Each type's documents have consecutive ids.
    """

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self.urls, self.titles = self._strings("urls"), self._strings("titles")
        self.vocabulary = self._strings("terms")
        self.fields = tuple(self._strings("fields"))
        self.types = self._runs("types")
        # In words: a row for each document, and a column for each field.
        self.lengths: NDArray[np.int32] = arrays["lengths"].reshape(len(self), len(self.fields))
        self._entries = self._strings("entries")
        self._hashes = arrays["terms/hashes"]
        self._starts, self._ids = arrays["postings/starts"], arrays["postings/ids"]
        self._counts = arrays["postings/counts"].reshape(len(self._ids), len(self.fields))

    @classmethod
    def build(cls, entries: Iterable[Entry]) -> Collection:
        """Index the entries in memory. A URL that is listed twice for an entity counts once."""
        return cls(invert(entries))

    @classmethod
    def open(cls, folder: Path) -> Collection:
        """Map a saved index. Raises `ArtifactError` if it is missing, damaged or newer."""
        return cls(map_arrays(folder))

    def save(self, folder: Path) -> None:
        """Write to a new or empty folder, or atomically replace the index in it."""
        write_arrays(folder, self._arrays)

    def __reduce__(self) -> tuple[type[Collection], tuple[Arrays]]:
        return Collection, (self._arrays,)

    def __len__(self) -> int:
        return len(self.urls)

    def entry(self, id: int) -> Entry:
        """Return the document with this id. Raises `IndexError` if there is none."""
        return Entry.from_json(self._entries[id])

    def terms(self, text: str) -> list[str]:
        """The text's words, as the index holds them."""
        return indexed_words(text)

    def postings(self, term: str) -> tuple[Ids, NDArray[np.unsignedinteger[Any]]] | None:
        """The documents that hold the term, ascending, and its count in each of their fields."""
        if (number := self._number(term)) is None:
            return None
        start, stop = self._starts[number : number + 2].tolist()
        return self._ids[start:stop], self._counts[start:stop]

    def other_spellings(self, term: str) -> list[str]:
        """The terms that may be in the index and differ from this one only in accents."""
        plain = plain_spelling(term)
        return [each for each in (plain, *self._accented.get(plain, ())) if each != term]

    def occurrences(self, term: str) -> int:
        """Count a term in all fields of all documents."""
        number = self._number(term)
        return 0 if number is None else int(self._arrays["terms/totals"][number])

    def matching(self, entity: str = "", aspect: str = "") -> Ids | None:
        """The documents that pass both filters, ascending; None if neither is set."""
        ids = np.sort(self.of_entities(self.names.pages_of(entity))) if entity else None
        if aspect:
            run = self.aspects.get(aspect.casefold(), range(0))
            about: Ids = self._arrays["aspects/ids"][run.start : run.stop]
            return about if ids is None else np.intersect1d(ids, about, assume_unique=True)
        return ids

    @cached_property
    def aspects(self) -> dict[str, range]:
        """Each aspect, case-folded, with a run as long as it has documents."""
        return self._runs("aspects")

    @cached_property
    def entities(self) -> dict[str, range]:
        """Each entity's run for `of_entities`. Documents without an entity are under ""."""
        return self._runs("entities")

    @cached_property
    def names(self) -> EntityNames:
        return EntityNames({name: run for name, run in self.entities.items() if name})

    def of_entities(self, run: range) -> Ids:
        """The ids in a run of `entities` or `names`, by entity and then by a hash of the URL."""
        return self._arrays["entities/ids"][run.start : run.stop]

    @cached_property
    def _accented(self) -> dict[str, list[str]]:
        """The terms with accents, by their plain spelling. Only Latin ones are decoded."""
        utf8, starts = self.vocabulary.utf8, self.vocabulary.starts
        places = np.flatnonzero(np.isin(utf8, _LATIN_LEADS))
        numbers = np.unique(starts.searchsorted(places, side="right") - 1)
        terms = [self.vocabulary[number] for number in numbers.tolist()]
        accented: dict[str, list[str]] = {}
        for term in terms:
            if (plain := plain_spelling(term)) != term:
                accented.setdefault(plain, []).append(term)
        return accented

    def _number(self, term: str) -> int | None:
        wanted = np.uint32(term_hash(term))
        number = int(self._hashes.searchsorted(wanted))
        while number < len(self._hashes) and self._hashes[number] == wanted:
            if self.vocabulary[number] == term:
                return number
            number += 1
        return None

    def _strings(self, name: str) -> Strings:
        return Strings(self._arrays[f"{name}/utf8"], self._arrays[f"{name}/starts"])

    def _runs(self, name: str) -> dict[str, range]:
        runs = (range(*pair) for pair in pairwise(self._arrays[f"{name}/bounds"].tolist()))
        return dict(zip(self._strings(name), runs, strict=True))
