"""What a worksheet says beyond its cells' values: formats, formulas, comments and lists."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl.utils import range_boundaries, range_to_tuple

from l2q_crawl.inputs.tables import Table, cell_text, read_bytes, reading_workbook
from l2q_crawl.inputs.workbook_files import (
    Place,
    formula_cells,
    load_book,
    parse_part,
    place_of,
    worksheet_parts,
)

_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]|;.*')  # and the formats of negatives and text


@dataclass(frozen=True, slots=True)
class Area:
    rows: range
    columns: range

    @classmethod
    def of(cls, reference: str, table: Table) -> "Area":
        """From a reference such as `B2:C9` or `B:B`. It ends where the table does."""
        left, top, right, bottom = range_boundaries(reference)
        bottom = min(bottom or len(table.rows), len(table.rows))
        return cls(range((top or 1) - 1, bottom), range((left or 1) - 1, right or 2**14))


@dataclass(frozen=True)
class Worksheet:
    title: str
    content: bytes = field(repr=False)  # the whole workbook, as it was read
    shown: dict[Place, str]  # the cells whose format changes what they say
    formulas: set[Place]
    comments: dict[Place, str]
    merged: list[Area]
    choices: list[tuple[Area, tuple[str, ...]]]  # the drop-down lists


def read_worksheet(path: Path, table: Table) -> Worksheet:
    """Of the workbook from which `table` was read."""
    content = read_bytes(path)
    with reading_workbook(path):
        book = load_book(content, data_only=True, keep_links=False)
        sheet, shown, comments = book[table.worksheet], {}, {}
        for row, texts in enumerate(table.rows):
            for column, text in enumerate(texts):
                cell = sheet.cell(row + 1, column + 1)
                if text and cell.data_type in "nd" and cell.value is not None:
                    shown[row, column] = shown_text(cell.value, cell.number_format)
                if cell.comment:
                    comments[row, column] = cell.comment.text.replace("_x000D_", "")
        merged = [Area.of(area.coord, table) for area in sheet.merged_cells.ranges]

        # openpyxl gives formulas or their results, and skips lists that stand on another sheet.
        with ZipFile(io.BytesIO(content)) as archive:
            root = parse_part(archive, worksheet_parts(content)[table.worksheet])
        formulas = {place_of(cell) for cell in formula_cells(root)}
        choices = [
            (Area.of(reference, table), listed)
            for references, source in _lists(root)
            if (listed := _choices(source, sheet))
            for reference in references.split()
        ]
    return Worksheet(table.worksheet, content, shown, formulas, comments, merged, choices)


def shown_text(value: object, number_format: str) -> str:
    """A value in its plain form, with the percent sign, zeros or precision of its format."""
    code = format_code(number_format)
    if isinstance(value, date) and "y" in code and "d" not in code:
        return value.isoformat()[: 7 if "m" in code else 4]
    if isinstance(value, bool) or not isinstance(value, int | float):
        return cell_text(value)
    number = Decimal(cell_text(value))
    if "%" in code:
        return f"{(100 * number).normalize():f}%"
    if re.fullmatch("0[0 -]+", code) and value == int(value) >= 0:  # such as a postcode's 00000
        digits = iter(padded := str(int(value)).zfill(code.count("0")))
        if len(padded) == code.count("0"):
            return re.sub("0", lambda _: next(digits), code)
    return f"{number:f}"


def format_code(number_format: str) -> str:
    """A number format in lower case, without its colours and literal text."""
    return _LITERALS.sub("", number_format.replace("\\-", "-").replace("\\ ", " ")).lower()


def _lists(root: Any) -> Iterator[tuple[str, str]]:
    """The cells that each drop-down list is for, and the formula that gives its entries."""
    for rule in root.iter("{*}dataValidation"):
        if rule.get("type") == "list" and (source := rule.find("{*}formula1")) is not None:
            references = rule.get("sqref") or rule.findtext("{*}sqref", "")
            yield references, "".join(source.itertext()).strip().removeprefix("=")


def _choices(source: str, sheet: Any) -> tuple[str, ...]:
    """Empty if the entries are computed."""
    if source.startswith('"'):
        entries = source[1:-1].replace('""', '"').split(",")
    else:
        if named := sheet.defined_names.get(source) or sheet.parent.defined_names.get(source):
            source = named.value
        try:
            if "!" in source:
                title, bounds = range_to_tuple(source)
                sheet = sheet.parent[title.replace("''", "'")]
            else:
                bounds = range_boundaries(source)
        except (KeyError, ValueError):
            return ()
        left, top, right, bottom = bounds
        rows = sheet.iter_rows(top, min(bottom or sheet.max_row, sheet.max_row), left, right, True)
        entries = [cell_text(value) for row in rows for value in row]
    return tuple(dict.fromkeys(filter(None, map(str.strip, entries))))
