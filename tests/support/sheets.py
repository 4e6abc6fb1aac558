"""Sheets to fill, and a stand-in for the harvest that fills them."""

import csv

from openpyxl import Workbook

from l2q_crawl.answers.cells import FilledCell, Status
from l2q_crawl.answers.questions import Source
from l2q_crawl.answers.sheets.sheet import read_sheet
from l2q_crawl.reports.filled_sheets import write_filled

URL = "https://example.org/page"


def saved(path, content):
    """Text, or a workbook's rows, or a workbook."""
    if isinstance(content, str | bytes):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    else:
        (content if isinstance(content, Workbook) else book_of(content)).save(path)
    return path


def book_of(rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    return book


def found(value, url=URL, quote=None):
    return FilledCell(value, Status.FOUND, 0.93, [Source(url, quote or f"It is {value}.")])


def fill(path, out, answers, questions=None):
    """`answers` has a value or a cell by name and question. Returns the sheet as it was read."""
    sheet = read_sheet(path, questions, out)

    def cell(row, name):
        if name in row.given:
            return FilledCell(row.given[name], Status.GIVEN)
        answer = answers.get((row.entity.name, name), FilledCell(None, Status.NOT_FOUND))
        return found(answer) if isinstance(answer, str) else answer

    write_filled(sheet, ({n: cell(row, n) for n in sheet.columns} for row in sheet.rows), out)
    return sheet


def given(sheet):
    return [(row.entity.name, dict(row.given)) for row in sheet.rows]


def csv_rows(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))
