"""The `harvest` spider. It reads pages; `HarvestMiddleware` decides which."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.settings import BaseSettings

from l2q_crawl.crawl.frames import FrameReader
from l2q_crawl.crawl.items import PageItem, item_of
from l2q_crawl.crawl.job import prepare_job
from l2q_crawl.crawl.local import supplied_document
from l2q_crawl.crawl.middleware import HarvestMiddleware
from l2q_crawl.crawl.readers import WORKERS, Readers
from l2q_crawl.crawl.rendering import RENDERED_TYPE, Renderer, check_can_render
from l2q_crawl.crawl.requests import headers_of
from l2q_crawl.crawl.spider_output import DOCUMENT, LINKS
from l2q_crawl.crawl.verdicts import Unusable
from l2q_crawl.errors import L2QError
from l2q_crawl.harvest.job import Job
from l2q_crawl.text.documents import ONLY_LINKS, Document, Paragraph
from l2q_crawl.text.incomplete import may_be_incomplete
from l2q_crawl.text.limits import MOST_BYTES, Refusal, Unreadable, limited
from l2q_crawl.text.readers.formats import Format, is_binary_document

_FEWEST_LINKS = 2


class HarvestSpider(Spider):
    """The spider that reads a harvest's pages. Subclass it to make items of your own.

    The first item that `parse` yields is the page. All entities that list a page share its download
    and its item. If `parse` has a parameter `entity`, it gets the `Entity`, and each page is
    downloaded, parsed and stored for each entity apart.

    Args:
        job: A job that `prepare_job` has made, in place of the arguments.
        **arguments: The spider arguments, as `-a` gives them.
    """

    name = "harvest"
    job: Job

    def __init__(self, job: Job | None = None, /, **arguments: Any) -> None:
        # Names with an underscore are a runner's own, such as Scrapyd's `_job`.
        super().__init__(**{k: v for k, v in arguments.items() if k.startswith("_")})
        self._arguments = {k: v for k, v in arguments.items() if not k.startswith("_")}
        self._prepared = job
        self._readers = Readers()

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        # Scrapy stops all downloads while this many bytes are being read; by default, one PDF.
        names = "RESPONSE_MAX_ACTIVE_SIZE", "SCRAPER_SLOT_MAX_ACTIVE_SIZE"  # Scrapy 2.20, 2.19
        settings.set(next(filter(settings.__contains__, names)), WORKERS * MOST_BYTES, "addon")

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        try:
            spider.job = spider._prepared or spider._prepare_job(
                spider._arguments, crawler.settings
            )
            if spider.job.config.render:
                check_can_render(crawler.settings)
        except L2QError as error:
            spider.logger.error("%s", error)
            # Any other exception would be logged with a traceback. A crawl that is cancelled
            # here exits with status 1, and before a feed is overwritten.
            raise asyncio.CancelledError(str(error)) from error
        return spider

    def _prepare_job(self, arguments: dict[str, Any], settings: BaseSettings) -> Job:
        return prepare_job(arguments, settings, self.name)

    async def start(self) -> AsyncIterator[Any]:
        if self.crawler.get_spider_middleware(HarvestMiddleware) is None:
            self.logger.error('the harvest needs its add-on: ADDONS = {"l2q_crawl.Addon": 100}')
            raise CloseSpider("l2q_no_addon")
        async for request in super().start():
            yield request

    async def parse(self, response: Response, **kwargs: Any) -> AsyncIterator[Any]:
        yield await self.read(response)

    async def read(self, response: Response) -> PageItem:
        """The page's text, whatever its format. Raises `Unusable` if it has none."""
        content_type = headers_of(response).get("content-type", "")
        try:
            if supplied := supplied_document(response.request):
                document = limited(supplied)
            else:
                document, content_type = await self._readers.read(
                    response.body, content_type, response.url
                )
                if content_type is Format.HTML:
                    document = await self._completed(document, response)
        except Unreadable as error:
            self.logger.debug("Cannot read %s: %s", response.url, error)
            # A page that took too long may have met a busy machine.
            lasting = error.reason is not Refusal.TOO_SLOW
            raise Unusable(error.reason.value, lasting=lasting) from None
        if response.request:
            response.meta[LINKS] = document.links
            response.meta[DOCUMENT] = document
        fewest = 1 if response.url.endswith(".xml") else _FEWEST_LINKS
        if not document.paragraphs and len(document.links) >= fewest:
            # A page of links alone, such as a sitemap, is no source but leads to some.
            count = Paragraph(ONLY_LINKS.format(len(document.links)))
            document = Document(document.title, (count,))
        if not document.paragraphs:
            # Many bot checks are a script and no text. A scanned PDF stays as it is.
            raise Unusable(Refusal.UNREADABLE.value, lasting=is_binary_document(response.body))
        return item_of(document, str(content_type), time.time())

    async def _completed(self, document: Document, response: Response) -> Document:
        """An HTML page's document, with what its frames and its scripts add."""
        if not may_be_incomplete(document):
            return document
        frames = FrameReader(self.crawler, self._readers)
        document = await frames.add_to(document, response)
        renderer = self.crawler.get_extension(Renderer)
        if renderer and (rendered := await renderer.render_if_shell(document, response)):
            document, _ = await self._readers.read(rendered.body, RENDERED_TYPE, rendered.url)
            document = await frames.add_to(document, rendered)
        return document

    def closed(self, reason: str) -> None:
        self._readers.close()
