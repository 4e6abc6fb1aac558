"""A sheet to fill: its entities, its questions, and the values that the user gave."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from l2q_crawl.answers.question_files import read_questions
from l2q_crawl.answers.questions import Question
from l2q_crawl.errors import InputError
from l2q_crawl.inputs.entity_lists import entity_of, read_records
from l2q_crawl.text.entities import Entity


@dataclass(frozen=True, slots=True)
class SheetRow:
    entity: Entity
    given: Mapping[str, str]  # by question, without the blank cells


@dataclass(frozen=True)
class Sheet:
    path: Path
    questions_path: Path | None
    questions: tuple[Question, ...]
    rows: Sequence[SheetRow]  # in the sheet's order; an entity may recur


def read_sheet(path: Path, questions: Path | None = None) -> Sheet:
    """Raises `InputError`."""
    entities = []
    for place, record in read_records(path):
        try:
            entities.append(entity_of(record))
        except ValueError as error:
            raise InputError(f"{path}, {place}: {error}") from None
    if not entities:
        raise InputError(f"{path} holds no names")
    headings = dict.fromkeys(name for entity in entities for name in entity.columns)
    blank = (h for h in headings if any(e.columns.get(h) in (None, "") for e in entities))
    asked = read_questions(questions) if questions else tuple(map(Question, blank))
    if not asked:
        raise InputError(f"{path} has no blank cell to fill; add a column for each question")
    rows = [
        SheetRow(e, {q.name: str(v) for q in asked if (v := e.columns.get(q.name))})
        for e in entities
    ]
    return Sheet(path, questions, asked, rows)
