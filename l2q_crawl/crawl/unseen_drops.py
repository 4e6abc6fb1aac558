"""Leaving out the items that would be dropped with nobody there to see them."""

from functools import cached_property
from itertools import takewhile

from pydispatch.dispatcher import getAllReceivers, liveReceivers
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions.corestats import CoreStats
from scrapy.utils.misc import load_object

from l2q_crawl.crawl.overhead import SparingLogFormatter

_RELEVANCE = "l2q_crawl.pipelines.relevance.RelevancePipeline"
_BEFORE = "l2q_crawl.pipelines.junk.JunkPipeline", "l2q_crawl.pipelines.namesakes.NamesakePipeline"


class UnseenDrops:
    """A page has an item for each aspect, and most are irrelevant.

    Scrapy takes longer to drop one than the classifier takes to judge it. `judge` is the one
    listener to dropped items that can do without them.
    """

    def __init__(self, crawler: Crawler, judge: object) -> None:
        self._crawler, self._judge = crawler, judge

    def may_skip(self) -> bool:
        """Whether no pipeline, signal handler or log of the user's would see such an item."""
        receivers = getAllReceivers(self._crawler.signals.sender, signals.item_dropped)
        owners = (getattr(handler, "__self__", None) for handler in liveReceivers(receivers))
        unheard = all(owner is self._judge or type(owner) is CoreStats for owner in owners)
        return unheard and self._is_dropped_unseen

    def count(self, items: int) -> None:
        """As Scrapy would have."""
        for name in ("item_dropped_count", "item_dropped_reasons_count/DropItem") if items else ():
            self._crawler.stats.inc_value(name, items)

    @cached_property
    def _is_dropped_unseen(self) -> bool:
        formatter, relevance = self._crawler.logformatter, load_object(_RELEVANCE)
        pipelines = list(map(type, self._crawler.engine.scraper.itemproc.middlewares))
        before = set(takewhile(lambda kind: kind is not relevance, pipelines))
        return (
            type(formatter) is SparingLogFormatter
            and not formatter.debugging
            and relevance in pipelines
            and before <= set(map(load_object, _BEFORE))
        )
