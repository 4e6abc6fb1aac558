"""What a failed download means for a page, and for the bill of a search call."""

from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadCancelledError,
    DownloadConnectionRefusedError,
    DownloadFailedError,
    DownloadTimeoutError,
    IgnoreRequest,
)
from scrapy.spidermiddlewares.httperror import HttpError

from l2q_crawl.crawl.guards.refusals import Refused
from l2q_crawl.harvest.losses import Loss, loss_of_status

_SILENCES = {
    CannotResolveHostError: "its name was not found",
    DownloadConnectionRefusedError: "the connection was refused",
    DownloadTimeoutError: "it timed out",
    DownloadFailedError: "the connection failed",
}


class SiteUnavailable(DownloadFailedError):
    """A page was not asked for, because of what its site did before."""

    def __init__(self, message: str, loss: Loss) -> None:
        super().__init__(message)
        self.loss = loss


def loss_of(error: BaseException | None) -> Loss:
    if isinstance(error, SiteUnavailable | Refused):
        return error.loss
    if isinstance(error, HttpError):
        return loss_of_status(error.response.status)
    if isinstance(error, IgnoreRequest):
        return Loss.ROBOTS if "robots.txt" in str(error) else Loss.FILTERED
    if isinstance(error, DownloadCancelledError):
        return Loss.TOO_LARGE
    return Loss.TIMEOUT if isinstance(error, DownloadTimeoutError) else Loss.DOWNLOAD_FAILED


def why_unanswered(error: BaseException | None) -> str:
    """In plain words, or else by the error's type: its message may hold a key."""
    known = (words for kind, words in _SILENCES.items() if isinstance(error, kind))
    return next(known, type(error).__name__)


def may_have_arrived(error: BaseException | None) -> bool:
    """Whether the server may have got the request, though no reply came."""
    return not isinstance(error, CannotResolveHostError | DownloadConnectionRefusedError)


def may_be_billed(status: int) -> bool:
    """A call that is turned away is free. Behind any other error, the search may have run."""
    return not (400 <= status < 500 or status == 503)
