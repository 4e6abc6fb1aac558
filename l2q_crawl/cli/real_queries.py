"""Known-item queries that people wrote: in a file, or in the web app's game."""

import sys
from argparse import ArgumentParser, Namespace, _MutuallyExclusiveGroup
from pathlib import Path

from l2q_crawl.errors import InputError
from l2q_crawl.index.collection import Collection
from l2q_crawl.search.queries import read_queries


def add_query_options(parser: ArgumentParser) -> _MutuallyExclusiveGroup:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--queries",
        metavar="FILE",
        type=Path,
        help="real queries: a line has a query, a tab, and the wanted document's URL or path",
    )
    source.add_argument("--store", help="real queries: those of the game of `l2q serve`")
    return source


def real_queries(args: Namespace) -> list[tuple[str, str]] | None:
    """Each with its target's URL."""
    if args.store:
        return _from_games(args.store, args.folder)
    return read_queries(args.queries) if args.queries else None


def _from_games(location: str, folder: Path) -> list[tuple[str, str]]:
    # SQLAlchemy is slow to import.
    from l2q_crawl.store.store import Store
    from l2q_crawl.web.game.rounds import kept_queries

    with Store(location) as store:
        if not (kept := kept_queries(store.database)):
            raise InputError(f"{store.name} holds no queries; play the game in `l2q serve`")
    urls = set(Collection.open(folder).urls)
    if not (usable := [(query, url) for query, url in kept if url in urls]):
        raise InputError(f"{folder} holds none of the documents that the game's queries are after")
    if lacking := len(kept) - len(usable):
        print(f"l2q: left out {lacking:,} queries for documents not in {folder}", file=sys.stderr)
    return usable
