"""Sheets that have been read but not started. They are only in memory, as nothing is spent yet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from threading import Lock
from uuid import uuid4

from l2q_crawl.answers.questions import Question
from l2q_crawl.answers.sheets.sheet import Sheet, sheet_of
from l2q_crawl.answers.sheets.sheet_cells import SheetCells
from l2q_crawl.errors import InputError
from l2q_crawl.inputs.grids import grid_of_content
from l2q_crawl.inputs.tables import heading_key
from l2q_crawl.reports.workbook_parts import lost_parts
from l2q_crawl.web.problems import NotFound
from l2q_crawl.web.sheets.log_capture import logged_warnings

MOST_UPLOADS = 8  # that wait at once; a further one displaces the oldest


@dataclass(frozen=True, slots=True)
class Upload:
    id: str
    name: str  # that the sheet will have
    content: bytes
    cells: SheetCells
    file_warnings: Sequence[str]
    questions: Sequence[Question] = ()  # as the visitor has stated them
    sheet: Sheet | None = None  # None while no column is to be filled

    @property
    def file_name(self) -> str:
        return str(self.cells.grid.path)

    @property
    def fillable(self) -> list[int]:
        """The file's columns that may be asked."""
        site = self.cells.grid.column_of("website")
        return sorted({*self.cells.further, *([] if site is None else [site])})

    def asking(self, questions: Sequence[Question]) -> "Upload":
        """With these columns to fill. Raises `InputError`."""
        seen = set()
        for question in questions:
            if (key := heading_key(question.name)) in seen:
                raise InputError(f"the column {question.name!r} is named twice; remove one")
            seen.add(key)
        if not questions:
            return replace(self, questions=(), sheet=None)
        sheet = sheet_of(cells := SheetCells(self.cells.grid, questions), questions)
        return replace(self, cells=cells, questions=questions, sheet=sheet)


def read_upload(file_name: str, content: bytes, columns: Sequence[str] = ()) -> Upload:
    """Its columns with blanks are to be filled, and the further `columns`. Raises `InputError`."""
    with logged_warnings() as warnings:
        cells = SheetCells(grid := grid_of_content(file_name, content))
    if not cells.entities:
        raise InputError(f"{file_name} holds no names")
    if grid.worksheet and (lost := lost_parts(content)):
        warnings.append(f"a download will lack the workbook's {', '.join(lost)}")
    upload = Upload(uuid4().hex, file_name, content, cells, warnings)
    if any(map(cells.has_blanks, upload.fillable)):
        sheet = sheet_of(cells)
        upload = replace(upload, questions=list(map(Question, sheet.columns)), sheet=sheet)
    named = [*upload.questions, *map(Question, columns)]
    return upload.asking([*{heading_key(q.name): q for q in named}.values()]) if columns else upload


class Uploads:
    def __init__(self) -> None:
        self._lock = Lock()
        self._uploads: dict[str, Upload] = {}

    def put(self, upload: Upload) -> Upload:
        with self._lock:
            self._uploads.pop(upload.id, None)
            self._uploads[upload.id] = upload
            if len(self._uploads) > MOST_UPLOADS:
                del self._uploads[next(iter(self._uploads))]
        return upload

    def get(self, upload_id: str) -> Upload:
        if not (upload := self._uploads.get(upload_id)):
            raise NotFound(
                "this upload is no longer held: it was started, or newer ones or a restart have "
                "displaced it; find it under Sheets, or upload it again"
            )
        return upload

    def remove(self, upload_id: str) -> None:
        with self._lock:
            self._uploads.pop(upload_id, None)
