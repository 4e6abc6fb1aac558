"""`l2q profile`: entities' facts, each with its sources."""

import os
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from l2q_crawl.cli.profile_options import add_question_options, questions_of
from l2q_crawl.cli.stores import add_context_option, add_store_option, entity_named
from l2q_crawl.crawl.store_settings import open_store
from l2q_crawl.errors import ConfigError
from l2q_crawl.inputs.entity_lists import read_entities
from l2q_crawl.profiles.building import build_profile
from l2q_crawl.profiles.passages import PASSAGES
from l2q_crawl.profiles.rendering import as_json, as_markdown, as_text
from l2q_crawl.profiles.sources import SOURCES
from l2q_crawl.search.passages import one_line
from l2q_crawl.store.records import EntityRecord
from l2q_crawl.text.entities import Entity


def configure(parser: ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("entity", nargs="?", metavar="ENTITY", help="its name, as it was harvested")
    which.add_argument("--entities", type=Path, metavar="FILE", help="each entity of this list")
    which.add_argument("--all", action="store_true", help="each entity of the store")
    add_context_option(parser)
    add_store_option(parser)
    add_question_options(parser)
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument(
        "--json", action="store_true", help="print JSON; for a list, one line each"
    )
    formats.add_argument("--markdown", action="store_true", help="print Markdown")
    parser.add_argument(
        "--passages",
        type=int,
        default=PASSAGES,
        metavar="N",
        help="the most passages of an aspect (default: %(default)s)",
    )
    parser.add_argument(
        "--source",
        action="append",
        default=[],
        choices=list(SOURCES),
        help="also ask this service, which is sent the entity's name; can be repeated",
    )
    parser.add_argument(
        "--contact",
        default=os.environ.get("L2Q_CONTACT", ""),
        help="your e-mail address, for the services (default: $L2Q_CONTACT)",
    )


def run(args: Namespace) -> int:
    if args.passages < 0:
        raise ConfigError(f"--passages is 0 or more, not {args.passages}")
    if args.context is not None and args.entity is None:
        raise ConfigError("--context goes with one ENTITY; give a list a column `context`")
    questions, encoding = questions_of(args), sys.stdout.encoding or "utf-8"
    is_list = args.entity is None
    render = as_markdown if args.markdown else as_text
    with open_store(args.store) as store:
        records, missing = _chosen(list(store.entities()), args)
        for number, record in enumerate(records):
            profile = build_profile(
                store,
                record,
                sources=list(dict.fromkeys(args.source)),
                contact=args.contact,
                passages=args.passages,
                kind=args.kind or "",
                questions=questions,
            )
            for failure in profile.failures:
                print(f"l2q: {one_line(failure)}", file=sys.stderr)
            text = (
                as_json(profile, compact=is_list)
                if args.json
                else "\n" * bool(number) + render(profile)
            )
            print(text.encode(encoding, "replace").decode(encoding), flush=True)
    for entity in missing:
        print(f"l2q: the store has no entity {one_line(entity.seed)!r}", file=sys.stderr)
    return 1 if missing else 0


def _chosen(known: list[EntityRecord], args: Namespace) -> tuple[list[EntityRecord], list[Entity]]:
    """The entities to show, and those of a list that were never harvested."""
    if not args.entities:
        return known if args.all else [entity_named(known, args.entity, args.context)], []
    by_key = {record.as_entity().key.casefold(): record for record in known}
    listed = [(each, by_key.get(each.key.casefold())) for each in read_entities(args.entities)]
    # The list may have gained a column `kind` since the harvest.
    found = [replace(r, columns={**r.columns, **each.columns}) for each, r in listed if r]
    return found, [each for each, record in listed if not record]
