"""The last pass: one fit, and then each row's cells from its stored pages. It makes no call."""

from collections.abc import Mapping

from l2q_crawl.answers.cells import FilledCell, cell_of
from l2q_crawl.answers.extractor import Extractor
from l2q_crawl.filling.fitting import fitted
from l2q_crawl.filling.pages import pages_of_row
from l2q_crawl.filling.sheets import answered, is_open, load_sheet
from l2q_crawl.store.records import RowRecord
from l2q_crawl.store.sheets import all_rows, rows_at
from l2q_crawl.store.store import Store


def judge_sheet(store: Store, sheet_id: str) -> Extractor:
    """Fill a stored sheet's open cells anew, a row at a time. Returns the fitted extractor."""
    extractor = fitted(store, load_sheet(store, sheet_id))
    for row, cells in all_rows(store, sheet_id):
        if any(map(is_open, cells.values())):
            answers = cells_of_row(store, extractor, row)
            # Read again, since a user may have reviewed a cell meanwhile.
            for stored in rows_at(store, sheet_id, [row.position]):
                store.write(answered(stored, answers))
    return extractor


def cells_of_row(store: Store, extractor: Extractor, row: RowRecord) -> Mapping[str, FilledCell]:
    entity = row.as_entity()
    mentions = extractor.mentions(entity, pages_of_row(store, row.entity_id, entity))
    answers = extractor.answers_from(mentions)
    return {name: cell_of(each, is_complete=row.is_complete) for name, each in answers.items()}
