"""The pipeline that gives the feeds a sheet's rows, once its harvest has ended."""

import logging
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from l2q_crawl.answers.cells import row_as_json
from l2q_crawl.crawl.components import job_of
from l2q_crawl.errors import L2QError
from l2q_crawl.filling.finishing import finish
from l2q_crawl.filling.sheets import filled_rows
from l2q_crawl.filling.summary import column_table, totals
from l2q_crawl.store.sheets import count_cells

logger = logging.getLogger("l2q")


class RowsPipeline:
    """Sends the rows as it closes: pipelines close before the feeds, however the crawl ends."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._job = crawler, job_of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def close_spider(self) -> None:
        crawler, run, store = self._crawler, self._job.filling, self._job.store
        if not (run and store) or self._job.config.dry_run:
            return
        try:
            if crawler.crawling:  # or else it was told to stop, and the provisional cells serve
                with suppress(_Stopped), _stopping_at_signals():
                    finish(run, store, self._job.config.save)
            for row, cells in filled_rows(store, run.sheet):
                item = row_as_json(row.name, row.context, cells)
                await crawler.signals.send_catch_log_async(
                    signals.item_scraped, item=item, response=None, spider=crawler.spider
                )
            counts = count_cells(store, run.sheet.id, run.questions)
            for status, count in totals(counts).items():
                crawler.stats.set_value(f"l2q/cells/{status.replace(' ', '_')}", count)
            logger.info("The sheet's cells:\n%s", column_table(run.sheet, run.extractor, counts))
            if run.model:
                crawler.stats.set_value("l2q/llm/calls", run.model.client.calls)
                logger.info("%s", "\n".join(run.model.summary()))
        except L2QError as error:
            logger.error("The rows were not written: %s", error)


class _Stopped(KeyboardInterrupt):
    """The process was told to stop during the last pass."""


@contextmanager
def _stopping_at_signals() -> Iterator[None]:
    """Scrapy's handlers act through the event loop, which the last pass blocks."""
    gets_signals = threading.current_thread() is threading.main_thread()
    numbers: list[int] = [signal.SIGINT, signal.SIGTERM] if gets_signals else []
    handlers = {n: handler for n in numbers if callable(handler := signal.getsignal(n))}

    def stop(number: int, frame: FrameType | None) -> None:
        handlers[number](number, frame)
        raise _Stopped

    try:
        for number in handlers:
            signal.signal(number, stop)
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
