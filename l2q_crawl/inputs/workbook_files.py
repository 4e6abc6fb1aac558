"""Opening a whole workbook, and the XML files that it consists of."""

import io
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from lxml import etree
from openpyxl import load_workbook
from openpyxl.cell import MergedCell
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import coordinate_to_tuple
from openpyxl.xml.constants import REL_NS

Place = tuple[int, int]  # a cell's row and column, from 0

_LINK_ID = f"{{{REL_NS}}}id"


def load_book(content: bytes, **options: bool) -> Any:
    """As openpyxl's `load_workbook`, but the addresses of links are put in afterwards.

    It would search all links for each one, and write a link's address into its cell if that is
    empty.
    """
    titles = {part: title for title, part in worksheet_parts(content).items()}
    targets: dict[tuple[str, str], str] = {}
    with ZipFile(io.BytesIO(content)) as old, ZipFile(copied := io.BytesIO(), "w") as new:
        for name in old.namelist():
            part = old.read(name)
            if name in titles and b"hyperlink " in part and get_rels_path(name) in old.namelist():
                by_id = {link.Id: link.Target for link in get_dependents(old, get_rels_path(name))}
                root = parse_part(old, name)
                for link in root.iter("{*}hyperlink"):
                    if _LINK_ID in link.attrib and ":" not in link.get("ref"):
                        targets[titles[name], link.get("ref")] = by_id[link.attrib.pop(_LINK_ID)]
                part = etree.tostring(root)
            new.writestr(name, part)
    book = load_workbook(copied, **options)
    for (title, reference), target in targets.items():
        if isinstance(cell := book[title][reference], MergedCell):
            cell = next(a.start_cell for a in book[title].merged_cells.ranges if reference in a)
        cell.hyperlink.target = target
    return book


def worksheet_parts(content: bytes) -> dict[str, str]:
    """By its title, each sheet's file within the workbook."""
    reader = ExcelReader(io.BytesIO(content), keep_links=False)
    reader.read_manifest()
    reader.read_workbook()
    return {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}


def parse_part(archive: ZipFile, name: str) -> Any:
    return parse_xml(archive.read(name))


def parse_xml(content: bytes) -> Any:
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False))


def formula_cells(root: Any) -> Iterator[Any]:
    cells = (formula.getparent() for formula in root.find("{*}sheetData").iter("{*}f"))
    return (cell for cell in cells if cell.get("r"))


def place_of(cell: Any) -> Place:
    row, column = coordinate_to_tuple(cell.get("r"))
    return row - 1, column - 1
