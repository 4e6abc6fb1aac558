"""Preparing a job from spider arguments and Scrapy's settings, before the first search call."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.exceptions import NotConfigured
from scrapy.utils.conf import feed_complete_default_values_from_settings
from scrapy.utils.project import data_path

from l2q_crawl.backends.backend import BackendOptions
from l2q_crawl.backends.registry import load_backend
from l2q_crawl.backends.sources import Source, open_sources
from l2q_crawl.crawl.environment import read_config
from l2q_crawl.crawl.feeds import check_feeds
from l2q_crawl.crawl.outputs import SPIDER, check_outputs, crawl_inputs, crawl_outputs
from l2q_crawl.errors import ConfigError
from l2q_crawl.harvest.config import Config
from l2q_crawl.harvest.job import Job
from l2q_crawl.harvest.keys import engine_key, recipe_key, sources_key
from l2q_crawl.harvest.routing.best import BestRouter
from l2q_crawl.harvest.routing.merged import MergingRouter
from l2q_crawl.inputs.entity_lists import read_entities
from l2q_crawl.inputs.overwriting import Inputs
from l2q_crawl.inputs.paths import check_output
from l2q_crawl.querying.keywords import read_keywords
from l2q_crawl.text.entities import Entity
from l2q_crawl.urls.websites import addresses_in

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

    from l2q_crawl.harvest.domain_model import DomainModel
    from l2q_crawl.harvest.routing.router import Router
    from l2q_crawl.querying.strategy import Setup, Strategy
    from l2q_crawl.store.store import Store

logger = logging.getLogger(__name__)

PAID_CALLS = 1000  # the cap on a backend that charges, unless the user sets another
_STORE = "harvest.db"


def prepare_job(arguments: Mapping[str, Any], settings: BaseSettings, name: str = SPIDER) -> Job:
    """Load and check all that a crawl needs. Pass the job to the spider as its one argument.

    Args:
        arguments: The spider arguments, as `-a` gives them.
        settings: Scrapy's settings.
        name: The spider's name, which a feed's path may hold.

    Raises:
        L2QError: An argument, a setting or a file is wrong. The message says which.
    """
    config = read_config(arguments, settings)
    if config.sheet:
        raise ConfigError("a sheet is filled by `l2q fill SHEET`, or by `scrapy crawl fill`")
    check_files(config, settings, name)
    entities = (
        read_entities(config.entities)
        if config.entities
        else [Entity(config.entity, config.context, config.aliases, config.website)]
    )
    warn_of_odd_websites(entities)
    config, sources = open_backends(config)

    # Scrapy imports every spider's module for any command, so the numerical libraries wait.
    from l2q_crawl.harvest.domain_model import load_domain_model
    from l2q_crawl.harvest.saved_runs import teach
    from l2q_crawl.querying.strategies import load_strategy

    model = load_domain_model(config)
    strategy = load_strategy(config.strategy or model.default_strategy)
    keywords = read_keywords(config.keywords) if config.keywords else {}
    if keywords and (missing := [aspect for aspect in model.aspects if aspect not in keywords]):
        raise ConfigError(f"{config.keywords} has no queries for {', '.join(missing)}")
    router = router_of(config, model, sources, strategy, keywords)
    if model.entities and not config.dry_run:
        teach(model, router.strategies, router.setup)
    engines, recipe = keys_of(config, router, keywords)
    return Job(
        config,
        {entity.key: entity for entity in entities},
        dict.fromkeys(model.aspects, config.queries),
        model,
        router,
        open_store(config),
        engines,
        recipe,
    )


def check_files(config: Config, settings: BaseSettings, name: str) -> None:
    """Raises `ConfigError` if an output cannot be written, or is an input."""
    check_outputs(inputs := crawl_inputs(config, default_store()), settings, name)
    if config.save:
        check_output(config.save, inputs + Inputs(crawl_outputs(settings, name)))
    check_feeds(
        {
            uri: feed_complete_default_values_from_settings(options, settings, str(uri))
            for uri, options in settings.getdict("FEEDS").items()
        }
    )


def warn_of_odd_websites(entities: Iterable[Entity]) -> None:
    if odd := [
        entity for entity in entities if entity.website and not addresses_in(entity.website)
    ]:
        logger.warning(
            "A website that is no web address is ignored. The list has %d, such as %r for %r.",
            *(len(odd), odd[0].website, odd[0].name),
        )


def router_of(
    config: Config,
    model: DomainModel,
    sources: Sequence[Source],
    strategy: Callable[[Setup], Strategy],
    keywords: Mapping[str, Sequence[str]],
) -> Router:
    kind = MergingRouter if config.routing == "all" and config.backends else BestRouter
    return kind(model.setup(config, sources[0].backend.traits, keywords), sources, strategy)


def keys_of(
    config: Config, router: Router, keywords: Mapping[str, Sequence[str]]
) -> tuple[dict[str, str], str]:
    """The key of each backend's engine, and that of the recipe."""
    sources = list(router.sources.values())
    engines = {source.name: engine_key(source.backend) for source in sources}
    backends = sources_key(sources, engines, config.routing)
    return engines, recipe_key(config, backends, router.strategies[0], keywords)


def open_backends(config: Config) -> tuple[Config, list[Source]]:
    """With the settings that follow from them."""
    results = config.results if "results" in config.model_fields_set else None
    options = BackendOptions(
        config.backend_url,
        config.results,
        config.language,
        config.country,
        config.recency,
        config.contact,
        config.backend_options,
    )
    if config.backends is None:
        kind = load_backend(config.backend)
        wanted = results or kind.default_results
        backend = kind(replace(options, results=wanted, results_given=bool(results)))
        sources, name = [Source("", backend, backend.private)], config.backend
    elif config.backend or config.backend_url or config.backend_options:
        raise ConfigError(
            "L2Q_BACKENDS takes the place of L2Q_BACKEND, L2Q_BACKEND_URL and "
            "L2Q_BACKEND_OPTIONS; leave those empty"
        )
    else:
        sources = open_sources(config.backends, options, results)
        name = ", ".join(source.name for source in sources)
    most = results or max(source.backend.options.results for source in sources)
    update = {"backend": name, "results": most}
    if config.max_queries is None and any(source.backend.charges for source in sources):
        update["max_queries"] = PAID_CALLS
    return config.model_copy(update=update), sources


def open_store(config: Config) -> Store | None:
    from l2q_crawl.store.database import NoStore
    from l2q_crawl.store.store import Store

    try:
        return Store(config.store or default_store(), create=not config.dry_run)
    except NoStore:
        return None


def default_store() -> Path:
    try:
        return Path(data_path(_STORE))
    except (NotConfigured, OSError):  # a project without scrapy.cfg, as on Scrapyd
        return Path(".scrapy", _STORE)
