"""The pipeline that turns down block pages, soft 404s and other junk that matches a query."""

from typing import Any, Self

from scrapy.crawler import Crawler

from l2q_crawl.crawl.components import job_of
from l2q_crawl.crawl.offers import offered_page
from l2q_crawl.crawl.verdicts import Unusable
from l2q_crawl.text.junk import junk_in


class JunkPipeline:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        job_of(crawler)
        return cls()

    def process_item(self, item: Any) -> Any:
        if not (offer := offered_page()):
            return item
        # A page has an item for each aspect.
        page, notes = offer.dossier.pages[offer.url], offer.dossier.notes
        checked, junk = notes.get((self, offer.url), (None, None))
        if checked is not page:
            junk = junk_in(offer.document(item), offer.entity.name, offer.query)
            notes[self, offer.url] = page, junk
        if junk:
            raise Unusable(junk.value)
        return item
