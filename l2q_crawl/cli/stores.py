"""The store that a command reads, and the file that it writes from it."""

from argparse import ArgumentParser
from pathlib import Path

from l2q_crawl.errors import ConfigError
from l2q_crawl.store.store import Store


def add_store_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--store", help="a SQLite file or a database URL (default: that of a harvest from here)"
    )


def open_store(location: str | None) -> Store:
    return Store(store_location(location))


def store_location(given: str | None) -> str:
    if given:
        return given
    # Scrapy is slow to load, and only the default needs it.
    from scrapy.utils.project import get_project_settings

    from l2q_crawl.crawl.job import default_store

    return str(get_project_settings().get("L2Q_STORE") or default_store())


def check_output(output: Path, store: Store) -> None:
    own = {Path(store.name + suffix).resolve() for suffix in ("", "-wal", "-shm")}
    if output.resolve() in own:
        raise ConfigError(f"cannot write {output}: it is the store itself")
