"""A sheet with its blank cells filled: a workbook, CSV or JSON Lines."""

import logging
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import IO

from l2q_crawl.answers.cells import FilledCell, Status, row_as_json
from l2q_crawl.answers.sheets.notes import split_comment
from l2q_crawl.answers.sheets.sheet import Sheet, SheetRow, read_earlier
from l2q_crawl.answers.sheets.sheet_cells import SheetCells
from l2q_crawl.atomic import replacing
from l2q_crawl.errors import ConfigError
from l2q_crawl.inputs import paths
from l2q_crawl.inputs.cells import unescape_cell
from l2q_crawl.inputs.entity_lists import tidy
from l2q_crawl.inputs.overwriting import Inputs
from l2q_crawl.inputs.plain_numbers import without_zeros
from l2q_crawl.inputs.tables import heading_key
from l2q_crawl.reports.cell_changes import changes, unless_deleted
from l2q_crawl.reports.filled_csv import write_csv
from l2q_crawl.reports.filled_workbook import write_workbook
from l2q_crawl.reports.rows import json_line
from l2q_crawl.reports.workbook_parts import lost_parts

logger = logging.getLogger(__name__)

MOST_WORKBOOK_CELLS = 100_000  # rows times questions; each has a comment

_WRITERS = {".xlsx": write_workbook, ".csv": write_csv}
_NO_INPUTS = Inputs()

_Cells = Iterable[Mapping[str, FilledCell]]


def check_output(sheet: Sheet, out: Path, inputs: Inputs = _NO_INPUTS) -> None:
    """Raises `ConfigError` if `out` cannot be written. `inputs` are further files to spare."""
    _check(sheet, out, inputs)
    source = sheet.cells.grid.worksheet
    if source and out.suffix.lower() == ".xlsx" and (lost := lost_parts(source.content)):
        logger.warning("%s will lack the %s of %s", out, ", ".join(lost), sheet.path)


def write_filled(sheet: Sheet, cells: _Cells, out: Path) -> Counter[tuple[str, str]]:
    """`cells` has a mapping for each of the sheet's rows, by question.

    Returns how many cells were written, by question and status.
    """
    _check(sheet, out, _NO_INPUTS)
    counts = Counter[tuple[str, str]]()

    def rows() -> Iterator[dict[str, FilledCell]]:
        for row, filled in zip(sheet.rows, cells, strict=True):
            final = {name: _final(row, name, filled.get(name)) for name in sheet.columns}
            counts.update((name, cell.status.value) for name, cell in final.items())
            yield final

    with replacing(out) as file:
        if write := _WRITERS.get(out.suffix.lower()):
            write(sheet, changes(sheet, rows()), file)
            _set_edits_aside(sheet, out)
        else:
            _write_lines(sheet, rows(), file)
    return counts


def _final(row: SheetRow, name: str, cell: FilledCell | None) -> FilledCell:
    if name in row.given:
        return cell or FilledCell(row.given[name], Status.GIVEN)
    return unless_deleted(cell or FilledCell(None, Status.INCOMPLETE), row.deleted.get(name))


def _check(sheet: Sheet, out: Path, inputs: Inputs) -> None:
    paths.check_output(out, Inputs([sheet.path, sheet.questions_path]) + inputs)
    if (suffix := out.suffix.lower()) not in (*_WRITERS, ".jsonl"):
        raise ConfigError(f"cannot write {out}: its name must end in .xlsx, .csv or .jsonl")
    if suffix == ".xlsx" and len(sheet.rows) * len(sheet.questions) > MOST_WORKBOOK_CELLS:
        raise ConfigError(
            f"cannot write {out}: a workbook takes {MOST_WORKBOOK_CELLS:,} cells to fill; "
            "write a .csv, or split the sheet"
        )


def _write_lines(sheet: Sheet, cells: _Cells, file: IO[bytes]) -> None:
    for row, filled in zip(sheet.rows, cells, strict=True):
        file.write(json_line(row_as_json(row.entity.name, row.entity.context, filled)))


def _set_edits_aside(sheet: Sheet, out: Path) -> None:
    """Copy an earlier output that holds anything of the user's which the new one would lack."""
    if not (out.is_file() and out.stat().st_size):
        return
    reason = "cannot be read as a sheet"
    if earlier := read_earlier(out, sheet.questions):
        known = {entry for entry, _ in _entries(sheet.cells)}
        for row in sheet.rows:
            key = row.entity.key.casefold()
            known |= {(key, heading_key(n), without_zeros(v)) for n, v in row.corrected.items()}
        lacking = (f"has {what}" for entry, what in _entries(earlier) if entry not in known)
        if not (reason := next(lacking, "")):
            return
        reason += f", which {sheet.path} lacks"
    names = (out.with_name(f"{out.stem}.{number}{out.suffix}") for number in count(1))
    copy = next(name for name in names if not (name.exists() or name.is_symlink()))
    shutil.copy2(out, copy)
    logger.warning("The earlier %s %s, so it is kept as %s", out, reason, copy)


def _entries(cells: SheetCells) -> Iterator[tuple[tuple[str, str, str], str]]:
    """What the user put into a sheet, by entity and heading, and in words for a message."""
    grid, keys = cells.grid, {row: entity.key.casefold() for row, entity in cells.entities.items()}
    for column in cells.own:
        for row, value in cells.given(column).items():
            entry = keys[row], heading_key(grid.header[column]), without_zeros(value)
            yield entry, f"{value[:60]!r} in row {row + 1}"
    for (row, _), comment in grid.worksheet.comments.items() if grid.worksheet else ():
        if own := " ".join(split_comment(comment)[0].split()):
            yield (keys.get(row, ""), "", own), f"a comment in row {row + 1}"
    outside = (
        (row, text)
        for row, texts in enumerate(grid.rows)
        for column, text in enumerate(texts)
        if row != grid.start and texts != grid.rows[grid.start]
        if row not in keys or not any(grid.header[column : column + 1])
    )
    for row, text in outside:
        if text := tidy(unescape_cell(text)):
            yield ("", "", text), f"{text[:60]!r} in row {row + 1}"
