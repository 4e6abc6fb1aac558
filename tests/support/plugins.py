"""Components that the tests' crawls load by import path."""

import json
import os
from pathlib import Path

from itemadapter import ItemAdapter
from scrapy import Spider, signals
from scrapy.exceptions import DropItem, IgnoreRequest
from scrapy.statscollectors import MemoryStatsCollector

from l2q_crawl.backends.backend import Credentials, Fault, SearchFailure
from l2q_crawl.backends.searxng import SearxngBackend
from l2q_crawl.crawl.middleware import HarvestMiddleware
from l2q_crawl.querying.strategy import Move, Planner, Strategy


def _record(name, record):
    with (Path(os.environ["RECORDS"]) / name).open("a") as lines:
        print(json.dumps(record, default=str), file=lines)


class RecordedStats(MemoryStatsCollector):
    def close_spider(self, reason=None):
        _record("stats.jsonl", self.get_stats())


class Scripted(Strategy):
    """Asks for the seed and `q1`, then `q2` and so on, and records what it is told."""

    def start(self, entity, aspect):
        return _ScriptedPlanner()


class _ScriptedPlanner(Planner):
    def __init__(self):
        self.rounds = 0

    def propose(self):
        return Move((f"q{self.rounds + 1}",))

    def observe(self, outcome):
        self.rounds += 1
        pages = [(page.url, page.relevant) for page in outcome.pages]
        _record("outcomes.jsonl", {"results": outcome.results, "pages": pages})


class Prepaid(SearxngBackend):
    """An API with a key, whose credit can run out."""

    charges = True

    def __init__(self, options):
        super().__init__(options)
        self.credentials = Credentials({}, {"key": "prepaid-secret"}, ("prepaid-secret",))

    def read(self, reply):
        if reply.status == 402:
            return SearchFailure(Fault.OUT_OF_QUOTA, "no credit is left")
        return super().read(reply)


class MeddlingPipeline:
    """Vetoes, fails on or replaces an item, as its URL says."""

    def process_item(self, item):
        page = ItemAdapter(item).asdict()
        if page["url"].endswith("/vetoed"):
            raise DropItem("vetoed")
        if page["url"].endswith("/pipeline-error"):
            raise RuntimeError("a broken pipeline")
        return page


class MeddlingMiddleware:
    """Filters a request without a word, or swallows or fails on a response, as its URL says."""

    @classmethod
    def from_crawler(cls, crawler):
        middleware = cls()
        crawler.signals.connect(middleware.request_scheduled, signals.request_scheduled)
        return middleware

    def request_scheduled(self, request):
        if request.url.endswith("/silently-filtered"):
            raise IgnoreRequest

    async def process_spider_output(self, response, result):
        if response.url.endswith("/spider-error"):
            raise RuntimeError("a broken middleware")
        async for output in result:
            if not response.url.endswith("/swallowed"):
                yield output


class DropListener:
    """An extension that counts the dropped items of each aspect."""

    @classmethod
    def from_crawler(cls, crawler):
        listener = cls()
        listener.stats = crawler.stats
        crawler.signals.connect(listener.dropped, signals.item_dropped)
        return listener

    def dropped(self, item):
        self.stats.inc_value(f"heard/{item.aspect}")


class ClassifierKiller:
    """A pipeline that ends the classifier's process, as a system that is short of memory might."""

    @classmethod
    def from_crawler(cls, crawler):
        pipeline = cls()
        pipeline.crawler = crawler
        return pipeline

    def process_item(self, item):
        batches = self.crawler.get_spider_middleware(HarvestMiddleware)._judge._batches
        if batches._process:
            batches._process._process.kill()
        return item


class OtherSpider(Spider):
    """A spider that has nothing to do with harvests."""

    name = "other"

    async def start(self):
        yield {"timeout": self.settings.getint("DOWNLOAD_TIMEOUT")}
