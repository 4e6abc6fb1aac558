"""Crawling one shard, in the process that `Worker` starts for it."""

import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

from scrapy.settings import Settings

from l2q_crawl.crawl.environment import read_config
from l2q_crawl.crawl.job import prepare_job
from l2q_crawl.crawl.overrides import project_settings
from l2q_crawl.errors import ConfigError
from l2q_crawl.fleet.batches import BACKEND_SETTINGS, STORED_SHEET, FleetBatch, read_shard
from l2q_crawl.fleet.leases import AttemptResult, Lease, end_lease
from l2q_crawl.fleet.pace import ShardPace
from l2q_crawl.fleet.tables import FleetDatabase, ShardState
from l2q_crawl.harvest.endings import Ending
from l2q_crawl.harvest.job import Job
from l2q_crawl.harvest.keys import harvest_id
from l2q_crawl.runner.job_runner import JobRunner
from l2q_crawl.runner.process import JobResult, JobStatus
from l2q_crawl.store.records import HarvestRecord
from l2q_crawl.store.store import Store

_DAY = 86_400
_CRAWLED = (JobStatus.FINISHED, JobStatus.INCOMPLETE, JobStatus.INTERRUPTED)


class ShardRunner(JobRunner):
    """Ends the shard's lease after its crawl. If there was none, or it crashed, the worker does.

    Args:
        lease: The fields of the `Lease`.
        settings: The worker's own settings, with `L2Q_STORE`.
    """

    def __init__(self, lease: dict[str, Any], settings: dict[str, str]) -> None:
        self._lease, self._own_settings = Lease(**lease), settings
        self._opened = ExitStack()
        self._job: Job | None = None

    def prepare(self, stopping: Event) -> tuple[Job, Settings]:
        self._database = self._opened.enter_context(FleetDatabase(self._own_settings["L2Q_STORE"]))
        batch = read_shard(self._database, self._lease.batch_id, self._lease.number)
        self._pace = ShardPace(self._database, self._lease, batch.config.api, stopping.is_set)
        settings = _settings(batch, self._lease, self._own_settings)
        self._job = replace(_job(batch, self._lease, settings), pace=self._pace)
        return self._job, settings

    def report(self, result: JobResult) -> None:
        with self._opened:
            if self._job and result.status in _CRAWLED:
                attempt = _attempt(self._job, result.status, self._pace)
                if self._job.filling and attempt.complete and attempt.state != ShardState.WAITING:
                    from l2q_crawl.fleet.sheet_shards import hand_on

                    hand_on(self._database, self._lease, self._job.filling)
                end_lease(self._database, self._lease, attempt)


def _settings(batch: FleetBatch, lease: Lease, own: Mapping[str, str]) -> Settings:
    if missing := [name for name in batch.config.withheld if name not in own]:
        raise ConfigError(f"{missing[0]} holds a secret, so pass it to `l2q worker` with -s")
    # An address that is meant for another batch would be sent this one's queries and key.
    foreign = set(BACKEND_SETTINGS) - set(batch.config.withheld)
    given = {**batch.config.settings, **{k: v for k, v in own.items() if k not in foreign}}
    if lease.calls is not None:
        given["L2Q_MAX_QUERIES"] = str(lease.calls)
    return project_settings(given)


def _whole_job(batch: FleetBatch, lease: Lease, settings: Settings) -> Job:
    """All but its entities."""
    arguments = {**batch.config.arguments, "entity": batch.entities[0].name}
    if arguments.pop(STORED_SHEET, None):
        from l2q_crawl.fleet.sheet_shards import sheet_job  # the extractor is slow to import

        return sheet_job(read_config(arguments, settings), batch, lease.number)
    with TemporaryDirectory(prefix="l2q-") as folder:
        for argument, file in batch.files.items():
            path = Path(folder, Path(file.name).name)
            path.write_bytes(file.content)
            arguments[argument] = str(path)
        return prepare_job(arguments, settings)


def _job(batch: FleetBatch, lease: Lease, settings: Settings) -> Job:
    job = _whole_job(batch, lease, settings)
    supplied = [name for name in BACKEND_SETTINGS if name in batch.config.withheld]
    if supplied and job.recipe != batch.config.recipe:
        raise ConfigError(f"this worker's {' or '.join(supplied)} is not the one submitted")
    # Ages count from the submission, so no reply expires between attempts. It also makes each
    # attempt a command of its own, whose share of the cap is not charged for earlier ones.
    max_age = job.config.max_age + max(time.time() - batch.submitted_at, 0) / _DAY
    return replace(
        job,
        config=job.config.model_copy(update={"max_age": max_age}),
        entities={entity.key: entity for entity in batch.entities},
        other_names=job.other_names | batch.entity_names,
    )


def _attempt(job: Job, status: JobStatus, pace: ShardPace) -> AttemptResult:
    if status is JobStatus.FINISHED:
        return AttemptResult(ShardState.DONE, complete=len(job.entities) * len(job.aspects))
    with Store(job.config.store) as store:
        harvests = {
            harvest_id(key, aspect, job.recipe): (entity, aspect)
            for entity, key in store.entity_ids(job.entities.values()).items()
            for aspect in job.aspects
        }
        ends = store.get(HarvestRecord, harvests).values()
    undone = [
        end
        for end in ends
        if end.ending == Ending.PAGES_FAILED
        or (end.calls < job.config.queries and not Ending(end.ending).complete)
    ]
    complete = len(ends) - len(undone)
    if pace.refused or status is JobStatus.INTERRUPTED:
        return AttemptResult(ShardState.WAITING, complete=complete)
    failures = [
        {"entity": harvests[end.id][0].seed, "aspect": end.aspect, "reason": end.reason}
        for end in undone
        if end.ending != Ending.MAX_QUERIES
    ]
    if pace.share_spent and any(end.ending == Ending.MAX_QUERIES for end in undone):
        return AttemptResult(ShardState.CAPPED, None, complete, failures)
    reason = None if failures else f"its crawl stopped early; see the log of {pace.lease.worker}"
    return AttemptResult(ShardState.FAILED, reason, complete, failures)
