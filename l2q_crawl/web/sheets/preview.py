"""How an upload was read, and the most that it can cost."""

from dataclasses import dataclass, replace
from itertools import islice

from l2q_crawl.answers.columns import column_of
from l2q_crawl.answers.questions import Question
from l2q_crawl.inputs.tables import heading_key
from l2q_crawl.text.language import ENGLISH, Language
from l2q_crawl.web.sheets.fills import FillCost, Fills
from l2q_crawl.web.sheets.log_capture import logged_warnings
from l2q_crawl.web.sheets.uploads import Upload

_SHOWN_NAMES, _SHOWN_EXAMPLES = 5, 3
_READ_EXAMPLES = 100


@dataclass(frozen=True, slots=True)
class UploadColumn:
    name: str
    fill: bool  # whether it will be filled
    is_new: bool  # the file lacks it
    question: str  # as stated; empty if the heading is the question
    type: str  # as stated
    inferred_type: str  # which holds unless one is stated
    given: int  # cells
    blank: int
    examples: list[str]


@dataclass(frozen=True, slots=True)
class UploadView:
    id: str
    name: str
    rows: int
    first_names: list[str]
    columns: list[UploadColumn]
    warnings: list[str]
    cost: FillCost | None  # None while no column is to be filled


def preview_of(upload: Upload, fills: Fills) -> UploadView:
    cells, grid, cost, language = upload.cells, upload.cells.grid, None, ENGLISH
    with logged_warnings() as warnings:
        if upload.sheet:
            content = fills.content_of(upload.sheet)
            cost, language = fills.cost(content), Language(content.language)
    asked = upload.sheet.columns if upload.sheet else {}
    stated = {heading_key(question.name): question for question in upload.questions}
    read = {question.name: question for question in upload.sheet.questions} if upload.sheet else {}

    def column(name: str, number: int) -> UploadColumn:
        is_new = number >= grid.width
        given = [] if is_new else list(cells.given(number).values())
        own = stated.get(heading_key(name), Question(name))
        untyped = replace(own, type="") if own.type else read.get(name, own)
        kind = column_of(untyped, given[:_READ_EXAMPLES], language).question.type
        counts = len(given), len(cells.entities) - len(given)
        examples = list(islice(dict.fromkeys(given), _SHOWN_EXAMPLES))
        return UploadColumn(
            name, name in asked, is_new, own.text, own.type, kind, *counts, examples
        )

    numbers = {grid.header[number]: number for number in upload.fillable} | dict(asked)
    return UploadView(
        upload.id,
        upload.name,
        len(cells.entities),
        [entity.name for entity in islice(cells.entities.values(), _SHOWN_NAMES)],
        [column(name, number) for name, number in numbers.items()],
        [*upload.file_warnings, *cells.warnings(asked.values()), *warnings],
        cost,
    )
