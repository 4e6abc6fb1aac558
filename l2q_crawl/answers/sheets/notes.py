"""The note that goes with each cell of a filled sheet: in a comment, or in further columns.

It shows the reader where a value came from. It also repeats the value, so that the next run can
tell a cell that was left alone from one that the user has corrected.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from l2q_crawl.answers.cells import Status
from l2q_crawl.inputs.grids import Grid
from l2q_crawl.inputs.tables import heading_key

CORRECTED = "corrected"


class Note(NamedTuple):
    result: str  # the value, or else why there is none of ours
    confidence: str = ""
    source: str = ""
    quote: str = ""
    alternatives: str = ""
    model: str = ""  # the language model that gave or confirmed the value

    @property
    def value(self) -> str:
        return (
            "" if self.result in (Status.NOT_FOUND, Status.INCOMPLETE, CORRECTED) else self.result
        )

    def as_comment(self) -> str:
        return "l2q " + "\n".join(
            f"{name}: {text}" for name, text in self._asdict().items() if text
        )


# In the order of the columns.
FIELDS = ("source", "quote", "confidence", "alternatives", "result", "model")
_HEADING = re.compile(rf"(?P<of>.*) \(l2q (?P<field>{'|'.join(FIELDS)})\)", re.IGNORECASE)
_COMMENT = re.compile(rf"^l2q result: .*(?:\n(?:{'|'.join(FIELDS)}): .*)*", re.MULTILINE)


def note_heading(heading: str, field: str) -> str:
    return f"{heading} (l2q {field})"


def is_note_heading(heading: str) -> bool:
    return bool(_HEADING.fullmatch(heading))


def note_columns(grid: Grid) -> dict[int, dict[str, int]]:
    """For each column whose notes stand in further columns, those by field."""
    columns: dict[int, dict[str, int]] = {}
    for number, heading in enumerate(grid.header):
        found = _HEADING.fullmatch(heading)
        if found and (noted := grid.column_of(found["of"])) is not None:
            columns.setdefault(noted, {})[heading_key(found["field"])] = number
    return columns


def read_notes(grid: Grid) -> dict[tuple[int, int], Note]:
    """By row and column."""
    notes = {}
    for place, comment in grid.worksheet.comments.items() if grid.worksheet else ():
        if note := split_comment(comment)[1]:
            notes[place] = note
    for column, fields in note_columns(grid).items():
        for row in grid.entries:
            if note := _note({name: grid.text(row, at) for name, at in fields.items()}):
                notes[row, column] = note
    return notes


def split_comment(comment: str) -> tuple[str, Note | None]:
    """What the user wrote in a comment, and the note in it."""
    if not (found := _COMMENT.search(comment := comment.replace("\r", ""))):
        return comment, None
    lines = (line.partition(": ") for line in found[0].removeprefix("l2q ").split("\n"))
    own = comment[: found.start()].strip(), comment[found.end() :].strip()
    return "\n".join(filter(None, own)), _note({name: text.strip() for name, _, text in lines})


def _note(fields: Mapping[str, str]) -> Note | None:
    return Note(**fields) if fields.get("result") else None
