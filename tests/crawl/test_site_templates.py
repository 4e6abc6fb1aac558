"""What a site repeats around its pages is judged once for each entity, and stays in the store."""

import pytest
from support.web import Answer, listing

from l2q_crawl import QueryEngine
from l2q_crawl.store.records import PageRecord
from l2q_crawl.text.html import read_html

FOOD = "food, dishes, restaurant"
BANNER = "Our restaurant serves food all day, with dishes to take away. Ring 555 0100 for food."
TEXTS = {
    "parking": "Cars may be left behind the barn, and the gate is locked at midnight.",
    "dogs": "Dogs are welcome in the garden, provided that they are kept on a lead.",
    "kitchen": "The food is local, and the dishes in the restaurant change with the season.",
}


def markup(name, text):
    return f"<html lang=en><title>{name}</title><p><a href=/>{name}</a>: {text}<p>{BANNER}"


def add(web, name, path, text):
    return web.add(path, Answer(200, markup(name, text).encode(), {"Content-Type": "text/html"}))


def delivered(crawl):
    return {
        item["url"].rpartition("/")[2]: [p["text"].split(": ")[-1] for p in item["paragraphs"]]
        for item in crawl.items
    }


@pytest.fixture
def described(harvest):
    return lambda **values: harvest(
        domain="", aspect="food", description=FOOD, L2Q_MAX_LINKS=0, **values
    )


def test_a_banner_counts_on_the_first_home_and_contact_pages(described, web, store):
    urls = [add(web, "Zedwick Inn", f"/{path}", text) for path, text in TEXTS.items()]
    urls.append(add(web, "Zedwick Inn", "/", "Welcome to a small house by the sea."))
    urls.append(add(web, "Zedwick Inn", "/contact", "We are always glad to hear from our guests."))
    web.search = lambda query, page: listing(urls)

    first = delivered(described(entity="Zedwick Inn"))

    assert first.keys() == {"parking", "kitchen", "", "contact"}
    assert all(BANNER in first[path] for path in ("parking", "", "contact"))
    assert first["kitchen"] == [TEXTS["kitchen"]]
    assert [page.item["paragraphs"][-1]["text"] for page in store.read(PageRecord)] == [BANNER] * 5
    assert delivered(described(entity="Zedwick Inn")) == first


def test_a_rerun_leaves_out_the_same_text_though_the_order_has_changed(described, web):
    urls = [add(web, "Zedwick Inn", f"/{path}", text) for path, text in TEXTS.items()]
    web.search = lambda query, page: listing(urls)
    first = delivered(described(entity="Zedwick Inn"))

    urls.reverse()
    again = delivered(described(entity="Zedwick Inn", L2Q_MAX_AGE=0))

    assert again == first and first.keys() == {"parking", "kitchen"}


def test_text_that_a_site_repeats_for_each_entity_counts_for_each(described, web, names):
    inns = ["Zedwick", "Yarrowby", "Quillmoor"]
    urls = {inn: add(web, inn, f"/{inn}", TEXTS["dogs"].replace("garden", inn)) for inn in inns}
    web.search = lambda query, page: listing([urls[inn] for inn in inns if inn in query])

    found = delivered(described(entities=names(inns)))

    assert [inn for inn in inns if BANNER in found[inn]] == inns


def test_the_engine_judges_alike_and_returns_whole_pages():
    harvest = QueryEngine(description={"food": FOOD}).start("Zedwick Inn", "food")
    harvest.next_query()

    pages = harvest.report(
        {f"https://inn.example/{p}": read_html(markup("Zedwick Inn", t)) for p, t in TEXTS.items()}
    )

    assert [page.relevant for page in pages] == [True, False, True]
    assert [page.document.paragraphs[-1].text for page in pages] == [BANNER] * 3
