"""Rendering pages with scrapy-playwright, in a Chromium that has no network of its own.

scrapy-playwright lets the browser fetch what it likes, past Scrapy's middlewares. Here the crawl's
downloader answers each of its requests instead, and whatever cannot be answered so has no way out.
"""

import asyncio
import logging
import os
import shutil
from contextlib import suppress
from dataclasses import replace
from itertools import count
from time import monotonic
from typing import Any
from urllib.parse import urldefrag, urlsplit

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page, Route
from playwright.async_api import Request as BrowserRequest
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.page import PageMethod

from l2q_crawl.crawl.failures import loss_of
from l2q_crawl.crawl.requests import headers_of
from l2q_crawl.crawl.subrequests import Subrequests
from l2q_crawl.crawl.verdicts import Unusable
from l2q_crawl.harvest.losses import Loss, cause_of, loss_of_status
from l2q_crawl.text.incomplete import LITTLE_TEXT
from l2q_crawl.text.limits import MOST_BYTES, MOST_SECONDS, Refusal

logger = logging.getLogger(__name__)

MOST_REQUESTS = 100  # of one page
_PAGES_AT_ONCE = 2
_REQUESTS_AT_ONCE = 4  # of one page
_QUIET = 0.5  # seconds without a request or new text, after which a page is done
_QUIET_WITHOUT_TEXT = 2
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
_ARGUMENTS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",  # this fails IP addresses and the proxy too
    "--proxy-server=http://none.invalid",
    "--proxy-bypass-list=<-loopback>",
    # WebRTC's UDP asks no resolver. Chromium and its headless shell name this differently.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--js-flags=--max-old-space-size=512",
)
_NEEDED = ("document", "script", "xhr", "fetch")
_NOT_SENT = ("cookie", "host", "user-agent", "accept-encoding", "content-length", "proxy-", "sec-")
_ALLOW_ORIGIN = "access-control-allow-origin"
_PASSED_BACK = ("content-type", "access-control-", "x-")
_TEXT_LENGTH = "+(document.body ? document.body.innerText.length : 0)"
_DROP_NOSCRIPT = "document.querySelectorAll('noscript').forEach(element => element.remove())"


class Browser:
    """One Chromium for a crawl, started for the first shell. Each page has a context of its own."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._handler = ScrapyPlaywrightDownloadHandler.from_crawler(crawler)
        # A remote browser or a context from the settings would have a network.
        self._handler.config = replace(
            self._handler.config,
            browser_type_name="chromium",
            cdp_url=None,
            connect_url=None,
            startup_context_kwargs={},
            launch_options=_launch_options(self._handler.config.launch_options),
        )
        self._turns = asyncio.Semaphore(_PAGES_AT_ONCE)
        self._numbers = count()
        self._has_failed = False
        crawler.signals.connect(self._close, signals.engine_stopped)

    async def render(self, shell: Response) -> tuple[str, str]:
        """The page's address and markup after its scripts have run. Raises `Unusable`."""
        settings = self._crawler.settings
        seconds = settings.getfloat("DOWNLOAD_TIMEOUT") or MOST_SECONDS
        async with self._turns:
            tab = _Tab(shell, Subrequests(self._crawler, shell), seconds)
            meta = {
                "playwright": True,
                "playwright_context": f"l2q-{next(self._numbers)}",
                "playwright_context_kwargs": {
                    "service_workers": "block",
                    "accept_downloads": False,
                    "user_agent": settings["USER_AGENT"],
                },
                "playwright_include_page": True,  # the tab closes it, with its context
                "playwright_page_init_callback": tab.open,
                "playwright_page_goto_kwargs": {"wait_until": "commit"},
                "playwright_page_methods": [PageMethod(tab.settle)],
            }
            try:
                # A script that never ends keeps the page from answering at all.
                async with asyncio.timeout(2 * seconds):
                    page = await self._handler.download_request(Request(shell.url, meta=meta))
            except TimeoutError:
                raise Unusable(Refusal.TOO_SLOW.value, lasting=False) from None
            except PlaywrightError as error:
                level = logging.DEBUG if self._has_failed else logging.ERROR
                logger.log(level, "The browser failed on %s: %s", shell.url, error)
                self._has_failed = True
                raise Unusable(Loss.ERROR.value, lasting=False) from None
            finally:
                await tab.close()
        if tab.loss:
            raise Unusable(tab.loss.value, lasting=False)
        if len(page.body) > (settings.getint("DOWNLOAD_MAXSIZE") or MOST_BYTES):
            raise Unusable(Loss.TOO_LARGE.value)
        return page.url, page.text

    async def _close(self) -> None:
        await self._handler.close()


def _launch_options(theirs: dict[str, Any]) -> dict[str, Any]:
    """The user's `PLAYWRIGHT_LAUNCH_OPTIONS`, but for what would give the browser a network."""
    program = (
        None if "channel" in theirs else next(filter(None, map(shutil.which, _PROGRAMS)), None)
    )
    is_root = os.name == "posix" and os.geteuid() == 0  # Chromium has no sandbox for root
    return {
        "executable_path": program,
        "chromium_sandbox": not is_root,
        "handle_sigint": False,  # after Ctrl-C, a crawl finishes its pages
        **theirs,
        "proxy": None,
        "ignore_default_args": None,
        "args": [*theirs.get("args", ()), *_ARGUMENTS],
    }


class _Tab:
    """One page in the browser, whose requests it answers."""

    def __init__(self, shell: Response, downloads: Subrequests, seconds: float) -> None:
        self.loss: Loss | None = None  # why the page stayed empty, if a later run may do better
        self._shell, self._downloads, self._seconds = shell, downloads, seconds
        self._page: Page | None = None
        self._turns = asyncio.Semaphore(_REQUESTS_AT_ONCE)
        self._asked = self._answered = 0
        self._is_closed = False

    async def open(self, page: Page, request: Request) -> None:
        self._page = page
        # The latest route wins, so scrapy-playwright's own never passes a request on.
        await page.route("**", self._answer)

    async def settle(self, page: Page) -> None:
        """Wait until the page has stopped loading and changing, or its time is up."""
        started = changed = monotonic()
        state, length = None, 0
        while monotonic() - changed < (_QUIET if length >= LITTLE_TEXT else _QUIET_WITHOUT_TEXT):
            if monotonic() - started > self._seconds:
                self.loss = Loss.TIMEOUT if self._asked > self._answered else self.loss
                break
            await asyncio.sleep(_QUIET / 4)
            with suppress(PlaywrightError):  # it is navigating
                length = await page.evaluate(_TEXT_LENGTH)
            if self._asked > self._answered or state != (state := (self._asked, length)):
                changed = monotonic()
        if length >= LITTLE_TEXT:
            self.loss = None
        await page.evaluate(f"{_DROP_NOSCRIPT}; stop()")

    async def close(self) -> None:
        self._is_closed = True
        if self._page:
            with suppress(PlaywrightError):
                await self._page.context.close()

    async def _answer(self, route: Route) -> None:
        request = route.request
        with suppress(PlaywrightError):  # the page has gone on, or is closed
            if response := await self._response(request):
                # Playwright would let any origin read a reply that names none.
                headers = {_ALLOW_ORIGIN: "http://none.invalid"} | {
                    name: value
                    for name, value in headers_of(response).items()
                    if name.startswith(_PASSED_BACK)
                }
                await route.fulfill(status=response.status, headers=headers, body=response.body)
            elif request.resource_type == "stylesheet":  # some frameworks wait for theirs
                await route.fulfill(content_type="text/css", body="")
            else:
                await route.abort("aborted")  # unlike other errors, it leaves the page in place

    async def _response(self, request: BrowserRequest) -> Response | None:
        is_page = request.resource_type == "document"
        if is_page and request.frame.parent_frame:
            return None  # frames are read afterwards, as those of any page
        if is_page and (not self._asked or request.url == urldefrag(self._shell.url).url):
            self._asked, self._answered = self._asked + 1, self._answered + 1
            return self._shell
        if self._downloads.is_on_site(request.url):
            is_allowed = request.method == "GET" or (request.method == "POST" and not is_page)
        else:
            is_allowed = request.method == "GET" and not is_page
        if not is_allowed or request.resource_type not in _NEEDED or self._asked > MOST_REQUESTS:
            return None
        self._asked += 1
        try:
            async with self._turns:
                response = None if self._is_closed else await self._download(request)
        finally:
            self._answered += 1
        return response if response and _may_be_shown(response, request) else None

    async def _download(self, request: BrowserRequest) -> Response | None:
        headers = {k: v for k, v in request.headers.items() if not k.startswith(_NOT_SENT)}
        response = None
        try:
            response = await self._downloads.download(
                request.url, method=request.method, headers=headers, body=request.post_data_buffer
            )
            loss = loss_of_status(response.status)
        except Exception as error:  # download handlers raise what they like
            logger.debug("Not loading %s for %s: %r", request.url, self._shell.url, error)
            loss = loss_of(error)
        if cause_of(loss).passing and self._downloads.is_on_site(request.url):
            self.loss = loss
        return response


def _may_be_shown(response: Response, request: BrowserRequest) -> bool:
    """The browser sees no redirects, so it would take another host's reply for the first one's."""
    if 300 <= response.status < 400:
        return False
    return (
        urlsplit(response.url).netloc == urlsplit(request.url).netloc
        or request.resource_type == "script"
        or (request.resource_type != "document" and headers_of(response).get(_ALLOW_ORIGIN) == "*")
    )
