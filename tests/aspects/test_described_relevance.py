"""The relevance model of harvests without an artifact."""

import random
from dataclasses import replace

import pytest

from l2q_crawl.aspects import associations, sites
from l2q_crawl.aspects.described import DescribedClassifier
from l2q_crawl.aspects.verdicts import LearningClassifier
from l2q_crawl.text.documents import ONLY_LINKS, Document, Link, Origin, Paragraph
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.html import read_html
from l2q_crawl.text.language import ENGLISH, Language

ASPECTS = {
    "food": "food, dishes, restaurant, wine list",
    "rooms": "rooms, suites, accommodation",
    "history": "history, about us",
}
INN = Entity("Zedwick Inn")
SITE = "https://inn.example/"
PLAIN = "Everything here is looked after by one family, who are glad to answer any question."
OTHER = "Visitors usually arrive along the coast road, which passes three small fishing villages."


@pytest.fixture
def model():
    return DescribedClassifier(ASPECTS, ENGLISH)


def page(body=f"<p>{PLAIN}", title="Zedwick Inn", path="p.html", **origin):
    document = read_html(f"<title>{title}</title>{body}")
    return replace(document, origin=Origin(SITE + path, own_site=True, **origin))


def bare(*texts):
    return Document("", tuple(map(Paragraph, texts)))


def found(model, document, entity=INN):
    """The relevant paragraphs by aspect. The model learns from the page, as in a run."""
    verdicts = model.judge(document, entity)
    model.learn(document, entity)
    return {a: [p.text for p in v.paragraphs] for a, v in verdicts.items() if v.relevant}


@pytest.mark.parametrize(
    "document",
    [
        page(title="Our suites | Zedwick Inn"),
        page(path="rooms.html"),
        page(path="guestRooms/index.html"),
        page(path="allsuites.html"),
        page(path="rooms/seven.html"),
        page(path="?page=rooms"),
        page(link_text="Accommodation"),
        page(f"<h1>Rooms</h1><p>{PLAIN}"),
    ],
)
def test_any_label_of_a_page_makes_all_of_it_relevant(model, document):
    document = replace(document, paragraphs=(*document.paragraphs, Paragraph("Suites: 4")))
    assert found(model, document) == {"rooms": [PLAIN, "Suites: 4"]}


@pytest.mark.parametrize(
    "document",
    [
        page(),
        page(f"<p>Home | Rooms | Food</p><h2>Arriving</h2><p>{OTHER}"),
        page(f"<h2>Arriving</h2><p>{OTHER} Ask at the restaurant for the key. {PLAIN}"),
        page(title="Why seven painters left their rooms for the northern coast last winter"),
        page(title="Price list"),
        page(title="Rooms and food", path=""),
        Document("", ()),
        Document("Rooms", (Paragraph(ONLY_LINKS.format(3)),)),
    ],
)
def test_menus_passing_mentions_and_a_sites_name_make_nothing_relevant(model, document):
    assert not found(model, document).keys() - {"history"}


@pytest.mark.parametrize("tag", ["h2", "p"])
def test_a_heading_gives_its_whole_section_and_no_more_even_without_markup(model, tag):
    body = f"<{tag}>Arriving</{tag}><p>{OTHER}<{tag}>Food</{tag}><p>{PLAIN}<p>Soup, 4.50"
    texts = found(model, page(f"{body}<{tag}>Parking</{tag}><p>{OTHER}"))["food"]
    assert [text for text in texts if text != "Food"] == [PLAIN, "Soup, 4.50"]


def test_a_heading_holds_for_the_headings_under_it(model):
    body = f"<h2>Arriving</h2><p>{OTHER}<h2>Food</h2><h3>Noon</h3><p>Soups<p>{PLAIN}"
    body += f"<h2>Parking</h2><p>{OTHER}"
    assert found(model, page(body)) == {"food": ["Food", "Soups", PLAIN]}


def test_a_field_is_relevant_without_its_neighbours(model):
    assert found(model, page(f"<p>{OTHER}<p>Rooms: 12<p>{PLAIN}")) == {"rooms": ["Rooms: 12"]}


def test_a_home_page_opens_with_what_the_entity_is_about(model):
    body = f"<p>{PLAIN * 4}<h2>Arriving</h2><p>{OTHER}"
    assert found(model, page(body, path="~zed/index.html")) == {"history": [PLAIN * 4]}


@pytest.mark.parametrize(("in_menu", "aspects"), [(False, {"rooms"}), (True, set())])
def test_a_page_takes_after_the_page_in_whose_text_its_link_stands(model, in_menu, aspects):
    link = Link("seven.html", "Seven", "Rooms", in_menu)
    found(model, replace(page(f"<p>{OTHER}", path="rooms.html"), links=(link,)))
    seven = page(path=link.href, link_text=link.text, link_heading=link.heading)
    assert found(model, seven).keys() == aspects


@pytest.mark.parametrize(("site", "aspects"), [("Zedwick Inn", set()), ("Coast News", {"food"})])
def test_a_search_result_on_the_entitys_own_site_is_held_to_its_structure(model, site, aspects):
    body = f"<nav><a href=/food>Food</a></nav><p>The restaurant has reopened. {OTHER}"
    result = replace(page(body, f"Spring | {site}"), origin=Origin(SITE + "spring"))
    assert found(model, result).keys() == aspects


def test_us_in_about_us_is_no_word_of_the_description(model):
    assert found(model, page(title="About us")).keys() == {"history"}
    assert not found(model, page(title="Contact us", path="c"))


def test_what_every_title_of_a_site_says_counts_once(model):
    def sister(path, text):
        return page(f"<p>{text}", "Zedwick Inn | Fine rooms", path)

    assert found(model, sister("a.html", PLAIN)).keys() == {"rooms"}
    assert found(model, sister("b.html", OTHER)) == {}
    assert found(model, sister("a.html", PLAIN)).keys() == {"rooms"}


def taught(model, entities):
    for number, entity in enumerate(entities):
        for step, title, text in [
            ("a", "Food", "Grilled trout, lamb stew and baked apples with cream"),
            ("b", "Arriving", OTHER),
            ("c", "Staff", PLAIN),
        ]:
            found(model, page(f"<p>{text} {number}{step}", title, f"{number}{step}"), entity)
    return model


def test_other_entities_headings_teach_an_aspects_words_to_all_copies(model):
    dinner = bare("Lamb stew, grilled trout and baked apples")
    assert isinstance(model, LearningClassifier)
    assert not model.judge(dinner, INN)["food"].relevant

    taught(model.weighing(0.6), [Entity(f"Inn{n}") for n in range(8)])

    assert found(model, dinner).keys() == {"food"}
    assert not found(model, bare(OTHER))


def test_one_entity_alone_teaches_no_words(model):
    dinner = bare("Lamb stew, grilled trout and baked apples")
    before = model.judge(dinner, INN)
    assert taught(model, [Entity("Ash Inn")] * 8).judge(dinner, INN) == before


def test_a_label_is_learned_from_what_stands_under_it_on_other_sites(model):
    kitchen = page(f"<p>{OTHER}", "Kitchen")
    before = model.judge(kitchen, INN)["food"].relevance
    for entity in (Entity(f"Inn{n}") for n in range(30)):
        found(model, page("<h2>Cook</h2><p>Al<h2>Dishes</h2><p>Soup", "Kitchen", "k"), entity)
        for name in ("Staff", "Parking", "Prices", "Events"):
            found(model, page(f"<p>{name} 1", name, name), entity)
    assert before < 0.5 < model.judge(kitchen, INN)["food"].relevance


def test_a_higher_precision_keeps_some_of_the_same_paragraphs(model):
    chance, words = random.Random(1), f"{PLAIN} {OTHER} food rooms suites".split()
    counts = dict.fromkeys([0.2, 0.5, 0.9], 0)
    for number in range(60):
        document = bare(*(" ".join(chance.choices(words, k=12)) for _ in range(3)))
        kept = [set(model.weighing(p).judge(document, INN)["food"].paragraphs) for p in counts]
        model.learn(document, Entity(f"Inn{number}"))
        assert kept[0] >= kept[1] >= kept[2]
        for precision, paragraphs in zip(counts, kept, strict=True):
            assert all(precision <= p.relevance <= 1 for p in paragraphs)
            counts[precision] += len(paragraphs)
    assert counts[0.2] > counts[0.5] > counts[0.9] > 0


@pytest.mark.parametrize(
    ("code", "description", "heading", "other", "text"),
    [
        ("de", "Speisen, Getränke", "Unsere Speise", "Anreise", "Forelle mit Kartoffeln"),
        ("ru", "блюда, напитки", "Наши блюда", "Проезд", "Форель и картофель"),
        ("ja", "料理、飲み物", "本日の料理", "交通", "焼き魚と野菜"),
    ],
)
def test_headings_are_read_in_any_language(code, description, heading, other, text):
    model = DescribedClassifier({"food": description}, Language(code))
    document = Document("", (Paragraph("1 km", other), Paragraph(text, heading)))
    assert found(model, document) == {"food": [text]}


def test_memory_is_bounded(model, monkeypatch):
    monkeypatch.setattr(associations, "MOST_FEATURES", 100)
    monkeypatch.setattr(sites, "MOST_ENTITIES", 5)
    chance = random.Random(1)
    for number in range(200):
        word = "".join(chance.choices("bcdfgklm", k=8))
        found(model, page(f"<p>{word} food", word), Entity(f"Inn{number}"))
    assert max(len(model._features), len(model._names)) <= 100
    assert len(model._sites._memories) == 5


def test_on_a_long_page_of_another_site_the_passage_with_the_name_counts(model):
    def article(subject):
        return bare(
            *[PLAIN, OTHER] * 130, f"{subject} has a restaurant and a wine list.", *[PLAIN] * 30
        )

    assert found(model, article("The mayor")) == {}
    assert found(model, article("Zedwick Inn")) == {
        "food": ["Zedwick Inn has a restaurant and a wine list."]
    }


@pytest.mark.parametrize(
    ("opening", "introduces"),
    [
        ("Zedwick Inn is a house by the sea", True),
        ("Zedwick Inn (built 1820) stands by the sea", True),
        ("We passed Zedwick Inn at Port Ansel", True),
        ("We passed Zedwick Inn at noon", False),
        ("We passed an inn at Port Ansel", False),
    ],
)
def test_one_described_word_suffices_where_the_entity_is_introduced(model, opening, introduces):
    entity = Entity("Zedwick Inn", "Port Ansel")
    document = bare(f"{opening}. {PLAIN} {OTHER} {PLAIN} {OTHER} It has suites.")
    assert list(found(model, document, entity)) == ["rooms"] * introduces
