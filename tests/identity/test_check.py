from dataclasses import replace

import pytest

from l2q_crawl.identity.check import Attribution, NamesakeCheck
from l2q_crawl.text.documents import Document, Link, Paragraph
from l2q_crawl.text.entities import Entity

OWN, UNDECIDED, NAMESAKE, STRANGER = Attribution


def page(title, *texts):
    """A text is a paragraph, or a heading and a paragraph."""
    return Document(
        title, tuple(Paragraph(t) if isinstance(t, str) else Paragraph(t[1], t[0]) for t in texts)
    )


def judged(entity, documents, *, final=True, one_site=False, listed=()):
    pages = {f"https://s{0 if one_site else n}.example/{n}": d for n, d in enumerate(documents)}
    check = NamesakeCheck(entity, listed)
    check.read(pages)
    verdicts = [check.judge(url) for url in pages]
    return [check.judge(url, final=True) for url in pages] if final else verdicts


def excerpt(name, document):
    check = NamesakeCheck(Entity(name))
    check.read({"https://a.example/": document})
    assert check.judge("https://a.example/") is OWN
    found = check.excerpt("https://a.example/")
    return found and [paragraph.text for paragraph in found.paragraphs]


@pytest.mark.parametrize("one_site", [True, False])
@pytest.mark.parametrize(
    ("context", "own", "other"),
    [
        ("Northfield", "of the Northfield Institute", "of the Southgate Institute"),
        ("Northfield Institute", "(Northfield Institute)", "(Southgate Institute)"),
        (
            "uiuc",
            "works at the University of Illinois at Urbana-Champaign and",
            "works at UCLA and",
        ),
        ("Northfield databases", "is a professor at Northfield and", "is a chemist at Fudan and"),
        ("Max Born Optics", "of Max Born Optics", "of Max Born Biology"),
    ],
)
def test_case_11_the_context_picks_one_of_two_people(context, own, other, one_site):
    pages = [page("Wei Wang", f"Wei Wang {post} won an award.") for post in (other, own, other)]
    entity = Entity("Wei Wang", context)
    assert judged(entity, pages, one_site=one_site, final=False) == [UNDECIDED, OWN, UNDECIDED]
    assert judged(entity, pages, one_site=one_site) == [NAMESAKE, OWN, NAMESAKE]


def test_a_page_that_states_nothing_goes_with_the_bearer_that_it_resembles():
    pages = [
        page("Wei Wang", "Wei Wang of Northfield University studies database indexes."),
        page("Wei Wang", "Wei Wang of Southgate University studies zebrafish embryos."),
        page("Wei Wang", "A medal for work on zebrafish embryos."),
        page("Wei Wang", "A medal for work on database indexes."),
        page("Wei Wang", "Office hours are on Monday."),
    ]
    assert judged(Entity("Wei Wang", "Northfield"), pages) == [OWN, NAMESAKE, NAMESAKE, OWN, OWN]


def test_a_former_post_is_no_namesake():
    pages = [
        page("", "Wei Wang of Northfield University came from Southgate."),
        page("", "Wei Wang of Southgate University won an award."),
    ]
    assert judged(Entity("Wei Wang", "Northfield"), pages, final=False) == [OWN, OWN]


def test_a_context_that_no_page_holds_loses_nothing():
    pages = [page("", "Wei Wang of Southgate University won."), page("Wei Wang", "A talk.")]
    assert judged(Entity("Wei Wang", "databases"), pages) == [OWN, OWN]


def test_without_context_the_dominant_bearer_is_followed():
    posts = ["Southgate", "Northfield", "Northfield"]
    pages = [page("", f"Wei Wang of {post} University won an award.") for post in posts]
    assert judged(Entity("Wei Wang"), pages) == [NAMESAKE, OWN, OWN]


def test_among_many_bearers_a_page_must_resemble_the_entitys():
    deeds = ["sells homes in Athens", "plays rugby for Widnes", "paints caves", "defends tenants"]
    deeds += [f"conducts the Tavwick Orchestra {day}" for day in ("today", "often", "abroad")]
    pages = [
        page("Al Roe", f"Al Roe: he {deed}.", " ".join(f"word{n}x{k}" for k in range(40)))
        for n, deed in enumerate(deeds)
    ]
    assert judged(Entity("Al Roe"), pages) == [NAMESAKE] * 4 + [OWN] * 3
    assert judged(Entity("Al Roe", "rugby"), pages) == [NAMESAKE, OWN] + [NAMESAKE] * 5


@pytest.mark.parametrize("context", ["", "Freetown"])
def test_unrelated_pages_of_one_entity_are_accepted_at_once(context):
    facts = ["is a cash economy", "has rain in May", "bans drones", "lacks roads", "has Freetown"]
    pages = [page("Sierra Leone", f"Sierra Leone {fact}.") for fact in facts]
    assert judged(Entity("Sierra Leone", context), pages, final=False) == [OWN] * 5


@pytest.mark.parametrize(
    ("entity", "own", "other"),
    [
        (Entity("Jane A. Smith"), page("Jane Ann Smith"), page("Jane B. Smith")),
        (Entity("Georgia (country)"), page("Georgia", "Wine."), page("Georgia (U.S. state)")),
        (Entity("Paris, Texas"), page("Paris", "A rodeo."), page("Paris, France - a guide")),
        (
            Entity("Acme Ltd", "Leeds"),
            page("", "Acme Limited is based in Leeds."),
            page("", "Acme Inc., based in Ohio, sells anvils."),
        ),
        (
            Entity("Jaguar", "cars"),
            page("Jaguar", "Jaguar is a maker of cars."),
            page("Jaguar", "Jaguar is a supercomputer."),
        ),
    ],
)
def test_a_page_that_contradicts_the_user_is_a_namesakes(entity, own, other):
    assert judged(entity, [other, own]) == [NAMESAKE, OWN]


def test_a_name_is_an_ordinary_word_only_if_its_own_pages_write_it_so():
    shell = [page("Shell", "Profits at Shell rose."), page("Shell scripts", "Open a shell.")]
    assert judged(Entity("Shell"), shell) == [OWN, STRANGER]
    aspirin = [page("Aspirin", "Take aspirin with food."), page("Pain", "Try aspirin.")]
    assert judged(Entity("Aspirin"), aspirin) == [OWN, OWN]


def test_a_family_name_alone_is_not_the_person():
    pages = [page("", "We thank Jane Smith."), page("", "We thank John Smith.")]
    assert judged(Entity("Smith, Jane"), pages) == [OWN, STRANGER]


def test_a_neighbours_page_that_mentions_the_name_is_a_strangers():
    pages = [
        page("Sudan", "It is hot."),
        page("Crime", "Theft is rare in Sudan."),
        page("Chad", "The east of Chad borders Sudan."),
        page("South Sudan", "It rains in South Sudan."),
        page("Egypt", "Avoid the border with Sudan."),
    ]
    verdicts = judged(Entity("Sudan"), pages, one_site=True, listed={"egypt"})
    assert verdicts == [OWN, OWN, STRANGER, STRANGER, STRANGER]


def test_a_page_that_was_withdrawn_is_forgotten():
    junk, own = (page("", f"Wei Wang of {post} University won.") for post in ("Ayr", "Ely"))
    check = NamesakeCheck(Entity("Wei Wang"))
    check.read({"junk": junk, "own": own})
    check.read({"own": own})
    assert check.judge("own") is OWN


def test_a_vouched_page_needs_no_name():
    check = NamesakeCheck(Entity("Kenya"))
    check.read({"a": page("", "It is hot."), "b": page("", "It is wet.")}, vouched={"a"})
    assert [check.judge("a"), check.judge("b")] == [OWN, STRANGER]


def test_of_a_list_only_the_entitys_entry_is_kept():
    rows = [
        "Al Roe won gold.",
        "Jane Smith won silver.",
        "She is 30.",
        "Bo Li won tin.",
        "He is 9.",
    ]
    assert excerpt("Jane Smith", page("Winners", *rows)) == rows[1:3]
    people = [(name, f"{name} teaches.") for name in ("Jane Smith", "Al Roe", "Bo Li")]
    assert excerpt("Jane Smith", page("Staff", *people)) == ["Jane Smith teaches."]
    countries = [("Chad", "Dry."), ("Kenya", "Mild."), ("Kenya", "Wet in May."), ("Mali", "Hot.")]
    assert excerpt("Kenya", page("Climates", *countries)) == ["Mild.", "Wet in May."]


def test_an_article_or_a_home_page_is_kept_whole():
    story = ["Jane Smith won.", "The jury agreed.", "She was glad.", "In May she gives a talk."]
    assert excerpt("Jane Smith", page("A prize", *story)) is None
    home = [("Welcome", "Hi."), ("Jane Smith", "I teach."), ("Awards", "Gold."), ("Talks", "Two.")]
    assert excerpt("Jane Smith", page("Home", *home)) is None


def test_of_an_article_that_quotes_many_only_the_persons_part_is_kept():
    story = [
        "The bridge will close in May.",
        '"It is unsafe," said Al Roe.',
        '"We will mend it," said Jane Smith.',
        "She has built nine.",
        "The town disagrees, Bo Li says.",
        '"It is ours."',
        "It was built in 1900.",
    ]
    assert excerpt("Jane Smith", page("A bridge", *story)) == story[2:4]


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("Lumo QuickSnap QS470", "Lumo QuickSnap QS460"),
        ("Lumo QuickSnap QS470", "Orvik Zoomer T14"),
        ("Pixel 8", "Pixel 7"),
    ],
)
def test_a_recommendation_on_another_products_page_is_not_about_this_one(name, other):
    pages = [
        page(f"Shop: {other}, black", f"The {other} is light.", ("Customers also bought", name)),
        page(f"{other} or {name}?", "Both are light."),
        page("Gifts for 2030", f"The {name} is light."),
    ]
    assert judged(Entity(name), pages) == [STRANGER, OWN, OWN]


def test_a_letter_after_a_code_makes_another_model_only_where_the_code_has_its_own_page():
    entity = Entity("Acme Snap ZX-TR50")
    plain, lettered = (
        page(f"Acme {code} camera", "It is light.") for code in ("ZX-TR50", "ZX-TR50K")
    )

    assert judged(entity, [lettered]) == [OWN]
    assert judged(entity, [lettered, plain]) == [STRANGER, OWN]


def bearers(*deeds):
    filler = (" ".join(f"word{n}x{k}" for k in range(40)) for n in range(len(deeds)))
    pages = (page("Al Roe", f"Al Roe: he {deed}.", next(filler)) for deed in deeds)
    return {f"https://s{n}.example/": document for n, document in enumerate(pages)}


FAMOUS = [f"conducts the Tavwick Orchestra {day}" for day in ("today", "often", "abroad", "well")]


def test_a_famous_namesake_does_not_flood_another_bearer():
    pages = bearers("plays rugby for Widnes Vikings", "left Widnes Vikings", "paints", *FAMOUS)
    entity = Entity("Al Roe", "rugby")
    assert judged(entity, pages.values(), final=False) == [OWN] * 2 + [UNDECIDED] * 5
    assert judged(entity, pages.values()) == [OWN] * 2 + [NAMESAKE] * 5


def test_a_link_from_or_to_the_entitys_page_is_evidence():
    pages = bearers("plays rugby", "paints", "sings", "swims", *FAMOUS)
    own, linked, linking, *_ = pages
    pages[own] = replace(pages[own], links=(Link("//www.s1.example/index.html"), Link("//[bad")))
    pages[linking] = replace(pages[linking], links=(Link(f"{own}#top"),))
    check = NamesakeCheck(Entity("Al Roe", "rugby"))
    check.read(pages)
    assert [url for url in pages if check.judge(url, final=True) is OWN] == [own, linked, linking]


@pytest.mark.parametrize("rivals", [[Entity("Al Roe", "Tavwick")], []])
def test_where_rows_compete_an_accepted_page_is_evidence_in_its_turn(rivals):
    pages = bearers(
        "plays rugby for Widnes Vikings",
        "left Widnes Vikings to run Orla Quay Stores",
        *FAMOUS,
        "sold Orla Quay Stores",
    )
    own, alike, *_, later = pages
    check = NamesakeCheck(Entity("Al Roe", "rugby"), rivals=rivals)
    check.read({url: document for url, document in pages.items() if url != later})
    assert [check.judge(own), check.judge(alike, final=True)] == [OWN, OWN]
    check.read(pages)
    assert check.judge(later, final=True) is (OWN if rivals else NAMESAKE)


def test_the_only_page_with_the_context_is_accepted_though_that_is_far_from_the_name():
    pages = bearers("sings", *FAMOUS)
    own = next(iter(pages))
    far = Paragraph("The band is called Grey Herons.")
    pages[own] = replace(pages[own], paragraphs=(*pages[own].paragraphs, far))
    assert judged(Entity("Al Roe", "Grey Herons"), pages.values()) == [OWN] + [NAMESAKE] * 4
