"""The entity phase (Eq. 20-22): one harvest's graph, which grows with each round."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from math import isfinite

import numpy as np

from l2q_crawl.arrays import Floats, Ints
from l2q_crawl.querying.candidates import Candidates, Query, distinct_pairs
from l2q_crawl.querying.graph import Edges, Graph
from l2q_crawl.querying.knowledge import Knowledge
from l2q_crawl.querying.page_queries import PageQueries
from l2q_crawl.querying.strategy import JudgedPage
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity

ADAPTATION = 10  # λ: the weight of the domain's templates against the entity's pages
_PRECISION, _RECALLS = slice(0, 1), slice(1, 3)  # among the learned utilities
_RECENT_ENTITIES = 8  # whose pages stay read, for their further harvests


@dataclass(frozen=True, slots=True)
class Recalls:
    """The four solves behind Eq. 26 and 27, each with one value a candidate."""

    relevant: Floats  # R
    relevant_found: Floats  # R for Ỹ
    everything: Floats  # R for Y*
    everything_found: Floats


class EntityGraphs:
    """Starts each harvest's graph from a copy of its aspect's, which holds the domain's queries."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge, self._domain_queries = knowledge, PageQueries(knowledge)
        self._graphs: dict[str, EntityGraph] = {}
        self._recent: dict[Entity, PageQueries] = {}

    def new(self, entity: Entity, aspect: str) -> EntityGraph:
        if not self._graphs:  # all at once, so that every entity's vocabulary holds their tokens
            for each in self._knowledge.aspects:
                self._graphs[each] = EntityGraph(self._knowledge, each, self._domain_queries)
        queries = self._recent.pop(entity, None) or self._domain_queries.copy()
        self._recent[entity] = queries
        if len(self._recent) > _RECENT_ENTITIES:
            del self._recent[next(iter(self._recent))]
        return self._graphs[aspect].copy_for(entity, queries)


class EntityGraph:
    """Candidates from an entity's pages and from the domain, with their templates."""

    def __init__(self, knowledge: Knowledge, aspect: str, queries: PageQueries) -> None:
        known = knowledge.aspects[aspect]
        self._learned = np.column_stack(
            [known.template_precision, known.template_recall, knowledge.template_coverage]
        )
        self._entity, self._queries = Entity(""), queries
        self._members: Ints = np.empty(0, np.int64)  # each candidate's number in `queries`
        self._relevance: dict[str, bool] = {}
        self._unread: list[Document] = []
        self._page_edges: Edges = (np.empty(0, np.int64), np.empty(0, np.int64))
        self._template_edges: Ints = np.empty(0, np.int64)  # template << 32 | query, sorted
        # For each query: the sums of what was learned of its templates, and their number.
        self._totals: Floats = np.empty((self._learned.shape[1] + 1, 0))
        self._add_queries(queries.of_queries(known.queries))

    @property
    def candidates(self) -> Candidates:
        self._read_pages()
        return Candidates(self._queries.vocabulary, self._queries.keys[self._members])

    def copy_for(self, entity: Entity, queries: PageQueries) -> EntityGraph:
        """A copy of a graph without pages. `queries` is a later copy of its own."""
        twin = copy(self)
        twin._entity, twin._queries, twin._relevance, twin._unread = entity, queries, {}, []
        return twin

    def add(self, pages: Iterable[JudgedPage]) -> None:
        """Add the pages that are new. Their order has no effect, down to the last bit.

        They are read when first needed, which a harvest's last round never is.
        """
        for url, page in sorted({p.url: p for p in pages if p.url not in self._relevance}.items()):
            self._unread.append(page.document)
            self._relevance[url] = page.relevant

    def precision(self) -> Floats:
        """Each candidate's precision, regularized by pages and templates."""
        graph, templates, leaves = self._graph(_PRECISION)
        return graph.precision(self._relevant()[:, None], templates, leaves).queries[:, 0]

    def recalls(self) -> Recalls:
        graph, templates, leaves = self._graph(_RECALLS)
        pages = self._page_recalls()
        found = graph.recall(pages, np.zeros_like(templates)).queries
        own = graph.recall(pages, templates, leaves).queries
        return Recalls(own[:, 0], found[:, 0], own[:, 1], found[:, 1])

    def collective_recalls(self, context: tuple[float, float]) -> tuple[Floats, Floats]:
        """Eq. 26 for the relevant pages and for all, given the context's recall of each.

        This is `collective_recall` of the four `recalls`, at half the cost: R(q) - R̃(q) R(Φ) is
        linear, so it is one solve in which the pages' regularization is scaled by 1 - R(Φ).
        """
        graph, templates, leaves = self._graph(_RECALLS)
        pages = self._page_recalls(1 - context[0], 1 - context[1])
        of_relevant, of_all = graph.recall(pages, templates, leaves).queries.T
        return context[0] + of_relevant, context[1] + of_all

    def _relevant(self) -> Floats:
        return np.array(list(self._relevance.values()), float)

    def _page_recalls(self, of_relevant: float = 1, of_all: float = 1) -> Floats:
        """Eq. 12: the relevant pages share one recall, and all pages share the other."""
        verdicts = self._relevance.values()
        of_relevant, of_all = of_relevant / (sum(verdicts) or 1), of_all / (len(verdicts) or 1)
        return np.array([(of_relevant * y, of_all) for y in verdicts], float).reshape(-1, 2)

    def _graph(self, learned: slice) -> tuple[Graph, Floats, Floats]:
        """The graph, and λ times these learned utilities: on its templates, and on its leaves."""
        self._read_pages()
        queries, template = len(self._members), self._template_edges >> 32
        repeated = np.zeros(len(template) + 1, bool)  # whether an edge's template is the last one's
        np.equal(template[1:], template[:-1], out=repeated[1:-1])
        shared = (repeated[1:] | repeated[:-1]).nonzero()[0]
        first, query = ~repeated[shared], self._template_edges[shared] & 0xFFFFFFFF
        local = first.cumsum() - 1
        utilities = self._learned.take(template[shared[first]], axis=0)[:, learned].astype(float)
        of_shared = [np.bincount(query, column[local], queries) for column in utilities.T]
        leaves = self._totals[-1] - np.bincount(query, minlength=queries)
        shape = (len(self._relevance), queries, len(utilities))
        return (
            Graph(shape, self._page_edges, (local, query), leaves),
            ADAPTATION * utilities,
            ADAPTATION * (self._totals[learned] - of_shared).T,
        )

    def _read_pages(self) -> None:
        if not self._unread:
            return
        pages, self._unread = self._queries.of_pages(self._unread, self._entity), []
        numbers = np.arange(len(self._relevance) - len(pages), len(self._relevance))
        queries = self._add_queries(np.concatenate(pages))
        new = distinct_pairs(numbers.repeat(list(map(len, pages))), queries)
        old = self._page_edges
        self._page_edges = np.concatenate([old[0], new[0]]), np.concatenate([old[1], new[1]])

    def _add_queries(self, queries: Ints) -> Ints:
        """Their numbers as candidates. New ones follow in turn, whatever other harvests read."""
        known, places = len(self._members), np.arange(len(self._members) + len(queries))
        numbers = np.full(len(self._queries.keys), len(places))
        np.minimum.at(numbers, np.concatenate([self._members, queries]), places)
        new = queries[numbers[queries] == places[known:]]
        numbers[new] = places[known : known + len(new)]
        self._link_templates(new)
        self._members = np.concatenate([self._members, new])
        return numbers[queries]

    def _link_templates(self, new: Ints) -> None:
        counts, template = self._queries.templates(new)
        query = np.arange(len(new)).repeat(counts)
        learned = self._learned.take(template, axis=0)
        totals = [*(np.bincount(query, column, len(new)) for column in learned.T), counts]
        self._totals = np.concatenate([self._totals, totals], axis=1)
        edges = template << 32 | query + len(self._members)
        edges.sort()
        self._template_edges = np.concatenate([self._template_edges, edges])
        self._template_edges.sort(kind="stable")  # which merges two sorted runs in one pass


def best_candidate(
    candidates: Candidates, utility: Floats, fired: Iterable[Query], entity: Entity
) -> Query | None:
    """The best query that says something new. Ties go to the shortest, then by alphabet."""
    seed = entity.seed_words
    said = {_meaning(query, seed) for query in [(), *fired]}
    remaining = utility.astype(float)
    while len(remaining) and isfinite(top := remaining.item(remaining.argmax())):
        tied = (remaining >= top - 1e-8 * abs(top)).nonzero()[0]
        queries = sorted(map(candidates.__getitem__, tied.tolist()))
        for query in sorted(queries, key=len):
            if _meaning(query, seed) not in said:
                return query
        remaining[tied] = -np.inf
    return None


def _meaning(query: Query, seed: frozenset[str]) -> frozenset[str]:
    """Engines see a bag of words, so neither their order nor a repeat makes a query new."""
    return frozenset(" ".join(query).split()) - seed
