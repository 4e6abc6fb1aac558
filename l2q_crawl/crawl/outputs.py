"""The files that a crawl reads and writes, and the check that none is both."""

from pathlib import Path

from scrapy.settings import BaseSettings, Settings
from scrapy.utils.log import get_scrapy_root_handler, install_scrapy_root_handler

from l2q_crawl.backends.backend import LocalBackend
from l2q_crawl.backends.registry import load_backend
from l2q_crawl.backends.sources import read_entries
from l2q_crawl.crawl.feeds import local_feed_paths
from l2q_crawl.errors import ConfigError
from l2q_crawl.harvest.config import Config
from l2q_crawl.inputs.overwriting import Inputs

SPIDER = "harvest"


def crawl_inputs(config: Config, default_store: Path) -> Inputs:
    backends = (
        [(config.backend, config.backend_url)]
        if config.backends is None
        else [(entry.backend, str(entry.url)) for entry in read_entries(config.backends)]
    )
    local = [url for name, url in backends if url and "://" not in url and _is_local(name)]
    files = [config.entities, config.sheet, config.questions, config.domain, config.keywords]
    return Inputs(files, local, [config.store or default_store])


def _is_local(backend: str) -> bool:
    try:
        return issubclass(load_backend(backend), LocalBackend)
    except ConfigError:  # opening the backend will say so
        return False


def crawl_outputs(settings: BaseSettings, spider: str = SPIDER) -> list[Path]:
    return [*_log_file(settings), *local_feed_paths(settings.getdict("FEEDS"), {"name": spider})]


def check_outputs(inputs: Inputs, settings: BaseSettings, spider: str) -> None:
    """Raises `ConfigError` if the log or a feed is one of the inputs."""
    try:
        inputs.check(_log_file(settings))
    except ConfigError:
        # `scrapy crawl` has opened its log by now, and would write this very error to the file.
        if get_scrapy_root_handler():
            install_scrapy_root_handler(Settings({"LOG_LEVEL": settings["LOG_LEVEL"]}))
        raise
    inputs.check(crawl_outputs(settings, spider))


def _log_file(settings: BaseSettings) -> list[Path]:
    return [Path(settings["LOG_FILE"])] if settings["LOG_FILE"] else []
