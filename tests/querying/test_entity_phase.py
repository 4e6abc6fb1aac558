"""The entity phase on real text, against Eq. 20-27 solved densely from scratch."""

from dataclasses import astuple
from itertools import product

import numpy as np
import pytest
from support.equations import dense_solve
from support.planners import simulate

from l2q_crawl.querying.entity_graph import EntityGraphs
from l2q_crawl.querying.labelled_web import LabelledWeb
from l2q_crawl.querying.strategies import load_strategy
from l2q_crawl.querying.strategy import Move, Outcome, Setup
from l2q_crawl.text.entities import Entity


def dense_utilities(knowledge, entity, outcomes, queries):
    """Precision, then the four recalls, of each query after these rounds."""
    pages = list({page.url: page for outcome in outcomes for page in outcome.pages}.values())
    windows = [
        {tuple(s[i : i + n]) for s in sentences for i in range(len(s)) for n in (1, 2, 3)}
        for sentences in (knowledge.lexicon.sentences(page.document, entity) for page in pages)
    ]
    known = {knowledge.templates.text(n): n for n in range(len(knowledge.templates))}
    matches = [
        {known.get(" ".join(units)) for units in product(*choices)} - {None}
        for choices in ([[w, *knowledge.lexicon.types_of(w)] for w in q] for q in queries)
    ]
    used = sorted(set().union(*matches))
    by_page = np.array([[query in own for query in queries] for own in windows])
    by_template = np.array([[t in own for own in matches] for t in used])
    food, y = knowledge.aspects["food"], np.array([page.relevant for page in pages], float)

    def solve(on_pages, learned, recall=True):
        regularization = np.concatenate([on_pages, np.zeros(len(queries)), 10 * learned[used]])
        solved = dense_solve(by_page, by_template, regularization, recall)
        return solved[len(pages) : len(pages) + len(queries)]

    found, every = y / max(y.sum(), 1), np.full(len(y), 1 / len(y))
    none = np.zeros(len(known))
    return (
        solve(y, food.template_precision, recall=False),
        solve(found, food.template_recall),
        solve(found, none),
        solve(every, knowledge.template_coverage),
        solve(every, none),
    )


@pytest.mark.parametrize(
    ("name", "objective"),
    [
        ("l2q-r", lambda p, r: r),
        ("l2q-p", lambda p, r: p),
        ("l2q-bal", lambda p, r: (p * r) ** 0.5),
    ],
)
def test_utilities_follow_the_equations_from_round_to_round(name, objective, domain, targets):
    entity, knowledge = Entity(targets[0].entity), domain.knowledge
    search = LabelledWeb(targets, results=2).searcher(entity, "food")
    planner = load_strategy(name)(Setup(knowledge)).start(entity, "food")
    outcomes, context, context_of_all = [], knowledge.seed_recall, knowledge.seed_recall
    for _ in range(2):
        outcomes += simulate(planner, search, 1)
        queries = [planner.graph.candidates[n] for n in range(len(planner.graph.candidates))]
        precision, r, r_found, a, a_found = dense_utilities(knowledge, entity, outcomes, queries)
        recall = context + r - r_found * context
        of_all = context_of_all + a - a_found * context_of_all

        assert planner.graph.precision() == pytest.approx(precision, abs=1e-6)
        assert planner.utility() == pytest.approx(objective(recall / of_all, recall), abs=1e-6)
        chosen = queries.index(planner.propose().words)
        context, context_of_all = recall[chosen], of_all[chosen]


def test_the_four_recalls_follow_the_equations_however_late_the_pages_are_read(domain, targets):
    entity, knowledge = Entity(targets[0].entity), domain.knowledge
    search = LabelledWeb(targets, results=2).searcher(entity, "food")
    outcomes = [Outcome(move, 2, tuple(search(move))) for move in (Move(), Move(page=2))]
    graph = EntityGraphs(knowledge).new(entity, "food")
    for outcome in outcomes:
        graph.add(outcome.pages)

    recalls = astuple(graph.recalls())

    queries = [graph.candidates[n] for n in range(len(graph.candidates))]
    _, *expected = dense_utilities(knowledge, entity, outcomes, queries)
    assert np.array(recalls) == pytest.approx(np.array(expected), abs=1e-6)


def test_what_an_entitys_other_harvests_read_has_no_effect(domain, targets):
    entity, knowledge = Entity(targets[0].entity), domain.knowledge
    search = LabelledWeb(targets, results=3).searcher(entity, "food")
    pages = [*search(Move()), *search(Move(page=2))]
    shared = EntityGraphs(knowledge)
    other = shared.new(entity, next(aspect for aspect in knowledge.aspects if aspect != "food"))
    other.add(pages[2:])
    other.precision()

    solved = []
    for graph in (shared.new(entity, "food"), EntityGraphs(knowledge).new(entity, "food")):
        graph.add(pages[:4])
        queries = [graph.candidates[n] for n in range(len(graph.candidates))]
        solved.append((queries, graph.recalls().relevant.tolist()))

    assert solved[0] == solved[1]
