"""The pipeline that keeps statements that were reported as wrong out of the feeds."""

import logging
from copy import deepcopy
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter

from l2q_crawl.crawl.components import job_of
from l2q_crawl.crawl.feeds import withheld
from l2q_crawl.crawl.items import fill
from l2q_crawl.crawl.offers import OfferedPage, offered_page
from l2q_crawl.store.records import ErrorReportRecord, ItemRecord

logger = logging.getLogger("l2q")


class ReportedPipeline:
    """Gives the feeds a copy of an item as an export would show it, in place of the item.

    The item itself passes on whole. So the strategy learns what it would without the report, and
    the store keeps all that is to come back if the report is withdrawn.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._store = crawler, job_of(crawler).store

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, item: Any) -> Any:
        if not (page := offered_page()) or withheld.get() or not ItemAdapter.is_item(item):
            return item
        if (shown := self._shown(item, page)) is not item:
            if shown is not None:
                await self._export(shown)
            withheld.set(True)
        return item

    def _shown(self, item: Any, page: OfferedPage) -> Any:
        """The item, a copy with fewer paragraphs, or None if all were reported."""
        if self._store is None:
            return item
        notes = page.dossier.notes
        if self not in notes:  # the entity's id, if it has reports
            key = self._store.entity_ids([page.entity])[page.entity]
            notes[self] = key if self._store.read(ErrorReportRecord, entity_id=key) else ""
        if not (key := notes[self]):
            return item
        from l2q_crawl.profiles.stored_items import without_reported  # slow to import

        whole = ItemRecord(key, page.aspect, "", ItemAdapter(item).asdict(), "", "")
        if not (rest := without_reported(self._store, key, [whole])):
            return None
        changed = {name: new for name, new in rest[0].item.items() if new is not whole.item[name]}
        if changed:
            fill(item := deepcopy(item), **changed)
        return item

    async def _export(self, item: Any) -> None:
        exporter, spider = self._crawler.get_extension(FeedExporter), self._crawler.spider
        try:
            if exporter and spider:
                await exporter.item_scraped(item, spider)
        except Exception:  # `Feeds.check` stops the run; raised here, it would lose the page
            logger.exception("An item could not be written to a feed")
