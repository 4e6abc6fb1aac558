"""The entry point. A subcommand is a module with `configure(parser)` and `run(args) -> int`."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from types import ModuleType

from l2q_crawl.errors import L2QError

COMMANDS = {
    "learn": "learn a domain from peer entities' pages",
    "inspect": "show what a domain has learned",
    "review": "write a domain's least certain paragraphs to a sheet",
    "index": "build an embedded search index",
    "search": "search an index across its document types",
    "tune-search": "learn an index's ranking from known-item queries",
    "evaluate-search": "compare ranking models and type predictors on known-item queries",
    "harvest": "harvest pages about entities' aspects",
    "fill": "fill a sheet's blank cells, each with its source",
    "serve": "serve the web app: type a name, watch the harvest, read the profile",
    "submit": "queue a harvest in shards for a fleet of workers",
    "worker": "harvest the shards that were submitted",
    "status": "show the progress, calls, cost and failures of submitted batches",
    "profile": "print the facts of an entity or a list, each with its sources",
    "candidates": "list the bearers of an entity's name, choose one, or reject a page",
    "forget": "remove all that a store holds on an entity",
    "export": "write a store's results as JSON Lines, CSV, Parquet or a workbook",
    "report": "write an HTML page on what the runs in a store did",
    "evaluate": "compare query strategies on labelled pages",
    "evaluate-extraction": "compare the CRF with and without constraints on labelled pages",
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="l2q", description="Focused crawling that learns.")
    parser.add_argument("--version", action="version", version=version("l2q-crawl"))
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        # Only the chosen command is imported: Scrapy and scikit-learn are slow to load.
        if arguments[:1] == [name]:
            command = _imported(f"l2q_crawl.cli.{name.replace('-', '_')}")
            command.configure(subparser)
            subparser.set_defaults(run=command.run)
    args = parser.parse_args(arguments)
    try:
        status: int = args.run(args)
        print(end="", flush=True)  # so that a closed pipe shows here
    except L2QError as error:
        print(f"l2q: error: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        # The reader has left, as `head` does. Python's last flush must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        print("l2q: interrupted", file=sys.stderr)
        return 130
    return status


def _imported(module: str) -> ModuleType:
    """Imports leave little garbage, and searching for it would take a tenth of their time."""
    gc.disable()
    try:
        return import_module(module)
    finally:
        gc.enable()
