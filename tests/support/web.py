"""A small web on loopback, with a search API that speaks like SearXNG."""

import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from html import escape
from urllib.parse import parse_qsl, urlsplit

from l2q_crawl.index.engine import Index
from l2q_crawl.text.corpus import LabelledPage
from l2q_crawl.text.documents import Document
from support.loopback import Handler, LoopbackServer


@dataclass(frozen=True)
class Answer:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


HANG_UP = Answer(status=0)


def html(document: Document) -> Answer:
    paragraphs = "".join(f"<p>{escape(p.text)}</p>" for p in document.paragraphs)
    markup = (
        f"<!doctype html><html><head><title>{escape(document.title)}</title></head><body>"
        f"<nav><a href=/>Home</a></nav><main>{paragraphs}</main></body></html>"
    )
    return Answer(200, markup.encode(), {"Content-Type": "text/html; charset=utf-8"})


def redirect(location: str) -> Answer:
    return Answer(302, headers={"Location": location})


def listing(urls: Iterable[str], unresponsive: Iterable[str] = ()) -> Answer:
    body = {
        "results": [{"url": url} for url in urls],
        "unresponsive_engines": [[engine, "timeout"] for engine in unresponsive],
    }
    return Answer(200, json.dumps(body).encode(), {"Content-Type": "application/json"})


class Web(LoopbackServer):
    """Serves `pages` by path and `search(query, page)` at /search, and records what was asked."""

    def __init__(self) -> None:
        super().__init__(_Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages: dict[str, Answer] = {}
        self.search: Callable[[str, int], Answer] = lambda query, page: listing([])
        self.queries: list[str] = []
        self.downloads: list[str] = []

    def handle_error(self, request, client_address) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # crawls get killed
            super().handle_error(request, client_address)

    def add(self, path: str, answer: Answer) -> str:
        """Serve one more page, and return its URL."""
        self.pages[path] = answer
        return self.url + path

    def publish(self, pages: list[LabelledPage]) -> dict[str, LabelledPage]:
        """Serve a corpus behind a real search engine, and return its pages by their new URLs."""
        index = Index.build(pages)
        urls = {p.url: self.add(f"/page/{n}", html(p.document)) for n, p in enumerate(pages)}
        self.search = lambda query, page: listing(
            urls[hit.url] for hit in index.search(query, 10, 10 * (page - 1))
        )
        return {urls[page.url]: page for page in pages}


class _Handler(Handler):
    server: Web

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        if url.path == "/search":
            parameters = dict(parse_qsl(url.query))
            self.server.queries.append(parameters["q"])
            answer = self.server.search(parameters["q"], int(parameters["pageno"]))
        else:
            if url.path != "/robots.txt":
                self.server.downloads.append(url.path)
            answer = self.server.pages.get(url.path, Answer(404))
        if answer is not HANG_UP:
            self.send_response_only(answer.status)
            self.send_content(answer.headers, answer.body)
