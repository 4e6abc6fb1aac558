"""`l2q export`: a store's results as JSON Lines, CSV, Parquet or a workbook."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from l2q_crawl.atomic import replacing
from l2q_crawl.cli.profile_options import add_question_options, questions_of
from l2q_crawl.cli.stores import add_store_option
from l2q_crawl.crawl.store_settings import open_store, store_location
from l2q_crawl.errors import ConfigError
from l2q_crawl.inputs.overwriting import Inputs
from l2q_crawl.reports.export import FORMATS, export

_SYNONYMS = {"jl": "jsonl", "ndjson": "jsonl", "jsonlines": "jsonl"}
_SUFFIXES = ", ".join(f".{name}" for name in FORMATS)


def configure(parser: ArgumentParser) -> None:
    add_store_option(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help=_SUFFIXES)
    parser.add_argument("--format", choices=FORMATS, help="default: by the file's suffix")
    rows = parser.add_mutually_exclusive_group()
    rows.add_argument(
        "--entities", action="store_true", help="a row for each entity, with its status and fields"
    )
    rows.add_argument("--facts", action="store_true", help="a row for each fact of the profiles")
    add_question_options(parser)


def run(args: Namespace) -> int:
    suffix = args.output.suffix.lower().removeprefix(".")
    if (format_ := args.format or _SYNONYMS.get(suffix, suffix)) not in FORMATS:
        raise ConfigError(f"{args.output} ends in none of {_SUFFIXES}; rename it or pass --format")
    questions = questions_of(args)
    Inputs(stores=[store_location(args.store)]).check([args.output])
    with open_store(args.store) as store, replacing(args.output) as file:
        rows = export(
            store,
            format_,
            file,
            entities=args.entities,
            facts=args.facts,
            kind=args.kind or "",
            questions=questions,
        )
    kind = "entities" if args.entities else "facts" if args.facts else "items"
    print(f"Wrote {args.output} from {store.name} ({kind}: {rows:,})", file=sys.stderr)
    return 0
