"""Removing all that a store holds on an entity."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, column, inspect, select, table

from l2q_crawl.store.database import Database, StoreError
from l2q_crawl.store.records import EntityRecord, junk_key, private_prefix
from l2q_crawl.store.schema import (
    entities,
    findings,
    losses,
    pages,
    replies,
    rounds,
    sheet_files,
    sheet_rows,
)
from l2q_crawl.urls.canonical import canonical_url

_MOST_KEYS = 500  # in one statement
_REJECTED = ("namesake", "stranger")
_QUOTED = ("title", "snippet")  # the fields of a result that come from its page
_LATIN = "[a-zà-öø-ž]"
_ADDRESSES = select(pages.c.key, pages.c.url)


def remove_entity(connection: Connection, entity: EntityRecord) -> int:
    """Delete an entity's rows. Returns how many of its pages stay because others share them."""
    shared = _remove_pages(connection, entity)
    own_calls = select(rounds.c.call).where(rounds.c.entity_id == entity.id)
    other_calls = select(rounds.c.call).where(rounds.c.entity_id != entity.id)
    connection.execute(replies.delete().where(replies.c.call.in_(own_calls.except_(other_calls))))
    _remove_snippets(connection, entity)
    its_sheets = select(sheet_rows.c.sheet_id).where(sheet_rows.c.entity_id == entity.id)
    connection.execute(sheet_files.delete().where(sheet_files.c.sheet_id.in_(its_sheets)))
    # The layers above keep tables of their own. A server's other tables are other programs'.
    inspector = inspect(connection)
    for name in inspector.get_table_names():
        if name.startswith("l2q_") and any(
            each["name"] == "entity_id" for each in inspector.get_columns(name)
        ):
            rows = table(name, column("entity_id"))
            connection.execute(rows.delete().where(rows.c.entity_id == entity.id))
    connection.execute(entities.delete().where(entities.c.id == entity.id))
    return shared


def scrub(database: Database) -> None:
    """Rewrite a SQLite file, since deleted rows linger in its free pages and its log."""
    if not database.is_sqlite:
        return
    try:
        with database.transaction("rewrite") as connection:
            connection.exec_driver_sql("VACUUM")
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
                raise StoreError(f"another process is reading {database.name}")
    except StoreError as error:
        raise StoreError(
            f"the rows are deleted, but their bytes are still on the disk: {error}. When that is "
            "mended, run `VACUUM; PRAGMA wal_checkpoint(TRUNCATE);` on the file with sqlite3"
        ) from None


def _remove_pages(connection: Connection, entity: EntityRecord) -> int:
    # A page that another entity's harvest rejected is not that entity's.
    own = _page_keys(connection, findings.c.entity_id == entity.id)
    kept = _page_keys(
        connection, (findings.c.entity_id != entity.id) & findings.c.status.not_in(_REJECTED)
    )
    claimed = own | _page_keys(connection, findings.c.entity_id != entity.id)
    urls = {row.key: canonical_url(row.url) for row in connection.execute(_ADDRESSES)}
    own_urls = _listed(connection, rounds.c.entity_id == entity.id) | _at(urls, own)
    other_urls = _listed(connection, rounds.c.entity_id != entity.id) - _at(urls, own - kept)
    other_urls |= _at(urls, kept)
    doomed = (own - kept) | {key for key in urls if key.startswith(private_prefix(entity.id))}
    # No finding names the target of a redirect, or a page whose run was killed before its verdict.
    for key, url in urls.items():
        if key in claimed or url in other_urls:
            continue
        if url in own_urls or _names(connection, key, entity):
            doomed.add(key)
    _delete(connection, pages.c.key, doomed)
    _delete(connection, losses.c.key, doomed)
    return len(_at(urls, own & kept))


def _remove_snippets(connection: Connection, entity: EntityRecord) -> None:
    """Other entities' replies quote its pages, and results that were never read may name it."""
    accepted = findings.c.status.not_in(_REJECTED)
    own, kept = (
        set(map(canonical_url, connection.scalars(select(findings.c.url).where(whose, accepted))))
        for whose in (findings.c.entity_id == entity.id, findings.c.entity_id != entity.id)
    )

    def cleaned(result: dict[str, Any]) -> dict[str, Any]:
        text = [result.get(name, "") for name in _QUOTED]
        if not any(text) or (url := canonical_url(result["url"])) in kept:
            return result
        if url in own or _has_name(text, entity):
            return {name: value for name, value in result.items() if name not in _QUOTED}
        return result

    changed = {
        row.call: results
        for row in connection.execute(select(replies.c.call, replies.c.results))
        if (results := list(map(cleaned, row.results))) != row.results
    }
    for call, results in changed.items():
        connection.execute(replies.update().where(replies.c.call == call).values(results=results))


def _page_keys(connection: Connection, condition: ColumnElement[bool]) -> set[str]:
    """With the keys under which junk stands in for these pages."""
    keys = set(connection.scalars(select(findings.c.page_key).where(condition)))
    return keys | set(map(junk_key, keys))


def _listed(connection: Connection, condition: ColumnElement[bool]) -> set[str]:
    lists = connection.scalars(select(rounds.c.urls).where(condition))
    return set(map(canonical_url, {url for urls in lists for url in urls}))


def _at(urls: dict[str, str], keys: Iterable[str]) -> set[str]:
    return {urls[key] for key in keys if key in urls}


def _names(connection: Connection, key: str, entity: EntityRecord) -> bool:
    return _has_name(connection.scalar(select(pages.c.item).where(pages.c.key == key)), entity)


def _has_name(item: object, entity: EntityRecord) -> bool:
    # Bo Lind is not Bo Li. Only Latin letters count, as some scripts put no space between words.
    name = re.compile(f"(?<!{_LATIN}){re.escape(entity.name)}(?!{_LATIN})", re.IGNORECASE)
    return any(map(name.search, _texts(item)))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)


def _delete(connection: Connection, key: Column[Any], keys: Collection[str]) -> None:
    ordered = sorted(keys)
    for start in range(0, len(ordered), _MOST_KEYS):
        connection.execute(key.table.delete().where(key.in_(ordered[start : start + _MOST_KEYS])))
