"""Requests that cannot be met. Any other `L2QError` is a bad request, or a failing store."""

from dataclasses import dataclass
from http import HTTPStatus

from l2q_crawl.errors import ArtifactError, L2QError
from l2q_crawl.store.database import StoreError


class NotFound(L2QError):
    """The address names nothing."""


class Conflict(L2QError):
    """It cannot be done as things stand."""


class OverCap(L2QError):
    """It could be done later."""


class NotReady(L2QError):
    """It can be done in a moment."""


@dataclass(frozen=True, slots=True)
class Problem:
    """The API's answer to all of them."""

    detail: str


_STATUSES = {
    NotFound: HTTPStatus.NOT_FOUND,
    Conflict: HTTPStatus.CONFLICT,
    OverCap: HTTPStatus.TOO_MANY_REQUESTS,
    NotReady: HTTPStatus.SERVICE_UNAVAILABLE,
    StoreError: HTTPStatus.SERVICE_UNAVAILABLE,
    ArtifactError: HTTPStatus.SERVICE_UNAVAILABLE,
}


def status_of(error: L2QError) -> HTTPStatus:
    known = (status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return next(known, HTTPStatus.BAD_REQUEST)
