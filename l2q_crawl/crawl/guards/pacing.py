"""Going no faster than a site asks, without holding up the search calls or the other sites."""

from collections import Counter
from time import monotonic
from typing import Self
from urllib.parse import urlsplit

from scrapy import Request, signals
from scrapy.core.downloader import Slot
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from l2q_crawl.crawl.components import job_of
from l2q_crawl.crawl.failures import SiteUnavailable
from l2q_crawl.crawl.requests import is_search_call, reply_of
from l2q_crawl.crawl.robots import CRAWL_DELAY
from l2q_crawl.crawl.scrapy_internals import SlotChoosingQueue
from l2q_crawl.harvest.losses import Loss

LONGEST_WAIT = 30  # seconds that a site can make one of its pages wait


class PacingMiddleware:
    """Applies a site's Crawl-delay and its calls for a pause to its download slot."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._first_pause = job_of(crawler).config.retry_delay
        self._asked_too_much: set[str] = set()  # sites, in their last response
        self._closed_until: dict[str, float] = {}
        crawler.signals.connect(self._leave_old_slot, signals.request_scheduled)
        crawler.signals.connect(self._keep_crawl_delay, signals.request_reached_downloader)
        # Unlike `process_response`, this comes before the slot sends its next request.
        crawler.signals.connect(self._pause_if_asked, signals.response_downloaded)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        site = urlparse_cached(request).netloc
        if not is_search_call(request) and monotonic() < self._closed_until.get(site, 0):
            request.meta["dont_retry"] = True
            raise SiteUnavailable(f"{site} has asked to be left alone", Loss.BUSY)

    def _leave_old_slot(self, request: Request) -> None:
        """Scrapy leaves a redirected request in the slot of the site that it came from."""
        earlier = {urlsplit(url).hostname for url in request.meta.get("redirect_urls", ())}
        if request.meta.get("download_slot", "") in earlier:
            del request.meta["download_slot"]

    def _keep_crawl_delay(self, request: Request) -> None:
        slot, delay = self._slot(request), min(request.meta.get(CRAWL_DELAY, 0), LONGEST_WAIT)
        if delay > slot.delay * (1 - slot.jitter):
            slot.delay, slot.jitter = max(delay, slot.delay), 0
        if delay:
            request.meta["autothrottle_dont_adjust_delay"] = True

    def _pause_if_asked(self, response: Response, request: Request) -> None:
        if is_search_call(request):
            return
        site = urlparse_cached(request).netloc
        asked = reply_of(response).retry_after if response.status in (429, 503) else None
        if asked is None and response.status != 429:
            self._asked_too_much.discard(site)
            return
        self._crawler.stats.inc_value("l2q/sites/paused")
        wait = max(asked or 0, self._first_pause * 2 ** request.meta.get("retry_times", 0))
        if asked and asked > LONGEST_WAIT:
            request.meta["dont_retry"] = True
            if site in self._asked_too_much:  # it was not about one page, then
                self._closed_until[site] = monotonic() + asked
            self._asked_too_much.add(site)
        # A slot sends nothing until its delay, if it has one, has passed since `lastseen`.
        slot = self._slot(request)
        slot.delay = slot.delay or 1e-6
        slot.lastseen = max(slot.lastseen, monotonic() + min(wait, LONGEST_WAIT))

    def _slot(self, request: Request) -> Slot:
        return self._crawler.engine.downloader.slots[request.meta["download_slot"]]


class PatientQueue(SlotChoosingQueue):
    """Keeps the requests for a busy site in the scheduler.

    Waiting in the downloader they would count towards `CONCURRENT_REQUESTS`, and a single slow
    site would stall the crawl.
    """

    def pop(self) -> Request | None:
        return super().pop() if self.open_slots() else None

    def open_slots(self) -> list[tuple[int, str]]:
        """The slots that have requests waiting and room for one, each after its load."""
        if not self.pqueues:
            return []
        downloader = self.crawler.engine.downloader
        # A slot's own count would miss the requests that wait for its robots.txt.
        load = Counter(map(downloader.get_slot_key, downloader.active))
        own, usual = downloader.per_slot_settings, downloader.domain_concurrency
        return [
            (load[slot], slot)
            for slot in self.pqueues
            if load[slot] < own.get(slot, {}).get("concurrency", usual)
        ]
