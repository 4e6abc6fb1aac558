"""A filled sheet as a workbook: a cell links to its source, and has its note as a comment."""

import re
from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from datetime import date
from functools import partial
from typing import IO, Any
from urllib.parse import unquote

import regex
from openpyxl import Workbook
from openpyxl.cell import MergedCell
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.styles.numbers import is_date_format
from openpyxl.workbook.properties import CalcProperties
from w3lib.url import safe_url_string

from l2q_crawl.answers.cells import Status
from l2q_crawl.answers.sheets.given_values import CODES
from l2q_crawl.answers.sheets.notes import Note, is_note_heading, note_columns, split_comment
from l2q_crawl.answers.sheets.sheet import Sheet
from l2q_crawl.inputs.cells import unescape_cell
from l2q_crawl.inputs.plain_numbers import exact_number
from l2q_crawl.inputs.tables import reading_workbook
from l2q_crawl.inputs.workbook_files import load_book
from l2q_crawl.inputs.worksheets import format_code, shown_text
from l2q_crawl.reports.cell_changes import BETWEEN_SOURCES, Change, column_types
from l2q_crawl.reports.workbook import set_text, storable
from l2q_crawl.reports.workbook_notes import save
from l2q_crawl.reports.workbook_parts import with_lost_parts

# Excel's limits.
_MOST_LINKS = 65_530  # on a worksheet
_LONGEST_LINK = 2_079
_FIRST_DATE = date(1900, 3, 1)

_GENERAL, _TEXT = "General", "@"
_MONEY = regex.compile(r"(?P<sign>[$€£¥]) ?(?P<amount>[\d.]+)|(?P<amount>[\d.]+) ?(?P<sign>[€£])")


def write_workbook(sheet: Sheet, changes: Iterable[Change], file: IO[bytes]) -> None:
    grid = sheet.cells.grid
    if grid.worksheet:
        with reading_workbook(grid.path):
            book = load_book(grid.worksheet.content, rich_text=True)
        book.calculation = book.calculation or CalcProperties()
        book.calculation.fullCalcOnLoad = True
        links = _Filler(sheet, worksheet := book[grid.worksheet.title]).fill(changes)
        save(worksheet, links, file, partial(with_lost_parts, sheet))
    else:
        filler = _Filler(sheet, worksheet := Workbook().worksheets[0])
        filler.copy_cells()
        links = filler.fill(changes)
        _set_widths(worksheet, grid.start + 1)
        save(worksheet, links, file)


class _Filler:
    """Writes into the sheet's own worksheet, or into a new one that has comments for notes."""

    def __init__(self, sheet: Sheet, worksheet: Any) -> None:
        self._sheet, self._worksheet, self._grid = sheet, worksheet, sheet.cells.grid
        grid = self._grid
        notes = [] if grid.worksheet else list(map(is_note_heading, grid.header))
        width = max(grid.width, max(sheet.columns.values()) + 1)
        kept = (column for column in range(width) if not any(notes[column : column + 1]))
        self._numbers = {column: number for number, column in enumerate(kept, 1)}
        # A filled CSV file that was saved as a workbook has them.
        self._note_columns = note_columns(grid) if grid.worksheet else {}
        self._formats = {column: self._format_of(column) for column in sheet.columns.values()}
        self._merged = {at: area for area in worksheet.merged_cells.ranges for at in area.cells}
        self._links = sum(bool(cell.hyperlink) for cell in _stored_cells(worksheet))

    def copy_cells(self) -> None:
        """From a file that has only text, so what reads as a number or a date becomes one."""
        cells, grid, types = self._sheet.cells, self._grid, column_types(self._sheet)
        coded = {column for name, column in self._sheet.columns.items() if types[name] in CODES}
        for column in self._numbers:
            given = cells.given(column) if column in cells.further and column not in coded else {}
            # Where one is a code, such as 007, all are.
            are_codes = any(re.fullmatch(r"[0+]\d+|\d{16,}", text) for text in given.values())
            for row, texts in enumerate(grid.rows):
                if any(texts[column : column + 1]):
                    cell = self._cell(row, column)
                    _set_value(cell, given.get(row, ""), is_code=are_codes)
                    if cell.value is None or isinstance(cell.value, str):
                        set_text(cell, unescape_cell(texts[column]))
                    if row == grid.start:
                        cell.font = Font(name="Calibri", size=11, bold=True)
        self._worksheet.freeze_panes = f"A{grid.start + 2}"

    def fill(self, changes: Iterable[Change]) -> dict[str, str]:
        """Returns the links that cells are to get, by their references."""
        links = {}
        for name, column in self._sheet.columns.items():
            if column >= self._grid.width:
                self._add_column(name, column)
        for change in changes:
            self._remove_link(change.row, change.column)
            note = change.note if change.text is None else self._write(change, change.text)
            if isinstance(cell := self._cell(change.row, change.column), MergedCell):
                continue
            if note and self._links < _MOST_LINKS and (link := _link(note)):
                cell.hyperlink, links[cell.coordinate] = None, link
                self._links += 1
            _set_comment(cell, note)
            for name, column in self._note_columns.get(change.column, {}).items():
                _set_value(self._own_cell(change.row, column), getattr(note, name, ""))
        return links

    def _write(self, change: Change, text: str) -> Note | None:
        """Returns its note, which has the value as the next run will read it."""
        note = change.note
        if self._grid.is_formula(change.row, change.column):
            found = f"{text} ({note.source})" if note and text else ""
            return Note(Status.NOT_FOUND.value, alternatives=found)
        cell = self._own_cell(change.row, change.column)
        _set_value(cell, text, self._formats[change.column], is_code=change.is_code)
        if note and note.value and text:
            return note._replace(result=shown_text(cell.value, cell.number_format))
        return note

    def _remove_link(self, row: int, column: int) -> None:
        """That of an earlier run, and none of the user's."""
        old, cell = self._sheet.cells.notes.get((row, column)), self._cell(row, column)
        if old and _links_to(cell, old):
            cell.hyperlink, self._links = None, self._links - 1
            if not self._grid.text(row, column):
                cell.value = None  # openpyxl puts a link's fragment into an empty cell

    def _add_column(self, name: str, column: int) -> None:
        """It looks like the last one, but for its numbers' format."""
        for row in (self._grid.start, *(row.number for row in self._sheet.rows)):
            cell, last = self._own_cell(row, column), self._cell(row, self._sheet.cells.own[-1])
            if last.has_style and not cell.has_style:
                for part in ("font", "fill", "border", "alignment"):
                    setattr(cell, part, copy(getattr(last, part)))
        set_text(heading := self._cell(self._grid.start, column), name)
        spans = self._worksheet.column_dimensions
        # Excel refuses widths whose columns overlap.
        if not any((span.min or 0) <= heading.column <= (span.max or 0) for span in spans.values()):
            spans[heading.column_letter].width = max(len(name) + 2, 20)

    def _format_of(self, column: int) -> str:
        """That of the column's first given number or date."""
        real = self._grid.worksheet.shown if self._grid.worksheet else {}
        rows = (row for row in self._sheet.cells.typed(column) if (row, column) in real)
        return next((self._cell(row, column).number_format for row in rows), _GENERAL)

    def _cell(self, row: int, column: int) -> Any:
        return self._worksheet.cell(row + 1, self._numbers[column])

    def _own_cell(self, row: int, column: int) -> Any:
        """Merged cells are parted, since each row needs one for its value."""
        if (area := self._merged.get((row + 1, self._numbers[column]))) is not None:
            for place in area.cells:
                self._merged.pop(place, None)
            self._worksheet.unmerge_cells(area.coord)
        return self._cell(row, column)


def _set_value(cell: Any, text: str, usual: str = _GENERAL, *, is_code: bool = False) -> None:
    """As a number or a date if that loses nothing, in its own or the `usual` format if it suits."""
    form = usual if cell.number_format == _GENERAL else cell.number_format
    code, is_dated = format_code(form), is_date_format(form)
    money = _MONEY.fullmatch(text)
    is_signed = money and money["sign"] in form.replace("[$", "[")
    amount = money["amount"] if money and is_signed else text.removesuffix("%")
    if not text:
        cell.value = None
    elif is_code or form == _TEXT:
        set_text(cell, text)
    elif day := _exact_date(text):
        cell.number_format = form if is_dated and "d" in code and "y" in code else "yyyy-mm-dd"
        cell.value = day
    elif (number := exact_number(amount)) is not None:
        decimals = len(amount.partition(".")[2])
        digits = f"0.{'0' * decimals}".rstrip(".")
        if text.endswith("%") or "%" in code:
            number, form = number / 100, form if "%" in code else f"{digits}%"
        elif is_dated or form == _GENERAL:
            # The general format drops zeros after the point, and shortens twelve digits.
            form = digits if len(amount) > 11 or (decimals and amount[-1] == "0") else _GENERAL
        cell.number_format = form
        cell.value = int(number) if number == int(number) else float(number)
    else:
        set_text(cell, text)


def _exact_date(text: str) -> date | None:
    with suppress(ValueError):
        if (day := date.fromisoformat(text)) >= _FIRST_DATE and str(day) == text:
            return day
    return None


def _link(note: Note) -> str:
    """To the first source, if that is a web page."""
    url = note.source.partition(BETWEEN_SOURCES)[0]
    with suppress(ValueError):
        if re.match(r"(?i)https?://[^/\s]", url) and not url.endswith("…"):
            return link if len(link := safe_url_string(url)) <= _LONGEST_LINK else ""
    return ""


def _links_to(cell: Any, note: Note) -> bool:
    """Spreadsheets save a link with other escapes, and keep its fragment apart."""
    if not (cell.hyperlink and cell.hyperlink.target and (link := _link(note))):
        return False
    one, other = (
        unquote(url.partition("#")[0]).rstrip("/") for url in (cell.hyperlink.target, link)
    )
    return one.casefold() == other.casefold()


def _set_comment(cell: Any, note: Note | None) -> None:
    """Below what the user wrote there."""
    own, old = split_comment(cell.comment.text) if cell.comment else ("", None)
    if note or old:
        text = "\n\n".join(filter(None, [own, note and storable(note.as_comment())]))
        cell.comment = Comment(text, cell.comment.author if own else "l2q") if text else None


def _stored_cells(worksheet: Any) -> Iterable[Any]:
    """Its public ways of iterating would make a cell for every empty place."""
    return list(worksheet._cells.values())


def _set_widths(worksheet: Any, header: int) -> None:
    for cells in worksheet.iter_cols(min_row=header, max_row=min(worksheet.max_row, header + 200)):
        longest = max(len(str(cell.value or "")) for cell in cells)
        worksheet.column_dimensions[cells[0].column_letter].width = min(max(longest + 3, 10), 50)
