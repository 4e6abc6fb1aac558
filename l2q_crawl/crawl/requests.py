"""A run's tasks as Scrapy requests, and search responses as a backend's replies."""

import inspect
from typing import Any
from urllib.parse import quote, urlsplit

from scrapy import Request
from scrapy.http import Response

from l2q_crawl.backends.backend import LOCAL_SCHEME, Backend, Reply
from l2q_crawl.backends.urls import is_web_url
from l2q_crawl.harvest.backend_pool import query_of
from l2q_crawl.harvest.tasks import Fetch, Search, Task

SEARCH_SLOT = "l2q-search"
_TASK = "l2q_task"
_BACKEND = "l2q_backend"  # the URL of a search call before any redirect
_PORTS = {"http": 80, "https": 443}


def task_of(request: Request | None) -> Task | None:
    task: Task | None = request.meta.get(_TASK) if request else None
    return task


def backend_of(request: Request | None) -> str:
    """The name under which the job has a search call's backend."""
    task = task_of(request)
    return task.round.backend if isinstance(task, Search) else ""


def is_search_call(request: Request) -> bool:
    return _BACKEND in request.meta


def goes_to_backend(request: Request) -> bool:
    """Whether this is a search call that no redirect has led to another server."""
    if not is_search_call(request):
        return False
    first, now = _origin(request.meta[_BACKEND]), _origin(request.url)
    _, host, _ = first
    return now == first or (first, now) == (("http", host, 80), ("https", host, 443))


def at_server(request: Request | None) -> str:
    """Words that name a search call's server, without the parts of its URL that may hold a key."""
    if not request or not is_web_url(url := request.meta.get(_BACKEND, "")):
        return ""
    parts = urlsplit(url)
    return f" at {parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def _origin(url: str) -> tuple[str, str | None, int | None]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or _PORTS.get(parts.scheme)


def search_request(search: Search, backend: Backend, **callbacks: Any) -> Request:
    call = backend.call(query_of(search.round))
    meta = {
        _TASK: search,
        "download_slot": SEARCH_SLOT,
        "dont_obey_robotstxt": True,  # it addresses crawlers, not an API's clients
        "handle_httpstatus_list": range(400, 600),  # the backend tells the failures apart
        "dont_retry": True,  # Scrapy would retry at once; the run waits first
        "dont_cache": True,  # a cached outage would be replayed for ever
        "dont_merge_cookies": True,  # a session with the API must not travel with pages
        "autothrottle_dont_adjust_delay": True,
    }
    request = Request(
        call.url,
        method=call.method,
        headers=dict(call.headers),
        body=call.body,
        meta=meta,
        dont_filter=True,
        **callbacks,
    )
    request.meta[_BACKEND] = request.url
    return request


def takes_entity(spider: Any) -> bool:
    """Whether the spider's `parse` has a parameter `entity`. No page is then shared by entities."""
    return "entity" in inspect.signature(spider.parse).parameters


def page_request(fetch: Fetch, with_entity: bool, **callbacks: Any) -> Request:
    """Raises `ValueError` if the page would have to be downloaded, and is not on the web."""
    url, meta = fetch.result.url, dict[str, Any]({_TASK: fetch})
    if fetch.result.document is not None:
        url = f"{LOCAL_SCHEME}://page/{quote(url, safe='')}"
        meta["dont_cache"] = True
    elif not is_web_url(url):
        raise ValueError(f"not an http or https address: {url}")
    arguments = {"entity": fetch.entity} if with_entity else None
    # Scrapy's duplicate filter would give a page to only one of the harvests that find it.
    return Request(url, meta=meta, cb_kwargs=arguments, dont_filter=True, **callbacks)


def reply_of(response: Response) -> Reply:
    return Reply(response.status, response.body, headers_of(response))


def headers_of(response: Response) -> dict[str, str]:
    """By their names in lower case. Servers send any bytes, and Latin-1 reads them all."""
    return {
        name.decode("latin-1").lower(): b",".join(values).decode("latin-1")
        for name, values in response.headers.items()
    }
