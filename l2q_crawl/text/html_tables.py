"""A table's rows as lines, in which each cell keeps its row and its column."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from l2q_crawl.text.documents import Cell
from l2q_crawl.text.html_model import Box, Line, Region

_MOST_LINES_IN_DATA_CELL = 4
_MOST_LINES_UNDER_HEADER = 30
_MOST_COLUMNS = 60  # that spans may fill
_LONGEST_REPEATED = 200  # characters of a header, or of a cell that spans rows
_ALL_ROWS = 65_534  # the most that HTML allows, and what a `rowspan` of 0 stands for
_SPAN = re.compile(r"\s*\+?([0-9]{1,5})(?![0-9])")  # browsers ignore what follows the number


@dataclass(slots=True, eq=False)
class _Cell:
    start: int  # its lines among the page's
    is_header: bool
    rows: int
    columns: int
    stop: int | None = None
    line: Line | None = None  # all its text, if it has any and is data
    is_layout: bool = False
    bold: str = ""  # its text up to the end of a bold element that it starts with

    @property
    def text(self) -> str:
        return self.line.text if self.line else ""


@dataclass(slots=True)
class _Row:
    own: list[_Cell]
    grid: list[_Cell | None]  # by column, with the cells that reach down from above

    @property
    def filled(self) -> list[_Cell]:
        return [cell for cell in dict.fromkeys(self.grid) if cell and cell.line]


class Table:
    """Collects a table's rows and cells while they are parsed, and then rewrites their lines."""

    def __init__(self, lines: list[Line], box: Box | None, region: Region | None) -> None:
        self.box = box
        self._lines, self._region = lines, region
        self._rows: list[_Row] = []
        self._reaching: dict[int, tuple[_Cell, int]] = {}  # by column, with the last row's number
        self._column = 0
        self._in_head = False

    def start_section(self, is_head: bool) -> None:
        self._reaching, self._in_head = {}, is_head

    def start_row(self) -> None:
        self.end_cell()
        number = len(self._rows)
        self._reaching = {c: span for c, span in self._reaching.items() if span[1] >= number}
        columns = range(max(self._reaching, default=-1) + 1)
        grid = [self._reaching[c][0] if c in self._reaching else None for c in columns]
        self._rows.append(_Row([], grid))
        self._column = 0

    def start_cell(self, tag: str, attributes: Mapping[str, str]) -> None:
        if not self._rows:
            return
        self.end_cell()
        row = self._rows[-1]
        while self._column in self._reaching:
            self._column += 1
        rows = _span(attributes.get("rowspan", "")) or _ALL_ROWS
        columns = max(1, min(_span(attributes.get("colspan", "")), _MOST_COLUMNS - self._column))
        cell = _Cell(len(self._lines), tag == "th" or self._in_head, rows, columns)
        row.own.append(cell)
        for column in range(self._column, self._column + columns):
            row.grid[column : column + 1] = [cell]
            if rows > 1 and column < _MOST_COLUMNS:
                self._reaching[column] = cell, len(self._rows) + rows - 2
        self._column += columns

    def end_cell(self) -> None:
        if self._rows and (own := self._rows[-1].own) and own[-1].stop is None:
            own[-1].stop = len(self._lines)

    def note_bold(self, text: str) -> None:
        """Take note that the current line is bold so far, as a header is where no `th` is used."""
        if self._rows and (own := self._rows[-1].own) and own[-1].start == len(self._lines):
            own[-1].bold = text

    def close(self) -> None:
        """Make each row of data one line. A row that lays out a page keeps its lines."""
        self.end_cell()
        has_head = False
        for row in self._rows:
            for cell in row.own:
                self._read(cell, has_head)
            has_head = has_head or _names_columns(row)
        rows = [
            row
            for row in self._rows
            if any(cell.line for cell in row.own) and not any(cell.is_layout for cell in row.own)
        ]
        if not rows:
            return
        _promote_bold_cells(rows)
        head = _head_of(rows)
        headers = _column_headers(head)
        used = {n for row in rows for n, c in enumerate(row.grid) if c and c.line and c.columns < 2}
        start = position = rows[0].own[0].start
        lines: list[Line] = []
        group: list[_Cell] = []
        for number, row in enumerate(rows):
            lines += self._lines[position : row.own[0].start]
            position = row.own[0].start
            filled, in_body = row.filled, number >= len(head)
            if in_body and headers and _names_columns(row) and not _has_figures(row):
                headers, group, in_body = _column_headers([row]), [], False
            if len(filled) > 1 or (in_body and headers and filled and filled[0].columns < 2):
                lines.append(self._line(row, headers if in_body else {}, used, group, in_body))
                position = row.own[-1].stop or position
            elif in_body and headers and filled:  # such as a year, above that year's rows
                is_title = filled[0].is_header and len(filled[0].text) <= _LONGEST_REPEATED
                group = filled if is_title else []
        self._lines[start:position] = lines

    def _read(self, cell: _Cell, has_head: bool) -> None:
        if not (lines := self._lines[cell.start : cell.stop]):
            return
        if has_head:  # a list of links is data here, and so is a cell of the class "comments"
            cell.is_layout = len(lines) > _MOST_LINES_UNDER_HEADER or any(n.level for n in lines)
        else:
            cell.is_layout = (
                len(lines) > _MOST_LINES_IN_DATA_CELL
                or (len(lines) > 2 and not any(line.prose for line in lines))
                or any(line.level or line.region is not self._region for line in lines)
            )
        if not cell.is_layout:
            cell.line = replace(lines[0])
            for above, line in pairwise(lines):
                cell.line.extend(line, "; " if _are_entries(above, line) else " ")

    def _line(
        self, row: _Row, headers: dict[int, str], used: set[int], group: list[_Cell], in_body: bool
    ) -> Line:
        line = Line("", 0, region=self._region, box=self.box)
        texts = [cell.text for cell in group]
        own, seen, shifted = set(row.own), set(), False
        values: list[tuple[_Cell, str]] = []
        for column, cell in enumerate(row.grid):
            if cell and cell in seen:
                shifted |= column in used
                continue
            seen.add(cell)
            if not (cell and cell.line and (cell in own or len(cell.text) <= _LONGEST_REPEATED)):
                shifted |= column in used
                if column in used and texts and not headers:
                    texts.append("")
                continue
            spanned = (headers.get(n, "") for n in range(column, column + cell.columns))
            header = ", ".join(filter(None, dict.fromkeys(spanned)))[:_LONGEST_REPEATED]
            # After a gap, a cell's place in the line no longer tells its column.
            texts.append(f"{header}: {cell.text}" if shifted and header else cell.text)
            line.extend(cell.line, "")
            values.append((cell, header))
        line.text = " ".join(" | ".join(texts).rstrip(" |").split()) or line.text
        line.breaks = tuple(
            line.text.find(cell.text) + place
            for cell, _ in values
            for place in (cell.line.breaks if cell.line else ())
        )
        if in_body and values:
            line.cells = _cells(values, group) or line.cells
        return line


def _span(value: str) -> int:
    return int(found[1]) if (found := _SPAN.match(value)) else 1


def _are_entries(above: Line, line: Line) -> bool:
    """Whether two lines of a cell are items of a list, and not one text that wraps."""
    is_listed = line.box is not None and line.box.tag == "li" and line.box is not above.box
    is_next_link = line.links > 0 and not (above.prose or line.prose)
    return above.text[-1].isalnum() and (is_listed or is_next_link)


def _names_columns(row: _Row) -> bool:
    """Whether the row has only headers, but for an empty corner."""
    cells = [cell for cell in row.own[:1] if cell.line] + row.own[1:]
    return sum(bool(cell.line) for cell in cells) > 1 and all(cell.is_header for cell in cells)


def _has_figures(row: _Row) -> bool:
    """A row of totals is often made of `th` cells too."""
    return any(not any(map(str.isalpha, cell.text)) for cell in row.filled)


def _promote_bold_cells(rows: list[_Row]) -> None:
    """Make headers of a first row that is all bold, and of a bold cell that fills its row."""
    first = rows[0].filled
    if len(rows) > 1 and not _has_figures(rows[0]) and all(c.text == c.bold for c in first):
        is_bold_throughout = all(cell.text == cell.bold for cell in rows[1].filled)
        for cell in first:
            cell.is_header |= not is_bold_throughout or len(rows[1].own) == 1
    for row in rows:
        if len(row.own) == 1 and (cell := row.own[0]).columns > 1:
            cell.is_header |= cell.text == cell.bold


def _head_of(rows: list[_Row]) -> list[_Row]:
    """The first rows, if they hold only headers, without a last one that titles a group."""
    head = list(takewhile(lambda row: all(cell.is_header for cell in row.filled), rows))
    while head and len(head[-1].filled) < 2:
        head.pop()
    return head


def _column_headers(head: list[_Row]) -> dict[int, str]:
    stacks: dict[int, dict[str, None]] = {}
    for row in head:
        for column, cell in enumerate(row.grid if len(row.filled) > 1 else ()):
            if cell and cell.line:
                stacks.setdefault(column, {})[cell.text] = None
    return {column: " ".join(stack)[:_LONGEST_REPEATED] for column, stack in stacks.items()}


def _cells(values: list[tuple[_Cell, str]], group: list[_Cell]) -> tuple[Cell, ...]:
    """A row's header is its leading `th` cells, or else its first cell."""
    count = len(list(takewhile(lambda value: value[0].is_header, values[:-1]))) or 1
    names = [*group, *(cell for cell, _ in values[:count])]
    name = " ".join(cell.text for cell in names).rstrip(": ")
    name = name if len(name) <= _LONGEST_REPEATED else ""
    cells = (
        Cell(cell.text, name if number >= count else "", header)
        for number, (cell, header) in enumerate(values)
    )
    return tuple(cell for cell in cells if cell.row or cell.column)
