"""Saved pages on loopback, each site at an address of its own, behind a SearXNG-style search API.

Absolute links are rewritten, so they work and none leaves the machine. It needs Linux, where all
of 127.0.0.0/8 is loopback.
"""

import json
import lzma
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from ipaddress import IPv4Address
from pathlib import Path
from socketserver import ThreadingTCPServer
from threading import Thread
from urllib.parse import parse_qs, unquote, urlsplit

from l2q_crawl.index.engine import Index
from l2q_crawl.text.corpus import LabelledPage
from l2q_crawl.text.html import read_html
from l2q_crawl.text.words import words

RESULTS, PER_SITE = 10, 2
ADDRESSES = "127.0.0.0/8"
_SEARCH = IPv4Address("127.0.0.1")
_ELSEWHERE = IPv4Address("127.1.0.1")  # stands for all sites with no saved page; the others follow
_ORIGIN = re.compile(r"""(?i)(?:https?:|(?<=["'=]))//(?:www\.)?([\w.-]+\.\w+)(?::\d+)?""")
_ALL = "all"  # the one entity of the index, so that a query ranks every page
_RANKED = 100  # pages, from which the results are taken
_SNIPPET = 200  # characters


def read_pages(path: Path) -> dict[str, str]:
    """Each `html` of a pages.jsonl.xz, by its `url`."""
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        return {page["url"]: page["html"] for page in map(json.loads, lines)}


class SavedSites:
    """`requests` has the URLs that were asked for, in order."""

    def __init__(self, pages: Mapping[str, str], port: int) -> None:
        self.url, self.requests, self._port = f"http://{_SEARCH}:{port}", list[str](), port
        hosts = sorted({_ORIGIN.findall(url)[0].lower() for url in pages})
        self._sites = {host: _ELSEWHERE + n for n, host in enumerate(hosts, 1)}
        self.addresses = [_ELSEWHERE, *self._sites.values()]
        local = {self._local(url): self._local(markup) for url, markup in pages.items()}
        self._pages = {_place(url): page.encode(errors="replace") for url, page in local.items()}
        self._index = Index.build(LabelledPage(u, _ALL, read_html(p), ()) for u, p in local.items())

    def reply(self, url: str) -> tuple[int, str, bytes]:
        self.requests.append(url)
        if url.startswith(f"{self.url}/search?"):
            asked = parse_qs(urlsplit(url).query)
            first = RESULTS * (int(asked["pageno"][0]) - 1)
            results = self._search(asked["q"][0])[first : first + RESULTS]
            return 200, "application/json", json.dumps({"results": results}).encode()
        page = self._pages.get(_place(url))
        return (200, "text/html; charset=utf-8", page) if page else (404, "text/plain", b"")

    def _search(self, query: str) -> list[dict[str, str]]:
        """Each result's snippet is the block that has most of the query's words."""
        results, shown, asked = [], Counter[str](), set(words(query))
        for hit in self._index.search(query, _RANKED, entity=_ALL):
            shown[site := urlsplit(hit.url).netloc] += 1
            if shown[site] <= PER_SITE:
                blocks = [block[:_SNIPPET] for block in self._index.document(hit.id).blocks()]
                best = max(blocks, key=lambda b: len(asked.intersection(words(b))), default="")
                results.append({"url": hit.url, "title": hit.title, "content": best})
        return results

    def _local(self, text: str) -> str:
        def origin(found: re.Match[str]) -> str:
            return f"http://{self._sites.get(found[1].lower(), _ELSEWHERE)}:{self._port}"

        return _ORIGIN.sub(origin, text)


@contextmanager
def serving(pages: Mapping[str, str]) -> Iterator[SavedSites]:
    """In threads of this process, which must thus be idle while a crawl is timed."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_GET(self) -> None:
            status, kind, body = sites.reply(f"http://{self.headers['Host']}{self.path}")
            with suppress(ConnectionError):
                self.send_response_only(status)
                self.send_header("Content-Type", kind)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

    with ExitStack() as stack:

        def listen(address: IPv4Address, port: int) -> int:
            server = stack.enter_context(_Server((str(address), port), Handler))
            Thread(target=server.serve_forever, args=[60], daemon=True).start()
            return server.server_address[1]

        port = listen(_SEARCH, 0)
        sites = SavedSites(pages, port)
        for address in sites.addresses:
            listen(address, port)
        yield sites


class _Server(ThreadingTCPServer):
    daemon_threads, request_queue_size = True, 256


def _place(url: str) -> tuple[str, str, str]:
    parts = urlsplit(url)
    path = re.sub(r"(?:index)?\.html?$", "", unquote(parts.path))
    return parts.netloc, path.strip("/"), unquote(parts.query)
