"""`l2q_crawl.learn`, which the command `l2q learn` calls too."""

import gc
import json
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from os import PathLike
from pathlib import Path

from l2q_crawl.crawl.environment import read_config
from l2q_crawl.crawl.job import default_store
from l2q_crawl.crawl.outputs import crawl_inputs, crawl_outputs
from l2q_crawl.crawl.overrides import project_settings, with_environment
from l2q_crawl.crawl.store_settings import open_store, store_location
from l2q_crawl.domain.artifact import Domain
from l2q_crawl.domain.domain_file import DomainFile, checked_descriptions, read_domain_file
from l2q_crawl.domain.learning import LearningOptions
from l2q_crawl.domain.stored_pages import stored_descriptions, stored_pages
from l2q_crawl.errors import ConfigError, InputError
from l2q_crawl.inputs.overwriting import Inputs
from l2q_crawl.inputs.paths import check_output, is_store, pages_source
from l2q_crawl.learning.learner import Learner
from l2q_crawl.learning.peer_harvest import PeerHarvest
from l2q_crawl.querying.lexicon import read_word_lists, word_list_files
from l2q_crawl.store.database import NoStore, StoreError
from l2q_crawl.store.store import Store
from l2q_crawl.text.corpus import read_corpus
from l2q_crawl.text.language import language_named

logger = logging.getLogger(__name__)

EMBEDDINGS, NAMED_ENTITIES = "sentence-transformers/all-MiniLM-L6-v2", "en_core_web_sm"
_YOUNG_OBJECTS = 200_000  # between garbage collections
StrPath = str | PathLike[str]


def learn(
    source: StrPath,
    output: StrPath,
    *,
    settings: Mapping[str, object] | None = None,
    aspects: Mapping[str, str] | None = None,
    types: StrPath | None = None,
    corrections: StrPath | Sequence[StrPath] = (),
    store: StrPath | None = None,
    reports: bool = True,
    language: str = "",
    embeddings: bool | str = False,
    named_entities: bool | str = False,
    verbose: bool = False,
) -> Domain | None:
    """Learn a domain from peer entities, and write it as an artifact.

    An argument outranks the same key of a domain file, but their `corrections` add up.

    Args:
        source: A labelled corpus, a store's file or URL, or a domain file (`.toml`). The peers of
            a domain file are harvested first, in a child process.
        output: The path of the artifact.
        settings: For a domain file, the Scrapy settings of that harvest, as `-s` gives them.
        aspects: For a store, descriptions that add to its aspects or replace their own.
        types: A folder of word lists, with a `.txt` file for each type.
        corrections: Filled-in sheets of `l2q review`.
        store: The store whose error reports count. By default, that of a harvest from here.
        reports: Whether to learn from error reports.
        language: The pages' language. By default, it is detected.
        embeddings: True, or a sentence model's name or folder, to classify with embeddings too.
        named_entities: True, or a spaCy model's name or folder, to take named entities as types.
        verbose: Whether to print the budget, the progress and what became of the error reports.

    Returns:
        The domain, or None if `L2Q_DRY_RUN` is set.

    Raises:
        HarvestIncomplete: Too little of the peers' harvest is done to learn from.
        L2QError: An argument or a file is wrong. That is found before any call is paid for.
    """
    source, output, store = os.fspath(source), Path(output), os.fspath(store or "")
    from_store = is_store(source)
    from_names = not from_store and source.lower().endswith(".toml")
    if settings and not from_names:
        raise ConfigError("-s sets up the harvest of a DOMAIN.toml, and this source needs none")
    if aspects and not from_store:
        raise ConfigError("--aspect is for learning from a store; this source names its aspects")
    if store and from_store:
        raise ConfigError("--store names where error reports are, and a store has its own")
    if store and not reports:
        raise ConfigError("store names where error reports are, and reports=False wants none")

    given = [corrections] if isinstance(corrections, str | PathLike) else corrections
    sheets = [Path(sheet) for sheet in given]
    if file := read_domain_file(Path(source)) if from_names else None:
        sheets, types = [*file.corrections, *sheets], types or file.types
        language, embeddings = language or file.language, embeddings or file.embeddings
        named_entities = named_entities or file.named_entities
    options = LearningOptions(
        language, _model(embeddings, EMBEDDINGS), _model(named_entities, NAMED_ENTITIES)
    )
    learner = Learner(options, read_word_lists(Path(types)) if types else {}, sheets, verbose)
    inputs = _inputs(sheets, types, options, store) + pages_source(source)
    check_output(output, inputs)
    options.check()

    domain: Domain | None
    with _rare_collections():
        if file:
            overrides = _peer_settings(file, language, settings or {}, inputs, output)
            domain = _from_names(learner, Path(source), file, overrides, store, reports)
        elif from_store:
            domain = _from_store(learner, source, aspects or {}, reports)
        else:
            domain = _from_corpus(learner, Path(source), store, reports)
    if domain:
        domain.save(output)
    return domain


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Learning makes millions of objects and hardly a cycle, so the collector finds nothing."""
    young, *older = gc.get_threshold()
    gc.set_threshold(young and max(young, _YOUNG_OBJECTS), *older)  # 0 turns it off
    try:
        yield
    finally:
        gc.set_threshold(young, *older)


def _model(choice: bool | str, default: str) -> str:
    return default if choice is True else str(choice or "")


def _inputs(
    sheets: Sequence[Path], types: StrPath | None, options: LearningOptions, store: str
) -> Inputs:
    """What the learning reads beside its source. No output may overwrite any of it."""
    files = [*sheets, *(word_list_files(Path(types)) if types else ())]
    for model in filter(None, [options.embeddings, options.named_entities]):
        files += Path(model).expanduser().rglob("*")  # if it is a folder, and not a name
    return Inputs(files, stores=[store or None, store_location(None)])


def _peer_settings(
    file: DomainFile, language: str, given: Mapping[str, object], inputs: Inputs, output: Path
) -> dict[str, str]:
    """The settings of the peers' harvest, once it is known to overwrite no input."""
    stated = {"L2Q_LANGUAGE": language_named(language).code} if language else {}
    texts = {name: _as_text(value) for name, value in given.items() if value is not None}
    settings = project_settings(overrides := with_environment(stated | texts))
    inputs += crawl_inputs(read_config({"entities": file.peers}, settings), default_store())
    inputs.check([output, *crawl_outputs(settings)])
    return overrides


def _as_text(value: object) -> str:
    """A setting's value as it would follow `-s`."""
    if isinstance(value, list | tuple) and all(isinstance(each, str | int) for each in value):
        return ",".join(map(str, value))
    return json.dumps(value, default=str) if isinstance(value, dict | list | tuple) else str(value)


def _from_corpus(learner: Learner, path: Path, store: str, reports: bool) -> Domain:
    pages = read_corpus(path)
    learner.read_sheets(sorted({aspect for page in pages for aspect in page.aspects}))
    if store:
        with Store(store) as named:
            learner.read_reports(named)
    elif reports:
        _read_default_reports(learner)
    return learner.learn_from_labels(pages)


def _read_default_reports(learner: Learner) -> None:
    """A corpus needs no store, so one that nobody named must not keep it from being learned."""
    try:
        with open_store(None) as store:
            learner.read_reports(store, mixed=True)
    except NoStore:
        pass
    except StoreError as error:
        logger.warning("learning without error reports: %s", error)


def _from_store(
    learner: Learner, location: str, aspects: Mapping[str, str], reports: bool
) -> Domain:
    try:
        given = checked_descriptions({name.strip(): text for name, text in aspects.items()})
    except ValueError as error:
        raise ConfigError(f"--aspect: {error}") from None
    with Store(location) as store:
        if not (descriptions := stored_descriptions(store) | given):
            raise InputError(f"the store {store.name} holds no harvest")
        if bare := [name for name, text in descriptions.items() if text == name]:
            logger.warning(
                "only the name is known of %s; describe each with --aspect NAME=DESCRIPTION",
                ", ".join(map(repr, bare)),
            )
        learner.read_sheets(list(descriptions))
        if reports:
            learner.read_reports(store)
        pages = stored_pages(store)
    return learner.learn_from_descriptions(pages, descriptions)


def _from_names(
    learner: Learner,
    path: Path,
    file: DomainFile,
    settings: Mapping[str, str],
    store: str,
    reports: bool,
) -> Domain | None:
    # All that can be wrong is found before the first call is paid for.
    learner.read_sheets(list(file.aspects))
    if store:
        with Store(store) as named:
            learner.read_reports(named)
    harvest = PeerHarvest(path, file, settings)
    job = harvest.job
    with job.store or nullcontext():
        if job.config.dry_run:
            print(harvest.budget())
            return None
        learner.note(harvest.budget())
        harvest.run()
        if job.store and reports and not store:
            learner.read_reports(job.store, mixed=True)
        pages = harvest.pages()
    if missing := sorted(job.entities.keys() - {page.entity for page in pages}):
        names = ", ".join(missing[:5]) + (", ..." if len(missing) > 5 else "")
        logger.warning("no page was found for %d of the peers: %s", len(missing), names)
    return learner.learn_from_descriptions(pages, file.aspects)
