"""`l2q harvest`: the crawl of `scrapy crawl harvest`, from any folder, with a truthful status."""

import argparse
import logging
from collections.abc import Sequence

from scrapy.exceptions import UsageError
from scrapy.settings import Settings
from scrapy.utils.conf import feed_process_params_from_cli

from l2q_crawl.crawl.job import prepare_job
from l2q_crawl.crawl.overrides import LOG_LEVELS, project_settings, with_environment
from l2q_crawl.crawl.process import crawl
from l2q_crawl.errors import ConfigError
from l2q_crawl.harvest.config import ARGUMENTS
from l2q_crawl.harvest.estimate import estimate


def configure(parser: argparse.ArgumentParser) -> None:
    add_arguments(parser, [name for name in ARGUMENTS if name not in ("sheet", "questions")])
    add_settings(parser)
    feeds = parser.add_mutually_exclusive_group()
    feeds.add_argument(
        "-O", dest="overwrite", action="append", metavar="FEED", help="write the pages to FEED"
    )
    feeds.add_argument(
        "-o", dest="append", action="append", metavar="FEED", help="append the pages to FEED"
    )


def add_arguments(parser: argparse.ArgumentParser, names: Sequence[str] = ARGUMENTS) -> None:
    _add_assignments(parser, "-a", "arguments", f"a spider argument: {', '.join(names)}")


def add_settings(parser: argparse.ArgumentParser) -> None:
    """The options that `read_settings` reads."""
    summary = "a Scrapy setting, such as L2Q_BACKEND; it outranks an environment variable"
    _add_assignments(parser, "-s", "settings", summary)
    parser.add_argument("-L", dest="log_level", type=str.upper, choices=LOG_LEVELS)


def run(args: argparse.Namespace) -> int:
    settings = read_settings(args)
    _set_feeds(settings, args)
    job = prepare_job(dict(args.arguments), settings)
    if job.config.dry_run:
        print(estimate(job))
        return 0
    hide_scrapy_details(settings)
    return crawl(job, settings)


def hide_scrapy_details(settings: Settings, *, stats: bool = False) -> None:
    """Its versions, settings and components are 80 lines, and its `stats` another 40."""
    if settings["LOG_LEVEL"] == "DEBUG":
        return
    for name in ("addons", "utils.log", "middleware", *(["statscollectors"] if stats else [])):
        logging.getLogger(f"scrapy.{name}").addFilter(lambda line: line.levelno > logging.INFO)
    logging.getLogger("scrapy.crawler").addFilter(
        lambda line: not line.getMessage().startswith("Overridden settings")
    )


def _add_assignments(parser: argparse.ArgumentParser, flag: str, name: str, summary: str) -> None:
    parser.add_argument(
        flag,
        dest=name,
        action="append",
        default=[],
        type=assignment,
        metavar="NAME=VALUE",
        help=summary,
    )


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    return name, value


def given_settings(args: argparse.Namespace) -> dict[str, str]:
    """Those on the command line."""
    return dict(args.settings) | ({"LOG_LEVEL": args.log_level} if args.log_level else {})


def read_settings(args: argparse.Namespace) -> Settings:
    return project_settings(with_environment(given_settings(args)))


def _set_feeds(settings: Settings, args: argparse.Namespace) -> None:
    if args.append or args.overwrite:
        try:
            feeds = feed_process_params_from_cli(
                settings, args.append or [], overwrite_output=args.overwrite
            )
        except UsageError as error:
            raise ConfigError(str(error)) from None
        settings.set("FEEDS", feeds, priority="cmdline")
