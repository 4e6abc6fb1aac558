"""Where a downloaded page is read: on the spot, or in a worker process."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from scrapy.utils.asyncio import run_in_thread
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import DeferredSemaphore

from l2q_crawl.subprocesses import has_spare_core
from l2q_crawl.text.limits import Unreadable
from l2q_crawl.text.readers.reader import Reader, is_ordinary
from l2q_crawl.text.readers.reading import ParsedDocument

WORKERS = 2
LONG_PAGE = 30_000  # bytes, from which reading a page costs much more than handing it over
LONG_PAGES_ON_THE_SPOT = 20  # a crawl with no more of them is not worth a worker's start


class Readers:
    """A page that might hang its parser needs a worker. Long pages borrow them for their cores."""

    def __init__(self) -> None:
        self._reader = Reader()
        self._workers = DeferredSemaphore(WORKERS)
        self._long_pages = 0
        self._slow_pages = 0  # under way, behind which no ordinary page is to wait

    @cached_property
    def _has_spare_core(self) -> bool:
        return has_spare_core()  # at the first long page, since asking takes an import

    async def read(self, body: bytes, content_type: str, url: str) -> ParsedDocument:
        """Raises `Unreadable`."""
        if not is_ordinary(body):
            self._slow_pages += 1
            try:
                return await self._in_turn(self._reader.read, body, content_type, url)
            finally:
                self._slow_pages -= 1
        if len(body) >= LONG_PAGE and self._has_spare_core and not self._slow_pages:
            self._long_pages += 1
            if self._long_pages > LONG_PAGES_ON_THE_SPOT:
                with suppress(Unreadable, OSError):  # it may be the worker's fault
                    return await self._in_turn(self._reader.read_apart, body, content_type, url)
        return self._reader.read(body, content_type, url)

    def close(self) -> None:
        self._reader.close()

    async def _in_turn(
        self,
        read: Callable[[bytes, str, str], ParsedDocument],
        body: bytes,
        content_type: str,
        url: str,
    ) -> ParsedDocument:
        # Waiting here takes no thread from the pool that also looks up host names.
        await maybe_deferred_to_future(self._workers.acquire())
        try:
            return await run_in_thread(read, body, content_type, url)
        finally:
            self._workers.release()
