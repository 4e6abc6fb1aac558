"""Mentions that were found before, since a sheet's run asks for each page's up to three times."""

import pickle
import sqlite3
import weakref
import zlib
from contextlib import suppress
from functools import cached_property
from hashlib import blake2b
from itertools import starmap
from typing import Any

from l2q_crawl.answers.mentions import Evidence, Mention
from l2q_crawl.answers.values.base import Value
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity

MOST_BYTES = 2**30
_BLOCK = 4096  # bytes


class MentionCache:
    """Lists of mentions in a temporary file, which only this process can open.

    It takes a few megabytes of memory, however much it holds. What does not fit into the file,
    or on the disk, is not kept.
    """

    def __init__(self, most_bytes: int = MOST_BYTES) -> None:
        self._most_bytes = most_bytes

    def get(self, key: bytes) -> list[Mention] | None:
        """Each call gives new objects, so that the caller may score them."""
        with suppress(sqlite3.Error):
            for [packed] in self._file.execute("SELECT packed FROM mentions WHERE key = ?", [key]):
                return list(starmap(_mention, pickle.loads(zlib.decompress(packed))))
        return None

    def put(self, key: bytes, mentions: list[Mention]) -> None:
        packed = zlib.compress(pickle.dumps(list(map(_plain, mentions))), 1)
        with suppress(sqlite3.Error):
            self._file.execute("INSERT INTO mentions VALUES (?, ?)", [key, packed])

    @cached_property
    def _file(self) -> sqlite3.Connection:
        # SQLite deletes a database without a name, even if the process is killed.
        file = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        weakref.finalize(self, file.close)
        file.execute(f"PRAGMA page_size = {_BLOCK}")
        file.execute(f"PRAGMA max_page_count = {self._most_bytes // _BLOCK}")
        file.execute("CREATE TABLE mentions (key BLOB PRIMARY KEY, packed BLOB)")
        return file


def _plain(m: Mention) -> tuple[Any, ...]:
    """Tuples pickle several times as fast as instances of classes."""
    parts = m.url, m.quote, m.paragraph, m.label, m.features, m.layout, m.odds
    return tuple(m.value), tuple(m.evidence), parts


def _mention(value: tuple[Any, ...], evidence: tuple[float, ...], parts: Any) -> Mention:
    url, quote, paragraph, label, *rest = parts
    return Mention(Value(*value), url, quote, paragraph, label, Evidence(*evidence), *rest)


def page_key(entity: Entity, url: str, page: Document) -> bytes:
    """Stands for all that the extractor reads of an entity and its page."""
    paragraphs = [(p.text, p.heading, p.cells, p.main, p.breaks) for p in page.paragraphs]
    named = entity.name, entity.aliases, entity.website
    return key_of(named, url, page.origin.own_site, page.title, paragraphs, page.metadata)


def key_of(*parts: object) -> bytes:
    return blake2b(repr(parts).encode(), digest_size=16).digest()
