"""Field extraction, on invented people."""

import pytest

from l2q_crawl.profiles.aggregation import merged
from l2q_crawl.profiles.asking import asked
from l2q_crawl.profiles.question_sets import ready_set
from l2q_crawl.profiles.snapshot import snapshot_of
from l2q_crawl.text.documents import Document, Paragraph
from l2q_crawl.text.entities import Entity

ENTITY = Entity("Mira Voss")
URL = "https://pages.example/1"


def found(*texts, title="Mira Voss's home page", heading="", kind="person", entity=ENTITY):
    document = Document(title, tuple(Paragraph(text, heading) for text in texts))
    mentions = asked(ready_set(kind), entity, {URL: document})
    assert all(m.url == URL and m.quote in "\n".join(texts) for m in mentions)
    return merged(mentions)


def facts(*texts, **page):
    return [(fact.aspect, fact.value) for fact in found(*texts, **page)]


@pytest.mark.parametrize(
    ("text", "aspect", "values"),
    [
        (
            "PhD in Physics, Elm University, 2011-15",
            "education",
            ["PhD in Physics, Elm University, 2011 to 2015"],
        ),
        (
            "I received my BSc from Oak College in 2001 and my MSc in Logic from Elm University.",
            "education",
            ["BSc, Oak College, 2001", "MSc in Logic, Elm University"],
        ),
        (
            "Data Scientist, Acme, Oslo (Jan 2014 – now)",
            "employment",
            ["Data Scientist, Acme, 2014-01 to present"],
        ),
        ("Dr. Voss is a lecturer at Elm University.", "employment", ["lecturer, Elm University"]),
        (
            "Professor, Department of Physics, Elm University, Ames",
            "employment",
            ["Professor, Elm University"],
        ),
        ("I won the Quill Prize in 2019.", "award", ["Quill Prize, 2019"]),
        ("I am a Fellow of the Glass Society.", "award", ["Fellow of the Glass Society"]),
        ("ABC 2015 Travel Award", "award", ["Travel Award, 2015"]),
        ("I teach PHY 101: Introduction to Optics.", "course", ["PHY 101: Introduction to Optics"]),
        (
            'M. Voss, J. Roe. "Light in narrow places." Journal of Glass, 2020.',
            "publication",
            ["Light in narrow places, Journal of Glass, 2020"],
        ),
        (
            "Mira Voss. A short history of lenses. Elm Press, 2018.",
            "book",
            ["A short history of lenses, Elm Press, 2018"],
        ),
        ("voss [at] elm [dot] example", "contact", ["voss@elm.example"]),
        ("Phone: (202) 555-0101 Fax: (202) 555-0102", "contact", ["(202) 555-0101"]),
        ("Office: 12 Glass Hall", "contact", ["12 Glass Hall"]),
        ("I was born on 3 May 1980 in Oslo.", "birthday", ["1980-05-03"]),
        ("Nationality: Norwegian", "nationality", ["Norwegian"]),
    ],
)
def test_a_stated_fact_is_found_without_headings(text, aspect, values):
    assert sorted(facts(text)) == [(aspect, value) for value in values]


@pytest.mark.parametrize(
    "text",
    [
        "Jon Roe, PhD, Elm University, 2019",
        "Jon Roe, Research Intern, Acme, 2019",
        "Jon Roe is a professor at Elm University. He won the Quill Prize.",
        "My student Jon Roe won the Quill Prize in 2019.",
        "I work with Professor Roe at Elm University.",
        "Secretary: desk@elm.example, phone (202) 555-0101",
        "Jon Roe (roe@elm.example)",
        'J. Roe. "Light in narrow places." Journal of Glass, 2020.',
        "I was born in Norway.",
        '"I agree," said Jon Roe, an Elm University professor.',
        "Houses in Dunmore, Bishop, Tavwick",
        "",
    ],
)
def test_what_is_said_of_others_or_not_at_all_is_left(text):
    assert facts(text) == []


def test_another_persons_page_gives_only_what_it_says_of_the_entity():
    texts = "I am a lecturer at Oak College.", "Mira Voss is a professor at Elm University."
    assert facts(*texts, title="Jon Roe's Home Page") == [
        ("employment", "professor, Elm University")
    ]


def test_a_list_of_students_is_not_the_entitys_education():
    assert facts("PhD, Elm University, 2019", heading="Former students") == []


def test_a_post_joins_the_affiliation_below_it():
    posts = facts("Associate Professor", "Department of Physics", "Elm University")
    assert posts == [("employment", "Associate Professor, Elm University")]


def test_each_entry_of_a_list_keeps_its_own_parts():
    lines = "2001", "BSc in Logic", "Oak College", "2005", "PhD", "Elm University"
    assert sorted((fact.parts for fact in found(*lines, heading="Education")), key=len) == [
        {"degree": "PhD", "institution": "Elm University", "date": "2005"},
        {"degree": "BSc", "field": "Logic", "institution": "Oak College", "date": "2001"},
    ]


def test_the_snapshot_has_the_current_post_and_no_former_one():
    former = "I was a lecturer at Oak College.", "Researcher, Ash Institute, 2001-2004"
    person = ready_set("person")
    assert len(found(*former)) == 2 and not list(snapshot_of(found(*former), person))
    posts = found(*former, "I am a professor at Elm University.")
    assert [fact.value for fact in snapshot_of(posts, person)] == ["professor, Elm University"]


def test_an_award_appears_once_however_it_is_spelled():
    texts = "I won the Quill Prize in 2019.", "My QUILL PRIZE was a joy.", "I hold the Quill prize."
    assert facts(*texts) == [("award", "Quill Prize, 2019")]


@pytest.mark.parametrize(
    "citation",
    [
        "Jon van Roe, Al Li and Mira Voss. Light in Narrow Places. In Proc. of GLASS, 2011",
        "Voss, M., Roe, J. K., & Li, A. (2011). Light in Narrow Places. Glass Letters, 3.",
        "Light in Narrow Places. Jon Roe, Mira Voss. GLASS 2011",
        "Jon K. Roe and Mira A. Voss, Light in Narrow Places, Glass Letters, 2011, 1850-1862",
    ],
)
def test_a_publication_has_its_own_title(citation):
    (fact,) = found(citation)
    assert fact.aspect == "publication"
    assert (fact.parts["title"], fact.parts["date"]) == ("Light in Narrow Places", "2011")


@pytest.mark.parametrize(
    ("kind", "name", "texts", "expected"),
    [
        (
            "place",
            "Zembla",
            [
                "Phones: per 100 inhabitants: 15",
                "Population: total: 1,204,000; male: 600,000",
                "Capital: name: Onhava; time zone: UTC+3",
                "Executive: chief of state: President Jon Roe; cabinet: none",
            ],
            {"population": "1,204,000", "capital": "Onhava", "head of state": "President Jon Roe"},
        ),
        (
            "organisation",
            "Acme Tools",
            [
                "Acme Tools was founded in 1950.",
                "Phone: (202) 555-0101",
                "Jon Roe, CEO of Bolt Inc",
            ],
            {"founded": "1950", "contact": "(202) 555-0101"},
        ),
        (
            "product",
            "Lux K20",
            ["Price: $19.99", "Screen size: 3 inches", "Weight: 120 g"],
            {"price": "$19.99", "weight": "120 g"},
        ),
    ],
)
def test_other_kinds_have_their_own_fields(kind, name, texts, expected):
    assert dict(facts(*texts, title=name, kind=kind, entity=Entity(name))) == expected
