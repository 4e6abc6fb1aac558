"""`rehearsed`: the move with the most new relevant pages to expect."""

from collections.abc import Sequence
from weakref import WeakValueDictionary

from l2q_crawl.errors import ConfigError
from l2q_crawl.querying.entity_graph import EntityGraphs
from l2q_crawl.querying.links.planner import LinkFollowing
from l2q_crawl.querying.rehearsed.engine_beliefs import EngineBeliefs
from l2q_crawl.querying.rehearsed.planner import RehearsedPlanner, Spellings
from l2q_crawl.querying.rehearsed.query_pool import MAIN
from l2q_crawl.querying.strategy import Planner, Setup, Strategy
from l2q_crawl.querying.warm_up import WarmUp
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.name_filter import aspect_stems

_TERMS = 5  # of an aspect's best query words, by which a link may name it


class Rehearsed(LinkFollowing):
    """Its harvests share what they learn about the live engine."""

    def __init__(self, setup: Setup) -> None:
        if not setup.knowledge.query_pools:
            raise ConfigError("the rehearsed strategy needs an artifact: pass -a domain=DOMAIN.l2q")
        super().__init__(setup)
        self.beliefs = EngineBeliefs(setup.engine, setup.results)
        self._warm_up = WarmUp(replies_per_harvest=1)
        self._graphs = EntityGraphs(setup.knowledge)
        self._spellings = WeakValueDictionary[Entity, Spellings]()  # while a harvest runs

    def for_entity(self, entity: Entity, aspects: Sequence[str]) -> Strategy:
        self._warm_up.note_entity(len(aspects))
        return super().for_entity(entity, aspects)

    def start(self, entity: Entity, aspect: str) -> Planner:
        spellings = self._spellings.setdefault(entity, Spellings(self.setup, entity))
        return RehearsedPlanner(self.setup, self.beliefs, entity, aspect, self._graphs, spellings)

    def terms(self) -> dict[str, set[str]]:
        knowledge = self.setup.knowledge
        return {
            aspect: set(
                aspect_stems(
                    [aspect, *pool.queries[MAIN].words[:_TERMS]], knowledge.lexicon.language
                )
            )
            for aspect, pool in knowledge.query_pools.items()
        }

    def room(self) -> float:
        return self._warm_up.room(self.beliefs.replies)
