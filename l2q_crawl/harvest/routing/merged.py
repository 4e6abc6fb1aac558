"""L2Q_ROUTING=all: each query goes to every backend, and the strategy reads one merged list."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from l2q_crawl.harvest.routing.moves import BackendsFailed, routed, unrouted
from l2q_crawl.harvest.routing.router import Router, RoutingPlanner
from l2q_crawl.index.traits import EngineTraits
from l2q_crawl.querying.strategy import Follow, JudgedPage, Move, Outcome, Planner, Setup, Stop
from l2q_crawl.text.entities import Entity

_BOOST = 0.4  # CORI's, for the best collection


def merge(
    lists: Mapping[str, Sequence[JudgedPage]], weights: Mapping[str, float]
) -> tuple[JudgedPage, ...]:
    """CORI (Callan, 2000): D' (1 + 0.4 C') / 1.4, where C' is a list's weight from 0 to 1.

    Search APIs give no scores, so D' falls evenly with the rank. A page counts at its best.
    """
    low, high = min(weights.values()), max(weights.values())
    longest = max(map(len, lists.values()))
    scored = []
    for name, pages in lists.items():
        boost = 1 + _BOOST * ((weights[name] - low) / (high - low) if high > low else 0)
        scored += [((1 - rank / longest) * boost, page) for rank, page in enumerate(pages)]
    scored.sort(key=lambda entry: -entry[0])
    return tuple({page.url: page for _, page in scored}.values())


class MergingRouter(Router):
    def _setups(self) -> list[Setup]:
        backends = [source.backend for source in self.sources.values()]
        kinds = {backend.traits.matching for backend in backends}
        traits = EngineTraits(
            kinds.pop() if len(kinds) == 1 else None,
            min(backend.traits.max_words for backend in backends),
            any(backend.traits.paged for backend in backends),
            all(backend.traits.phrases for backend in backends),
            all(backend.traits.sites for backend in backends),
        )
        queries = math.ceil(self.setup.calls / len(backends))
        results = min(backend.options.results for backend in backends)
        return [replace(self.setup, engine=traits, calls=queries, results=results)]

    def start(self, entity: Entity, aspect: str) -> Planner:
        return _MergingPlanner(self, entity, aspect)


class _MergingPlanner(RoutingPlanner):
    """The strategy hears of a query once all have answered it, so a failure teaches it nothing."""

    def __init__(self, router: Router, entity: Entity, aspect: str) -> None:
        super().__init__(router, entity, aspect)
        self._planner = router.strategies[0].start(entity, aspect)
        self._move: Move | None = None  # that some backends have answered
        self._answers: dict[str, Outcome] = {}
        self._vetoed: set[str] = set()  # backends, for that move
        self._spent: set[tuple[str, tuple[str, ...]]] = set()  # lists that have no further page
        self._shared_calls = 0  # other harvests' calls that count for this one too

    @property
    def takes_turns(self) -> bool:
        return self._planner.takes_turns

    def propose(self) -> Move | Follow | Stop:
        move = self._move or self._planner.propose()
        if not isinstance(move, Move):
            return move
        failures, due = self._router.failures(self._entity, self._aspect), self._due(move)
        working = [name for name in due if name not in failures]
        reasons = [failures[name] for name in due if name in failures]
        unmade = self._calls_unmade - self._shared_calls
        if working and unmade > len(reasons):  # a failed call keeps its place
            return routed(move, working[0])
        if reasons:
            return BackendsFailed("; ".join(reasons))
        return Stop("no call is left" if working else "no backend has a further page")

    def propose_link(self) -> Follow | None:
        return None if self._move else self._planner.propose_link()

    def observe(self, outcome: Outcome) -> None:
        backend, move = unrouted(outcome.move)
        if self._move and self._move != move:  # a replay, in which a vetoed call is missing
            self._conclude(self._move)
        self._note_call(backend, outcome)
        self._move, self._answers[backend] = (
            move,
            self._visible_to(outcome, *self._sources.values()),
        )
        if not (outcome.results and self._sources[backend].backend.traits.paged):
            self._spent.add((backend, move.words))
        if not self._due(move):
            self._conclude(move)

    def overhear(self, aspect: str, outcome: Outcome) -> None:
        backend, move = unrouted(outcome.move)
        self._note_pages(backend, outcome)
        self._shared_calls += self._router.shares_calls
        heard = self._visible_to(replace(outcome, move=move), *self._sources.values())
        self._planner.overhear(aspect, heard)

    def followed(self, link: Follow, page: JudgedPage | None) -> None:
        self._planner.followed(link, self._linked(link, page, *self._sources.values()))

    def forgo(self, move: Move) -> None:
        backend, move = unrouted(move)
        if move != self._move:
            self._planner.forgo(move)
            return
        self._vetoed.add(backend)
        if not self._due(move):
            self._conclude(move)

    def _due(self, move: Move) -> list[str]:
        done = self._answers.keys() | self._vetoed
        return [
            name
            for name in self._ranked()
            if name not in done and (move.page == 1 or (name, move.words) not in self._spent)
        ]

    def _conclude(self, move: Move) -> None:
        answers, self._answers, self._vetoed, self._move = self._answers, {}, set(), None
        weights = {name: self._yields.expected(name, self._records[name]) for name in answers}
        pages = merge({name: answer.pages for name, answer in answers.items()}, weights)
        lost = sum(answer.results - len(answer.pages) for answer in answers.values())
        self._planner.observe(Outcome(move, len(pages) + lost, pages))
