"""Running one of the web app's jobs, in the process that `JobManager` starts for it."""

from contextlib import ExitStack
from dataclasses import replace
from threading import Event
from typing import Any

from scrapy.crawler import Crawler
from scrapy.settings import Settings

from l2q_crawl.crawl.job import prepare_job
from l2q_crawl.crawl.overrides import project_settings
from l2q_crawl.harvest.endings import Ending
from l2q_crawl.harvest.job import Job
from l2q_crawl.harvest.resuming import EarlierRuns
from l2q_crawl.runner.job_runner import JobRunner
from l2q_crawl.runner.process import JobResult, JobStatus
from l2q_crawl.store.store import Store
from l2q_crawl.web.harvests.advice import RESTART, advice_on_fault
from l2q_crawl.web.harvests.jobs import end_job, final_state
from l2q_crawl.web.harvests.pace import AppPace
from l2q_crawl.web.harvests.recorder import ProgressRecorder


class WebJobRunner(JobRunner):
    """Keeps the job's row up to date by itself, since the server may be gone meanwhile.

    Args:
        job_id: The id of the `WebJob`.
        most_calls: The calls that it may make.
        arguments: Its spider arguments.
        settings: Its Scrapy settings, with `L2Q_STORE`.
    """

    recorder_class = ProgressRecorder

    def __init__(
        self, job_id: str, most_calls: int, arguments: dict[str, Any], settings: dict[str, str]
    ) -> None:
        self._job_id, self._most_calls = job_id, most_calls
        self._arguments, self._settings = arguments, settings
        self._opened = ExitStack()

    def prepare(self, stopping: Event) -> tuple[Job, Settings]:
        store = self._opened.enter_context(Store(self._settings["L2Q_STORE"]))
        self._recorder = self._opened.enter_context(
            self.recorder_class(store.database, self._job_id)
        )
        settings = project_settings(self._settings)
        job = self.load_job(store, settings)
        # A run shares its cap with the interrupted ones before it, but this job's calls are new.
        cap = EarlierRuns(job, store).paid_before + self._most_calls
        config = job.config.model_copy(update={"max_queries": cap})
        pace = AppPace(store.database, self._job_id, config.rate)
        return replace(job, config=config, pace=pace), settings

    def load_job(self, store: Store, settings: Settings) -> Job:
        return prepare_job(self._arguments, settings)

    def connect(self, crawler: Crawler) -> None:
        self._recorder.connect(crawler)

    def report(self, result: JobResult) -> None:
        self._opened.close()
        if result.status is JobStatus.INCOMPLETE:
            result = replace(result, reason=self._why_incomplete())
        with (
            Store(self._settings["L2Q_STORE"]) as store,
            store.database.transaction("write to") as connection,
        ):
            end_job(connection, self._job_id, *final_state(result))

    def _why_incomplete(self) -> str:
        undone, fault = self._recorder.undone, self._recorder.fault
        if reason := undone.get(Ending.SEARCH_FAILED):
            # Without a failed call, the settings have refused every result.
            advice = advice_on_fault(fault) if fault else RESTART
            return ". ".join(filter(None, [f"search failed: {reason}", advice]))
        if Ending.PAGES_FAILED in undone:
            return "too few of its pages could be read"
        for ending, reason in undone.items():
            if ending is not Ending.MAX_QUERIES:
                return f"{ending.replace('_', ' ')}: {reason}"
        return "it has spent the calls that it was allowed" if undone else ""
