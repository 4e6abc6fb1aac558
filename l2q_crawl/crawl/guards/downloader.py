"""The last step before the network, past all middlewares, caches and queues."""

from functools import lru_cache

from scrapy import Request, signals
from scrapy.core.downloader import Downloader
from scrapy.core.downloader.handlers import DownloadHandlers
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.asyncio import run_in_thread
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.misc import load_object

from l2q_crawl.crawl.components import job_of
from l2q_crawl.crawl.guards.gate import host_of
from l2q_crawl.crawl.guards.keys import CredentialHolder
from l2q_crawl.crawl.guards.refusals import Reason, Refused
from l2q_crawl.crawl.requests import backend_of, goes_to_backend
from l2q_crawl.crawl.scrapy_internals import CheckingHandler, VerifyingHandler
from l2q_crawl.urls.addresses import AddressRule
from l2q_crawl.urls.hosts import Address, parse_host, resolve


class GuardedDownloader(Downloader):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.handlers = _GuardedHandlers(crawler, self.handlers)  # type: ignore[assignment]


class _GuardedHandlers:
    """Wraps the download handlers: keys for the backend, and the address rule for all else."""

    def __init__(self, crawler: Crawler, handlers: DownloadHandlers) -> None:
        job, settings = job_of(crawler), crawler.settings
        self._handlers = handlers
        self._rule = AddressRule(job.config.private_hosts)
        self._keyholders = {
            name: CredentialHolder(b.credentials) for name, b in job.router.backends.items()
        }
        self._with_keys = {name for name, b in job.router.backends.items() if b.credentials.secrets}
        self._resolve = lru_cache(10_000)(resolve)
        self._stock_schemes = {
            scheme
            for scheme in ("http", "https")
            if (handler := settings.getwithbase("DOWNLOAD_HANDLERS")[scheme])
            and load_object(handler) is HTTP11DownloadHandler
        }
        # No page may travel on a connection that was opened for a search call.
        self._pages = CheckingHandler(crawler, self._check) if self._stock_schemes else None
        verify = (
            self._with_keys
            and "https" in self._stock_schemes
            and not settings.getpriority("DOWNLOAD_VERIFY_CERTIFICATES")
        )
        self._calls = VerifyingHandler(crawler) if verify else None
        crawler.signals.connect(self._close, signals.engine_stopped)

    def __getattr__(self, name: str) -> object:
        return getattr(self._handlers, name)

    async def download_request_async(self, request: Request) -> Response:
        scheme = urlparse_cached(request).scheme
        if goes_to_backend(request):
            keyholder = self._keyholders[backend := backend_of(request)]
            if self._calls and scheme == "https" and backend in self._with_keys:
                return await keyholder.send(request, self._calls.download_request)
            return await keyholder.send(request, self._handlers.download_request_async)
        host = host_of(request.url)
        if self._pages and scheme in self._stock_schemes and not request.meta.get("proxy"):
            return await self._pages.download_request(request)
        # A proxy or the user's own handler makes the connection, so a look-up must do.
        await self._check_by_lookup(host)
        return await self._handlers.download_request_async(request)

    def _check(self, host: str, resolved: str) -> None:
        address = parse_host(resolved)
        if isinstance(address, str) or not self._rule.permits(parse_host(host), address):
            raise Refused(Reason.PRIVATE, address)

    async def _check_by_lookup(self, host: str | Address) -> None:
        addresses = await run_in_thread(self._resolve, host) if isinstance(host, str) else [host]
        if not addresses and not self._rule.permits_unresolved(str(host)):
            raise Refused(Reason.PRIVATE, host)
        for address in addresses:
            if not self._rule.permits(host, address):
                raise Refused(Reason.PRIVATE, address)

    async def _close(self) -> None:
        for handler in filter(None, (self._pages, self._calls)):
            await handler.close()
        for keyholder in self._keyholders.values():
            keyholder.close()
