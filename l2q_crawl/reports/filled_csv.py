"""A filled sheet as CSV, with each question's notes in further columns."""

import codecs
import csv
from collections.abc import Iterable
from itertools import count
from typing import IO

from l2q_crawl.answers.sheets.notes import FIELDS, note_columns, note_heading
from l2q_crawl.answers.sheets.sheet import Sheet
from l2q_crawl.inputs.cells import escape_cell
from l2q_crawl.inputs.grids import Grid
from l2q_crawl.inputs.plain_numbers import exact_number, with_mark
from l2q_crawl.reports.cell_changes import Change


def write_csv(sheet: Sheet, changes: Iterable[Change], file: IO[bytes]) -> None:
    grid, mark = sheet.cells.grid, sheet.cells.notation.decimal_mark
    # A spreadsheet would not split a .csv at the tabs of a .tsv.
    keeps = grid.path.suffix.lower() == ".csv" or grid.delimiter in (",", ";")
    delimiter = grid.delimiter if keeps else ";" if mark == "," else ","

    def safe(text: str) -> str:
        is_number = exact_number(text.replace(mark, ".")) is not None
        return text if is_number else escape_cell(text, delimiter)

    changes = list(changes)
    added, fields = _layout(sheet, {c.column for c in changes if c.note and c.note.model})
    width = max([grid.width, *(column + 1 for column in added)])
    rows = [shown_cells(grid, number) for number in range(len(grid.rows))]
    if not grid.delimiter:  # what was text there must not become a formula here
        rows = [list(map(safe, row)) for row in rows]
    for number, row in enumerate(rows[grid.start :], grid.start):
        if row:
            row[:] = row[:width] + [""] * (width - len(row))
        if grid.rows[number] == grid.rows[grid.start]:
            for column, heading in added.items():
                row[column] = safe(heading)

    for change in changes:
        row = rows[change.row]
        row += [""] * (width - len(row))
        note = change.note._asdict() if change.note else dict.fromkeys(FIELDS, "")
        note["confidence"] = with_mark(note["confidence"], mark)
        if change.is_measure:
            note["result"] = with_mark(note["result"], mark)
        if change.text is not None:
            row[change.column] = safe(
                with_mark(change.text, mark) if change.is_measure else change.text
            )
        for name, column in fields[change.column].items():
            row[column] = safe(note[name])

    # Excel reads UTF-8 only after a byte-order mark, and not after a line "sep=;", which is empty
    # here.
    text = codecs.getwriter("utf-8-sig")(file, "replace")
    csv.writer(text, delimiter=delimiter).writerows(rows if rows[0] else rows[1:])


def _layout(sheet: Sheet, by_model: set[int]) -> tuple[dict[int, str], dict[int, dict[str, int]]]:
    """The headings of the columns to add, and the columns that take each column's notes.

    Only a column in which a language model had a part gets one for the model's name.
    """
    grid = sheet.cells.grid
    added = {column: name for name, column in sheet.columns.items() if column >= grid.width}
    noted = {n: grid.header[n] for _, n in sheet.cells.notes if n in sheet.cells.own}
    noted |= {column: name for name, column in sheet.columns.items()}
    fields, free = note_columns(grid), count(grid.width + len(added))
    for column, heading in sorted(noted.items()):
        for name in FIELDS:
            if name not in fields.setdefault(column, {}) and (
                name != "model" or column in by_model
            ):
                fields[column][name] = next(free)
                added[fields[column][name]] = note_heading(heading, name)
    return added, fields


def shown_cells(grid: Grid, row: int) -> list[str]:
    """A row as a spreadsheet shows it."""
    shown = grid.worksheet.shown if grid.worksheet else {}
    cells = [shown.get((row, column), text) for column, text in enumerate(grid.rows[row])]
    if grid.worksheet and row > grid.start:  # CSV has no merged cells
        cells += [""] * (grid.width - len(cells))
        return [text or grid.text(row, column) for column, text in enumerate(cells)]
    return cells
