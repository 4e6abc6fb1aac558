"""Following a `meta` refresh only from a page that has nothing of its own to say."""

from typing import Any

from scrapy import Request
from scrapy.downloadermiddlewares.redirect import MetaRefreshMiddleware
from scrapy.http import Response
from w3lib.html import get_meta_refresh

from l2q_crawl.crawl.requests import headers_of
from l2q_crawl.text.incomplete import only_forwards
from l2q_crawl.text.limits import Unreadable
from l2q_crawl.text.readers.reader import is_ordinary
from l2q_crawl.text.readers.reading import read_document

_AT_ONCE = 3  # seconds, in which nobody reads a page


class RefreshMiddleware(MetaRefreshMiddleware):
    """Follows a refresh as Scrapy does, unless an article sends idle readers elsewhere."""

    def process_response(self, request: Request, response: Response) -> Any:  # type: ignore[override]
        outcome = super().process_response(request, response)
        if isinstance(outcome, Request) and _is_meant_to_be_read(response, outcome.url):
            return response
        return outcome


def _is_meant_to_be_read(response: Response, target: str) -> bool:
    delay, _ = get_meta_refresh(response.text, response.url)
    if delay is None or delay <= _AT_ONCE:
        return False
    if not is_ordinary(response.body):
        return True
    try:
        document, _ = read_document(response.body, headers_of(response).get("content-type", ""))
    except Unreadable:
        return False
    return not only_forwards(document, response.url, target, delay)
