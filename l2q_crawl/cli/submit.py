"""`l2q submit`: check a harvest, and queue it in shards for a fleet of workers."""

import math
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

from scrapy.settings import Settings

from l2q_crawl.backends.backend import LocalBackend
from l2q_crawl.backends.sources import with_absolute_folders
from l2q_crawl.cli.fleet import add_servers, redis_url, require_extra, store_url
from l2q_crawl.cli.harvest import add_arguments, add_settings, given_settings
from l2q_crawl.crawl.job import prepare_job
from l2q_crawl.crawl.overrides import project_settings, with_environment
from l2q_crawl.errors import ConfigError
from l2q_crawl.fleet.batches import (
    BACKEND_SETTINGS,
    STORED_SHEET,
    BatchConfig,
    BatchFile,
    FleetBatch,
    shard_sizes,
    submit,
)
from l2q_crawl.fleet.tables import FleetDatabase, check_location
from l2q_crawl.harvest.class_names import type_name
from l2q_crawl.harvest.config import ENTITY_ARGUMENTS
from l2q_crawl.harvest.estimate import estimate
from l2q_crawl.harvest.job import Job
from l2q_crawl.store.records import digest

_FILE_ARGUMENTS = ("domain", "keywords")
_LARGEST_SHARD, _FEWEST_SHARDS, _SMALLEST_SHARD = 250, 16, 10
_SECRET = r"(?:key|tokens?|pass|password|secret|authorization|auth|cookie|credentials|dsn)"
_SECRET_NAME = re.compile(rf"(?:^|_|api){_SECRET}$", re.IGNORECASE)
# A login in a URL, or a parameter or JSON field with a secret's name.
_SECRET_VALUE = re.compile(rf'//[^/\s]*@|(?:[?&"_-]|api){_SECRET}(?:=|"\s*:)', re.IGNORECASE)
# Where a value is known to hold addresses, a space does not end the login.
_LOGIN = re.compile(r'//(?:[^/"]|\\")*@')


def configure(parser: ArgumentParser) -> None:
    add_arguments(parser)
    add_settings(parser)
    add_servers(parser)
    parser.add_argument(
        "--shard-size",
        type=int,
        metavar="N",
        help=f"entities in a shard (default: {_SMALLEST_SHARD} to {_LARGEST_SHARD}, by the list)",
    )
    parser.add_argument(
        "--anew", action="store_true", help="start a known batch over, with the whole cap again"
    )


def run(args: Namespace) -> int:
    require_extra()
    from redis import RedisError

    from l2q_crawl.fleet.shard_queue import ShardQueue, connect

    if args.shard_size is not None and args.shard_size < 1:
        raise ConfigError(f"--shard-size {args.shard_size}: a shard needs at least one entity")
    if dict(args.arguments).get("save"):
        raise ConfigError(
            "-a save has no place here; save from `l2q harvest` of a part of the list, or from "
            "`l2q fill`"
        )
    given = given_settings(args)
    check_location(store := store_url(args))
    refuse_feeds(given)
    given = with_environment(given)
    given.pop("L2Q_ONLY_NEW", None)  # the environment's is meant for harvests with a feed
    job = _job(dict(args.arguments), project_settings({**given, "L2Q_STORE": store}))
    if job.config.dry_run:
        print(estimate(job))
        return 0
    if job.store:
        job.store.close()
    batch = _batch(job, dict(args.arguments), given)
    size = args.shard_size or _shard_size(len(batch.entities))
    with connect(redis_url(args)) as redis, FleetDatabase(store, create=True) as database:
        queue, is_new = submit(database, batch, size, args.anew)
        try:
            ShardQueue(redis, database, batch.id, queue).refill()
        except RedisError as error:
            raise ConfigError(f"the batch is stored, but Redis failed: {error}") from None
    print(_summary(job, batch, size if is_new else None))
    return 0


def _job(arguments: Mapping[str, str], settings: Settings) -> Job:
    if not arguments.get("sheet"):
        return prepare_job(arguments, settings)
    from l2q_crawl.crawl.sheet_job import prepare_sheet_job, read_sheet_arguments  # slow to import

    return prepare_sheet_job(*read_sheet_arguments(arguments, settings))


def refuse_feeds(settings: Mapping[str, str]) -> None:
    for name in ("FEEDS", "L2Q_ONLY_NEW"):
        if name in settings:
            raise ConfigError(f"{name} is about feeds, and a fleet writes none; use `l2q export`")


def holds_secret(name: str, value: str) -> bool:
    login = name in BACKEND_SETTINGS and _LOGIN.search(value)
    return bool(login or _SECRET_NAME.search(name) or _SECRET_VALUE.search(value))


def _batch(job: Job, arguments: Mapping[str, str], given: Mapping[str, str]) -> FleetBatch:
    config, entities = job.config, list(job.entities.values())
    # Workers ask no language model: `l2q fill` does, afterwards.
    settings = {k: v for k, v in given.items() if k != "L2Q_STORE" and not k.startswith("L2Q_LLM_")}
    backend = next(iter(job.router.backends.values()))
    if isinstance(backend, LocalBackend) and config.backend_url:
        settings["L2Q_BACKEND_URL"] = str(Path(config.backend_url).expanduser().absolute())
    if config.backends:
        settings["L2Q_BACKENDS"] = with_absolute_folders(config.backends)
    withheld = [name for name, value in settings.items() if holds_secret(name, value)]
    kept = {k: v for k, v in arguments.items() if k not in ENTITY_ARGUMENTS + _FILE_ARGUMENTS}
    paths = {name: getattr(config, name) for name in _FILE_ARGUMENTS}
    if job.filling:  # the store has the sheet, with its questions and its artifact
        kept, paths = {STORED_SHEET: job.filling.sheet.id, "queries": str(config.queries)}, {}
    batch_config = BatchConfig(
        kept,
        {name: value for name, value in settings.items() if name not in withheld},
        withheld,
        list(job.aspects),
        digest(type_name(backend), urlsplit(config.backend_url).netloc.rpartition("@")[2]),
        job.config.max_queries,
        config.rate,
        config.price,
        config.retry_delay,
        job.recipe,
    )
    files = {name: BatchFile(path.name, path.read_bytes()) for name, path in paths.items() if path}
    listed = sorted(digest(e.name, e.context, e.aliases, e.website, e.columns) for e in entities)
    key = digest(job.recipe, listed, sorted(job.aspects), config.queries)
    first_rows = job.filling.first_rows if job.filling else 0
    return FleetBatch(
        key[:12], batch_config, entities, files, entity_names=job.other_names, first_rows=first_rows
    )


def _shard_size(entities: int) -> int:
    """Enough shards for several workers, each worth the start of a process."""
    return min(max(math.ceil(entities / _FEWEST_SHARDS), _SMALLEST_SHARD), _LARGEST_SHARD)


def _summary(job: Job, batch: FleetBatch, shard_size: int | None) -> str:
    entities, cap = len(batch.entities), job.config.max_queries
    wanted = entities * job.most_calls
    lines = [
        f"Submitted batch {batch.id}: {entities:,} entities x {len(job.aspects)} aspects "
        f"in {len(shard_sizes(batch, shard_size)):,} shards"
        if shard_size
        else f"Batch {batch.id} was submitted before; what it lacks goes on with these settings"
    ]
    if cap is not None and cap < wanted:
        lines.append(f"L2Q_MAX_QUERIES={cap} allows {cap:,} of up to {wanted:,} calls")
        wanted = cap
    lines.append(f"At most {wanted:,} search calls{job.config.cost_of(wanted)}")
    if job.filling:
        lines.append("When it is done, `l2q fill` with the same settings writes the sheet")
    lines += [
        f"{name} holds a secret and was not stored: pass it to each `l2q worker` with -s"
        for name in batch.config.withheld
    ]
    return "\n".join(lines)
