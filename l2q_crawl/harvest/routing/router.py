"""What the ways of routing share: the backends, their yields and failures, and privacy."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace

from l2q_crawl.backends.sources import Source
from l2q_crawl.harvest.routing.moves import with_backend
from l2q_crawl.harvest.routing.yields import CallHistory, Yields
from l2q_crawl.querying.strategy import Follow, JudgedPage, Move, Outcome, Planner, Setup, Strategy
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity

_WITHHELD = Document("", ())


class Router(Strategy):
    """Wraps the user's strategy, and names a backend in each query that it proposes."""

    strategies: Sequence[Strategy]

    def __init__(
        self, setup: Setup, sources: Sequence[Source], build: Callable[[Setup], Strategy]
    ) -> None:
        super().__init__(setup)
        self.sources = {source.name: source for source in sources}
        self.yields: defaultdict[str, Yields] = defaultdict(Yields)  # by aspect
        self.backends = {source.name: source.backend for source in sources}
        self._given_up: dict[tuple[str, str], dict[str, str]] = {}  # by entity and aspect
        self.strategies = [build(each) for each in self._setups()]
        self.follows_links = self.strategies[0].follows_links
        self.shares_calls = self.strategies[0].shares_calls

    def _setups(self) -> list[Setup]:
        """One for each strategy that is needed: by default, for each backend."""
        backends = (source.backend for source in self.sources.values())
        return [replace(self.setup, engine=b.traits, results=b.options.results) for b in backends]

    def for_entity(self, entity: Entity, aspects: Sequence[str]) -> Strategy:
        router = copy(self)
        router.strategies = [strategy.for_entity(entity, aspects) for strategy in self.strategies]
        return router

    def room(self) -> float:
        # The strategy of a backend that is seldom asked must not hold up the others.
        return max(strategy.room() for strategy in self.strategies)

    def restored(self, move: Move | Follow) -> Move | Follow:
        """A move from the store, where its reason starts with the name of its backend."""
        if isinstance(move, Follow) or "" in self.sources:
            return move
        return with_backend(move, move.why.split(": ")[0])

    def give_up(self, entity: Entity, aspect: str, backend: str, reason: str) -> None:
        """The harvest makes no further call to this backend in this run."""
        self._given_up.setdefault(self._caller(entity, aspect), {})[backend] = reason

    def failures(self, entity: Entity, aspect: str) -> dict[str, str]:
        return self._given_up.get(self._caller(entity, aspect), {})

    def release(self, entity: Entity) -> None:
        """Free what was kept of an entity that will not start again in this run."""
        for aspect, yields in self.yields.items():
            yields.release(entity.key)
            self._given_up.pop(self._caller(entity, aspect), None)

    def _caller(self, entity: Entity, aspect: str) -> tuple[str, str]:
        """Harvests that share their calls would each send the one that has failed."""
        return entity.key, "" if self.shares_calls else aspect


class RoutingPlanner(Planner):
    def __init__(self, router: Router, entity: Entity, aspect: str) -> None:
        self._router, self._entity, self._aspect = router, entity, aspect
        self._sources, self._yields = router.sources, router.yields[aspect]
        self._records = {name: CallHistory() for name in router.sources}
        self._origins: dict[str, Source] = {}  # by URL: whose text the entity has of a page

    @property
    def _calls_unmade(self) -> int:
        return self._router.setup.calls - sum(record.calls for record in self._records.values())

    def _ranked(self) -> list[str]:
        """The backends, best first. Of equals, one that is free goes first."""

        def rank(name: str) -> tuple[int, float, bool]:
            record, charges = self._records[name], self._sources[name].backend.charges
            return record.misses, -self._yields.upper_bound(name, record), charges

        return sorted(self._sources, key=rank) if len(self._sources) > 1 else list(self._sources)

    def _note_pages(self, backend: str, outcome: Outcome) -> int:
        """How many are new and relevant."""
        new = [page for page in outcome.pages if page.url not in self._origins]
        self._origins.update((page.url, self._sources[backend]) for page in new)
        return sum(page.relevant for page in new)

    def _note_call(self, backend: str, outcome: Outcome) -> None:
        found = self._note_pages(backend, outcome)
        empty = not any(page.about_entity for page in outcome.pages)
        self._yields.note(self._entity.key, backend, self._records[backend], found, empty)

    def _visible_to(self, outcome: Outcome, *listeners: Source) -> Outcome:
        """The outcome without the page text that these backends' queries must not draw on.

        A page is as private as the backend that listed it first, even if a public one has a copy.
        """
        if len(self._sources) == 1:
            return outcome
        return replace(
            outcome, pages=tuple(self._page_visible_to(p, *listeners) for p in outcome.pages)
        )

    def _page_visible_to(self, page: JudgedPage, *listeners: Source) -> JudgedPage:
        allowed = all(listener.may_hear(self._origins[page.url]) for listener in listeners)
        return page if allowed else replace(page, document=_WITHHELD)

    def _linked(
        self, link: Follow, page: JudgedPage | None, *listeners: Source
    ) -> JudgedPage | None:
        """A linked page is as private as its source. With no known source, it is private."""
        if page is None:
            return None
        most_private = min(self._sources.values(), key=lambda source: source.private is False)
        self._origins.setdefault(page.url, self._origins.get(link.source, most_private))
        return self._page_visible_to(page, *listeners)
