"""The shards of a sheet, which hand on what they learn as the rows of one process do.

The first shard has the rows that the extractor is fitted to. The others wait for that extractor,
and need only their own rows.
"""

import json
from dataclasses import replace

from l2q_crawl.crawl.sheet_job import job_of_sheet
from l2q_crawl.filling.run import SheetRun
from l2q_crawl.filling.sheets import load_sheet
from l2q_crawl.fleet.batches import (
    EXTRACTORS,
    MOVES,
    STORED_SHEET,
    BatchFile,
    FleetBatch,
    keep_files,
)
from l2q_crawl.fleet.leases import Lease
from l2q_crawl.fleet.tables import FIRST_SHARD, FleetDatabase
from l2q_crawl.harvest.config import Config
from l2q_crawl.harvest.job import Job
from l2q_crawl.store.store import Store


def sheet_job(config: Config, batch: FleetBatch, number: int) -> Job:
    """If the first shard has left no extractor, this one takes its place."""
    sheet_id, files = batch.config.arguments[STORED_SHEET], batch.files
    with Store(config.store) as store:
        if number == FIRST_SHARD or EXTRACTORS not in files:
            return job_of_sheet(config, load_sheet(store, sheet_id))
        part = load_sheet(store, sheet_id, batch.entities)
    part = replace(part, learned={"moves": json.loads(files[MOVES].content)})
    job = job_of_sheet(config, part, json.loads(files[EXTRACTORS].content))
    assert job.filling
    job.filling.rows_before = batch.preceding
    return job


def hand_on(database: FleetDatabase, lease: Lease, run: SheetRun) -> None:
    """A shard's tallies include those that it began with, so the latest ones serve."""
    learned = {MOVES: run.learned_moves().model_dump(mode="json")}
    if run.first_rows:
        learned[EXTRACTORS] = run.extractors()
    files = {name: BatchFile(name, json.dumps(each).encode()) for name, each in learned.items()}
    keep_files(database, lease.batch_id, files)
