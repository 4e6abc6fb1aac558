"""Preparing the job that fills a sheet. Its columns are the aspects, and its rows the entities."""

import logging
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings

from l2q_crawl.answers.sheets.sheet import Sheet, read_sheet
from l2q_crawl.crawl.environment import read_config
from l2q_crawl.crawl.job import (
    check_files,
    keys_of,
    open_backends,
    open_store,
    router_of,
    warn_of_odd_websites,
)
from l2q_crawl.crawl.outputs import SPIDER
from l2q_crawl.errors import ConfigError
from l2q_crawl.filling.artifact import load_artifact
from l2q_crawl.filling.fitting import saved_questions
from l2q_crawl.filling.run import SheetRun
from l2q_crawl.filling.sheets import SheetContent, content_of, keep_sheet, with_reviews
from l2q_crawl.filling.strategy import FillStrategy
from l2q_crawl.harvest.config import Config
from l2q_crawl.harvest.domain_model import DomainModel, language_of
from l2q_crawl.harvest.job import Job
from l2q_crawl.harvest.language_model import model_reader
from l2q_crawl.identity.names import subject_key
from l2q_crawl.inputs.tables import read_bytes
from l2q_crawl.querying.knowledge import without_peers
from l2q_crawl.querying.lexicon import Lexicon
from l2q_crawl.store.sheets import keep_file

logger = logging.getLogger("l2q")


def read_sheet_arguments(
    arguments: Mapping[str, Any],
    settings: BaseSettings,
    name: str = SPIDER,
    out: Path | None = None,
) -> tuple[Config, Sheet]:
    """Raises `L2QError` for a wrong argument, setting or file. `out` may hold corrections."""
    config = read_config(arguments, settings) if arguments.get("sheet") else None
    if config is None or config.sheet is None:
        raise ConfigError("nothing to fill; pass -a sheet=FILE")
    check_files(config, settings, name)
    return config, read_sheet(config.sheet, config.questions, out)


def prepare_sheet_job(config: Config, sheet: Sheet) -> Job:
    """For a sheet from a file, which is put into the store unless this is a dry run."""
    content = content_of_sheet(config, sheet)
    job = job_of_sheet(config, content)
    assert job.filling
    job.filling.model = model_reader(config, job.store)
    if job.store and not config.dry_run:
        keep_sheet(job.store, content)
        keep_file(job.store, content.id, sheet.path.name, read_bytes(sheet.path))
    return job


def content_of_sheet(config: Config, sheet: Sheet) -> SheetContent:
    """In the language of the settings or of its questions, and with the artifact."""
    wording = " ".join(question.text or question.name for question in sheet.questions)
    content = content_of(
        sheet.path.name,
        sheet.questions,
        ((row.entity, row.given) for row in sheet.rows),
        language_of(config.language, wording).code,
        load_artifact(config.domain) if config.domain else None,
    )
    if config.domain and not saved_questions(content):
        logger.warning(
            "%s answers no column: their headings or questions differ from its own, or they have "
            "more examples than it had",
            config.domain,
        )
    warn_of_odd_websites(row.entity for row in content.rows)
    return content


def job_of_sheet(
    config: Config, sheet: SheetContent, extractors: Mapping[str, Any] | None = None
) -> Job:
    """The store must have the sheet by the time that the job is run. See `SheetRun`."""
    config, sources = open_backends(config)
    store = open_store(config)
    run = SheetRun(with_reviews(store, sheet) if store else sheet, store, extractors)
    knowledge = without_peers(Lexicon(language=run.language), run.questions)
    descriptions = {question.name: question.text or question.name for question in sheet.questions}
    model = DomainModel(run.questions, run, knowledge, descriptions, "")
    router = router_of(config, model, sources, partial(FillStrategy, run), {})
    # A row's stored rounds serve with any artifact, and with any wording or examples.
    engines, recipe = keys_of(config.model_copy(update={"domain": None}), router, {})
    return Job(
        config,
        {entity.key: entity for entity in run.entities},
        dict.fromkeys(run.questions, config.queries),
        model,
        router,
        store,
        engines,
        recipe,
        other_names=frozenset(subject_key(row.entity.name) for row in sheet.rows),
        filling=run,
    )
