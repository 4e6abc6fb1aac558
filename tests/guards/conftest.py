from contextlib import ExitStack
from dataclasses import dataclass
from email.message import Message
from urllib.parse import urlsplit

import pytest
from support.crawls import run_crawl
from support.loopback import Handler, LoopbackServer
from support.web import HANG_UP, Answer, html


@dataclass(frozen=True)
class Visit:
    target: str
    headers: Message

    @property
    def path(self):
        return urlsplit(self.target).path


class Site(LoopbackServer):
    """A loopback server that keeps connections open and records requests whole.

    A page is an answer, or a list of answers whose last one repeats.
    """

    def __init__(self):
        super().__init__(_Handler)
        self.pages = {}
        self.visits = []

    def url(self, path="", host="127.0.0.1"):
        return f"http://{host}:{self.server_port}{path}"

    @property
    def paths(self):
        return [visit.path for visit in self.visits]

    def handle_error(self, request, client_address):
        """Crawls hang up on oversized replies."""


class _Handler(Handler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.visits.append(visit := Visit(self.path, self.headers))
        answer = self.server.pages.get(visit.path, Answer(404))
        if isinstance(answer, list):
            answer = answer.pop(0) if len(answer) > 1 else answer[0]
        if answer is HANG_UP:
            self.close_connection = True
            return
        self.send_response(answer.status)
        self.send_content(answer.headers, answer.body)


@pytest.fixture
def new_site():
    with ExitStack() as stack:

        def new_site(tls=None):
            site = Site()
            if tls:
                site.socket = tls.wrap_socket(site.socket, server_side=True)
            return stack.enter_context(site)

        yield new_site


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture
def harvest(tmp_path, site, artifact):
    """Runs a harvest with `site` as its backend, by default of one call."""

    def harvest(queries=1, how=(), **settings):
        arguments = {"entity": "Zed", "aspect": "food", "domain": artifact, "queries": queries}
        arguments["strategy"] = "support.plugins.Scripted"
        defaults = {"L2Q_BACKEND": "searxng", "L2Q_BACKEND_URL": site.url(), "L2Q_RESULTS": 20}
        return run_crawl(tmp_path, arguments, {**defaults, **settings}, *how)

    return harvest


@pytest.fixture(scope="session")
def page(peers):
    return html(next(page for page in peers if page.aspects == {"food"}).document)
