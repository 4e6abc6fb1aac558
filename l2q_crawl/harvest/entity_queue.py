"""The order in which entities start: as listed, and then the deferred ones, best claim first."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from heapq import heappop, heappush
from itertools import count

from l2q_crawl.harvest.budget import Budget, Claim, Rank
from l2q_crawl.harvest.endings import Ending
from l2q_crawl.harvest.journal import Journal
from l2q_crawl.harvest.state import EntityState
from l2q_crawl.identity.names import subject_key
from l2q_crawl.querying.strategy import Strategy
from l2q_crawl.text.entities import Entity


class EntityQueue:
    """Hands out the entities to start. Of a deferred one, only the claims stay in memory."""

    def __init__(
        self,
        entities: Collection[Entity],
        queries: Mapping[str, int],
        strategy: Strategy,
        journal: Journal,
        budget: Budget,
    ) -> None:
        self._queries, self._strategy = queries, strategy
        self._journal, self._budget = journal, budget
        self._new = iter(entities)
        self._namesakes = _namesakes_among(entities)
        self._first_claims = {aspect: Claim(math.inf, 1, most) for aspect, most in queries.items()}
        if strategy.shares_calls:  # one harvest claims them for all
            self._first_claims |= dict.fromkeys(list(queries)[1:], Claim(math.inf, 1, 0))
        self._deferred: list[tuple[Rank, int, Entity, dict[str, Claim]]] = []  # a heap
        self._with_expired: dict[Entity, list[str]] = {}  # deferred entities, with their aspects
        self._arrivals = count()
        for claim in self._first_claims.values():
            budget.add(claim, times=len(entities))

    @property
    def deferred(self) -> int:
        """How many harvests wait for a call."""
        return sum(len(claims) for *_, claims in self._deferred)

    def waiting(self) -> Iterator[tuple[Entity, dict[str, int]]]:
        """The deferred entities, with the calls that each waiting aspect has had."""
        for *_, entity, claims in self._deferred:
            yield entity, {aspect: claim.number - 1 for aspect, claim in claims.items()}

    def next_new(self) -> EntityState | None:
        if (entity := next(self._new, None)) is None:
            return None
        state = self._load(entity)
        for aspect, harvest in state.harvests.items():
            harvest.claim = self._first_claims[aspect]
        return state

    def next_deferred(self) -> EntityState | None:
        """The one with the best claim, if the budget now has a call for it."""
        if not self._deferred or not self._budget.admits(_best(self._deferred[0][-1])):
            return None
        *_, entity, claims = heappop(self._deferred)
        self._with_expired.pop(entity, None)
        state = self._load(entity)
        for aspect, harvest in state.harvests.items():
            if aspect in claims:
                harvest.claim, harvest.deferred = claims[aspect], True
            else:
                harvest.ending = Ending.STOPPED  # how it did end has been reported and stored
        return state

    def next_with_expired_pages(self) -> EntityState | None:
        """A deferred entity that will get no call, and whose expired pages are to be delivered."""
        if not self._with_expired:
            return None
        aspects = self._with_expired.pop(entity := next(iter(self._with_expired)))
        state = self._load(entity)
        state.only_expired_pages = True
        for aspect, harvest in state.harvests.items():
            harvest.ending = Ending.MAX_QUERIES if aspect in aspects else Ending.STOPPED
        return state

    def defer(self, state: EntityState) -> bool:
        """Queue an entity again if any of its harvests still has a claim, and say whether."""
        claims = {aspect: h.claim for aspect, h in state.harvests.items() if h.claim}
        if claims:
            best = _best(claims)
            place = (-best.worth, best.number), next(self._arrivals)
            heappush(self._deferred, (*place, state.entity, claims))
            if any(past.aspect in claims for past in state.history.expired):
                self._with_expired[state.entity] = list(claims)
        return bool(claims)

    def _load(self, entity: Entity) -> EntityState:
        state = EntityState(entity, self._queries, self._strategy, self._journal.history(entity))
        state.pages.rivals = [e for e in self._namesakes.get(entity, ()) if e != entity]
        return state


def _namesakes_among(entities: Collection[Entity]) -> dict[Entity, list[Entity]]:
    """For each entity that shares its name, all that bear it."""
    names = [subject_key(entity.name) for entity in entities]
    counts, bearers = Counter(names), defaultdict[str, list[Entity]](list)
    for name, entity in zip(names, entities, strict=True):
        if counts[name] > 1:
            bearers[name].append(entity)
    return {entity: group for group in bearers.values() for entity in group}


def _best(claims: dict[str, Claim]) -> Claim:
    return max(claims.values(), key=lambda claim: claim.rank)
