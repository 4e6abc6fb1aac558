"""The entities' names in memory, since SQL can neither sort nor match them without accents."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import OSA

from l2q_crawl.store.records import EntityRecord
from l2q_crawl.store.store import Store
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.words import fold, unaccented

_MOST_SUGGESTIONS = 3
_LETTERS_PER_SLIP, _MOST_SLIPS = 4, 2


@dataclass(frozen=True, slots=True)
class Suggestion:
    name: str
    context: str = ""
    entity_id: str | None = None  # None if it has no profile, as a peer or a name in an index


class NameIndex:
    """`listed` has further names to suggest."""

    def __init__(self, store: Store, listed: Iterable[str] = ()) -> None:
        self._store, records = store, list(store.entities(peers=True))
        self._lines = sorted((_plain(f"{r.name} {r.context}"), r.id) for r in records if not r.peer)
        self._bearers = defaultdict[str, list[Suggestion]](list)
        self._aliases = {fold(alias) for record in records for alias in record.aliases}
        for r in sorted(records, key=lambda record: record.peer):
            self._bearers[_plain(r.name)].append(
                Suggestion(r.name, r.context, None if r.peer else r.id)
            )
        for name in listed:
            self._bearers.setdefault(_plain(name), [Suggestion(name)])

    def closest(self, typed: str) -> list[Suggestion]:
        """Names within a slip or two of it, the nearest first. Another number is no slip."""
        wanted = _plain(typed)
        slips = min(len(wanted) // _LETTERS_PER_SLIP, _MOST_SLIPS)
        near = process.extract(
            wanted, list(self._bearers), scorer=OSA.distance, score_cutoff=slips, limit=None
        )
        names = (name for name, _, _ in near if _numbers(name) == _numbers(wanted))
        return [each for name in names for each in self._bearers[name]][:_MOST_SUGGESTIONS]

    def suggestions(self, typed: str) -> list[Suggestion]:
        """The closest names, unless it is a known name or alias itself."""
        closest = self.closest(typed)
        return [] if fold(typed) in {*self._aliases, *(fold(c.name) for c in closest)} else closest

    def matching(self, typed: str) -> list[str]:
        """The ids of those whose name or context holds it, in the order of their names."""
        wanted = _plain(typed)
        return [id for line, id in self._lines if wanted in line]

    def as_stored(self, name: str, context: str) -> Entity:
        """The store's spelling, if only case differs: "kenya" must not pay for Kenya again."""
        wanted = _plain(f"{name} {context}")
        alike = self._store.get(EntityRecord, [id for line, id in self._lines if line == wanted])
        folded = fold(name), fold(context)
        same = [r for r in alike.values() if (fold(r.name), fold(r.context)) == folded]
        if not same:
            return Entity(name, context)
        return max(same, key=lambda r: (r.name, r.context) == (name, context)).as_entity()


def _plain(text: str) -> str:
    return " ".join(unaccented(fold(text)).split())


def _numbers(text: str) -> list[str]:
    return re.findall(r"\d+", text)
