"""Tables as people and spreadsheets save them: CSV, TSV and XLSX, read as rows of text."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import TypeVar
from zipfile import BadZipFile
from zlib import error as ZlibError

from w3lib.encoding import read_bom

from l2q_crawl.errors import InputError

MOST_ROWS = 1_048_576  # as in a worksheet
WORKBOOKS = frozenset({".xlsx", ".xlsm"})
TITLE_ROWS = 3  # the most that are taken for a title where they could also be names

Row = list[str]
_T = TypeVar("_T")

_OTHER_FORMATS = frozenset({".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".docx", ".rtf"})
_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\0"  # `read_text` lets none through
_DECLARED_DELIMITER = re.compile(r'"?sep=([^"\n])"?(?=\n)', re.IGNORECASE)
_CODE_FENCE = re.compile(r"```\w*(\n.*\n)```", re.DOTALL)  # around what is pasted from a chat
_HEAD = 50  # filled rows, among which a header is looked for


@dataclass(frozen=True, slots=True)
class Table:
    rows: list[Row]  # empty ones too, so that a row's place is its number in a spreadsheet
    delimiter: str = ""  # of a text file with several columns
    worksheet: str = ""  # its title, in a workbook


def read_rows(path: Path, headings: Collection[str] = ()) -> list[Row]:
    return read_table(path, headings).rows


def read_table(path: Path, headings: Collection[str] = ()) -> Table:
    """The file's table.

    One of `headings`, in lower case, is expected in the header. They settle which delimiter or
    which sheet is meant. Raises `InputError`.
    """
    if path.suffix.lower() in WORKBOOKS:
        return _read_workbook(path, headings)
    text = read_text(path)
    if declared := _DECLARED_DELIMITER.match(text):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        delimiter = _delimiter_of(text, headings)
    rows: list[Row] = []
    try:
        for row in within_limit(_parse(text, delimiter, strict=True), path):
            rows.append(row)
    except csv.Error as error:
        raise InputError(
            f"{path}, row {len(rows) + 1}: a quotation mark is out of place ({error}); "
            "put the whole cell in quotation marks, and double those within it"
        ) from None
    return Table(rows, delimiter.strip(_NO_DELIMITER))


def read_text(path: Path) -> str:
    """A file in UTF-8, or in what its byte-order mark says, with line feeds for line ends."""
    if path.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"cannot read {path.suffix} files; save {path} as XLSX or CSV")
    content = read_bytes(path)
    encoding, mark = read_bom(content)
    content, encoding = content.removeprefix(mark or b""), encoding or "utf-8"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        text = content[: error.start].decode(encoding) + "\0"  # which is reported with its line
    text = re.sub(r"\r+\n|\r", "\n", text)
    if (damage := text.find("\0")) >= 0:
        line = text.count("\n", 0, damage) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text; save it as UTF-8 (CSV UTF-8)")
    fenced = _CODE_FENCE.fullmatch(text.rstrip())
    return fenced[1] if fenced else text


def heading_key(cell: str) -> str:
    """A header's cell without regard to case, spacing, or the marks that forms put around it."""
    return " ".join(cell.casefold().split()).strip(" \ufeff*:#'\"")


def header_index(rows: Iterable[Row], headings: Collection[str]) -> int | None:
    """The place of the first row with one of the headings. What is above it is a title."""
    filled = ((n, row) for n, row in enumerate(rows) if is_filled(row))
    head = [(n, set(map(heading_key, row)) - {""}) for n, row in islice(filled, _HEAD)]
    for place, (index, keys) in enumerate(head):
        if not keys.isdisjoint(headings):
            # A heading on its own, such as "Names", may be the title of the real header.
            below = head[place + 1 : place + 1 + TITLE_ROWS] if len(keys) == 1 else []
            real = (n for n, other in below if other != keys and not other.isdisjoint(headings))
            return next(real, index)
    return None


def is_filled(row: Row) -> bool:
    return any(map(str.strip, row))


def within_limit(rows: Iterable[_T], path: Path) -> Iterator[_T]:
    for number, row in enumerate(rows):
        if number == MOST_ROWS:
            raise InputError(f"{path} has more than {MOST_ROWS:,} rows; split it")
        yield row


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _parse(text: str, delimiter: str, *, strict: bool = False) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)


def _delimiter_of(text: str, headings: Collection[str]) -> str:
    """`csv.Sniffer` is misled by titles, and by commas in the names of a single column."""

    def fit(delimiter: str) -> tuple[int, int, int]:
        head = list(islice(filter(is_filled, _parse(text, delimiter)), _HEAD))
        widths = Counter(len(row) for row in head if len(row) > 1)
        if (index := header_index(head, headings)) is None:
            return max(((0, rows, width) for width, rows in widths.items()), default=(0, 0, 0))
        width = len(head[index])
        return 1, widths[width], width

    # The first of equals wins: under a header of one cell, a line is one cell.
    return max(_NO_DELIMITER + _DELIMITERS, key=fit)


@contextmanager
def reading_workbook(path: Path) -> Iterator[None]:
    """Turns the ways in which openpyxl fails on a file into one `InputError`."""
    try:
        # It warns of styles and extensions that it would lose on saving.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield
    except (BadZipFile, KeyError, OSError, SyntaxError, TypeError, ValueError, ZlibError):
        raise InputError(
            f"{path} is damaged, has a password or is no workbook; save it again as XLSX"
        ) from None


def _read_workbook(path: Path, headings: Collection[str]) -> Table:
    sheets = _visible_sheets(path)
    fitting = [name for name, rows in sheets.items() if header_index(rows, headings) is not None]
    if len(fitting) > 1:
        raise InputError(
            f"{path} has such a table on several sheets ({', '.join(fitting)}); "
            "hide the others, or save one as CSV"
        )
    filled = (name for name, rows in sheets.items() if any(map(is_filled, rows)))
    title = fitting[0] if fitting else next(filled, "")
    return Table(sheets.get(title, []), worksheet=title)


def _visible_sheets(path: Path) -> dict[str, list[Row]]:
    from openpyxl import load_workbook

    sheets = {}
    with reading_workbook(path):
        book = load_workbook(io.BytesIO(read_bytes(path)), read_only=True, data_only=True)
        with closing(book):
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # some programs state too few rows
                    rows = within_limit(sheet.iter_rows(values_only=True), path)
                    sheets[sheet.title] = [list(map(cell_text, row)) for row in rows]
    return sheets


def cell_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"  # the digits that a spreadsheet shows
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value).replace("_x000D_", "")
