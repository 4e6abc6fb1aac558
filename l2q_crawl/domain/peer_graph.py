"""The domain phase (Eq. 19): one graph over all the peers' pages, and the utilities on it."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy import sparse

from l2q_crawl.arrays import Floats, Ints
from l2q_crawl.errors import InputError
from l2q_crawl.querying.candidates import (
    BITS,
    MAX_LENGTH,
    MAX_TOKENS,
    Candidates,
    distinct_pairs,
    unpack,
)
from l2q_crawl.querying.graph import Graph, shares
from l2q_crawl.querying.knowledge import AspectKnowledge, Knowledge
from l2q_crawl.querying.lexicon import Lexicon
from l2q_crawl.querying.templates import Templates, UnitTable
from l2q_crawl.text.corpus import LabelledPage
from l2q_crawl.text.entities import Entity

MAX_TEMPLATES = 100_000  # the most widespread ones
QUERIES_PER_UTILITY = 500  # frequent queries kept for an aspect: by precision, and by recall
FREQUENT_SHARE = 0.1  # the paper asks for 50 of its 500 researchers


class PeerGraph:
    """The peers' pages, their candidate queries, and the templates that peers share."""

    def __init__(self, pages: Sequence[LabelledPage], lexicon: Lexicon) -> None:
        self._pages, self._lexicon, self._candidates = pages, lexicon, Candidates()
        page, query = self._candidates.add_pages(
            [lexicon.sentences(p.document, Entity(p.entity)) for p in pages]
        )
        names, peer = np.unique([p.entity for p in pages], return_inverse=True)
        uses = _incidence(peer[page], query, (len(names), len(self._candidates)))
        self._frequent = np.flatnonzero(_spread(uses) >= max(2, FREQUENT_SHARE * len(names)))
        self.templates, template_edges = self._shared_templates(uses)
        shape = (len(pages), len(self._candidates), len(self.templates))
        self._graph = Graph(shape, (page, query), template_edges)
        self._held = _incidence(page, query, shape[:2]).astype(float).T
        self._abstracting = _incidence(*template_edges, (shape[2], shape[1])).astype(float)
        self._template_uses = self._abstracting @ _spread(uses)

    def knowledge(
        self, aspects: Sequence[str], seed_recall: float, held_out: Collection[str] = ()
    ) -> Knowledge:
        """Solve for every aspect, and for Y*. The labels of `held_out` peers are not used."""
        labels = [[*(a in own for a in aspects), True] for own in (p.aspects for p in self._pages)]
        used = np.array([page.entity not in held_out for page in self._pages])
        relevance = np.array(labels, float) * used[:, None]
        nothing = np.zeros((len(self.templates), 1))

        def solve(column: int) -> AspectKnowledge:
            precision = self._graph.precision(relevance[:, [column]], nothing)
            recall = self._graph.recall(shares(relevance[:, [column]]), nothing)
            best = np.union1d(self._best(precision.queries), self._best(recall.queries))
            return AspectKnowledge(
                _stored(precision.templates),
                _stored(recall.templates),
                [self._candidates[number] for number in best],
                _stored(precision.queries[best]),
                _stored(recall.queries[best]),
                self._holders(relevance[:, column], relevance[:, -1] - relevance[:, column]),
            )

        coverage = _stored(self._graph.recall(shares(relevance[:, -1:]), nothing).templates)
        solved = {aspect: solve(column) for column, aspect in enumerate(aspects)}
        return Knowledge(self._lexicon, self.templates, coverage, solved, seed_recall)

    def _holders(self, *kinds: Floats) -> Floats:
        """For each kind of page: how many hold a template's query, at a peer that uses it."""
        means = [self._abstracting @ (self._held @ kind) / self._template_uses for kind in kinds]
        return np.column_stack(means).astype(np.float32)

    def _best(self, utility: Floats) -> Ints:
        order = np.argsort(-utility[self._frequent, 0], kind="stable")
        return self._frequent[order[:QUERIES_PER_UTILITY]]

    def _shared_templates(self, uses: sparse.csr_array) -> tuple[Templates, tuple[Ints, Ints]]:
        """A template that one peer alone uses cannot carry over to another entity."""
        tokens = self._candidates.tokens
        types = sorted({unit for token in tokens[1:] for unit in self._lexicon.types_of(token)})
        units = [*tokens, *types]
        if len(units) > MAX_TOKENS:
            raise InputError(f"the pages hold over {MAX_TOKENS:,} distinct words; use fewer pages")
        table = UnitTable(self._lexicon, {unit: number for number, unit in enumerate(units)})
        table.extend(tokens[1:])
        query, packed = table.abstract(self._candidates.keys)
        keys, template = np.unique(packed, return_inverse=True)
        spread = _spread(uses @ _incidence(query, template, (uses.shape[1], len(keys))))
        kept = np.argsort(-spread, kind="stable")[:MAX_TEMPLATES]
        kept = np.sort(kept[spread[kept] > 1])
        number = np.full(len(keys), -1)
        number[kept] = np.arange(len(kept))
        linked = number[template] >= 0
        return _compact(units, keys[kept]), distinct_pairs(number[template[linked]], query[linked])


def _compact(units: list[str], keys: Ints) -> Templates:
    """Renumber the units in use. Their order stays, so the keys stay sorted."""
    rows = unpack(keys)
    used = np.union1d(rows, [0])
    packed = (np.searchsorted(used, rows) << BITS * np.arange(MAX_LENGTH)).sum(axis=1)
    return Templates([units[unit] for unit in used], packed)


def _incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape)


def _spread(by_peer: sparse.csr_array) -> Ints:
    """How many peers use each column."""
    return np.bincount(by_peer.indices, minlength=by_peer.shape[1])


def _stored(column: Floats) -> Floats:
    return column[:, 0].astype(np.float32)
