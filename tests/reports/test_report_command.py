import gzip
from base64 import b64decode, b64encode
from dataclasses import replace
from hashlib import sha256

import pytest
from lxml import html

from l2q_crawl.cli.main import main
from l2q_crawl.reports import page
from l2q_crawl.store.records import ItemRecord


@pytest.fixture
def report(store, tmp_path):
    def report():
        path = tmp_path / "report.html"
        assert main(["report", "--store", store.name, "-o", str(path)]) == 0
        return html.fromstring(path.read_bytes())

    return report


def texts(element, path):
    return [" ".join(found.text_content().split()) for found in element.xpath(path)]


def test_calls_their_cost_and_their_yield(report):
    document = report()

    assert texts(document, "//dd") == ["4", "3", "5", "2", "1", "1.00 and 1 call without a price"]
    # A shared reply is one call, and a copy earns its original.
    assert texts(document, "//svg//title") == [
        "Round 1: 2 pages from 4 calls",
        "Round 2: 1 page from 1 call",
    ]


def test_each_harvest_has_its_queries_pages_and_ending(report):
    ada, bo, cy, di = report().xpath("//details")

    cells = texts(ada, "(.//table)[1]//td")
    assert cells[:8] == ["1", "Ada", "why Ada", "3", "1.5", "1", "1", "paid"]
    assert texts(ada, ".//p")[1:] == [
        "Stopped: no query is worth a call",
        "Stopped: it made its 1 calls",
        "Pages left out: copy 1, irrelevant 1.",
    ]
    assert len(ada.xpath(".//li")) == 3
    assert "No relevant page." in texts(bo, ".//p")
    assert texts(cy, ".//td[8]") == ["paid, since refreshed", "paid"]
    assert texts(cy, ".//p[@class='undone']") == [
        "Incomplete: its run was interrupted, or is still under way",
        "Not started.",
    ]
    assert di.get("data-status") == "not started"


def test_an_aspects_yield_stands_apart_and_each_page_names_its_round(report, store):
    ada = report().xpath("//details")[0]

    yields = "(.//table)[{}]//td[position() = 6 or position() = 7]".format
    assert (texts(ada, yields(1)), texts(ada, yields(2))) == (["1", "1", "1", "0"], ["1", "1"])
    assert [page.split(" · ")[-2] for page in texts(ada, ".//li")] == [
        "round 2",
        "round 1",
        "round 1",
    ]

    food = store.read(ItemRecord, aspect="food")
    store.write([replace(item, aspect="weather") for item in food], remove=food)
    ada = report().xpath("//details")[0]

    assert (texts(ada, yields(1)), texts(ada, yields(2))) == (["0", "2", "0", "1"], ["2", "0"])
    assert "No relevant page." in texts(ada, ".//p")
    assert "round 2 of food" in texts(ada, ".//li")[0]


def test_a_runs_calls_and_cost_stand_when_an_entity_is_forgotten(report, store):
    first_run = "//div[contains(@class, 'runs')]//tr[last()]/td[position() > 1 and position() < 7]"
    assert main(["forget", "Ada", "--store", store.name]) == 0

    document = report()

    assert texts(document, first_run) == ["Reached its cap on calls", "4", "2", "1", "1.00"]
    assert texts(document, "//dd") == ["3", "0", "5", "2", "1", "1.00 and 1 call without a price"]


def test_text_stays_text_and_nothing_is_loaded(report):
    document = report()

    assert document.xpath("//@href") == ["https://pages.invalid/b", "https://pages.invalid/a"]
    assert not document.xpath("//@src | //@onerror | //link")
    assert "<img src=x" in texts(document, "//a")[1]
    assert "javascript:alert(1)" in texts(document, "//li")[2]
    (script,) = document.xpath("//script")
    policy = document.xpath("//meta[@http-equiv='Content-Security-Policy']/@content")[0]
    assert "default-src 'none'" in policy
    assert b64encode(sha256(script.text.encode()).digest()).decode() in policy


def test_a_large_store_packs_its_later_entities_and_loses_nothing(report, monkeypatch):
    plain = texts(report(), "//div[@class='entity']")
    monkeypatch.setattr(page, "PLAIN_BYTES", 1)

    document = report()

    packed = [gzip.decompress(b64decode(text)) for text in document.xpath("//@data-packed")]
    assert len(document.xpath("//summary")) == 4
    assert [texts(html.fromstring(text.decode()), ".")[0] for text in packed] == plain[1:]


def test_a_peers_bare_name_is_shown_as_calls_and_not_as_an_aspect(report, peer):
    document = report()

    assert "*" not in texts(document, "//h3 | //td")
    assert "6 1 of them for learning" in texts(document, "//dd")
    assert f"why {peer}" in texts(document, "//details[1]//td")
