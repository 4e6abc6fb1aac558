"""Choosing r0, the seed query's recall in Eq. 26, by playing harvests of held-out peers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from l2q_crawl.querying.entity_graph import EntityGraphs
from l2q_crawl.querying.knowledge import Knowledge
from l2q_crawl.querying.labelled_web import LabelledWeb, Search, quality
from l2q_crawl.querying.strategies.l2q import Balanced
from l2q_crawl.querying.strategy import Move, Outcome, Planner, Setup
from l2q_crawl.text.corpus import LabelledPage, by_entity
from l2q_crawl.text.entities import Entity

CHOICES = (0.1, 0.3, 0.5, 0.7, 0.9)
MAX_PEERS = 12


def validation_peers(peers: Sequence[str]) -> set[str]:
    """A quarter of the peers, spread evenly over the list."""
    return set(peers[:: max(4, -(-len(peers) // MAX_PEERS))])


def choose_seed_recall(
    knowledge: Knowledge, pages: Sequence[LabelledPage], advance: Callable[[], None]
) -> float:
    """The r0 with the best F-score for `l2q-bal`. `knowledge` has not seen the pages' labels."""
    web = LabelledWeb(pages)
    harvests = [
        (Entity(name), aspect, relevant)
        for name, own in by_entity(pages).items()
        for aspect in knowledge.aspects
        if (relevant := {page.url for page in own if aspect in page.aspects})
    ]

    graphs = EntityGraphs(knowledge)
    setups = {r0: Setup(replace(knowledge, seed_recall=r0)) for r0 in CHOICES}
    scores = dict.fromkeys(CHOICES, 0.0)
    # All the choices play one harvest before the next, since they mostly meet the same pages.
    for batch in np.array_split(range(len(harvests)), len(CHOICES)):
        for entity, aspect, relevant in (harvests[number] for number in batch):
            search = cache(web.searcher(entity, aspect))
            for r0, setup in setups.items():
                planner = Balanced.planner(setup, entity, aspect, graphs.new(entity, aspect))
                scores[r0] += quality(_rehearse(planner, setup.calls, search), relevant).f_score
        advance()
    return max(CHOICES, key=scores.__getitem__)


def _rehearse(planner: Planner, calls: int, search: Search) -> list[Outcome]:
    """The peers' pages are labelled and checked already, so no coordinator is needed."""
    outcomes: list[Outcome] = []
    while len(outcomes) < calls and isinstance(move := planner.propose(), Move):
        pages = tuple(search(move))
        planner.observe(outcome := Outcome(move, len(pages), pages))
        outcomes.append(outcome)
    return outcomes
