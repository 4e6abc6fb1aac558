"""A job: what a run is asked to do, with all that it needs loaded and checked."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from l2q_crawl.backends.pace import Pace
from l2q_crawl.harvest.class_names import type_name
from l2q_crawl.harvest.config import Config
from l2q_crawl.harvest.routing.router import Router
from l2q_crawl.text.entities import Entity

if TYPE_CHECKING:  # they are slow to import
    from l2q_crawl.filling.run import SheetRun
    from l2q_crawl.harvest.domain_model import DomainModel
    from l2q_crawl.store.store import Store


@dataclass(frozen=True, slots=True)
class Job:
    """`l2q_crawl.crawl.job.prepare_job` makes one from spider arguments and settings."""

    config: Config
    entities: Mapping[str, Entity]  # by their keys
    queries: Mapping[str, int]  # for each aspect, the most calls of one harvest
    model: DomainModel
    router: Router  # the strategy and the backends
    store: Store | None  # None in a dry run, if there is none yet
    engines: Mapping[str, str]  # the `engine_key` of each backend, by name
    recipe: str  # the `recipe_key`
    pace: Pace | None = None  # one that is shared with other processes
    other_names: frozenset[str] = frozenset()  # of a longer list that the entities are a part of
    learning: bool = False  # its entities are the peers of `l2q learn`
    filling: SheetRun | None = None  # its aspects are a sheet's columns

    @property
    def aspects(self) -> tuple[str, ...]:
        return tuple(self.queries)

    @property
    def most_calls(self) -> int:
        """Of one entity."""
        shares = self.queries.values()
        return max(shares) if self.router.shares_calls else sum(shares)

    def summary(self) -> dict[str, Any]:
        """What the store keeps of the settings: no address or option, which may hold a key."""
        config = self.config
        kept = {"backend", "queries", "results", "precision", "price", "max_queries", "deny_sites"}
        return {
            **config.model_dump(include=kept, mode="json"),
            "strategy": config.strategy or type_name(self.router.strategies[0]),
            "domain": config.domain and config.domain.name,
            "aspects": self.aspects,
            "descriptions": self.model.descriptions,
            "entities": len(self.entities),
            "learning": self.learning,
            "public_backends": [s.name for s in self.router.sources.values() if s.private is False],
        }
