"""The journal of a sheet's harvest, which also writes a row's cells as soon as it is done."""

from dataclasses import replace

from l2q_crawl.answers.cells import cell_of
from l2q_crawl.filling.run import SheetRun
from l2q_crawl.filling.sheets import answered
from l2q_crawl.harvest.job import Job
from l2q_crawl.harvest.state import EntityState
from l2q_crawl.harvest.store_journal import ItemCodec, StoreJournal
from l2q_crawl.store.records import RowRecord
from l2q_crawl.store.sheets import rows_at


class SheetJournal(StoreJournal):
    """These cells are provisional: the last pass judges all rows with one extractor."""

    def __init__(self, job: Job, codec: ItemCodec, run: SheetRun) -> None:
        super().__init__(job, codec)
        self._sheet_run = run

    def keep_entity(self, state: EntityState) -> None:
        run, harvests = self._sheet_run, state.harvests.values()
        # Any call of a row may fill any of its cells.
        is_complete = all(harvest.final_ending()[0].complete for harvest in harvests)
        row = run.close(state.entity, is_complete)
        listed = self._store.read(RowRecord, entity_id=state.history.entity_id)
        rows = (each for each in listed if each.sheet_id == run.sheet.id)
        positions = [r.position for r in rows if row.has_moved or r.is_complete != is_complete]
        if not positions:
            return
        answers = row.answers() if row.blank else {}
        cells = {name: cell_of(each, is_complete=is_complete) for name, each in answers.items()}
        for stored in rows_at(self._store, run.sheet.id, positions):
            self._written += [replace(stored.row, is_complete=is_complete)]
            self._written += answered(stored, cells)
