"""Classifying a long job's pages in batches, on a spare core."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from scrapy.utils.asyncio import run_in_thread
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import DeferredLock

from l2q_crawl.aspects.verdicts import Verdict
from l2q_crawl.harvest.job import Job
from l2q_crawl.harvest.relevance import RelevanceCheck
from l2q_crawl.harvest.relevance_process import Classified, PageToClassify, RelevanceProcess
from l2q_crawl.subprocesses import has_spare_core

FEWEST_CALLS = 400  # that a job may make, for it to be worth a process's start and memory

logger = logging.getLogger("l2q")


class BatchClassifier:
    """The rounds that become ready while one batch is being classified make up the next."""

    def __init__(self, job: Job, check: RelevanceCheck) -> None:
        self._job, self._check = job, check
        self._process: RelevanceProcess | None = None
        self._lock = DeferredLock()
        self._batch: list[PageToClassify] = []
        self._classified: list[Classified] = []  # is filled once that batch is done

    def start(self) -> None:
        job = self._job
        is_long = len(job.entities) * sum(job.queries.values()) >= FEWEST_CALLS
        if is_long and job.model.is_portable and has_spare_core():
            with suppress(OSError):
                self._process = RelevanceProcess(self._check)

    @property
    def is_running(self) -> bool:
        return self._process is not None

    async def judge(self, pages: Sequence[PageToClassify]) -> list[dict[str, Verdict]] | None:
        """Each page's verdicts, or None if the pages are to be classified on the spot."""
        if not pages:
            return None
        batch, classified, start = self._batch, self._classified, len(self._batch)
        batch += pages
        await maybe_deferred_to_future(self._lock.acquire())
        try:
            if batch is self._batch:
                self._batch, self._classified = [], []
                classified += await self._classify(batch)
        finally:
            self._lock.release()
        own = classified[start : start + len(pages)]
        for page, (_, scores) in zip(pages, own, strict=False):
            page.scores.update(scores)
        return [verdicts for verdicts, _ in own] or None

    async def _classify(self, batch: list[PageToClassify]) -> list[Classified]:
        classified = await run_in_thread(self._process.judge, batch) if self._process else []
        if classified is None:
            logger.warning("The classifier's process has ended; the crawl goes on without it")
            self.close()
        return classified or []

    def close(self) -> None:
        if self._process:
            self._process.stop()
            self._process = None
