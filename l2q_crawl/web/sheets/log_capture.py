"""The warnings that a command would print, for a page to show."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from threading import get_ident

_LOGGERS = ("l2q", "l2q_crawl")


class _Collector(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._thread = get_ident()
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self.messages.append(record.getMessage())


@contextmanager
def logged_warnings() -> Iterator[list[str]]:
    """A list that collects those of this thread."""
    collector, loggers = _Collector(), list(map(logging.getLogger, _LOGGERS))
    for logger in loggers:
        logger.addHandler(collector)
    try:
        yield collector.messages
    finally:
        for logger in loggers:
            logger.removeHandler(collector)
