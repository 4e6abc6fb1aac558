"""What openpyxl drops from a workbook that it saves again: some is put back, and the rest named."""

import io
import re
from collections.abc import Container
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree

from l2q_crawl.answers.sheets.sheet import Sheet
from l2q_crawl.inputs.workbook_files import formula_cells, parse_part, place_of, worksheet_parts

# The extensions that refer to no other part: drop-down lists and colour rules that use another
# sheet, and sparklines.
_KEPT = ("{*}dataValidations", "{*}conditionalFormattings", "{*}sparklineGroups")
_LOST = {
    "macros": "xl/vbaProject",
    "slicers": "xl/slicers/|xl/timelines/",
    "form controls": "xl/ctrlProps/|xl/activeX/",
    "embedded files": "xl/embeddings/",
    "data connections": "xl/connections",
    "pictures in cells": "xl/richData/",
    "threads of comments": "xl/threadedComments/",
    "finer formatting of charts": "xl/charts/",
}
_SHAPE = re.compile(rb"<(?:\w+:)?(?:sp|cxnSp)[ >]")


def lost_parts(content: bytes) -> list[str]:
    """What this workbook has, and a filled copy will lack."""
    with ZipFile(io.BytesIO(content)) as archive:
        names = archive.namelist()
        lost = [part for part, start in _LOST.items() if any(re.match(start, n) for n in names)]
        drawings = (name for name in names if re.fullmatch(r"xl/drawings/\w+\.xml", name))
        return lost + ["shapes"] * any(_SHAPE.search(archive.read(name)) for name in drawings)


def save_with_lost_parts(book: Any, sheet: Sheet, file: IO[bytes]) -> None:
    """Formulas keep their results only where the next run reads them. The rest may be outdated,
    and a spreadsheet computes them on opening."""
    source, cells = sheet.cells.grid.worksheet, sheet.cells
    assert source
    read = {*cells.own} - {*cells.further} | {*sheet.columns.values()}
    book.save(saved := io.BytesIO())
    old_parts = worksheet_parts(source.content)
    titles = {worksheet.path.lstrip("/"): worksheet.title for worksheet in book.worksheets}
    with (
        ZipFile(io.BytesIO(source.content)) as old,
        ZipFile(saved) as new,
        ZipFile(file, "w", ZIP_DEFLATED) as whole,
    ):
        for name in new.namelist():
            if name not in titles:
                whole.writestr(name, new.read(name))
                continue
            before, after = parse_part(old, old_parts[titles[name]]), parse_part(new, name)
            if titles[name] == source.title:
                _copy_results(before, after, read, sheet)
            _copy_extensions(before, after)
            whole.writestr(name, etree.tostring(after, encoding="UTF-8", xml_declaration=True))


def _copy_results(before: Any, after: Any, columns: Container[int], sheet: Sheet) -> None:
    grid, old = sheet.cells.grid, {cell.get("r"): cell for cell in formula_cells(before)}
    for cell in formula_cells(after):
        row, column = place_of(cell)
        was, result = old.get(cell.get("r")), cell.find("{*}v")
        if was is not None and result is not None and (column in columns or row == grid.start):
            is_shared = was.get("t") == "s"  # its number among the strings has changed
            result.text = grid.rows[row][column] if is_shared else was.findtext("{*}v")
            cell.set("t", "str" if is_shared else was.get("t", "n"))


def _copy_extensions(before: Any, after: Any) -> None:
    if (extensions := before.find("{*}extLst")) is not None:
        extensions[:] = [e for e in extensions if any(e.find(tag) is not None for tag in _KEPT)]
        # A data bar's extension belongs to a rule whose link to it is lost.
        extensions[:] = [e for e in extensions if e.find(".//{*}dataBar") is None]
        for element in extensions.iter():  # a revision mark needs a declaration that is lost
            for name in [name for name in element.attrib if name.endswith("}uid")]:
                del element.attrib[name]
        if len(extensions):
            after.append(extensions)
