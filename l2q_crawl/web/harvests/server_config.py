"""How the app harvests: what `l2q serve` was told, checked before any visitor comes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from l2q_crawl.crawl.environment import read_config
from l2q_crawl.crawl.job import prepare_job
from l2q_crawl.crawl.overrides import project_settings
from l2q_crawl.errors import ConfigError
from l2q_crawl.harvest.config import ENTITY_ARGUMENTS, Config
from l2q_crawl.harvest.domain_model import load_domain_model
from l2q_crawl.text.words import aspect_key

_PLACEHOLDER = "example"


@dataclass(frozen=True, slots=True)
class ServerConfig:
    """The arguments and settings that all of the app's jobs share."""

    arguments: Mapping[str, str]
    settings: Mapping[str, str]  # which may hold secrets, and so never reach the store
    backend: str
    aspects: tuple[str, ...]  # none if each visitor names one
    queries: int
    max_queries: int | None
    price: float | None
    max_age: float  # days
    index: Path | None = None  # the folder of the backend, if that is an index

    def most_calls(self, aspects: int) -> int:
        calls = aspects * self.queries
        return calls if self.max_queries is None else min(calls, self.max_queries)

    def checked_aspects(self, wanted: Sequence[str] | None, description: str) -> list[str]:
        """The aspects of a job. `wanted` is None for all. Raises `ConfigError`."""
        if not self.aspects:
            return self._named_aspects(wanted or (), description)
        if description:
            raise ConfigError("this app knows its aspects, and takes no description")
        if wanted is None:
            return list(self.aspects)
        if unknown := [aspect for aspect in wanted if aspect not in self.aspects]:
            raise ConfigError(f"unknown aspect {unknown[0]!r}; choose {', '.join(self.aspects)}")
        if not wanted:
            raise ConfigError("choose at least one aspect")
        return [aspect for aspect in self.aspects if aspect in wanted]

    def _named_aspects(self, wanted: Sequence[str], description: str) -> list[str]:
        spellings: dict[str, str] = {}
        for aspect in wanted:
            spellings.setdefault(aspect_key(aspect), aspect)
        if not (aspects := list(spellings.values())):
            raise ConfigError("name one aspect to look for, such as awards or safety")
        if description and len(aspects) > 1:
            raise ConfigError(
                f"words describe one aspect, and {len(aspects)} are named; "
                "leave the words out, or harvest one aspect at a time"
            )
        load_domain_model(Config.checked(self.arguments_for(dict.fromkeys(aspects, description))))
        return aspects

    def arguments_for(self, aspects: Mapping[str, str]) -> dict[str, Any]:
        """The spider arguments for these aspects, each with its words if it has any."""
        # As a list and a mapping, or a comma or a brace in a visitor's text would be syntax.
        words = {aspect: text for aspect, text in aspects.items() if text}
        described = {"description": words} if words else {}
        return {**self.arguments, "aspect": list(aspects), **described}


def read_server_config(
    arguments: Mapping[str, str], settings: Mapping[str, str]
) -> ServerConfig | None:
    """Return None without a backend. Raises `L2QError` for what would fail every job."""
    if given := [name for name in ENTITY_ARGUMENTS if name in arguments]:
        raise ConfigError(f"-a {given[0]} has no place here: entities come from the query box")
    if arguments.get("save"):
        raise ConfigError("-a save has no place here, since each harvest has one entity")
    scrapy_settings = project_settings(settings)
    described = any(arguments.get(name) for name in ("domain", "aspect", "description"))
    trial = {**arguments, "entity": _PLACEHOLDER, **({} if described else {"aspect": _PLACEHOLDER})}
    config = read_config(trial, scrapy_settings)
    if config.dry_run:
        raise ConfigError("L2Q_DRY_RUN has no place here: the query box shows the most calls")
    if config.max_queries == 0:
        raise ConfigError("L2Q_MAX_QUERIES=0 allows no harvest; leave out L2Q_BACKEND to only read")
    if not config.backend and config.backends is None:
        load_domain_model(config)
        return None
    job = prepare_job(trial, scrapy_settings)
    if job.store:
        job.store.close()
    return ServerConfig(
        arguments,
        settings,
        job.config.backend,
        job.aspects if described else (),
        config.queries,
        job.config.max_queries,
        config.price,
        config.max_age,
        Path(config.backend_url).expanduser() if config.backend == "index" else None,
    )
