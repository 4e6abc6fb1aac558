"""What filling a sheet changes in each of its cells, whatever the format of the output."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from l2q_crawl.answers.cells import SEPARATOR, FilledCell, Status
from l2q_crawl.answers.columns import column_of
from l2q_crawl.answers.questions import Answer, Source
from l2q_crawl.answers.sheets.given_values import CODES
from l2q_crawl.answers.sheets.notes import CORRECTED, Note
from l2q_crawl.answers.sheets.sheet import Sheet, SheetRow
from l2q_crawl.inputs.entity_lists import tidy
from l2q_crawl.inputs.plain_numbers import plain_number, without_zeros
from l2q_crawl.text.language import ENGLISH

BETWEEN_SOURCES = " | "

_MEASURES = frozenset({"number", "money"})
_MOST_SOURCES = 5
_LONGEST_VALUE, _LONGEST_QUOTE, _LONGEST_URL = 8_000, 1_000, 2_000


@dataclass(frozen=True, slots=True)
class Change:
    row: int
    column: int
    text: str | None  # in its plain form; None leaves the cell's value as it is
    note: Note | None
    kind: str = ""  # the column's type

    @property
    def is_measure(self) -> bool:
        return self.kind in _MEASURES

    @property
    def is_code(self) -> bool:
        return self.kind in CODES


def column_types(sheet: Sheet) -> dict[str, str]:
    """By question."""
    types = {}
    for question in sheet.questions:
        given = [row.given[question.name] for row in sheet.rows if question.name in row.given]
        types[question.name] = column_of(question, given, ENGLISH).question.type
    return types


def unless_deleted(cell: FilledCell, deleted: str | None) -> FilledCell:
    """A value that the user removed from an earlier output does not come back."""
    if cell.status is not Status.FOUND or not deleted or _bare(cell.value or "") != _bare(deleted):
        return cell
    guess = Answer(cell.value or "", cell.confidence or 0, cell.sources, model=cell.model)
    return FilledCell(None, Status.NOT_FOUND, alternatives=[guess, *cell.alternatives])


def changes(sheet: Sheet, cells: Iterable[Mapping[str, FilledCell]]) -> Iterator[Change]:
    """For each cell that is asked, or that has a note from an earlier run."""
    types = column_types(sheet)
    unasked = {column for _, column in sheet.cells.notes} - {*sheet.columns.values()}
    for row, filled in zip(sheet.rows, cells, strict=True):
        for name, column in sheet.columns.items():
            text, note = _change(sheet, row, name, filled[name], types[name])
            yield Change(row.number, column, text, note, types[name])
        for column in unasked:
            if note := sheet.cells.notes.get((row.number, column)):
                is_given = row.number in sheet.cells.typed(column)
                yield Change(row.number, column, None, None if is_given else note)


def _change(
    sheet: Sheet, row: SheetRow, name: str, cell: FilledCell, kind: str
) -> tuple[str | None, Note | None]:
    place = row.number, sheet.columns[name]
    if name in row.corrected:
        return row.corrected[name], Note(CORRECTED)
    if name in row.given:
        return None, None
    others = BETWEEN_SOURCES.join(map(_alternative, cell.alternatives[:_MOST_SOURCES]))
    if not (value := _line(cell.value or "", _LONGEST_VALUE)):
        note = Note(row.deleted.get(name) or cell.status.value, alternatives=others)
        return "" if sheet.cells.is_found(*place) else None, note
    value = plain_number(value, ".") if kind in _MEASURES else value
    sources = _clearest(value, cell.sources)
    note = Note(
        value,
        "" if cell.confidence is None else f"{cell.confidence:.2f}",
        BETWEEN_SOURCES.join(_line(source.url, _LONGEST_URL) for source in sources),
        BETWEEN_SOURCES.join(_line(source.quote, _LONGEST_QUOTE) for source in sources),
        others,
        _line(cell.model, _LONGEST_QUOTE),
    )
    return value, note._replace(source="reviewed") if cell.status is Status.GIVEN else note


def _clearest(value: str, sources: Sequence[Source]) -> list[Source]:
    """The first source, and for each further value of the cell the first that states it."""
    chosen = list(sources[:1])
    for part in value.casefold().split(SEPARATOR)[1:]:
        chosen += [source for source in sources if part in source.quote.casefold()][:1]
    return list(dict.fromkeys(chosen))[:_MOST_SOURCES]


def _alternative(answer: Answer) -> str:
    urls = [_line(source.url, _LONGEST_URL) for source in answer.sources[:1]]
    details = ", ".join([f"{answer.confidence:.2f}", *urls, *filter(None, [answer.model])])
    return f"{_line(answer.value, _LONGEST_QUOTE)} ({details})"


def _line(text: str, longest: int) -> str:
    """Without what a workbook cannot hold, so that it is read back as it was written."""
    text = tidy(re.sub(r"[\ud800-\udfff\ufffe\uffff]|(?<=_)(?=x[0-9A-Fa-f]{4}_)", " ", text))
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


def _bare(value: str) -> str:
    """Without the signs that a cell's format may have stood for."""
    return without_zeros(plain_number(tidy(value), ".")).strip("%$€£¥ ").casefold()
