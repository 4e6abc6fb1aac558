"""Setting aside a site that keeps timing out, so that its pages do not each take minutes."""

import logging
from collections import defaultdict
from time import monotonic
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from l2q_crawl.crawl.failures import SiteUnavailable, loss_of
from l2q_crawl.crawl.requests import is_search_call
from l2q_crawl.crawl.robots import is_robots_request
from l2q_crawl.harvest.losses import Loss

logger = logging.getLogger(__name__)

SET_ASIDE = 600  # seconds
_TIMEOUTS = 3  # of different pages in a row; twice as many on a site that has served a page
_SITES_KEPT = 10_000


class TimeoutMiddleware:
    """It must come after Scrapy's `RetryMiddleware`, to hear of every attempt."""

    def __init__(self, crawler: Crawler) -> None:
        self._stats = crawler.stats
        self._timed_out: defaultdict[str, set[str]] = defaultdict(set)  # URLs, by site
        self._served: dict[str, None] = {}  # an ordered set of sites
        self._aside_until: dict[str, float] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        site = urlparse_cached(request).netloc
        if not is_search_call(request) and self._is_aside(site):
            request.meta["dont_retry"] = True
            raise SiteUnavailable(f"{site} keeps timing out", Loss.TIMEOUT)

    def process_response(self, request: Request, response: Response) -> Response:
        if _is_page(request):
            self._served[site := urlparse_cached(request).netloc] = None
            if len(self._served) > _SITES_KEPT:
                del self._served[next(iter(self._served))]
            self._timed_out.pop(site, None)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        site = urlparse_cached(request).netloc
        if not _is_page(request) or loss_of(exception) is not Loss.TIMEOUT or self._is_aside(site):
            return
        self._timed_out[site].add(request.url)
        if len(self._timed_out[site]) >= _TIMEOUTS * (2 if site in self._served else 1):
            del self._timed_out[site]
            self._aside_until[site] = monotonic() + SET_ASIDE
            self._stats.inc_value("l2q/sites/set_aside")
            logger.warning("%s keeps timing out, and is set aside for %d s", site, SET_ASIDE)

    def _is_aside(self, site: str) -> bool:
        return monotonic() < self._aside_until.get(site, 0)


def _is_page(request: Request) -> bool:
    return not is_search_call(request) and not is_robots_request(request)
