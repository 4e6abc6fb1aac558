"""Extractors that share a cache read a page once, and answer as they do without it."""

from dataclasses import replace

import pytest

from l2q_crawl.answers import extractor as module
from l2q_crawl.answers.extractor import Extractor
from l2q_crawl.answers.mention_cache import MentionCache
from l2q_crawl.answers.mentions import ReadPage
from l2q_crawl.answers.questions import Question, Row
from l2q_crawl.text.documents import Cell, Origin
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.html import read_html

URL, WEIGHT = "https://shop.test/p", Question("weight")
PAGE = read_html("<title>Bikes</title><p>Holm Tourer, also sold as Fell.</p><p>Weight: 9.5 kg</p>")
ROW = Row(Entity("Holm Tourer"), {URL: PAGE})


def with_page(**changes):
    return replace(ROW, pages={URL: replace(PAGE, **changes)})


def found(row, question=WEIGHT, cache=None):
    mentions = Extractor([question], cache=cache).mentions(row.entity, row.pages)["weight"]
    return [(m.value, m.url, m.quote, m.evidence, m.features, m.odds) for m in mentions]


@pytest.mark.parametrize(("cache", "readings"), [(MentionCache(), 1), (MentionCache(4096), 2)])
def test_a_page_is_read_again_only_if_the_cache_had_no_room(monkeypatch, cache, readings):
    expected, read = found(ROW), []
    monkeypatch.setattr(module, "ReadPage", lambda *page: read.append(page) or ReadPage(*page))
    assert found(ROW, cache=cache) == found(ROW, cache=cache) == expected != []
    assert len(read) == readings


@pytest.mark.parametrize(
    ("row", "question"),
    [
        (ROW, Question("weight", unit="g")),
        (replace(ROW, entity=Entity("Tarn Racer")), WEIGHT),
        (replace(ROW, entity=Entity("Holm Tourer", website="shop.test")), WEIGHT),
        (replace(ROW, pages={"https://other.test/p": PAGE}), WEIGHT),
        (with_page(title="Holm Tourer"), WEIGHT),
        (with_page(origin=Origin(URL, own_site=True)), WEIGHT),
        (with_page(metadata=(Cell("11 kg", column="weight"),)), WEIGHT),
        (with_page(paragraphs=tuple(replace(p, main=False) for p in PAGE.paragraphs)), WEIGHT),
    ],
)
def test_another_question_entity_or_page_gets_its_own_mentions(row, question):
    first = found(ROW, cache=(cache := MentionCache()))
    assert found(row, question, cache) == found(row, question) != first
