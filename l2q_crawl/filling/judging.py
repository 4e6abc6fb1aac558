"""The last pass: one fit, and then each row's cells from its stored pages. It makes no search."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from l2q_crawl.answers.cells import FilledCell, cell_of
from l2q_crawl.answers.extractor import Extractor
from l2q_crawl.answers.llm.reader import ModelReader
from l2q_crawl.answers.mention_cache import MentionCache
from l2q_crawl.answers.questions import Answer, Row
from l2q_crawl.filling.fitting import fitted
from l2q_crawl.filling.pages import pages_of_row
from l2q_crawl.filling.sheets import answered, is_open, load_sheet
from l2q_crawl.store.records import CellRecord, RowRecord
from l2q_crawl.store.sheets import all_rows, rows_at
from l2q_crawl.store.store import Store


def judge_sheet(
    store: Store, sheet_id: str, model: ModelReader | None = None, cache: MentionCache | None = None
) -> Extractor:
    """Fill a stored sheet's open cells anew, a row at a time. Returns the fitted extractor."""
    extractor = fitted(store, load_sheet(store, sheet_id), cache)
    for row, cells in all_rows(store, sheet_id):
        if blank := [name for name in extractor.columns if is_open(cells[name])]:
            judge_row(store, extractor, row, blank, model)
    return extractor


def judge_row(
    store: Store,
    extractor: Extractor,
    row: RowRecord,
    questions: Collection[str],
    model: ModelReader | None = None,
) -> list[CellRecord]:
    """Fill these cells of a row anew, if they are open. Returns those that have another value."""
    answers = cells_of_row(store, extractor, row, model, questions)
    # Read again, since a user may have reviewed a cell meanwhile.
    for stored in rows_at(store, row.sheet_id, [row.position]):
        store.write(cells := answered(stored, {name: answers[name] for name in questions}))
        return [cell for cell in cells if cell.value != stored.cells[cell.question].value]
    return []


def cells_of_row(
    store: Store,
    extractor: Extractor,
    row: RowRecord,
    model: ModelReader | None = None,
    blank: Iterable[str] = (),
) -> Mapping[str, FilledCell]:
    """A row's cells from its stored pages. The model is asked for the unsure `blank` ones."""
    entity = row.as_entity()
    read = Row(entity, pages_of_row(store, row.entity_id, entity))
    answers: dict[str, Sequence[Answer]] = dict(extractor.answers(read))
    if model:
        answers |= model.answers(extractor, read, row.entity_id, {n: answers[n] for n in blank})
    return {name: cell_of(each, is_complete=row.is_complete) for name, each in answers.items()}
