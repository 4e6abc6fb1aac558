"""Running the built-in pipelines directly, when nothing of the user's would see the difference."""

from functools import cached_property
from itertools import takewhile
from typing import Any

from pydispatch.dispatcher import getAllReceivers, liveReceivers
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.extensions.corestats import CoreStats
from scrapy.utils.misc import load_object

from l2q_crawl.crawl.overhead import SparingLogFormatter

_RELEVANCE = "l2q_crawl.pipelines.relevance.RelevancePipeline"
_CHECKS = "l2q_crawl.pipelines.junk.JunkPipeline", "l2q_crawl.pipelines.namesakes.NamesakePipeline"


class Screen:
    """Lets a round's pages be classified together, and only their relevant items be made.

    A page has an item for each aspect, and Scrapy takes longer to drop one than the classifier
    takes to judge it. `judge` is the one listener to dropped items that can do without them.
    """

    def __init__(self, crawler: Crawler, judge: object) -> None:
        self._crawler, self._judge = crawler, judge

    def applies(self) -> bool:
        """Whether no pipeline, signal handler or log of the user's would see a dropped item."""
        crawler = self._crawler
        handlers = liveReceivers(getAllReceivers(crawler.signals.sender, signals.item_dropped))
        listeners = [getattr(handler, "__self__", None) for handler in handlers]
        unheard = all(each is self._judge or type(each) is CoreStats for each in listeners)
        return unheard and self._is_built_in

    @cached_property
    def _is_built_in(self) -> bool:
        formatter = self._crawler.logformatter
        return (
            type(formatter) is SparingLogFormatter
            and not formatter.debugging
            and load_object(_RELEVANCE) in map(type, self._pipelines)
            and set(map(type, self._checks)) <= set(map(load_object, _CHECKS))
        )

    def refusal(self, item: Any) -> DropItem | None:
        """What the pipelines before the classifier's have against an item, if anything."""
        try:
            for pipeline in self._checks:
                pipeline.process_item(item)
        except DropItem as refusal:
            self.count_dropped(type(refusal))
            return refusal
        return None

    def count_dropped(self, reason: type[DropItem] = DropItem) -> None:
        """As Scrapy would have."""
        self._crawler.stats.inc_value("item_dropped_count")
        self._crawler.stats.inc_value(f"item_dropped_reasons_count/{reason.__name__}")

    @cached_property
    def _checks(self) -> list[Any]:
        relevance = load_object(_RELEVANCE)
        return list(takewhile(lambda pipeline: type(pipeline) is not relevance, self._pipelines))

    @property
    def _pipelines(self) -> tuple[Any, ...]:
        return self._crawler.engine.scraper.itemproc.middlewares
