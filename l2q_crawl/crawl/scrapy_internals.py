"""Every use of a private name of Scrapy or Twisted, each behind a small class or function.

Neither library has a public hook for these. `tests/crawl/test_scrapy_internals.py` fails if a new
release moves one.
"""

from collections.abc import Callable, Iterable
from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter, XmlItemExporter
from scrapy.pqueues import DownloaderAwarePriorityQueue
from twisted.internet.interfaces import IReactorPluggableNameResolver
from twisted.web.client import BrowserLikePolicyForHTTPS
from zope.interface import directlyProvides  # type: ignore[import-untyped]

ConnectionCheck = Callable[[str, str], None]  # given a host's name and its address; it may raise
_SITES_KEPT = 10_000


class CheckingHandler(HTTP11DownloadHandler):
    """Checks each socket before it connects, and has a pool of connections of its own.

    Scrapy's only hook for this is its DNS resolver, which all crawlers of a process share.
    """

    def __init__(self, crawler: Crawler, check: ConnectionCheck) -> None:
        super().__init__(crawler)
        get_connection = self._pool.getConnection

        def get_checked_connection(key: Any, endpoint: Any) -> Any:
            plain = getattr(endpoint, "_wrappedEndpoint", endpoint)  # beneath TLS
            plain._reactor = _CheckingReactor(plain._reactor, plain._hostText, check)
            # The pool keeps an empty list for every site that it was ever connected to.
            if len(sites := self._pool._connections) > _SITES_KEPT:
                self._pool._connections = {site: idle for site, idle in sites.items() if idle}
            return get_connection(key, endpoint)

        self._pool.getConnection = get_checked_connection  # type: ignore[method-assign]


class VerifyingHandler(HTTP11DownloadHandler):
    """Checks certificates, which Scrapy by default does not."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._contextFactory = BrowserLikePolicyForHTTPS()  # type: ignore[no-untyped-call]


class _CheckingReactor:
    """The reactor of one endpoint, which resolves its host and then connects to each address."""

    def __init__(self, reactor: Any, host: str, check: ConnectionCheck) -> None:
        self._reactor = reactor
        self._host = host
        self._check = check
        directlyProvides(self, IReactorPluggableNameResolver)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._reactor, name)

    def connectTCP(self, host: str, *args: Any, **kwargs: Any) -> Any:
        self._check(self._host, host)
        return self._reactor.connectTCP(host, *args, **kwargs)


class SlotChoosingQueue(DownloaderAwarePriorityQueue):
    """A scheduler queue that takes its next request from one of `open_slots`."""

    def open_slots(self) -> list[tuple[int, str]]:
        """The download slots to choose from, each after its load."""
        raise NotImplementedError

    def _next_slot(self, stats: list[tuple[int, str]], **options: Any) -> str:
        return super()._next_slot(self.open_slots() or stats, **options)


class CellExporter(CsvItemExporter):
    """A CSV exporter that passes every cell, of the header too, through `cell`."""

    def cell(self, value: Any) -> Any:
        raise NotImplementedError

    def _build_row(self, values: Iterable[Any]) -> Iterable[Any]:
        return map(self.cell, super()._build_row(values))


class TagExporter(XmlItemExporter):
    """An XML exporter that passes every field's name through `tag`."""

    def tag(self, name: str) -> str:
        raise NotImplementedError

    def _export_xml_field(self, name: str, serialized_value: Any, depth: int) -> None:
        super()._export_xml_field(self.tag(name), serialized_value, depth)


def chosen_proxy(request: Request) -> str | None:
    """The proxy that the user chose for a request, unlike one from the environment."""
    return None if "_scheme_proxy" in request.meta else request.meta.get("proxy")
