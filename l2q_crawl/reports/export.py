"""A store's results in the formats of other programs. Memory does not grow with the store."""

import codecs
import csv
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from typing import IO

from l2q_crawl.answers.questions import Question
from l2q_crawl.errors import ConfigError
from l2q_crawl.inputs.cells import escape_cell
from l2q_crawl.profiles.stored_items import relevance_of, without_reported
from l2q_crawl.reports.fact_rows import FACT_FIELDS, fact_rows, field_cells, fields_of
from l2q_crawl.reports.results import results_of
from l2q_crawl.reports.rows import (
    ENTITY_FIELDS,
    PAGE_FIELDS,
    Row,
    Table,
    entity_row,
    flat,
    json_line,
    page_rows,
)
from l2q_crawl.store.denied_sites import allowed_pages
from l2q_crawl.store.records import EntityRecord
from l2q_crawl.store.store import Store


def export(
    store: Store,
    format_: str,
    file: IO[bytes],
    *,
    entities: bool = False,
    facts: bool = False,
    kind: str = "",
    questions: Sequence[Question] = (),
    only: Container[str] | None = None,
    spreadsheet: bool = False,
) -> int:
    """Write a store's results in a format that other programs read.

    Parameters
    ----------
    store : Store
        The store to read.
    format_ : {"jsonl", "csv", "parquet", "xlsx"}
        The format to write.
    file : binary file
        Where to write it.
    entities : bool, default=False
        Whether to write a row for each entity instead of each item. A workbook has both.
    facts : bool, default=False
        Whether to write a row for each fact of the profiles' fields. A workbook has these too.
    kind, questions : optional
        What the profiles ask, as for `build_profile`.
    only : container of str, optional
        The ids of the entities to write. By default, all are written.
    spreadsheet : bool, default=False
        Whether a CSV file is for a spreadsheet. It then starts with a byte-order mark, without
        which Excel misreads UTF-8, and has a row for an entity without items too.

    Returns
    -------
    int
        The number of items, or else of the entities or facts that were asked for.
    """
    if format_ not in FORMATS:
        raise ConfigError(f"unknown format {format_!r}: choose {', '.join(FORMATS)}")
    profile_of = partial(fields_of, store, kind=kind, questions=questions)
    chosen = (entity for entity in store.entities() if only is None or entity.id in only)
    results = (results_of(store, entity) for entity in chosen)
    if spreadsheet := spreadsheet and format_ == "csv":
        file.write(codecs.BOM_UTF8)
    if format_ == "xlsx":
        from l2q_crawl.reports.workbook import write_workbook

        entity_count, item_count, fact_count = write_workbook(results, file, profile_of)
        return entity_count if entities else fact_count if facts else item_count
    if entities:
        rows = (entity_row(r, field_cells(profile_of(r.entity))) for r in results)
        return _WRITERS[format_](ENTITY_FIELDS, rows, file)
    if facts:
        rows = (row for entity in chosen for row in fact_rows(profile_of(entity)))
        return _WRITERS[format_](FACT_FIELDS, rows, file)
    return _WRITERS[format_](PAGE_FIELDS, _rows(store, chosen, spreadsheet), file)


def usable_formats() -> list[str]:
    """The formats that can be written with what is installed."""
    return [name for name in FORMATS if name != "parquet" or find_spec("pyarrow")]


def _rows(store: Store, entities: Iterable[EntityRecord], with_empty: bool) -> Iterator[Row]:
    for entity in entities:
        records = without_reported(store, entity.id, allowed_pages(store, entity.id)[1])
        records.sort(key=lambda record: (record.aspect, -relevance_of(record.item)))
        items = [(record.aspect, record.item) for record in records]
        yield from page_rows(entity, [("", {})] if with_empty and not items else items)


def _write_json_lines(_: Sequence[str], rows: Iterator[Row], file: IO[bytes]) -> int:
    count = 0
    for row in rows:
        file.write(json_line(row))
        count += 1
    return count


def _write_csv(first_fields: Sequence[str], rows: Iterator[Row], file: IO[bytes]) -> int:
    writer = csv.writer(codecs.getwriter("utf-8")(file))
    with Table(first_fields) as table:
        table.extend(rows)
        writer.writerow(map(escape_cell, table.fields))
        for row in table:
            cells = (flat(name, row.get(name)) for name in table.fields)
            writer.writerow(escape_cell(c) if isinstance(c, str) else c for c in cells)
        return table.rows


def _write_parquet(first_fields: Sequence[str], rows: Iterator[Row], file: IO[bytes]) -> int:
    if "parquet" not in usable_formats():
        raise ConfigError("Parquet needs pyarrow: pip install 'l2q-crawl[parquet]'")
    from l2q_crawl.reports.parquet import write_parquet

    with Table(first_fields) as table:
        table.extend(rows)
        write_parquet(table, file)
        return table.rows


_WRITERS: dict[str, Callable[[Sequence[str], Iterator[Row], IO[bytes]], int]] = {
    "jsonl": _write_json_lines,
    "csv": _write_csv,
    "parquet": _write_parquet,
}
FORMATS = (*_WRITERS, "xlsx")
