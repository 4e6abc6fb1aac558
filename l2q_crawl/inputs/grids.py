"""A list of entities in any form, as cells under a header, so that it can be written back."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import BadZipFile, ZipFile

from l2q_crawl.errors import InputError
from l2q_crawl.inputs import entity_lists
from l2q_crawl.inputs.cells import unescape_cell
from l2q_crawl.inputs.entity_lists import tidy
from l2q_crawl.inputs.name_columns import name_columns
from l2q_crawl.inputs.tables import WORKBOOKS, Row, cell_text, heading_key, is_filled
from l2q_crawl.inputs.workbook_files import Place
from l2q_crawl.inputs.worksheets import Worksheet, read_worksheet

MOST_ENTITIES = 100_000
MOST_MEGABYTES = 200  # of the file, or of a workbook's unpacked cells


@dataclass(frozen=True)
class Grid:
    path: Path
    rows: list[Row]  # all of the file's, with its title and empty rows
    start: int  # the header's place among them
    header: Row
    delimiter: str = ""  # of a text table
    worksheet: Worksheet | None = None
    places: list[str] | None = None  # in a file without rows, where each entry stands

    @cached_property
    def entries(self) -> list[int]:
        """The rows below the header, but for empty ones, further headers and merged headings."""
        names = {self.header.index(heading) for heading in name_columns(self.header)}
        headings = {
            row
            for area in (self.worksheet.merged if self.worksheet else ())
            if len(area.columns) > 1 and names.intersection(area.columns)
            if len(area.columns) > len(self.header) / 2
            for row in area.rows
        }
        return [
            number
            for number, row in enumerate(self.rows[self.start + 1 :], self.start + 1)
            if (is_filled(row) or any((number, name) in self._merged for name in names))
            and row != self.rows[self.start]
            and number not in headings
        ]

    @cached_property
    def width(self) -> int:
        """Up to the last column that holds anything."""
        beyond = (enumerate(row[len(self.header) :], len(self.header) + 1) for row in self.rows)
        return max((n for row in beyond for n, cell in row if cell), default=len(self.header))

    def text(self, row: int, column: int) -> str:
        """What a cell says, with a value on each line. Merged cells say the same in each row."""
        row, column = self._merged.get((row, column), (row, column))
        cells = self.rows[row]
        if column >= len(cells) or not (text := cells[column]):
            return ""
        if self.worksheet:
            text = self.worksheet.shown.get((row, column), text)
        return "\n".join(filter(None, map(tidy, unescape_cell(text).split("\n"))))

    def is_formula(self, row: int, column: int) -> bool:
        return self.worksheet is not None and (row, column) in self.worksheet.formulas

    def column_of(self, heading: str) -> int | None:
        return self._columns.get(heading_key(heading))

    def place(self, row: int) -> str:
        """For a message."""
        return f"{self.path}, {self.places[row] if self.places else f'row {row + 1}'}"

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {heading_key(heading): n for n, heading in enumerate(self.header) if heading}

    @cached_property
    def _merged(self) -> dict[Place, Place]:
        areas = self.worksheet.merged if self.worksheet else []
        return {
            (row, area.columns[0]): (area.rows[0], area.columns[0])
            for area in areas
            if area.rows.start > self.start
            for row in area.rows[1:]
        }


def read_grid(path: Path) -> Grid:
    """Raises `InputError`."""
    _check_size(path)
    if not entity_lists.is_table(path):
        return _of_records(path)
    table = entity_lists.read_list_table(path)
    start, header = entity_lists.find_header(table.rows, path)
    _check_length(sum(map(is_filled, table.rows[start + 1 :])), path)
    if table.worksheet:
        return Grid(path, table.rows, start, header, worksheet=read_worksheet(path, table))
    for number, row in enumerate(table.rows[start:], start + 1):
        entity_lists.check_width(row, header, f"{path}, row {number}")
    return Grid(path, table.rows, start, header, table.delimiter or ",")


def grid_of_content(name: str, content: bytes) -> Grid:
    """Of a file that is not on the disk. Its name's ending tells its format."""
    suffix = Path(name).suffix
    with TemporaryDirectory(prefix="l2q-") as folder:
        path = Path(folder, "sheet" + (suffix if re.fullmatch(r"\.\w{1,10}", suffix) else ""))
        path.write_bytes(content)
        try:
            return replace(read_grid(path), path=Path(name))
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None


def _of_records(path: Path) -> Grid:
    places, records = ["line 1"], []
    headings: dict[str, str] = {}
    for place, record in entity_lists.read_records(path):
        _check_length(len(places), path)
        if isinstance(record.get("cells"), dict):
            raise InputError(
                f"{path} is a filled sheet in JSON Lines, which cannot be filled again; "
                "give the sheet that it came from, or a filled .xlsx or .csv"
            )
        try:
            entity_lists.entity_of(record)
        except ValueError as error:
            raise InputError(f"{path}, {place}: {error}") from None
        named = name_columns(record)
        keys = {h: "entity" if [h] == named else heading_key(tidy(h)) for h in record}
        for heading, key in keys.items():
            headings.setdefault(key, tidy(heading))
        places.append(place)
        records.append({keys[heading]: _json_text(value) for heading, value in record.items()})
    if len(set(map(heading_key, headings.values()))) < len(headings):
        headings["entity"] = "entity"  # "name" is the name in one entry, and a column in another
    rows = [list(headings.values()), *([r.get(key, "") for key in headings] for r in records)]
    return Grid(path, rows, *entity_lists.find_header(rows, path), places=places)


def _json_text(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(filter(None, map(_json_text, value)))
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else cell_text(value)


def _check_size(path: Path) -> None:
    size = 0
    with suppress(OSError, BadZipFile):  # reading it will say so
        size = path.stat().st_size
        if path.suffix.lower() in WORKBOOKS:
            with ZipFile(path) as archive:
                parts = (part for part in archive.infolist() if part.filename.endswith(".xml"))
                size = sum(part.file_size for part in parts)
    if size > MOST_MEGABYTES * 2**20:
        raise InputError(f"{path} holds more than {MOST_MEGABYTES} MB of cells; split it")


def _check_length(entries: int, path: Path) -> None:
    if entries > MOST_ENTITIES:
        raise InputError(f"{path} has more than {MOST_ENTITIES:,} rows to fill; split it")
