"""From entries to the flat arrays of a fielded index."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import count
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from l2q_crawl.errors import InputError
from l2q_crawl.index.entries import Entry
from l2q_crawl.index.names import name_key
from l2q_crawl.index.strings import Strings
from l2q_crawl.text.words import indexed_words

Arrays = dict[str, NDArray[Any]]


def term_hash(term: str) -> int:
    return crc32(term.encode())


def invert(entries: Iterable[Entry]) -> Arrays:
    """Documents are numbered by type, then by entity, then by a hash of the URL.

    Ties rank in this order. That of a corpus, or of its URLs, often follows the aspects.
    """
    by_entity = _distinct(entries)
    order = sorted(range(len(by_entity)), key=lambda place: by_entity[place].type)
    ordered = [by_entity[place] for place in order]
    types: dict[str, list[int]] = defaultdict(list)
    aspects: dict[str, list[int]] = defaultdict(list)
    entities: dict[str, list[int]] = defaultdict(list)
    for id, entry in enumerate(ordered):
        types[entry.type].append(id)
        for aspect in sorted({aspect.casefold() for aspect in entry.aspects}):
            aspects[aspect].append(id)
    for entry, id in zip(by_entity, np.argsort(order).tolist(), strict=True):
        entities[entry.entity].append(id)
    fields = sorted({name for entry in ordered for name in entry.fields})
    return {
        **_strings("fields", fields),
        **_groups("types", types),
        **_groups("entities", entities),
        **_groups("aspects", aspects),
        **_postings(ordered, fields),
        **_strings("urls", (entry.url for entry in ordered)),
        **_strings("titles", (entry.title for entry in ordered)),
        **_strings("entries", (entry.to_json() for entry in ordered)),
    }


def _distinct(entries: Iterable[Entry]) -> list[Entry]:
    distinct: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        key = entry.entity, entry.url
        first = distinct.setdefault(key, entry)
        if first.fields != entry.fields:
            owner = f" for {entry.entity}" if entry.entity else ""
            raise InputError(
                f"{entry.url} is listed twice{owner}, with different content; "
                "give each page a URL of its own"
            )
        if first.aspects != entry.aspects:
            distinct[key] = replace(first, aspects=frozenset({*first.aspects, *entry.aspects}))
    keys = {entity: name_key(entity) for entity in {entity for entity, _ in distinct}}
    return sorted(
        distinct.values(),
        key=lambda entry: (keys[entry.entity], entry.entity, blake2b(entry.url.encode()).digest()),
    )


def _postings(entries: Sequence[Entry], fields: Sequence[str]) -> Arrays:
    """Terms are in the order of their hashes, so that a lookup is one binary search."""
    from scipy import sparse  # slow to import, and searching does without it

    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    tokens, bounds = array("i"), array("q", [0])
    for entry in entries:
        for name in fields:
            if text := entry.fields.get(name):
                tokens.extend(map(numbers.__getitem__, indexed_words(text)))
            bounds.append(len(tokens))
    terms = list(numbers)
    hashes = np.fromiter(map(term_hash, terms), np.uint32, len(terms))
    by_hash = np.argsort(hashes, kind="stable")
    columns = np.argsort(by_hash).astype(np.int32)[np.asarray(tokens)]
    # A row for each field of each document, and a column for each term.
    matrix = sparse.csr_array(
        (np.ones(len(tokens), np.int32), columns, np.asarray(bounds)),
        shape=(len(bounds) - 1, len(terms)),
    ).tocsc()
    matrix.sum_duplicates()
    ids, field_numbers = np.divmod(matrix.indices, max(len(fields), 1))
    opens_posting = np.diff(ids, prepend=-1) != 0
    opens_posting[matrix.indptr[:-1]] = True
    postings = np.concatenate([[0], np.cumsum(opens_posting)])
    width = np.uint16 if matrix.data.max(initial=0) < 2**16 else np.uint32
    counts = np.zeros((postings[-1], len(fields)), width)
    counts[postings[1:] - 1, field_numbers] = matrix.data
    return {
        "lengths": np.diff(bounds).astype(np.int32),
        "terms/hashes": hashes[by_hash],
        "terms/totals": np.asarray(matrix.sum(axis=0, dtype=np.int64)),
        **_strings("terms", (terms[number] for number in by_hash.tolist())),
        "postings/starts": postings[matrix.indptr].astype(np.int64),
        "postings/ids": ids[opens_posting].astype(np.int32),
        "postings/counts": counts.ravel(),
    }


def _groups(name: str, groups: Mapping[str, list[int]]) -> Arrays:
    return {
        **_strings(name, groups),
        f"{name}/bounds": np.cumsum([0, *map(len, groups.values())], dtype=np.int64),
        f"{name}/ids": np.array([id for ids in groups.values() for id in ids], np.int32),
    }


def _strings(name: str, strings: Iterable[str]) -> Arrays:
    packed = Strings.pack(strings)
    return {f"{name}/utf8": packed.utf8, f"{name}/starts": packed.starts}
