"""The page-query-template graph, and probabilistic precision and recall on it (Eq. 6-20).

Fang, Zheng and Chang, "Learning to Query", ICDE 2016. Pages and templates are the *outer*
vertices: they carry the regularization, and touch queries only. With W the outer-by-query edges,
let M be W over each outer vertex's degree, N be W over each query's degree on that side, and S
the number of sides that each query has. Then, with β = 1 - α, Eq. 13 reads

    precision:  outer = β M queries + α û      queries = β S⁻¹ Nᵀ outer
    recall:     outer = β N queries + α û      queries = β S⁻¹ Mᵀ outer

Substituting the queries leaves a small system in the outer vertices alone. In an entity's graph,
most templates are *leaves*: they touch one query, and only hand it back a share of its own utility.
They need no vertices. A query's number of leaves and the sum of their regularization are enough.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from l2q_crawl.arrays import Floats, Ints
from l2q_crawl.querying.kernels import Matrix

ALPHA = 0.15
_BETA = 1 - ALPHA
_TOLERANCE = 1e-8
_SMALL = 1000  # outer vertices. Beyond that, one matrix for the round trip could grow too dense.
# Power iteration sums 1 + x + x² + ... of the round trip x, and gains a digit in seven terms. Since
# x keeps at most β², a polynomial fitted to 1 / (1 - x) up to there gains a digit in two.
_SERIES = Chebyshev.interpolate(lambda x: 1 / (1 - x), 16, [0, _BETA**2]).convert(kind=Polynomial)
_TERMS: list[float] = _SERIES.coef[::-1].tolist()

Edges = tuple[Ints, Ints]
_AddProduct = Callable[[Floats, Floats], None]  # adds a matrix times the first to the second


@dataclass(frozen=True, slots=True)
class Utilities:
    """One row a vertex, and one column for each column of the regularization."""

    pages: Floats
    queries: Floats
    templates: Floats


class Graph:
    """Built from distinct (page, query) and (template, query) pairs.

    `leaves` counts each query's further templates. A solve then takes the sum of their
    regularization, one row a query.
    """

    def __init__(
        self,
        shape: tuple[int, int, int],
        page_edges: Edges,
        template_edges: Edges,
        leaves: Floats | int = 0,
    ) -> None:
        self._pages, queries, templates = shape
        self._shape = (self._pages + templates, queries)
        page_edges, template_edges = _sorted(page_edges), _sorted(template_edges)
        by_page = np.bincount(page_edges[1], minlength=queries).astype(float)
        by_template = np.bincount(template_edges[1], minlength=queries).astype(float) + leaves
        self._per_template = _inverse(by_template)
        sides = 1.0 + (by_page * by_template > 0)
        # What a query makes of the utility that reaches it, once its leaves have echoed it.
        self._gain = _BETA / (sides - _BETA**2 * leaves * self._per_template)

        outer = np.concatenate([page_edges[0], template_edges[0] + self._pages])
        degrees = np.bincount(outer, minlength=self._shape[0])
        query = np.concatenate([page_edges[1], template_edges[1]])
        starts = np.zeros(len(degrees) + 1, np.int32)
        starts[1:] = degrees.cumsum()
        self._pattern = (*self._shape, starts, query.astype(np.int32))
        self._edge_gain = self._gain[query]
        self._m = _inverse(degrees)[outer]
        self._n = np.concatenate(
            [1 / by_page[page_edges[1]], self._per_template[template_edges[1]]]
        )

    def precision(
        self, pages: Floats, templates: Floats, leaves: Floats | None = None
    ) -> Utilities:
        """Eq. 6, 8, 15 and 17: a vertex takes the mean of its neighbours."""
        mean = None if leaves is None else (leaves.T * self._per_template).T
        return self._solve(self._m, self._n, np.concatenate([pages, templates]), mean)

    def recall(self, pages: Floats, templates: Floats, leaves: Floats | None = None) -> Utilities:
        """Eq. 7, 9, 16 and 18: a vertex splits its mass among its neighbours."""
        return self._solve(self._n, self._m, np.concatenate([pages, templates]), leaves)

    def _solve(
        self, outward: Floats, inward: Floats, regularization: Floats, leaves: Floats | None
    ) -> Utilities:
        to_outer = Matrix(*self._pattern, _BETA * outward)
        to_queries = Matrix(*self._pattern, self._edge_gain * inward)  # transposed
        # A row for each column of the regularization, as NumPy is slow along a short last axis.
        source = np.multiply(ALPHA, regularization.T, dtype=float, order="C")
        if leaves is None:
            queries = np.zeros((len(source), self._shape[1]))
        else:
            queries = np.multiply(ALPHA * self._gain, leaves.T, order="C")
            for of_leaves, out in zip(queries, source, strict=True):
                to_outer.add_product(of_leaves, out)
        outer = _fixed_point(_round_trip(to_queries, to_outer), source.T.copy())
        for utility, out in zip(outer.T.copy(), queries, strict=True):
            to_queries.add_transposed_product(utility, out)
        return Utilities(outer[: self._pages], queries.T, outer[self._pages :])


def _sorted(edges: Edges) -> Edges:
    """By their outer vertices. Most come so."""
    outer, queries = edges
    if (outer[:-1] <= outer[1:]).all():
        return edges
    order = outer.argsort(kind="stable")
    return outer[order], queries[order]


def _round_trip(to_queries: Matrix, to_outer: Matrix) -> _AddProduct:
    if to_outer.height <= _SMALL:
        return to_outer.times_transposed(to_queries).add_products
    # Stored by query, so that the larger side is read and written in order.
    there, back = to_queries.checked().T.tocsr(), to_outer.checked().tocsc()

    def add(utility: Floats, out: Floats) -> None:
        out += back @ (there @ utility)

    return add


def _fixed_point(add_round_trip: _AddProduct, source: Floats) -> Floats:
    """The x with x = source + round trip of x, each column as accurate as its own scale allows."""
    solution: Floats = _TERMS[0] * source
    for term in _TERMS[1:]:  # Horner's rule
        previous, solution = solution, term * source
        add_round_trip(previous, solution)
    # Eigenvalues off the real line can leave some error. Power iteration always removes it.
    allowed = _TOLERANCE * abs(solution).max(axis=0, initial=0)
    while True:
        previous, solution = solution, source.copy()
        add_round_trip(previous, solution)
        if not (abs(solution - previous) > allowed).any():
            return np.maximum(solution, 0.0)


def _inverse(degrees: Ints | Floats) -> Floats:
    return 1 / np.maximum(degrees, 1.0)


def shares(relevance: Floats) -> Floats:
    """Eq. 12: the relevant pages share a recall of 1. With none, there is nothing to share."""
    total = relevance.sum(axis=0)
    shared: Floats = relevance / np.where(total > 0, total, 1)
    return shared
