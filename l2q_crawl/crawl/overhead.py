"""Sparing a harvest the work that Python and Scrapy would do for nothing."""

import gc
import logging
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.logformatter import LogFormatter, LogFormatterResult

_YOUNG_OBJECTS = 20_000  # between collections; Python's 700 are less than one page's worth
_YOUNG_COLLECTIONS = 2  # between older ones, so that the rounds' cycles do not pile up


class CalmCollector:
    """An extension that keeps the garbage collector off the artifact and the libraries."""

    def __init__(self) -> None:
        self._before: tuple[int, int, int] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        extension = cls()
        crawler.signals.connect(extension._calm, signals.spider_opened)
        crawler.signals.connect(extension._restore, signals.engine_stopped)
        return extension

    def _calm(self) -> None:
        if gc.get_threshold()[0] in range(1, _YOUNG_OBJECTS):  # or else somebody has tuned it
            self._before = gc.get_threshold()
            gc.freeze()
            gc.set_threshold(_YOUNG_OBJECTS, _YOUNG_COLLECTIONS, _YOUNG_COLLECTIONS)

    def _restore(self) -> None:
        if self._before:
            gc.unfreeze()
            gc.set_threshold(*self._before)


class SparingLogFormatter(LogFormatter):
    """Most items are dropped, and Scrapy would build a log record for each at any `LOG_LEVEL`."""

    debugging = True

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        formatter = cls()
        level = logging.NullHandler(crawler.settings["LOG_LEVEL"] or logging.NOTSET).level
        formatter.debugging = level <= logging.DEBUG
        return formatter

    def crawled(self, *arguments: Any) -> Any:
        return self._wanted(super().crawled(*arguments))

    def dropped(self, *arguments: Any) -> Any:
        return self._wanted(super().dropped(*arguments))

    def _wanted(self, entry: LogFormatterResult) -> LogFormatterResult | None:
        return entry if self.debugging or entry["level"] > logging.DEBUG else None
