"""What becomes of a page that is an empty shell: it is rendered if the user asks, or counted."""

import logging
from importlib.util import find_spec
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.settings import BaseSettings

from l2q_crawl.crawl.components import job_of
from l2q_crawl.crawl.verdicts import Unusable
from l2q_crawl.errors import ConfigError
from l2q_crawl.text.documents import Document
from l2q_crawl.text.incomplete import is_shell
from l2q_crawl.text.junk import junk_in

logger = logging.getLogger(__name__)

RENDERED_TYPE = "text/html; charset=utf-8"
_INSTALL = "pip install 'l2q-crawl[browser]'"
_REACTOR = "twisted.internet.asyncioreactor.AsyncioSelectorReactor"


def check_can_render(settings: BaseSettings) -> None:
    """Raises `ConfigError` if something that `L2Q_RENDER` needs is missing."""
    if not find_spec("scrapy_playwright"):
        raise ConfigError(f"L2Q_RENDER needs an extra: {_INSTALL}")
    if settings["TWISTED_REACTOR"] != _REACTOR:
        raise ConfigError(f"L2Q_RENDER needs TWISTED_REACTOR={_REACTOR}")


class Renderer:
    """The extension that renders empty shells in a browser, or counts them if it has none."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._browser = None
        if job_of(crawler).config.render:
            from l2q_crawl.crawl.browser import Browser

            self._browser = Browser(crawler)
        crawler.signals.connect(self._report, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def render_if_shell(self, document: Document, page: Response) -> Response | None:
        """The page after its scripts have run, if it needs that and the user allows it.

        Raises `Unusable` if the browser fails, or if the page is left as a call for JavaScript.
        """
        if not is_shell(document, page.body):
            return None
        self._crawler.stats.inc_value("l2q/pages/shells")
        if not self._browser:
            if junk := junk_in(document):  # it is not stored, so that a later run can render it
                raise Unusable(junk.value, lasting=False)
            return None
        url, markup = await self._browser.render(page)
        self._crawler.stats.inc_value("l2q/pages/rendered")
        return HtmlResponse(url, body=markup, encoding="utf-8", request=page.request)

    def _report(self) -> None:
        if not self._browser and (shells := self._crawler.stats.get_value("l2q/pages/shells")):
            logger.warning(
                "%s needed a browser to run JavaScript. To read such pages, "
                "%s and pass -s L2Q_RENDER=True",
                "1 page" if shells == 1 else f"{shells} pages",
                _INSTALL,
            )
