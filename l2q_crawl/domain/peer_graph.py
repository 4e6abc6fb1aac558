"""The domain phase (Eq. 19): one graph over all the peers' pages, and the utilities on it."""

from collections.abc import Callable, Collection, Sequence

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
from l2q_crawl.querying.graph import Graph, Utilities, shares
from l2q_crawl.querying.knowledge import AspectKnowledge, Knowledge
from l2q_crawl.querying.lexicon import Lexicon
from l2q_crawl.querying.templates import Templates, UnitTable
from l2q_crawl.text.corpus import LabelledPage
from l2q_crawl.text.entities import Entity

MAX_TEMPLATES = 100_000  # the most widespread ones
QUERIES_PER_UTILITY = 500  # frequent queries kept for an aspect: by precision, and by recall
FREQUENT_SHARE = 0.1  # the paper asks for 50 of its 500 researchers
_SOLVED_AT_ONCE = 12  # aspects; they share each pass over the edges, but each takes memory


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
        query_precision, precision = self._solve(self._graph.precision, relevance[:, :-1])
        query_recall, recall = self._solve(self._graph.recall, shares(relevance))
        solved = {}
        for n, aspect in enumerate(aspects):
            best = np.union1d(_best(query_precision[n]), _best(query_recall[n]))
            solved[aspect] = AspectKnowledge(
                precision[n],
                recall[n],
                [self._candidates[number] for number in self._frequent[best]],
                query_precision[n][best].astype(np.float32),
                query_recall[n][best].astype(np.float32),
                self._holders(relevance[:, n], relevance[:, -1] - relevance[:, n]),
            )
        return Knowledge(self._lexicon, self.templates, recall[-1], solved, seed_recall)

    def _solve(
        self, solve: Callable[[Floats, Floats], Utilities], pages: Floats
    ) -> tuple[list[Floats], list[Floats]]:
        """For each column, the utilities of the frequent queries, and those of the templates."""
        queries, templates = list[Floats](), list[Floats]()
        for start in range(0, pages.shape[1], _SOLVED_AT_ONCE):
            part = pages[:, start : start + _SOLVED_AT_ONCE]
            solved = solve(part, np.zeros((len(self.templates), part.shape[1])))
            queries += [column[self._frequent] for column in solved.queries.T]
            templates += [column.astype(np.float32) for column in solved.templates.T]
        return queries, templates

    def _holders(self, *kinds: Floats) -> Floats:
        """For each kind of page: how many hold a template's query, at a peer that uses it."""
        means = [self._abstracting @ (self._held @ kind) / self._template_uses for kind in kinds]
        return np.column_stack(means).astype(np.float32)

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


def _best(utility: Floats) -> Ints:
    return np.argsort(-utility, kind="stable")[:QUERIES_PER_UTILITY]
