"""The sparse solver against the paper's equations, written out vertex by vertex."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.equations import dense_solve

from l2q_crawl.querying import kernels
from l2q_crawl.querying.graph import Graph, shares


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    shape=st.tuples(st.integers(0, 8), st.integers(0, 25), st.integers(0, 10)),
    density=st.floats(0, 0.7),
    seed=st.integers(0, 2**32 - 1),
    recall=st.booleans(),
)
def test_the_solver_agrees_with_a_dense_solve(shape, density, seed, recall):
    pages, queries, templates = shape
    rng = np.random.default_rng(seed)
    by_page, by_template = (rng.random((n, queries)) < density for n in (pages, templates))
    scales = [1, 1e-6, 0]
    on_pages, on_templates = (rng.random((n, 3)) * scales for n in (pages, templates))
    shuffled = (tuple(rng.permutation(np.argwhere(edges)).T) for edges in (by_page, by_template))
    graph = Graph(shape, *shuffled)

    solved = (graph.recall if recall else graph.precision)(on_pages, on_templates)

    regularization = np.vstack([on_pages, np.zeros((queries, 3)), on_templates])
    expected = dense_solve(by_page, by_template, regularization, recall)
    found = np.vstack([solved.pages, solved.queries, solved.templates])
    assert (abs(found - expected) <= 1e-7 * np.array(scales)).all()


def test_no_relevant_page_means_no_recall_to_share():
    assert shares(np.zeros(3)).tolist() == [0, 0, 0]


@pytest.mark.parametrize(("recall", "has_kernels"), [(False, True), (True, True), (True, False)])
def test_leaves_count_like_templates_of_one_query(recall, has_kernels, monkeypatch):
    if not has_kernels:
        monkeypatch.setattr(kernels, "_kernels", None)
    rng = np.random.default_rng(0)
    by_page, by_template = (rng.random((n, 20)) < 0.2 for n in (4, 5))
    by_leaf = np.eye(20)[rng.integers(20, size=30)]
    on_pages, on_templates, on_leaves = (rng.random((n, 2)) for n in (4, 5, 30))
    graph = Graph((4, 20, 5), np.nonzero(by_page), np.nonzero(by_template), by_leaf.sum(axis=0))

    solve = graph.recall if recall else graph.precision
    solved = solve(on_pages, on_templates, by_leaf.T @ on_leaves)

    regularization = np.vstack([on_pages, np.zeros((20, 2)), on_templates, on_leaves])
    expected = dense_solve(by_page, np.vstack([by_template, by_leaf]), regularization, recall)
    found = np.vstack([solved.pages, solved.queries, solved.templates])
    assert found == pytest.approx(expected[:-30], abs=1e-7)


def test_a_graph_too_large_for_one_matrix_is_solved_alike():
    rng = np.random.default_rng(0)
    by_page, by_template = (rng.random((n, 100)) < 0.02 for n in (400, 700))
    on_pages, on_templates = (rng.random((n, 1)) for n in (400, 700))
    graph = Graph((400, 100, 700), np.nonzero(by_page), np.nonzero(by_template))

    regularization = np.vstack([on_pages, np.zeros((100, 1)), on_templates])
    expected = dense_solve(by_page, by_template, regularization, recall=False)[400:500]
    assert graph.precision(on_pages, on_templates).queries == pytest.approx(expected, abs=1e-7)
