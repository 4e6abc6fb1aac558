"""A sheet as the store keeps it: its questions, its rows, and their cells."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from typing import Any

from pydantic import TypeAdapter

from l2q_crawl.answers.cells import FilledCell, Status
from l2q_crawl.answers.questions import Question
from l2q_crawl.errors import ConfigError
from l2q_crawl.store.records import (
    CellRecord,
    EntityRecord,
    Record,
    RowRecord,
    SheetRecord,
    digest,
    folded_key,
)
from l2q_crawl.store.sheets import StoredRow, all_rows, reviewed_cells, rows_at, rows_of, sort_key
from l2q_crawl.store.store import Store
from l2q_crawl.text.entities import Entity

_QUESTIONS, _CELL = TypeAdapter(tuple[Question, ...]), TypeAdapter(FilledCell)
_BATCH = 200  # rows in one transaction


@dataclass(frozen=True, slots=True)
class GivenRow:
    entity: Entity
    given: Mapping[str, str]  # by question
    has_correction: bool = False  # a given value overrules what a run made of its cell
    reviewed: frozenset[str] = frozenset()  # the questions for which no call is made any more


@dataclass(frozen=True)
class SheetContent:
    """What the user brings. Two files with the same entities and questions are one sheet."""

    id: str
    name: str
    questions: tuple[Question, ...]
    rows: Sequence[GivenRow]
    language: str = "en"
    learned: Mapping[str, Any] = field(default_factory=dict)  # what an artifact holds


def content_of(
    name: str,
    questions: Sequence[Question],
    rows: Iterable[tuple[Entity, Mapping[str, str]]],
    language: str = "en",
    learned: Mapping[str, Any] | None = None,
) -> SheetContent:
    """A sheet of these entities and given values. A repeated entity keeps its first spelling."""
    names, first, given_rows = [q.name for q in questions], dict[str, Entity](), []
    keys = []
    for entity, given in rows:
        keys.append(key := folded_key(entity.name, entity.context))
        values = {name: given[name] for name in names if given.get(name)}
        given_rows.append(GivenRow(first.setdefault(key, entity), values))
    return SheetContent(
        digest(keys, sorted(names)), name, tuple(questions), given_rows, language, learned or {}
    )


def keep_sheet(store: Store, sheet: SheetContent) -> None:
    """Write a sheet with its given values. The cells that runs have filled stay, and reviews."""
    before = store.get(SheetRecord, [sheet.id]).get(sheet.id)
    rows = enumerate(sheet.rows)
    while batch := dict(islice(rows, _BATCH)):
        ids = store.entity_ids(row.entity for row in batch.values())
        known = store.get(EntityRecord, ids.values())
        stored = {each.row.position: each for each in rows_at(store, sheet.id, batch)}
        records: list[Record] = [
            EntityRecord(key, e.name, e.context, list(e.aliases), e.website)
            for e, key in ids.items()
            if key not in known
        ]
        for position, row in batch.items():
            entity, key, old = row.entity, ids[row.entity], stored.get(position)
            about = entity.name, entity.context, list(entity.aliases), entity.website
            is_complete, order = bool(old and old.row.is_complete), sort_key(entity.seed)
            record = RowRecord(sheet.id, position, key, *about, is_complete, order)
            # A filled sheet that comes back may have fewer questions, and so be another sheet.
            earlier = store.read(CellRecord, entity_id=key) if row.given and key in known else []
            cells = (_cell(record, q.name, row.given, old, earlier) for q in sheet.questions)
            records += [] if old and old.row == record else [record]
            records += (c for c in cells if not old or old.cells.get(c.question) != c)
        store.write(records)
    questions, now = [asdict(question) for question in sheet.questions], time.time()
    facts = sheet.name, questions, len(sheet.rows), sheet.language, dict(sheet.learned)
    store.write([SheetRecord(sheet.id, *facts, before.created_at if before else now, now)])


def _cell(
    row: RowRecord,
    question: str,
    given: Mapping[str, str],
    stored: StoredRow | None,
    earlier: Sequence[CellRecord],
) -> CellRecord:
    old = stored.cells.get(question) if stored else None
    blank = CellRecord(row.sheet_id, row.position, question, row.entity_id)
    if not (value := given.get(question)):
        return old if old and (old.review or old.status != Status.GIVEN) else blank
    if old and old.status == Status.GIVEN and old.value == value:
        return old
    is_correction = any(
        cell.is_correction or (cell.status != Status.INCOMPLETE and cell.value != value)
        for cell in earlier
        if cell.question == question
    )
    cell = with_answer(blank, FilledCell(value, Status.GIVEN, 1.0))
    return replace(cell, is_correction=is_correction)


def load_sheet(
    store: Store, sheet_id: str, entities: Iterable[Entity] | None = None
) -> SheetContent:
    """A stored sheet, or its rows of these entities. Accepted and corrected values are given."""
    if (record := store.get(SheetRecord, [sheet_id]).get(sheet_id)) is None:
        raise ConfigError(f"{store.name} has no sheet {sheet_id}")
    if entities is None:
        stored = all_rows(store, sheet_id)
    else:
        stored = rows_of(store, sheet_id, store.entity_ids(entities).values())
    rows = [
        GivenRow(
            row.as_entity(),
            {name: c.value for name, c in cells.items() if c.value and c.status == Status.GIVEN},
            any(cell.is_correction for cell in cells.values()),
        )
        for row, cells in stored
    ]
    questions = questions_of(record)
    return SheetContent(record.id, record.name, questions, rows, record.language, record.learned)


def with_reviews(store: Store, sheet: SheetContent) -> SheetContent:
    """The sheet with the stored reviews of its cells, unless it now gives another value."""
    reviews = defaultdict[str, list[CellRecord]](list)
    for cell in reviewed_cells(store, sheet.id):
        reviews[cell.entity_id].append(cell)
    if not reviews:
        return sheet
    ids = store.entity_ids(row.entity for row in sheet.rows)

    def reviewed(row: GivenRow) -> GivenRow:
        own = reviews.get(ids[row.entity], ())
        cells = [cell for cell in own if row.given.get(cell.question, cell.value) == cell.value]
        return GivenRow(
            row.entity,
            {**row.given, **{cell.question: cell.value for cell in cells if cell.value}},
            row.has_correction or any(cell.is_correction for cell in cells),
            frozenset(cell.question for cell in cells),
        )

    return replace(sheet, rows=list(map(reviewed, sheet.rows)))


def questions_of(record: SheetRecord) -> tuple[Question, ...]:
    return _QUESTIONS.validate_python(record.questions)


def is_open(cell: CellRecord) -> bool:
    """Whether a run may fill it."""
    return cell.status != Status.GIVEN and not cell.review


def answered(stored: StoredRow, answers: Mapping[str, FilledCell]) -> list[CellRecord]:
    """Those of a row's cells that these answers change."""
    cells = (cell for name, cell in stored.cells.items() if name in answers and is_open(cell))
    return [new for cell in cells if (new := with_answer(cell, answers[cell.question])) != cell]


def with_answer(cell: CellRecord, answer: FilledCell) -> CellRecord:
    plain = _CELL.dump_python(answer, mode="json") | {"confidence": answer.confidence or 0.0}
    return replace(cell, **plain, sort_key=sort_key(answer.value))


def filled_cell(record: CellRecord) -> FilledCell:
    plain = {name: getattr(record, name) for name in FilledCell.__match_args__}
    return _CELL.validate_python(
        plain if record.status == Status.FOUND else plain | {"confidence": None}
    )


def filled_rows(
    store: Store, sheet: SheetContent
) -> Iterator[tuple[RowRecord, dict[str, FilledCell]]]:
    """Each row's cells as they now stand, in the sheet's order."""
    for row, cells in all_rows(store, sheet.id):
        yield row, {q.name: filled_cell(cells[q.name]) for q in sheet.questions}
