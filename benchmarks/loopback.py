"""Small webs on loopback, each with a SearXNG-style search API and a process of its own."""

import asyncio
import json
import random
import re
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from html import escape
from itertools import islice, product
from multiprocessing import get_context
from typing import Protocol
from urllib.parse import parse_qs, urlsplit
from urllib.request import ProxyHandler, build_opener
from zlib import crc32

from l2q_crawl.index.engine import Index
from l2q_crawl.text.corpus import LabelledPage

RESULTS = 5
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


class Web(Protocol):
    def search(self, query: str, page: int) -> list[str]:
        """The keys of the results."""

    def page(self, key: str) -> bytes: ...


class CorpusWeb:
    """A labelled corpus, ranked by the embedded index."""

    def __init__(self, pages: Sequence[LabelledPage]) -> None:
        self._index = Index.build(pages)

    def search(self, query: str, page: int) -> list[str]:
        hits = self._index.search(query, RESULTS, (page - 1) * RESULTS)
        return [f"{self._index.entities.index(hit.entity)}/{hit.id}" for hit in hits]

    def page(self, key: str) -> bytes:
        entity, page = map(int, key.split("/"))
        document = self._index.document(page)
        texts = [paragraph.text for paragraph in document.paragraphs]
        return _html(document.title, self._index.entities[entity], texts)


class ArticleWeb:
    """Every entity has each saved page, under its own address and with its name put in.

    Without the name, the pages would be dropped as strangers before they are classified.
    """

    def __init__(self, names: Sequence[str], articles: Sequence[bytes]) -> None:
        self._names = names
        self._parts = [re.split(rb"(<(?:title|h1|p)(?:\s[^>]*)?>)", page) for page in articles]

    def search(self, query: str, page: int) -> list[str]:
        named = (name for name in self._names if f"{query} ".startswith(f"{name} "))
        if not (name := max(named, key=len, default="")):
            return []
        ranking = random.Random(query).sample(range(len(self._parts)), len(self._parts))
        found = ranking[(page - 1) * RESULTS : page * RESULTS]
        return [f"{self._names.index(name)}/{article}" for article in found]

    def page(self, key: str) -> bytes:
        entity, article = map(int, key.split("/"))
        name = f"In {escape(self._names[entity])}, ".encode("ascii", "xmlcharrefreplace")
        parts = self._parts[article].copy()
        for place in range(1, len(parts), 2):
            if place % 8 == 1 or parts[place][:2] != b"<p":
                parts[place] += name
        return b"".join(parts)


class TinyWeb:
    """One short page for each search call, about any one-word name."""

    def search(self, query: str, page: int) -> list[str]:
        return [f"{_code(query.split()[0])}/{random.Random(f'{query} {page}').getrandbits(32)}"]

    def page(self, key: str) -> bytes:
        code, number = key.split("/")
        return tiny_page(bytes.fromhex(code).decode(), number)


def tiny_page(name: str, number: str) -> bytes:
    return _html(name, name, [f"Crime in {name} is rare, but report {number} lists a theft."])


class ShopWeb:
    """A shop of any one-word name, with a short page that has its phone number and e-mail address.

    A third of the shops state a fax number there. Another third have it on a second page, which
    only a query with "fax" finds.
    """

    columns = ("phone", "fax", "email")

    def cells(self, name: str) -> dict[str, str]:
        """What its pages say of a shop."""
        number = crc32(name.encode())
        fax = f"(212) 737-{number // 10_000 % 10_000:04}" if self._fax_page(name) else ""
        email = f"orders@{name.lower()}.com"
        return {"phone": f"(212) 736-{number % 10_000:04}", "fax": fax, "email": email}

    def search(self, query: str, page: int) -> list[str]:
        name, *words = query.split()
        has_second = "fax" in words and self._fax_page(name) == "orders"
        code = _code(name)
        return [f"{code}/shop", *[f"{code}/orders"] * has_second] if page == 1 else []

    def page(self, key: str) -> bytes:
        code, kind = key.split("/")
        cells = self.cells(name := bytes.fromhex(code).decode())
        texts = [f"Trade customers send their orders to {name} on the printed form."]
        if kind == "shop":
            texts = [f"{name} is a family business that sells and mends what it makes."]
            texts += f"Phone: {cells['phone']}", f"E-mail: {cells['email']}"
        return _html(name, name, texts + [f"Fax: {cells['fax']}"] * (self._fax_page(name) == kind))

    def _fax_page(self, name: str) -> str:
        return ("", "shop", "orders")[crc32(name.encode()) % 3]


def _code(name: str) -> str:
    return name.encode().hex()  # a folder of the name itself would pass for the entity's own site


def made_up_names(count: int) -> list[str]:
    """Distinct words, of three syllables if there are enough of those."""
    names = product(_SYLLABLES, repeat=3 if count <= len(_SYLLABLES) ** 3 else 4)
    return ["".join(name).title() + "nd" for name in islice(names, count)]


def _html(title: str, entity: str, texts: Sequence[str]) -> bytes:
    body = "".join(f"<p>{escape(text)}</p>" for text in texts)
    return (
        f"<!doctype html><html lang=en><head><title>{escape(title)}</title></head><body>"
        "<nav><a href=/>Home</a> <a href=/about>About</a></nav>"
        f"<main><h1>{escape(entity)}</h1>{body}</main><footer>All rights reserved.</footer>"
        "</body></html>"
    ).encode()


@dataclass(frozen=True)
class Server:
    url: str

    def take_requests(self) -> list[str]:
        """The URLs that were asked for since the last call, in order."""
        with build_opener(ProxyHandler({})).open(f"{self.url}/requests") as reply:
            return [self.url + path for path in json.load(reply)]


@contextmanager
def serving(web: Web, latency: float = 0) -> Iterator[Server]:
    """Every reply waits `latency` seconds."""
    with socket.create_server(("127.0.0.1", 0), backlog=256) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        site = _Site(web, url, latency)
        process = get_context("fork").Process(target=lambda: asyncio.run(site.serve(listener)))
        process.start()
    try:
        yield Server(url)
    finally:
        process.kill()
        process.join()


class _Site:
    def __init__(self, web: Web, url: str, latency: float) -> None:
        self._web, self._url, self._latency = web, url, latency
        self._requests: list[str] = []

    async def serve(self, listener: socket.socket) -> None:
        await (await asyncio.start_server(self._talk, sock=listener)).serve_forever()

    async def _talk(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        try:
            while True:
                target = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode()
                status, kind, body = self._reply(target)
                head = f"HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}"
                await asyncio.sleep(self._latency)
                writer.write(f"{head}\r\n\r\n".encode() + body)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    def _reply(self, target: str) -> tuple[str, str, bytes]:
        url = urlsplit(target)
        if url.path == "/requests":
            requests, self._requests = self._requests, []
            return "200 OK", "application/json", json.dumps(requests).encode()
        self._requests.append(target)
        if url.path == "/search":
            return "200 OK", "application/json", self._search(parse_qs(url.query))
        if url.path.startswith("/page/"):
            with suppress(ValueError):  # such as a sitemap
                page = self._web.page(url.path.removeprefix("/page/"))
                return "200 OK", "text/html; charset=utf-8", page
        return "404 Not Found", "text/plain", b""

    def _search(self, parameters: Mapping[str, list[str]]) -> bytes:
        keys = self._web.search(parameters["q"][0], int(parameters["pageno"][0]))
        results = [{"url": f"{self._url}/page/{key}"} for key in keys]
        return json.dumps({"results": results, "unresponsive_engines": []}).encode()
