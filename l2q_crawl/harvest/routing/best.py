"""L2Q_ROUTING=best: each call goes to the backend that promises most."""

from l2q_crawl.harvest.routing.moves import BackendsFailed, routed, unrouted
from l2q_crawl.harvest.routing.router import Router, RoutingPlanner
from l2q_crawl.querying.strategy import Follow, JudgedPage, Move, Outcome, Planner, Stop
from l2q_crawl.text.entities import Entity


class BestRouter(Router):
    """Each backend has a strategy of its own, which hears of that backend's rounds alone.

    So result pages follow each other, and no engine's ways or words are taken for another's.
    """

    def start(self, entity: Entity, aspect: str) -> Planner:
        return _BestPlanner(self, entity, aspect)


class _BestPlanner(RoutingPlanner):
    def __init__(self, router: Router, entity: Entity, aspect: str) -> None:
        super().__init__(router, entity, aspect)
        self._planners = {
            name: strategy.start(entity, aspect)
            for name, strategy in zip(router.sources, router.strategies, strict=True)
        }
        self._vetoed: set[tuple[str, Move]] = set()

    @property
    def takes_turns(self) -> bool:
        return all(planner.takes_turns for planner in self._planners.values())

    def propose(self) -> Move | Follow | Stop:
        failures, stops = self._router.failures(self._entity, self._aspect), []
        has_calls = self._calls_left(failures) > 0
        for name in self._ranked():
            may_call, label = has_calls and name not in failures, f"{name}: " if name else ""
            if not may_call and not self._router.follows_links:
                continue
            move = self._planners[name].propose()
            if isinstance(move, Follow):
                return move
            if isinstance(move, Stop):
                stops.append(label + move.reason)
            elif (name, move) in self._vetoed:
                stops.append(f"{label}its strategy has only a vetoed query")
            elif may_call:
                return routed(move, name)
        return BackendsFailed("; ".join(failures.values())) if failures else Stop("; ".join(stops))

    def propose_link(self) -> Follow | None:
        links = (self._planners[name].propose_link() for name in self._ranked())
        return next(filter(None, links), None)

    def followed(self, link: Follow, page: JudgedPage | None) -> None:
        for name, planner in self._planners.items():
            planner.followed(link, self._linked(link, page, self._sources[name]))

    def observe(self, outcome: Outcome) -> None:
        backend, move = unrouted(outcome.move)
        self._note_call(backend, outcome)
        self._planners[backend].observe(self._as_heard(outcome, backend, move))

    def overhear(self, aspect: str, outcome: Outcome) -> None:
        backend, move = unrouted(outcome.move)
        self._note_pages(backend, outcome)
        self._planners[backend].overhear(aspect, self._as_heard(outcome, backend, move))

    def _as_heard(self, outcome: Outcome, backend: str, move: Move) -> Outcome:
        own = Outcome(move, outcome.results, outcome.pages)
        return self._visible_to(own, self._sources[backend])

    def forgo(self, move: Move) -> None:
        backend, move = unrouted(move)
        self._vetoed.add((backend, move))
        self._planners[backend].forgo(move)

    def _calls_left(self, failures: dict[str, str]) -> int:
        """A backend that failed keeps its even share, and at least the call that it failed."""
        calls = self._router.setup.calls
        share = calls // len(self._sources)
        kept = sum(max(share - self._records[name].calls, 1) for name in failures)
        return self._calls_unmade - kept
