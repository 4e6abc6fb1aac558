"""What openpyxl drops from a workbook that it saves again: some is put back, and the rest named."""

import io
import re
from collections.abc import Container
from typing import Any
from zipfile import ZipFile

from lxml import etree

from l2q_crawl.answers.sheets.sheet import Sheet
from l2q_crawl.inputs.workbook_files import (
    formula_cells,
    parse_part,
    parse_xml,
    place_of,
    worksheet_parts,
)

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


def with_lost_parts(sheet: Sheet, title: str, part: bytes) -> bytes:
    """The XML of a worksheet that openpyxl has saved, with what can be put back.

    Formulas keep their results only where the next run reads them. The rest may be outdated, and a
    spreadsheet computes them on opening.
    """
    source, cells = sheet.cells.grid.worksheet, sheet.cells
    assert source
    has_formulas = title == source.title and source.formulas
    with ZipFile(io.BytesIO(source.content)) as old:
        name = worksheet_parts(source.content)[title]
        if not has_formulas and b"extLst" not in old.read(name):
            return part
        before, after = parse_part(old, name), parse_xml(part)
    if has_formulas:
        read = {*cells.own} - {*cells.further} | {*sheet.columns.values()}
        _copy_results(before, after, read, sheet)
    _copy_extensions(before, after)
    return bytes(etree.tostring(after, encoding="UTF-8", xml_declaration=True))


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
