"""A web of many loopback sites whose replies a benchmark can delay or spoil."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

from loopback import tiny_page

Reply = tuple[int, bytes] | None  # None hangs up
Answer = Callable[[str, Mapping[str, str]], Reply]  # given the path and its parameters


def listing(urls: list[str]) -> Reply:
    return 200, json.dumps({"results": [{"url": url} for url in urls]}).encode()


def page(path: str) -> Reply:
    """The page at /NAME/NUMBER."""
    return (404, b"") if path == "/robots.txt" else (200, tiny_page(*path[1:].split("/")))


@contextmanager
def sites(count: int, answer: Answer) -> Iterator[list[str]]:
    """Their URLs. Each has an address of its own, since Scrapy tells sites apart by host."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            url = urlsplit(self.path)
            if reply := answer(url.path, dict(parse_qsl(url.query))):
                with suppress(ConnectionError):
                    self.send_response_only(reply[0])
                    self.send_header("Content-Length", str(len(reply[1])))
                    self.end_headers()
                    self.wfile.write(reply[1])

    with ExitStack() as stack:
        urls = []
        for number in range(1, count + 1):
            server = stack.enter_context(ThreadingHTTPServer((f"127.0.0.{number}", 0), Handler))
            Thread(target=server.serve_forever, args=(3600,), daemon=True).start()
            urls.append(f"http://127.0.0.{number}:{server.server_port}")
        yield urls


def start_harvest(
    folder: Path, names: list[str], search_url: str, *options: str
) -> subprocess.Popen[bytes]:
    """`l2q harvest` with four fixed queries for each name, and otherwise default settings."""
    (folder / "list.txt").write_text("\n".join(names))
    (folder / "keywords.json").write_text('{"crime": ["crime", "theft", "rare", "report"]}')
    command = [str(Path(sys.executable).with_name("l2q")), "harvest", "-o", "feed.jsonl", *options]
    command += ["-aentities=list.txt", "-aaspect=crime", "-adescription=crime, theft"]
    command += ["-astrategy=keywords", "-akeywords=keywords.json", "-sL2Q_STORE=harvest.db"]
    command += ["-sL2Q_BACKEND=searxng", f"-sL2Q_BACKEND_URL={search_url}"]
    command += ["-sL2Q_PRIVATE_HOSTS=127.0.0.0/8", "-sLOG_FILE=log.txt"]
    return subprocess.Popen(command, cwd=folder, env={**os.environ, "no_proxy": "*"})
