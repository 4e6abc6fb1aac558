"""A stored sheet as a workbook or CSV file: whole, or some of its rows in another order."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from l2q_crawl.answers.cells import FilledCell, Status
from l2q_crawl.answers.questions import Question
from l2q_crawl.answers.sheets.sheet import Sheet, SheetRow, sheet_of
from l2q_crawl.answers.sheets.sheet_cells import SheetCells
from l2q_crawl.filling.sheets import filled_cell, questions_of
from l2q_crawl.inputs.grids import Grid, grid_of_content
from l2q_crawl.inputs.tables import heading_key
from l2q_crawl.reports.filled_csv import shown_cells
from l2q_crawl.reports.filled_sheets import write_filled
from l2q_crawl.store.records import CellRecord, SheetFileRecord, SheetRecord
from l2q_crawl.store.sheets import StoredRow, all_rows
from l2q_crawl.store.store import Store


def write_stored(store: Store, record: SheetRecord, positions: Sequence[int], out: Path) -> None:
    """Write these rows as `l2q fill` does, with the user's reviews.

    A workbook keeps its formatting only if all rows are in their own order, since formulas and
    merged cells would not survive a move. Without its file, a sheet has only the stored columns.
    """
    questions = questions_of(record)
    stored = {each.row.position: each for each in all_rows(store, record.id)}
    rows = [stored[position] for position in positions if position in stored]
    if file := store.get(SheetFileRecord, [record.id]).get(record.id):
        grid = grid_of_content(f"sheet{Path(file.name).suffix}", file.content)
        sheet = sheet_of(SheetCells(grid, questions), questions)
        if list(positions) == list(range(len(sheet.rows))):
            _write(sheet, dict(zip((row.number for row in sheet.rows), rows, strict=True)), out)
            return
        cells = _part_of(sheet, [sheet.rows[each.row.position] for each in rows])
    else:
        cells = SheetCells(_grid_of(rows, questions), questions)
    _write(sheet_of(cells, questions), dict(enumerate(rows, 1)), out)


def _write(sheet: Sheet, stored: Mapping[int, StoredRow], out: Path) -> None:
    """`stored` is by the rows' places in the grid."""
    cells = [stored[row.number].cells for row in sheet.rows]
    reviewed = replace(sheet, rows=list(map(_with_reviews, sheet.rows, cells)))
    write_filled(reviewed, ({n: _filled(c) for n, c in each.items()} for each in cells), out)


def _with_reviews(row: SheetRow, cells: Mapping[str, CellRecord]) -> SheetRow:
    """What the user has typed or cleared since the file was made."""
    corrected = {
        name: cell.value or ""
        for name, cell in cells.items()
        if cell.status == Status.GIVEN or name in row.given
        if cell.value != row.given.get(name) and not (cell.review == "accepted" and cell.sources)
    }
    given = {name: value for name, value in row.given.items() if value == cells[name].value}
    return replace(row, given=given | corrected, corrected=corrected, deleted={})


def _filled(cell: CellRecord) -> FilledCell:
    """An accepted value keeps its source."""
    filled = filled_cell(cell)
    is_accepted = cell.review == "accepted"
    return replace(filled, status=Status.FOUND, confidence=1.0) if is_accepted else filled


def _part_of(sheet: Sheet, rows: Sequence[SheetRow]) -> SheetCells:
    grid = sheet.cells.grid
    texts = [shown_cells(grid, number) for number in (grid.start, *(row.number for row in rows))]
    if grid.worksheet:  # without its comment, an earlier answer would pass for the user's
        for row, cells in zip(rows, texts[1:], strict=True):
            for column in sheet.columns.values():
                if sheet.cells.is_found(row.number, column):
                    cells[column] = ""
    part = SheetCells(Grid(grid.path, texts, 0, grid.header, grid.delimiter), sheet.questions)
    part.notation = sheet.cells.notation  # a few rows may not show it
    return part


def _grid_of(rows: Sequence[StoredRow], questions: Sequence[Question]) -> Grid:
    columns = {
        "entity": [row.name for row, _ in rows],
        "context": [row.context for row, _ in rows],
        "aliases": ["; ".join(row.aliases) for row, _ in rows],
        "website": [row.website for row, _ in rows],
    }
    asked = {heading_key(question.name) for question in questions}
    columns = {name: texts for name, texts in columns.items() if any(texts) and name not in asked}
    for question in questions:
        cells = (each.cells[question.name] for each in rows)
        columns[question.name] = [
            cell.value or "" if cell.status == Status.GIVEN and not cell.review else ""
            for cell in cells
        ]
    texts = [list(columns), *map(list, zip(*columns.values(), strict=True))]
    return Grid(Path("sheet"), texts, 0, list(columns))
