"""Keeping the feeds whole, with no item twice, however often a command is run."""

import os
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path, PureWindowsPath
from typing import IO, Any
from urllib.parse import urlsplit

from scrapy.extensions.feedexport import (
    FeedExporter,
    FeedSlot,
    FileFeedStorage,
    StdoutFeedStorage,
    apply_uri_params,
)
from scrapy.settings import BaseSettings
from scrapy.utils.conf import feed_complete_default_values_from_settings
from w3lib.url import file_uri_to_path

from l2q_crawl.crawl.appending import ExistingItems, can_be_read_back
from l2q_crawl.errors import ConfigError, L2QError

# Set while the pipelines have an item that was delivered before. They may change all its fields.
withheld: ContextVar[bool] = ContextVar("withheld", default=False)


class FeedError(L2QError):
    """A feed cannot be written."""


class FeedClosed(FeedError):
    """The program that read a feed from a pipe has had enough, as `head` does."""


def local_feed_paths(
    feeds: Collection[str | Path], attributes: Mapping[str, Any] | None = None
) -> list[Path]:
    """The files that the keys of `FEEDS` name, as paths or as `file:` URIs.

    The spider's `attributes` fill placeholders such as `%(name)s`. A feed with any other
    placeholder is left out, since its name is not known before the crawl.
    """
    paths = []
    for template in feeds:
        with suppress(KeyError, TypeError):
            uri = apply_uri_params(str(template), {"batch_id": 1, **(attributes or {})})
            if uri.startswith("file:"):
                paths.append(Path(file_uri_to_path(uri)))
            elif not urlsplit(uri).scheme or PureWindowsPath(uri).drive:
                paths.append(Path(uri))
    return paths


def check_feeds(feeds: Mapping[str | Path, Mapping[str, Any]]) -> None:
    """Raises `ConfigError` for a local feed that cannot be written. Scrapy would crawl on."""
    for uri, options in feeds.items():
        for path in local_feed_paths([uri]):
            _check_file(path, options)


def check_not_appended(settings: BaseSettings, spider: str) -> None:
    """Raises `ConfigError` for a feed that has items already, where each run gives all again."""
    for uri, given in settings.getdict("FEEDS").items():
        options = feed_complete_default_values_from_settings(given, settings, str(uri))
        for path in local_feed_paths([uri], {"name": spider}):
            if _is_appended_to(path, options):
                raise ConfigError(
                    f"appending to {path} would repeat its rows; overwrite it with -O"
                )


def _check_file(path: Path, options: Mapping[str, Any]) -> None:
    # Scrapy makes missing folders, so the nearest thing that exists decides.
    nearest = next(p for p in (path, *path.absolute().parents) if os.access(p, os.F_OK))
    right_kind = not nearest.is_dir() if nearest == path else nearest.is_dir()
    if not right_kind or not os.access(nearest, os.W_OK):
        raise ConfigError(f"cannot write the feed {path}")
    if options.get("mode") == "create" and path.exists():
        raise ConfigError(f"the feed {path} exists, and its mode is 'create'")
    if _is_appended_to(path, options) and not can_be_read_back(options):
        raise ConfigError(
            f"appending to {path} could repeat its items; overwrite it with -O, or append to "
            "one plain JSON Lines or CSV file with the fields entity, aspect and url"
        )


def _is_appended_to(path: Path, options: Mapping[str, Any]) -> bool:
    overwritten = options.get("overwrite") or options.get("mode") == "overwrite"
    return not overwritten and path.is_file() and path.stat().st_size > 0


class Feeds:
    """Takes charge of the feeds that Scrapy has just opened."""

    def __init__(self, exporter: FeedExporter | None, columns: Collection[str] = ()) -> None:
        """`columns` are the fields that the user's list adds to the items."""
        self._exporter = exporter
        if exporter is None:
            return
        for slot in exporter.slots:
            try:
                once: Any = _NoRepeatsFilter(slot.filter, _existing_items(slot, columns))
            except L2QError:
                exporter.slots.clear()  # or closing would write to the files, or empty them
                raise
            slot.filter = exporter.filters[slot.uri_template] = once
            if isinstance(slot.storage, FileFeedStorage | StdoutFeedStorage):
                storage: Any = slot.storage
                storage.open = _watched(storage.open)

    def _slots(self) -> list[FeedSlot]:
        return self._exporter.slots if self._exporter else []

    def flush(self) -> None:
        """Raises `FeedError` once a write has failed. Scrapy would go on paying for calls."""
        for slot in self._slots():
            file = getattr(slot.file, "file", slot.file)  # the one behind a compressor
            try:
                if isinstance(file, _WatchedFile):
                    file.raise_failure()
                elif slot.file and not slot.file.closed:
                    slot.file.flush()
            except BrokenPipeError:
                raise FeedClosed(f"nothing reads the feed {slot.uri} any more") from None
            except OSError as error:
                raise FeedError(f"cannot write the feed {slot.uri}: {error.strerror}") from None

    def check(self) -> None:
        """Raises `FeedError` if a feed failed to take an item, which Scrapy only logs."""
        self.flush()
        for slot in self._slots():
            once: Any = slot.filter
            if slot.batch_id == 1 and (missing := once.accepted - slot.itemcount):
                raise FeedError(f"{missing} items could not be written to the feed {slot.uri}")


def _existing_items(slot: FeedSlot, columns: Collection[str]) -> ExistingItems | None:
    if not isinstance(slot.storage, FileFeedStorage):
        return None
    path = Path(slot.storage.path)
    _check_file(path, slot.feed_options)  # only now are all placeholders in its name filled
    try:
        appended = _is_appended_to(path, slot.feed_options)
        return ExistingItems(path, slot, columns) if appended else None
    except (OSError, ValueError) as error:
        raise FeedError(f"cannot append to the feed {slot.uri}: {error}") from None


class _NoRepeatsFilter:
    """An item filter around the feed's own."""

    def __init__(self, inner: Any, existing: ExistingItems | None) -> None:
        self._inner, self._existing = inner, existing
        self.accepted = 0

    def accepts(self, item: Any) -> bool:
        if withheld.get() or not self._inner.accepts(item):
            return False
        self.accepted += 1  # first, so that `check` misses an item that cannot be compared
        if self._existing and self._existing.match(item):
            self.accepted -= 1
            return False
        return True


def _watched(open_file: Callable[[Any], IO[bytes]]) -> Callable[[Any], "_WatchedFile"]:
    return lambda spider: _WatchedFile(open_file(spider))


class _WatchedFile:
    """An unbuffered file that keeps its first failure, where Scrapy would log one for each item."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._failure: OSError | None = None
        self._raised = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def write(self, data: bytes) -> int:
        try:
            self._file.write(data)
            self._file.flush()
        except OSError as error:
            self._failure = self._failure or error
            # What is left in the buffer would fail again on closing, and when Python exits.
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self._file.fileno())
        return len(data)

    def raise_failure(self) -> None:
        if self._failure:
            self._raised = True
            raise self._failure

    def close(self) -> None:
        self._file.close()
        if not self._raised and not isinstance(self._failure, BrokenPipeError):
            self.raise_failure()
