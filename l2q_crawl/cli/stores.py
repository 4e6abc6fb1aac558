"""The options that name a store, and one entity in it."""

from argparse import ArgumentParser
from collections.abc import Iterable
from difflib import get_close_matches

from l2q_crawl.errors import ConfigError
from l2q_crawl.store.records import EntityRecord
from l2q_crawl.text.words import fold


def add_store_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--store",
        help="a SQLite file or a database URL (default: $L2Q_STORE, or a harvest's from here)",
    )


def add_entity_options(parser: ArgumentParser) -> None:
    parser.add_argument("entity", metavar="ENTITY", help="its name, as it was harvested")
    add_context_option(parser)


def add_context_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--context", help='its context, if several entities have the name ("" for none)'
    )


def entity_named(records: Iterable[EntityRecord], name: str, context: str | None) -> EntityRecord:
    """Case counts only where it tells entities apart. A near miss is never taken for a match."""
    known = list({record.id: record for record in records}.values())
    named = [record for record in known if _plain(record.name) == _plain(name)]
    if not named:
        close = get_close_matches(name, {record.name for record in known})
        hint = f"; did you mean {' or '.join(map(repr, close))}?" if close else ""
        raise ConfigError(f"the store has no entity named {name!r}{hint}")
    found = [r for r in named if context is None or _plain(r.context) == _plain(context)]
    found = [r for r in found if r.name == name and context in (None, r.context)] or found
    if len(found) == 1:
        return found[0]
    choices = ", ".join(f"{r.name!r} --context {r.context!r}" for r in found or named)
    problem = "several entities are named" if found else f"context {context!r} fits no entity named"
    raise ConfigError(f"{problem} {name!r}; choose from {choices}")


def _plain(text: str) -> str:
    return " ".join(fold(text).split())
