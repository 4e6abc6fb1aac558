"""Queries made of the proper names on an entity's pages, which namesakes call for."""

import pytest

from l2q_crawl.index.traits import EngineTraits, Matching
from l2q_crawl.querying.knowledge import without_peers
from l2q_crawl.querying.lexicon import Lexicon
from l2q_crawl.querying.strategies.described import Described
from l2q_crawl.querying.strategy import JudgedPage, Outcome, Setup
from l2q_crawl.text.documents import Document, Paragraph
from l2q_crawl.text.entities import Entity

ASPECTS = {"concerts": "concerts, tour", "records": "records, album"}
ENTITY = Entity("Ida Voss", "cellist")
NAMESAKES = [JudgedPage(f"https://{n}.example/", Document("", ()), False) for n in "ab"]


def own(text, url="https://own.example/"):
    return JudgedPage(url, Document("", (Paragraph(text),)), relevant=True)


PROFILE = own("Lately the cellist Ida Voss plays with Quillon in Tromvik, and loves Tromvik.")


def planners_after(pages, matching=Matching.OPEN):
    knowledge = without_peers(Lexicon(), ASPECTS)
    strategy = Described(Setup(knowledge, EngineTraits(matching), descriptions=ASPECTS))
    planners = [strategy.start(ENTITY, aspect) for aspect in ASPECTS]
    reply(planners, pages)
    return planners


def reply(planners, pages):
    outcome = Outcome(planners[0].propose(), len(pages), tuple(pages))
    planners[0].observe(outcome)
    planners[1].overhear("concerts", outcome)


def test_among_namesakes_one_harvest_asks_for_the_proper_names_of_the_own_pages():
    first, second = planners_after([PROFILE, *NAMESAKES])
    assert first.propose().words == ("tromvik", "quillon")
    assert set(second.propose().words) <= {"records", "album"}


def test_it_goes_on_with_new_names_until_it_finds_no_new_page():
    planners = planners_after([PROFILE, *NAMESAKES])
    reply(planners, [PROFILE, own("She left Quillon for Marrowby.", "https://news.example/")])
    assert planners[0].propose().words == ("marrowby",)
    reply(planners, [PROFILE])
    reply(planners, [own("A tour took her to Eskdale.", "https://tours.example/")])
    assert "eskdale" not in planners[0].propose().words


def test_a_vetoed_query_is_not_proposed_again():
    first, _ = planners_after([PROFILE, *NAMESAKES])
    first.forgo(first.propose())
    assert "tromvik" not in first.propose().words


@pytest.mark.parametrize(("others", "matching"), [([], Matching.OPEN), (NAMESAKES, Matching.ALL)])
def test_it_needs_namesakes_and_an_engine_that_takes_some_of_the_words(others, matching):
    assert "tromvik" not in planners_after([PROFILE, *others], matching)[0].propose().words


def test_it_ends_when_the_known_pages_would_fill_the_reply():
    planners = planners_after([PROFILE, *NAMESAKES])
    reply(planners, [own("She was in Marrowby.", f"https://news.example/{n}") for n in range(3)])
    assert "marrowby" not in planners[0].propose().words
