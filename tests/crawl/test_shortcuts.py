"""What makes a crawl fast must not change what it finds."""

import gc
import logging
import os
from dataclasses import replace
from itertools import count
from operator import itemgetter
from types import SimpleNamespace

import numpy as np
import pytest
from scrapy import signals
from scrapy.exceptions import DropItem
from scrapy.settings import Settings
from scrapy.signalmanager import SignalManager
from support.web import Answer, listing

from l2q_crawl.aspects.described import DescribedClassifier
from l2q_crawl.aspects.features import bags
from l2q_crawl.crawl.classifying import FEWEST_CALLS
from l2q_crawl.crawl.item_copies import ItemCopies
from l2q_crawl.crawl.items import PageItem, document_of
from l2q_crawl.crawl.overhead import CalmCollector, SparingLogFormatter
from l2q_crawl.crawl.readers import LONG_PAGE, LONG_PAGES_ON_THE_SPOT
from l2q_crawl.domain.artifact import Domain
from l2q_crawl.harvest.pages import Page
from l2q_crawl.harvest.relevance import RelevanceCheck
from l2q_crawl.harvest.relevance_process import PageToClassify, RelevanceProcess
from l2q_crawl.subprocesses import has_spare_core
from l2q_crawl.text.documents import Document, Origin, Paragraph
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import ENGLISH
from l2q_crawl.text.words import words

ZED = Entity("Zed")
ASPECTS = ("food", "weather")


@pytest.mark.parametrize("paragraphs", [0, 1, 12, 5000])
def test_one_page_is_weighed_as_it_would_be_in_training(artifact, peers, paragraphs):
    classifier = Domain.load(artifact).classifier
    known = [paragraph for page in peers for paragraph in page.document.paragraphs]
    page = bags(Document("", tuple(known[n % len(known)] for n in range(paragraphs))), ZED)
    page[1:2] = [{"unheard of"}] * len(page[1:2])

    found = classifier.vectorizer.weigh(page, classifier.weights)

    expected = classifier.vectorizer.transform([page]) @ classifier.weights
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_typography_parts_words_with_or_without_other_letters():
    assert words("“Zed\u2019s”—£5·Inn") == ["zed", "s", "5", "inn"]
    assert words("“Zéd\u2019s”—£5·Inn") == ["zéd", "s", "5", "inn"]


@pytest.mark.parametrize("extra", [{}, {"tags": ["old"]}])
def test_a_copy_is_classified_again_only_if_a_pipeline_changed_its_text(extra):
    item = PageItem(title="Zed", paragraphs=[{"text": "Soup", "heading": "", **extra}])
    classified = []
    reading = Page(item, document_of(item), "http://zed.test/", 0)
    copies = ItemCopies(reading, lambda document, entity: classified.append(document) or {})
    first, second, changed = copies.new(), copies.new(), copies.new()
    changed.paragraphs[0]["text"] = "Wine"
    changed.paragraphs[0].get("tags", []).clear()

    for copy in (first, second, changed):
        copies.classify(copies.document(copy), ZED)

    assert [document.paragraphs for document in classified] == [
        (Paragraph("Soup"),),
        (Paragraph("Wine"),),
    ]
    assert copies.new().paragraphs == [{"text": "Soup", "heading": "", **extra}]
    assert copies.document(replace(first, paragraphs=[])) is None


def test_the_collector_is_left_as_it_was_found():
    crawler, before = SimpleNamespace(signals=SignalManager(object())), gc.get_threshold()
    _extension = CalmCollector.from_crawler(crawler)

    crawler.signals.send_catch_log(signals.spider_opened)
    during = gc.get_threshold()
    crawler.signals.send_catch_log(signals.engine_stopped)

    assert during > before
    assert (gc.get_threshold(), gc.get_freeze_count()) == (before, 0)


@pytest.mark.parametrize(
    ("log_level", "drop_level", "logged"),
    [("INFO", "DEBUG", False), ("DEBUG", "DEBUG", True), (logging.INFO, "WARNING", True)],
)
def test_a_drop_is_logged_if_the_log_would_show_it(log_level, drop_level, logged):
    crawler = SimpleNamespace(settings=Settings({"LOG_LEVEL": log_level}))
    formatter = SparingLogFormatter.from_crawler(crawler)

    entry = formatter.dropped({}, DropItem("no", log_level=drop_level), None, None)

    assert (entry is not None) == logged


def test_long_pages_are_read_alike_in_workers(scripted, web):
    padding = f"<script>{'x' * LONG_PAGE}</script>"
    texts = {}
    for n in range(LONG_PAGES_ON_THE_SPOT + 10):
        text = f"In Zed the café and restaurant serve cheese soup and {n} dumplings for dinner."
        body = f"{padding}<p>{text}".encode("latin-1")
        answer = Answer(200, body, {"Content-Type": "text/html; charset=latin-1"})
        texts[web.add(f"/{n}", answer)] = text
    web.search = lambda query, page: listing(texts)

    crawl = scripted(entity="Zed", queries=1, L2Q_RESULTS=len(texts))

    assert crawl.status == 0
    assert {item["url"]: item["paragraphs"][0]["text"] for item in crawl.items} == texts


@pytest.fixture
def mixed(harvest, web, about, names, tmp_path):
    """Runs a harvest of two aspects, whose results also hold junk and another entity's page."""
    junk = web.add("/gone", Answer(200, b"<h1>Page not found</h1>", {"Content-Type": "text/html"}))
    other = web.add("/other", about("Quux"))
    pages = {
        name: [web.add(f"/{n}/{name[::-1]}", about(name, a)) for n, a in enumerate(ASPECTS * 2)]
        for name in ("Zed", "Yew", "Wick")
    }
    web.search = lambda query, page: listing([junk, other, *pages[query.split()[0]]])
    stores = (tmp_path / f"{number}.db" for number in count())

    def mixed(**values):
        crawl = harvest(entities=names(pages), L2Q_RESULTS=6, L2Q_STORE=next(stores), **values)
        assert crawl.status == 0
        crawl.items.sort(key=itemgetter("url", "aspect"))
        return crawl

    return mixed


def verdicts(crawl):
    dropped = {name: n for name, n in crawl.stats.items() if name.startswith("item_dropped")}
    return list(map(itemgetter("url", "aspect", "paragraphs"), crawl.items)), dropped


def test_a_listener_hears_of_every_dropped_item_and_changes_nothing(mixed):
    asked = {"aspect": ",".join(ASPECTS), "queries": 1}

    screened = mixed(**asked)
    heard = mixed(**asked, EXTENSIONS={"support.plugins.DropListener": 0})

    assert verdicts(screened) == verdicts(heard)
    assert heard.stats["heard/weather"] == 6
    assert heard.stats["heard/food"] + 6 == heard.stats["item_dropped_count"]


@pytest.mark.skipif(not has_spare_core(), reason="there is no second core")
@pytest.mark.parametrize("described", [False, True])
def test_pages_are_classified_alike_in_a_process_and_after_its_end(mixed, described):
    words = {"food": "restaurant, soup, cheese", "weather": "rain, wind, snow"}
    asked = {"domain": "", "description": words} if described else {"aspect": ",".join(ASPECTS)}
    asked["L2Q_CONCURRENT_HARVESTS"] = 1  # what a classifier learns depends on the pages' order
    killer = {"support.plugins.ClassifierKiller": 200}

    on_the_spot = mixed(**asked, queries=1)
    apart = mixed(**asked, queries=FEWEST_CALLS)
    cut_off = mixed(**asked, queries=FEWEST_CALLS, ITEM_PIPELINES=killer)

    assert verdicts(on_the_spot) == verdicts(apart)
    assert sum(item["aspect"] == "food" for item in cut_off.items) >= 6
    assert ["process has ended" in crawl.log for crawl in (apart, cut_off)] == [False, True]


def test_another_process_knows_the_pages_that_a_classifier_has_learned_from(monkeypatch):
    """As it does after the replay of a saved harvest."""
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    classifier = DescribedClassifier({"food": "food"}, ENGLISH)
    check = RelevanceCheck(SimpleNamespace(classifier=classifier, aspects=["food"]), 0.5)

    def page(title):
        origin = Origin(f"http://zed.test/{len(title)}", own_site=True)
        return Document(f"{title} | Food Hall", (Paragraph("We open at nine."),), origin=origin)

    check.judge(page("Team"), ZED, {})
    process = RelevanceProcess(check)
    try:
        [(apart, _)] = process.judge([PageToClassify(page("Hours"), ZED, {})])
    finally:
        process.stop()

    assert apart == check.judge(page("Hours"), ZED, {})
    assert not apart["food"].relevant  # the word is only in the site's name


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="a process cannot be pinned here")
def test_a_process_that_is_pinned_to_one_core_has_no_spare_one():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    try:
        assert not has_spare_core()
    finally:
        os.sched_setaffinity(0, allowed)
