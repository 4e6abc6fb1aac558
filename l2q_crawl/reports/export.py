"""A store's results in the formats of other programs. Memory does not grow with the store."""

import codecs
import csv
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import IO

from l2q_crawl.errors import ConfigError
from l2q_crawl.reports.items import relevance_of, without_reported
from l2q_crawl.reports.rows import PAGE_FIELDS, Row, Table, flat, json_line, page_rows
from l2q_crawl.store.records import ItemRecord
from l2q_crawl.store.store import Store
from l2q_crawl.text.spreadsheets import escape_cell


def export(store: Store, format_: str, file: IO[bytes]) -> int:
    """Write one of `FORMATS`, and return the number of items."""
    if format_ not in FORMATS:
        raise ConfigError(f"unknown format {format_!r}: choose {', '.join(FORMATS)}")
    return FORMATS[format_](store, file)


def _rows(store: Store) -> Iterator[Row]:
    for entity in store.entities():
        records = without_reported(store, entity.id, store.read(ItemRecord, entity_id=entity.id))
        records.sort(key=lambda record: (record.aspect, -relevance_of(record.item)))
        yield from page_rows(entity, ((record.aspect, record.item) for record in records))


def _write_json_lines(store: Store, file: IO[bytes]) -> int:
    count = 0
    for row in _rows(store):
        file.write(json_line(row))
        count += 1
    return count


def _write_csv(store: Store, file: IO[bytes]) -> int:
    writer = csv.writer(codecs.getwriter("utf-8")(file))
    with Table(PAGE_FIELDS) as table:
        table.extend(_rows(store))
        writer.writerow(map(escape_cell, table.fields))
        for row in table:
            cells = (flat(name, row.get(name)) for name in table.fields)
            writer.writerow(escape_cell(c) if isinstance(c, str) else c for c in cells)
        return table.rows


def _write_parquet(store: Store, file: IO[bytes]) -> int:
    if not find_spec("pyarrow"):
        raise ConfigError("Parquet needs pyarrow: pip install 'l2q-crawl[parquet]'")
    from l2q_crawl.reports.parquet import write_parquet

    with Table(PAGE_FIELDS) as table:
        table.extend(_rows(store))
        write_parquet(table, file)
        return table.rows


def _write_workbook(store: Store, file: IO[bytes]) -> int:
    from l2q_crawl.reports.workbook import write_workbook

    return write_workbook(store, file)


FORMATS: dict[str, Callable[[Store, IO[bytes]], int]] = {
    "jsonl": _write_json_lines,
    "csv": _write_csv,
    "parquet": _write_parquet,
    "xlsx": _write_workbook,
}
