"""Reading and writing a store's records."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from sqlalchemy import Executable, bindparam, select, tuple_

from l2q_crawl.store import schema
from l2q_crawl.store.database import Database
from l2q_crawl.store.entity_ids import find_entity_ids
from l2q_crawl.store.records import (
    EntityRecord,
    FindingRecord,
    Record,
    RoundRecord,
    address_of,
)
from l2q_crawl.text.entities import Entity

_R = TypeVar("_R", bound=Record)
_MOST_KEYS = 500  # in one statement
_LATEST_SETTINGS = select(schema.runs.c.settings).order_by(schema.runs.c.started_at.desc()).limit(1)


class Store:
    """The database that holds the calls, pages and results of all runs.

    No transaction outlasts a method, so several processes can share a store. Use it as a context
    manager, or call `close`.

    Parameters
    ----------
    location : str or Path
        A SQLite file, or the URL of a PostgreSQL database.
    create : bool, default=False
        Whether to create the store if it does not exist.
    deny_sites : iterable of str, default=()
        Sites whose pages are left out of exports, reports and profiles, beside those that the
        latest run denied.

    Raises
    ------
    StoreError
        From the constructor or any method, if the store cannot be opened, read or written.
    """

    def __init__(
        self, location: str | Path, *, create: bool = False, deny_sites: Iterable[str] = ()
    ) -> None:
        self._deny_sites = tuple(deny_sites)
        self._database = Database(location, create=create)
        self.name = self._database.name

    @property
    def database(self) -> Database:
        """The underlying database, for work other than reading and writing records."""
        return self._database

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def write(self, records: Iterable[Record], remove: Iterable[Record] = ()) -> None:
        """Remove and write records in one transaction. A record replaces the one with its key."""
        record: Any
        batches: defaultdict[Executable, list[dict[str, Any]]] = defaultdict(list)
        for record in remove:
            keys = schema.TABLES[type(record)].primary_key.columns.keys()
            batches[_removal(record.__class__)].append({key: getattr(record, key) for key in keys})
        for record in records if self._database.is_sqlite else sorted(records, key=_lock_order):
            row = {name: getattr(record, name) for name in record.__match_args__}
            if isinstance(record, EntityRecord):
                row["folded"] = record.folded
            batches[_insertion(record.__class__, self._database.is_sqlite)].append(row)
        with self._database.transaction("write to") as connection:
            for statement, rows in batches.items():
                connection.execute(statement, rows)

    def read(self, kind: type[_R], **equal: object) -> list[_R]:
        """Return the records of a class whose fields have the given values.

        For example, `store.read(ItemRecord, entity_id=entity.id, aspect="crime")`. Rounds come in
        the order of their replies.
        """
        with self._database.transaction("read") as connection:
            rows = connection.execute(_selection(cast(Any, kind), *equal), equal)
            return [kind(*row) for row in rows]

    def get(self, kind: type[_R], keys: Collection[str]) -> dict[str, _R]:
        """Those records that exist, by the key in their first field."""
        wanted, found = list(keys), {}
        for start in range(0, len(wanted), _MOST_KEYS):
            some = wanted[start : start + _MOST_KEYS]
            size = 1 << (len(some) - 1).bit_length()  # so that a few statements serve all lengths
            values = {f"key{n}": key for n, key in zip(range(size), cycle(some))}
            with self._database.transaction("read") as connection:
                rows = connection.execute(_lookup(cast(Any, kind), size), values)
                found.update({row[0]: kind(*row) for row in rows})
        return found

    def entity_ids(self, entities: Iterable[Entity]) -> dict[Entity, str]:
        """The id under which each is stored or will be, whatever its case, spacing or form."""
        with self._database.transaction("read") as connection:
            return find_entity_ids(connection, entities)

    def entities(self, *, peers: bool = False) -> Iterator[EntityRecord]:
        """Yield the user's entities, ordered by name. `peers` adds those of `l2q learn`."""
        order = schema.entities.c.name, schema.entities.c.id
        chosen = [] if peers else [~schema.entities.c.peer]
        statement = first = _select(EntityRecord).where(*chosen).order_by(*order).limit(_MOST_KEYS)
        while True:
            with self._database.transaction("read") as connection:
                batch = [EntityRecord(*row) for row in connection.execute(statement)]
            if not batch:
                return
            yield from batch
            statement = first.where(tuple_(*order) > (batch[-1].name, batch[-1].id))

    def denied_sites(self) -> list[str]:
        with self._database.transaction("read") as connection:
            settings = connection.scalar(_LATEST_SETTINGS) or {}
        return [*self._deny_sites, *settings.get("deny_sites", ())]

    def final_urls(self, page_keys: Collection[str]) -> dict[str, str]:
        """The URLs of the stored pages after redirects, without the cost of reading them."""
        wanted, found, pages = list(page_keys), {}, schema.pages.c
        for start in range(0, len(wanted), _MOST_KEYS):
            condition = pages.key.in_(wanted[start : start + _MOST_KEYS])
            with self._database.transaction("read") as connection:
                rows = connection.execute(select(pages.key, pages.url).where(condition))
                found.update({row.key: row.url for row in rows})
        return found

    def queries_by_page(self, entity_id: str) -> dict[str, list[str]]:
        """For the URL of each of an entity's pages, the queries that listed it or a copy of it.

        A page that a link led to also has those of the page with that link. If its links start at
        the entity's given website, it may have none.
        """
        originals = {
            finding.address: finding.detail if finding.status == "copy" else finding.url
            for finding in self.read(FindingRecord, entity_id=entity_id)
        }
        queries: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for round_ in self.read(RoundRecord, entity_id=entity_id):
            found = {} if round_.is_link else {round_.query: None}
            if source := round_.source:
                found = queries.get(originals.get(address_of(source), source), {})
            for url in round_.taken:
                queries[originals.get(address_of(url), url)].update(found)
        return {url: list(found) for url, found in queries.items()}


def _lock_order(record: Any) -> tuple[Any, ...]:
    """Writers that lock shared rows in the same order cannot deadlock. Rounds keep theirs."""
    table = schema.TABLES[type(record)]
    return table.name, *(getattr(record, key.name, "") for key in table.primary_key)


# Building a statement takes longer than running it.


def _select(kind: Any) -> Any:
    return select(*(schema.TABLES[kind].c[name] for name in kind.__match_args__))


@cache
def _selection(kind: Any, *names: str) -> Any:
    table = schema.TABLES[kind]
    conditions = (table.c[name] == bindparam(name) for name in names)
    return _select(kind).where(*conditions).order_by(*table.primary_key)


@cache
def _lookup(kind: Any, size: int) -> Any:
    key = schema.TABLES[kind].c[kind.__match_args__[0]]
    return _select(kind).where(key.in_([bindparam(f"key{n}", type_=key.type) for n in range(size)]))


@cache
def _removal(kind: Any) -> Any:
    table = schema.TABLES[kind]
    return table.delete().where(*(key == bindparam(key.name) for key in table.primary_key))


@cache
def _insertion(kind: Any, is_sqlite: bool) -> Any:
    table = schema.TABLES[kind]
    if kind is RoundRecord:
        return table.insert()
    if is_sqlite:
        from sqlalchemy.dialects.sqlite import insert
    else:
        from sqlalchemy.dialects.postgresql import insert  # type: ignore[assignment]
    statement = insert(table)
    values = {c.name: statement.excluded[c.name] for c in table.columns if not c.primary_key}
    return statement.on_conflict_do_update(index_elements=table.primary_key, set_=values)
