"""`l2q fill`: harvest a sheet's rows, and write it with its blank cells filled."""

import gc
import signal
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from scrapy.crawler import Crawler

from l2q_crawl.answers.cells import Status
from l2q_crawl.cli.harvest import add_arguments, add_settings, hide_scrapy_details, read_settings
from l2q_crawl.crawl.job import default_store
from l2q_crawl.crawl.outputs import crawl_inputs, crawl_outputs
from l2q_crawl.crawl.process import crawl
from l2q_crawl.crawl.sheet_job import prepare_sheet_job, read_sheet_arguments
from l2q_crawl.errors import ConfigError
from l2q_crawl.filling.finishing import finish
from l2q_crawl.filling.sheets import filled_rows
from l2q_crawl.filling.summary import column_table, totals
from l2q_crawl.harvest.estimate import estimate
from l2q_crawl.inputs.overwriting import Inputs
from l2q_crawl.reports.filled_sheets import check_output, write_filled

_INTERRUPTED = 130
_FILES = ("sheet", "questions", "domain", "save")


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("sheet", metavar="SHEET", help="a list of entities, with a column for each question")
    add("-o", "--output", type=Path, required=True, metavar="OUT", help=".xlsx, .csv or .jsonl")
    add("--questions", metavar="QUESTIONS.toml", help="the columns to fill, worded as questions")
    add("--domain", metavar="DOMAIN.l2q", help="what an earlier sheet taught")
    add("--save", metavar="DOMAIN.l2q", help="save what this sheet teaches")
    add_arguments(parser, ["queries, the most calls of one row"])
    add_settings(parser)


def run(args: Namespace) -> int:
    settings = read_settings(args)
    settings.set("FEEDS", {}, priority="cmdline")  # a project's feeds are for pages
    config, sheet = read_sheet_arguments(_arguments(args), settings, out=args.output)
    others = Inputs([config.save, *crawl_outputs(settings)])
    check_output(sheet, args.output, crawl_inputs(config, default_store()) + others)
    job = prepare_sheet_job(config, sheet)
    if job.config.dry_run:
        print(estimate(job))
        return 0
    assert job.filling and job.store
    content, crawlers = job.filling.sheet, list[Crawler]()
    hide_scrapy_details(settings, stats=True)
    is_saved = False
    with job.store as store:
        try:
            status = crawl(job, settings, crawlers.append)
            for number in (signal.SIGINT, signal.SIGTERM):  # Scrapy has left its own handlers
                signal.signal(number, signal.default_int_handler)
            gc.freeze()  # the last pass makes many objects, and need not search the older ones
            is_saved = finish(job.filling, store, config.save)
        except KeyboardInterrupt:
            status = _INTERRUPTED
        counts = write_filled(sheet, (row for _, row in filled_rows(store, content)), args.output)
    print(column_table(content, job.filling.extractor, counts))
    cells = totals(counts)
    if job.filling.model:
        print(*job.filling.model.summary(), sep="\n")
    calls = sum(crawler.stats.get_value("l2q/searches/billable", 0) for crawler in crawlers)
    print(
        f"Wrote {args.output}: {cells[Status.FOUND]:,} cells found, {cells[Status.NOT_FOUND]:,} "
        f"not found, {cells[Status.INCOMPLETE]:,} incomplete; {calls:,} search calls"
        f"{job.config.cost_of(calls)} for {len(content.rows):,} rows"
    )
    if status:
        cause = "interrupted" if status == _INTERRUPTED else "the harvest is not complete"
        print(f"l2q: {cause}; the same command carries on", file=sys.stderr)
    if is_saved:
        print(f"Wrote {config.save}; pass it to the next sheet with --domain")
    return status


def _arguments(args: Namespace) -> dict[str, str]:
    given, files = dict(args.arguments), {n: path for n in _FILES if (path := getattr(args, n))}
    if twice := given.keys() & files.keys():
        raise ConfigError(f"{min(twice)} is given twice; leave out -a {min(twice)}")
    return given | files
