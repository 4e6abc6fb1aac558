"""An Excel workbook: sheets with a row for each entity, for each item and for each fact."""

import math
import re
from collections.abc import Callable, Iterable
from itertools import islice
from typing import IO, Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from l2q_crawl.errors import ConfigError
from l2q_crawl.profiles.facts import Profile
from l2q_crawl.reports.fact_rows import FACT_FIELDS, FIELD_PREFIX, fact_rows, field_cells
from l2q_crawl.reports.results import EntityResult
from l2q_crawl.reports.rows import (
    ASPECT_ENDINGS,
    ENTITY_FIELDS,
    PAGE_FIELDS,
    Table,
    entity_row,
    flat,
    page_rows,
)
from l2q_crawl.store.records import EntityRecord

# Excel's limits.
MOST_ROWS = 1_048_576
_MOST_COLUMNS = 16_384
_MOST_CHARACTERS = 32_767  # in UTF-16
_LARGEST_EXACT = 10**15

_ILLEGAL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LIKE_AN_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")  # Excel reads _x0041_ as A
_WIDE = (
    *("entity", "url", "title", "paragraphs", "query", "value", "quote"),
    *("linked_from", "losses", "best passage", "best page"),
)


def write_workbook(
    results: Iterable[EntityResult], file: IO[bytes], profile_of: Callable[[EntityRecord], Profile]
) -> tuple[int, int, int]:
    """Returns the number of entities, of items and of facts."""
    with Table(ENTITY_FIELDS) as entities, Table(PAGE_FIELDS) as pages, Table(FACT_FIELDS) as facts:
        for result in results:
            profile = profile_of(result.entity)
            entities.extend([entity_row(result, field_cells(profile))])
            facts.extend(fact_rows(profile))
            items = ((name, item) for name, found in result.aspects.items() for item in found.items)
            pages.extend(page_rows(result.entity, items))
        # The user's columns come first, also if the first entity has none.
        in_order = sorted(
            entities.fields, key=lambda n: (n.endswith(ASPECT_ENDINGS), n.startswith(FIELD_PREFIX))
        )
        entities.fields = dict.fromkeys(in_order)
        if (columns := max(len(entities.fields), len(pages.fields))) > _MOST_COLUMNS:
            raise ConfigError(f"{columns:,} columns are more than Excel takes; export CSV instead")
        workbook = Workbook(write_only=True)
        _add_sheets(workbook, "Entities", entities)
        _add_sheets(workbook, "Pages", pages)
        if facts.rows:
            _add_sheets(workbook, "Facts", facts)
        workbook.save(file)
        return entities.rows, pages.rows, facts.rows


def _add_sheets(workbook: Any, title: str, table: Table) -> None:
    """Rows that do not fit go on in a further sheet."""
    rows, room = iter(table), MOST_ROWS - 1
    for number, start in enumerate(range(0, max(table.rows, 1), room), 1):
        sheet = workbook.create_sheet(title if number == 1 else f"{title} {number}")
        sheet.freeze_panes = "B2"
        header = []
        for column, name in enumerate(table.fields, 1):
            width = 40 if name.endswith(_WIDE) else min(max(len(name) + 4, 14), 40)
            sheet.column_dimensions[get_column_letter(column)].width = width
            header.append(_text_cell(sheet, name))
            header[-1].font = Font(bold=True)
        last_row = min(table.rows - start, room) + 1
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{last_row}"
        sheet.append(header)
        for row in islice(rows, room):
            sheet.append([_cell(sheet, flat(name, row.get(name))) for name in table.fields])
        sheet.close()


def _cell(sheet: Any, value: Any) -> Any:
    if value is None or value == "":
        return None
    if isinstance(value, int) and abs(value) < _LARGEST_EXACT:
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    return _text_cell(sheet, str(value))


def _text_cell(sheet: Any, text: str) -> Any:
    set_text(cell := WriteOnlyCell(sheet), text)
    return cell


def storable(text: str) -> str:
    """The text as a workbook can hold it."""
    text = _LIKE_AN_ESCAPE.sub("_x005F_", _ILLEGAL.sub(" ", text))
    if len(units := text.encode("utf-16-le")) > 2 * _MOST_CHARACTERS:
        text = units[: 2 * (_MOST_CHARACTERS - 1)].decode("utf-16-le", "ignore") + "…"
    return text


def set_text(cell: Any, text: str) -> None:
    cell.value = text = storable(text)
    cell.data_type = "s"  # or "=1+1" would be a formula, and "#N/A" an error
    if text.lstrip().startswith(("=", "+", "-", "@")):
        cell.quotePrefix = True  # so it stays text when somebody edits it
