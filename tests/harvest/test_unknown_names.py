"""A name that no engine knows costs a few calls, and one that it knows loses none."""

import pytest
from support.runs import Plain, Probe, one_page

from l2q_crawl.backends.backend import BackendOptions
from l2q_crawl.backends.sources import Source
from l2q_crawl.harvest.log import Hooks
from l2q_crawl.harvest.routing.best import BestRouter
from l2q_crawl.harvest.routing.merged import MergingRouter
from l2q_crawl.querying.strategy import Setup

ASPECTS = ("food", "trade", "weather")


def nothing(search):
    return []


def test_it_stops_after_the_bare_name_and_a_rerun_is_free(bench):
    first = bench(["Germny"], ASPECTS, queries=10)

    assert first.play(nothing) == "finished"
    assert len(first.queries) <= 7 and first.queries[-1] == "Germny"

    again = bench(["Germny"], ASPECTS, queries=10)
    assert (again.play(nothing), again.queries) == ("finished", [])


def test_a_name_that_is_known_without_the_words_keeps_its_calls(bench):
    run = bench(["Nauru"], ASPECTS, queries=10)

    run.play(lambda search: [] if search.round.move.words else one_page(search))

    assert (len(run.queries), run.queries.count("Nauru")) == (30, 1)


def test_a_vetoed_bare_name_leaves_the_strategy_its_queries(bench):
    class NoBareName(Hooks):
        def veto_of(self, round_):
            return None if round_.move.words else ValueError()

    run = bench(["Germny"], queries=8, hooks=NoBareName())
    run.play(nothing)

    assert len(run.queries) == 8 and "Germny" not in run.queries


@pytest.mark.parametrize("routing", [BestRouter, MergingRouter])
def test_every_backend_is_asked_for_the_bare_name(bench, routing):
    sources = [Source(name, Plain(BackendOptions()), None) for name in "ab"]
    router, asked = routing(Setup(None, calls=20), sources, lambda _: Probe()), []

    run = bench(["Germny"], queries=20, router=router)
    run.play(lambda search: asked.append((search.round.backend, search.round.query)) or [])

    assert len(asked) <= 7 and {("a", "Germny"), ("b", "Germny")} <= set(asked)
