"""The loop of the paper's Fig. 1: fire the seed, then the best candidate of the entity's graph."""

from abc import abstractmethod
from typing import ClassVar

from l2q_crawl.arrays import Floats
from l2q_crawl.querying.candidates import Query
from l2q_crawl.querying.entity_graph import EntityGraph, EntityGraphs, best_candidate
from l2q_crawl.querying.strategy import Move, Outcome, Planner, Setup, Stop, Strategy
from l2q_crawl.text.entities import Entity


class GraphPlanner(Planner):
    """Subclasses say what a candidate is worth."""

    def __init__(self, setup: Setup, entity: Entity, aspect: str, graph: EntityGraph) -> None:
        self.setup, self.entity, self.aspect, self.graph = setup, entity, aspect, graph
        self.fired: list[Query] = []

    @abstractmethod
    def utility(self) -> Floats:
        """One value for each of the graph's candidates; the highest is fired next."""

    def propose(self) -> Move | Stop:
        if not self.fired:
            return Move(why="the seed query")
        query = best_candidate(self.graph.candidates, self.utility(), self.fired, self.entity)
        return Move(query, why="the best candidate") if query else Stop("no candidates left")

    def forgo(self, move: Move) -> None:
        self.fired.append(move.words)

    def observe(self, outcome: Outcome) -> None:
        self.fired.append(outcome.move.words)
        self.graph.add(outcome.pages)


class GraphStrategy(Strategy):
    """Gives each harvest a graph of its own."""

    planner: ClassVar[type[GraphPlanner]]

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._graphs = EntityGraphs(setup.knowledge)

    def start(self, entity: Entity, aspect: str) -> Planner:
        return self.planner(self.setup, entity, aspect, self._graphs.new(entity, aspect))
