"""Responses. Templates escape all that they print, and none of them marks text as safe."""

import json
import re
from collections.abc import Iterator, Sequence
from http import HTTPStatus
from typing import Any
from urllib.parse import unquote, urlencode, urlsplit

from jinja2 import ChoiceLoader, PackageLoader
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from l2q_crawl.backends.urls import is_web_url
from l2q_crawl.profiles.facts import Fact, timeline_of
from l2q_crawl.reports.export import usable_formats
from l2q_crawl.reports.page import template_environment
from l2q_crawl.store.sheets import LARGEST_FILE
from l2q_crawl.version import VERSION
from l2q_crawl.web.name_index import Suggestion
from l2q_crawl.web.views.marking import Span
from l2q_crawl.web.views.sheets import PAGE_SIZE, kind_of


class AsciiJSONResponse(JSONResponse):
    """JSON in ASCII, since a stored page may hold a lone surrogate that UTF-8 cannot encode."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":")).encode()


def render(
    request: Request, template: str, status: int = HTTPStatus.OK, /, **facts: Any
) -> Response:
    shared = {
        "path": request.scope["path"],
        "has_token": bool(request.app.state.app_state.access.token),
    }
    html = _templates.get_template(template).render(**shared, **facts)
    return HTMLResponse(html.encode(errors="replace"), status)


def problem(
    request: Request, status: HTTPStatus, message: str, meant: Sequence[Suggestion] = ()
) -> Response:
    if is_for_api(request):
        names = " or ".join(dict.fromkeys(each.name for each in meant))
        hint = f"; did you mean {names}?" if names else ""
        return AsciiJSONResponse({"detail": message + hint}, status)
    return render(request, "problem.html", status, code=status, message=message, meant=meant)


def see(path: str) -> Response:
    """Redirect after a form, so that a reload does not send it again."""
    return RedirectResponse(path, HTTPStatus.SEE_OTHER)


def is_for_api(request: Request) -> bool:
    path: str = request.scope["path"]
    return path.startswith("/api/") or path == "/openapi.json"


def _pieces(text: str, marks: Sequence[Span]) -> Iterator[tuple[str, bool]]:
    """The text in order, each piece with whether it is marked."""
    done = 0
    for start, end in marks:
        yield from ((text[done:start], False), (text[start:end], True))
        done = end
    yield text[done:], False


def _link(path: str, **parameters: object) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value}, doseq=True)
    return f"{path}?{query}" if query else path


def _row_address(sheet_id: str, position: int) -> str:
    """The page of the table on which a row is."""
    return _link(
        f"/sheets/{sheet_id}", page=position // PAGE_SIZE + 1 if position >= PAGE_SIZE else 0
    )


def _short_address(url: str) -> str:
    """Of a web address, the true host comes first, whatever stands before an @."""
    if not is_web_url(url):
        return unquote(url.removeprefix("file://"))
    parts = urlsplit(url)
    return f"{parts.netloc.rpartition('@')[2]}{unquote(parts.path).rstrip('/')}"


def _newest_first(facts: Sequence[Fact]) -> list[Fact]:
    """Those without a date keep their order, at the end."""
    dates = {event.fact_id: event.date for event in timeline_of(facts)}
    return sorted(facts, key=lambda fact: dates.get(fact.id, ""), reverse=True)


def _sentence(message: str) -> str:
    """A file's name or an address at its start keeps its case."""
    first = message[:1] if re.match(r"\S*[./]\w", message) else message[:1].upper()
    return first + message[1:] + ("" if message.endswith((".", "?", "!")) else ".")


def _label(name: str) -> str:
    words = name.replace("-", " ").replace("_", " ")
    return words[:1].upper() + words[1:]


_templates = template_environment()
_templates.loader = ChoiceLoader([PackageLoader(f"l2q_crawl.{p}") for p in ("web", "reports")])
_templates.globals.update(link=_link, version=VERSION, usable_formats=usable_formats)
_templates.globals.update(upload_megabytes=LARGEST_FILE >> 20)
_templates.filters.update(
    pieces=_pieces,
    newest_first=_newest_first,
    short_address=_short_address,
    sentence=_sentence,
    label=_label,
    kind=kind_of,
    row_address=_row_address,
)
