"""Requests that cannot be met. Any other `L2QError` is a bad request, or a failing store."""

from dataclasses import dataclass
from http import HTTPStatus

from l2q_crawl.errors import ArtifactError, L2QError
from l2q_crawl.store.database import StoreError


class NotFound(L2QError):
    """The address names nothing."""


class Conflict(L2QError):
    """The request conflicts with the current state, such as a harvest that is under way."""


class OverCap(L2QError):
    """A cap on harvests or calls is reached, so the request can succeed only later."""

    def __init__(self, message: str, retry_after: int = 10) -> None:
        super().__init__(message)
        self.retry_after = retry_after  # seconds


class NotReady(L2QError):
    """What the request needs is still being built."""


@dataclass(frozen=True, slots=True)
class Problem:
    """The body of the API's error responses."""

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
