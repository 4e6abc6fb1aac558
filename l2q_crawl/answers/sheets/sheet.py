"""A sheet to fill: its entities, its questions, and the values that the user gave."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path

from l2q_crawl.answers.question_files import read_questions
from l2q_crawl.answers.questions import Question
from l2q_crawl.answers.sheets.sheet_cells import SheetCells
from l2q_crawl.errors import InputError
from l2q_crawl.inputs.entity_lists import ROLES, merged
from l2q_crawl.inputs.grids import read_grid
from l2q_crawl.inputs.name_columns import HEADINGS, kind_column, name_columns
from l2q_crawl.inputs.tables import heading_key
from l2q_crawl.text.entities import Entity

logger = logging.getLogger(__name__)

MOST_QUESTIONS = 100
MOST_CELLS = 1_000_000  # rows times questions

_WEBSITE = "website"


@dataclass(frozen=True, slots=True)
class SheetRow:
    """Its mappings are by question, and leave out the blank cells."""

    entity: Entity
    given: Mapping[str, str]
    number: int  # its place in the grid, from 0
    corrected: Mapping[str, str] = field(default_factory=dict)  # given in the output, not the sheet
    deleted: Mapping[str, str] = field(default_factory=dict)  # found before, and since removed


@dataclass(frozen=True)
class Sheet:
    questions: tuple[Question, ...]
    rows: Sequence[SheetRow]  # in the sheet's order; an entity may recur
    cells: SheetCells
    columns: Mapping[str, int]  # each question's, which lies beyond the grid if it is to be added
    questions_path: Path | None

    @property
    def path(self) -> Path:
        return self.cells.grid.path


def read_sheet(path: Path, questions: Path | None = None, out: Path | None = None) -> Sheet:
    """Raises `InputError`. If `out` is an earlier output, the corrections in it count as given."""
    worded = read_questions(questions) if questions else ()
    sheet = replace(sheet_of(SheetCells(read_grid(path), worded), worded), questions_path=questions)
    if out and (earlier := read_earlier(out, sheet.questions)):
        sheet = replace(sheet, rows=_with_corrections(sheet.rows, list(sheet.columns), earlier))
    for warning in sheet.cells.warnings(sheet.columns.values()):
        logger.warning("%s", warning)
    return sheet


def sheet_of(cells: SheetCells, worded: Sequence[Question] = ()) -> Sheet:
    """Without questions, the columns that have blanks are asked. Raises `InputError`."""
    entities = _entities(cells)
    asked = _worded_columns(cells, worded) if worded else _blank_columns(cells)
    _check_limits(cells.grid.path, len(entities), len(asked))
    given = {question.name: cells.given(column) for column, question in asked.items()}
    deleted = {question.name: cells.deleted(column) for column, question in asked.items()}
    rows = [
        SheetRow(entity, _in_row(given, number), number, {}, _in_row(deleted, number))
        for number, entity in entities.items()
    ]
    columns = {question.name: column for column, question in asked.items()}
    return Sheet(tuple(asked.values()), rows, cells, columns, None)


def read_earlier(out: Path, questions: Sequence[Question]) -> SheetCells | None:
    """The sheet that stands where the output goes, if it can be read."""
    if out.suffix.lower() not in (".csv", ".xlsx") or not out.is_file():
        return None
    try:
        return SheetCells(read_grid(out), questions)
    except InputError:  # it is set aside, with a warning, before it is replaced
        return None


def _in_row(columns: Mapping[str, Mapping[int, str]], number: int) -> dict[str, str]:
    return {name: values[number] for name, values in columns.items() if number in values}


def _entities(cells: SheetCells) -> dict[int, Entity]:
    """By row. The rows of a repeated entity share its first spelling, aliases and website."""
    if not cells.entities:
        raise InputError(f"{cells.grid.path} holds no names")
    first: dict[str, Entity] = {}
    for number, entity in cells.entities.items():
        bare, place = replace(entity, columns={}), cells.grid.place(number)
        try:
            key = entity.key.casefold()
            first[key] = merged(first[key], bare, place) if key in first else bare
        except ValueError as error:
            raise InputError(f"{place}: {error}") from None
    return {
        number: replace(first[entity.key.casefold()], columns=entity.columns)
        for number, entity in cells.entities.items()
    }


def _blank_columns(cells: SheetCells) -> dict[int, Question]:
    """A website that is known for some rows only helps to find their pages, and is not asked."""
    blank = [column for column in cells.further if cells.has_blanks(column)]
    site = cells.grid.column_of(_WEBSITE)
    if site is not None and cells.has_blanks(site):
        if not blank or cells.has_notes(site) or not cells.given(site):
            blank.append(site)
        else:
            logger.info(
                "%s: to fill the column of websites too, name it in a questions file",
                cells.grid.path,
            )
    if not blank:
        raise InputError(
            f"{cells.grid.path} has no blank cell to fill; add a column for each question, "
            "with the question as its heading, or give a questions file"
        )
    return {n: _completed(Question(cells.grid.header[n]), n, cells) for n in sorted(blank)}


def _worded_columns(cells: SheetCells, worded: Sequence[Question]) -> dict[int, Question]:
    grid, asked, free = cells.grid, {}, cells.grid.width
    naming = {*map(heading_key, name_columns(grid.header)), *ROLES, "entity"} - {_WEBSITE}
    if kind_column(grid.header):  # in the output, one of these would take its place
        naming |= HEADINGS
    unasked = {heading_key(grid.header[n]): n for n in cells.further if cells.has_blanks(n)}
    unasked = {k: n for k, n in unasked.items() if all(heading_key(q.name) != k for q in worded)}
    for question in worded:
        if heading_key(question.name) in naming:
            raise InputError(
                f"the column {question.name!r} tells which entity a row is, so it cannot be "
                "filled; give the question another heading"
            )
        if (column := grid.column_of(question.name)) is not None:
            question = replace(question, name=grid.header[column])
        else:
            column, free = free, free + 1
            if close := get_close_matches(heading_key(question.name), unasked, 1, 0.8):
                logger.warning(
                    "%s has no column %r, so it is added. Did you mean %r?",
                    *(grid.path, question.name, grid.header[unasked[close[0]]]),
                )
        asked[column] = _completed(question, column, cells)
    return asked


def _completed(question: Question, column: int, cells: SheetCells) -> Question:
    """With what the sheet itself tells of it."""
    if heading_key(question.name) == _WEBSITE:
        return replace(question, type=question.type or "url")
    if question.choices or question.unit or question.type not in ("", "text"):
        return question
    choices = cells.choices(column)
    if sorted(map(str.casefold, choices)) in (["no", "yes"], ["n", "y"], ["false", "true"]):
        return replace(question, type="yes/no")
    return replace(question, choices=choices)


def _check_limits(path: Path, rows: int, questions: int) -> None:
    if questions > MOST_QUESTIONS:
        raise InputError(
            f"{path} has {questions:,} columns to fill, and the limit is {MOST_QUESTIONS}; "
            "name fewer in a questions file"
        )
    if rows * questions > MOST_CELLS:
        raise InputError(
            f"{path} has {rows:,} rows and {questions} columns to fill, and the limit is "
            f"{MOST_CELLS:,} cells; split it"
        )


def _with_corrections(
    rows: Sequence[SheetRow], names: list[str], earlier: SheetCells
) -> list[SheetRow]:
    """Rows are matched by entity, since the output may be sorted. The sheet's own values win."""
    corrected: dict[str, dict[str, str]] = {}
    deleted: dict[str, dict[str, str]] = {}
    for name in names:
        if (column := earlier.grid.column_of(name)) is not None:
            changes = (corrected, earlier.corrected(column)), (deleted, earlier.deleted(column))
            for by_entity, values in changes:
                for number, value in values.items():
                    key = earlier.entities[number].key.casefold()
                    by_entity.setdefault(key, {}).setdefault(name, value)

    def with_changes(row: SheetRow) -> SheetRow:
        key = row.entity.key.casefold()
        new = {n: value for n, value in corrected.get(key, {}).items() if n not in row.given}
        gone = {**deleted.get(key, {}), **row.deleted}
        return replace(row, given={**row.given, **new}, corrected=new, deleted=gone)

    changed = list(map(with_changes, rows))
    if count := sum(len(row.corrected) for row in changed):
        logger.info("Cells that you corrected in %s count as given: %d", earlier.grid.path, count)
    return changed
