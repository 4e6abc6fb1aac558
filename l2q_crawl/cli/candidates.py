"""`l2q candidates`: list the bearers of an entity's name, choose one, or reject a page."""

import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from l2q_crawl.cli.stores import add_store_option, entity_named
from l2q_crawl.crawl.store_settings import open_store
from l2q_crawl.errors import ConfigError
from l2q_crawl.store import choices
from l2q_crawl.store.records import EntityRecord
from l2q_crawl.store.store import Store

_MOST_PAGES = 3  # that are shown of a candidate


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("entity", metavar="ENTITY", nargs="?", help="its name (default: all that have namesakes)")
    add("--context", help='its context, if several entities have the name ("" for none)')
    change = parser.add_mutually_exclusive_group().add_argument
    change("--choose", metavar="N", type=int, nargs="+", help="the candidates that are the entity")
    change("--reject", metavar="URL", nargs="+", help="pages that are not about the entity")
    change("--reset", action="store_true", help="take back all choices for the entity")
    add("--json", action="store_true", help="print a line of JSON for each entity, with all pages")
    add_store_option(parser)


def run(args: Namespace) -> int:
    if args.entity is None and (args.choose or args.reject or args.reset or args.context):
        raise ConfigError("--choose, --reject, --reset and --context need an ENTITY")
    with open_store(args.store) as store:
        if args.entity is None:
            _show_shared(store, args.json)
            return 0
        entity = entity_named(store.entities(), args.entity, args.context)
        _change(store, entity.id, args)
        _show(entity, choices.stored_candidates(store, entity.id), args.json)
    return 0


def _show_shared(store: Store, as_json: bool) -> None:
    is_any = False
    for entity in store.entities():
        found = choices.stored_candidates(store, entity.id)
        if any(candidate.status in ("namesake", "rejected") for candidate in found):
            _show(entity, found, as_json)
            is_any = True
    if not is_any:
        print("No entity in the store is known to have a namesake.", file=sys.stderr)


def _change(store: Store, entity_id: str, args: Namespace) -> None:
    if args.choose:
        choices.choose(store, entity_id, args.choose)
    elif args.reject:
        choices.reject(store, entity_id, args.reject)
    elif args.reset:
        choices.reset(store, entity_id)
    if args.choose or args.reset:
        print(
            "Run the harvest again to have the pages that it left out judged for their aspects. "
            "A finished harvest makes no call for that.",
            file=sys.stderr,
        )


def _show(entity: EntityRecord, found: list[choices.StoredCandidate], as_json: bool) -> None:
    if as_json:
        listed = list(map(asdict, found))
        print(json.dumps({"entity": entity.name, "context": entity.context, "candidates": listed}))
        return
    print(f"{entity.name} ({entity.context})" if entity.context else entity.name)
    if not found:
        print("  No harvest has grouped its pages.")
    for candidate in found:
        print(f"  {candidate.number}. {candidate.status}  {candidate.description}".rstrip())
        for url, confidence in list(candidate.pages.items())[:_MOST_PAGES]:
            print(f"       {confidence:.2f}  {''.join(filter(str.isprintable, url))}")
        if (more := len(candidate.pages) - _MOST_PAGES) > 0:
            print(f"       and {more} more")
