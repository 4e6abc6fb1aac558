"""Filling a stored sheet, in the process that `JobManager` starts for it."""

import signal

from scrapy.settings import Settings

from l2q_crawl.backends.backend import SearchFailure
from l2q_crawl.crawl.environment import read_config
from l2q_crawl.crawl.sheet_job import job_of_sheet
from l2q_crawl.filling.finishing import finish
from l2q_crawl.filling.sheets import load_sheet
from l2q_crawl.harvest.job import Job
from l2q_crawl.harvest.language_model import model_reader
from l2q_crawl.querying.strategy import Move, Outcome
from l2q_crawl.store.store import Store
from l2q_crawl.web.harvests.job_runner import WebJobRunner
from l2q_crawl.web.harvests.jobs import SentQuery
from l2q_crawl.web.harvests.recorder import ProgressRecorder


class _FillRecorder(ProgressRecorder):
    """Keeps only the latest failure, since a sheet's queries are many and name its entities."""

    def _query_chosen(self, aspect: str, round: int, query: str, move: Move) -> None:
        pass

    def _call_failed(
        self, aspect: str, round: int, failure: SearchFailure, retry_in: float | None
    ) -> None:
        self._queries = {(aspect, round): SentQuery(aspect, round, "", 1)}
        super()._call_failed(aspect, round, failure, retry_in)

    def _round_finished(
        self, aspect: str, round: int, query: str, outcome: Outcome, paid: bool
    ) -> None:
        if paid:
            self._queries = {}


class FillRunner(WebJobRunner):
    """Does what `l2q fill` does. Its argument `sheet` is the id of a stored one."""

    recorder_class = _FillRecorder

    def load_job(self, store: Store, settings: Settings) -> Job:
        config = read_config(self._arguments, settings)
        job = job_of_sheet(config, load_sheet(store, self._arguments["sheet"]))
        assert job.filling
        job.filling.model = model_reader(config, job.store)
        return job

    def finish(self, job: Job) -> None:
        assert job.filling and job.store
        for number in (signal.SIGINT, signal.SIGTERM):  # Scrapy has left its own handlers
            signal.signal(number, signal.default_int_handler)
        finish(job.filling, job.store, None)
