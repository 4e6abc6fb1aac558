"""The extractor on small invented pages."""

import json
import random

import pytest

from l2q_crawl.answers.cells import cell_of
from l2q_crawl.answers.extractor import Extractor
from l2q_crawl.answers.questions import Question, Row
from l2q_crawl.errors import ConfigError
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.html import read_html


def row_of(name, *bodies, title=None, given=None):
    head = f"<title>{name if title is None else title}</title>"
    pages = {f"https://site{n}.test/p": read_html(head + body) for n, body in enumerate(bodies)}
    return Row(Entity(name), pages, given or {})


def cell(question, *bodies, name="Orla Venn", title=None):
    question = question if isinstance(question, Question) else Question(question)
    answers = Extractor([question]).answers(row_of(name, *bodies, title=title))
    return cell_of(answers[question.name])


CAREER = """<p>I am an associate professor at the University of Dunmore. Previously, I was a
lecturer at Kestrel College. I received my Ph.D. from Tarn University in 2014, advised by Prof. Ivo
Brandt, and my B.Sc. from the Holm Institute of Technology in 2008.</p>"""
CONTACT = """<p>14 Mill Lane, Suite 2<br>Dover, DE 19901<br>T (302) 555-0141 | F (302) 555-0142<br>
Write to hello [at] orla [dot] test</p>"""
SPECS = """<table><tr><th>Weight limit</th><td>120 kg</td></tr><tr><th>Weight</th><td>9.5 kg</td>
</tr><tr><th>Colour</th><td>Moss green</td></tr><tr><th>Foldable</th><td>No</td></tr></table>
<p>List price: $499.00</p><p>Price: $449.00 + $20.00 shipping</p>
<p>It has 21 gears and a bell.</p>"""


@pytest.mark.parametrize(
    ("question", "body", "value"),
    [
        ("What is her current job title?", CAREER, "associate professor"),
        ("Where does she work now?", CAREER, "University of Dunmore"),
        ("Where did she get her doctorate?", CAREER, "Tarn University"),
        ("phd year", CAREER, "2014"),
        ("In which year did she get a bachelor's degree?", CAREER, "2008"),
        ("Who supervised her?", CAREER, "Ivo Brandt"),
        ("advisor", "<p>My advisor at Tarn was Ivo Brandt.</p>", "Ivo Brandt"),
        ("telephone", CONTACT, "(302) 555-0141"),
        ("fax", CONTACT, "(302) 555-0142"),
        ("e-mail", CONTACT, "hello@orla.test"),
        ("street", CONTACT, "14 Mill Lane, Suite 2"),
        ("ZIP code", CONTACT, "19901"),
        ("city", CONTACT, "Dover"),
        ("address", CONTACT, "14 Mill Lane, Suite 2, Dover, DE 19901"),
        ("weight", SPECS, "9.5 kg"),
        ("weight (g)", SPECS, "9500"),
        ("weight\uff08g\uff09", SPECS, "9500"),
        ("colour", SPECS, "Moss green"),
        ("price", SPECS, "$449.00"),
        ("How many gears does it have?", SPECS, "21"),
        ("Is it foldable?", SPECS, "no"),
        ("Does it have a bell?", SPECS, "yes"),
        (Question("colour", choices=("Red", "Green")), SPECS, "Green"),
        ("When was she born?", "<p>Orla Venn (3 May 1901 – 2 June 1980) wrote.</p>", "1901-05-03"),
        ("When did she die?", "<p>Orla Venn (3 May 1901 – 2 June 1980) wrote.</p>", "1980-06-02"),
        ("birthplace", "<p>She was born in Bangor, Wales, in 1901.</p>", "Bangor, Wales"),
        ("revenue", "<p>Its revenue was €2.5 million last year.</p>", "€2.5 million"),
        ("height (cm)", "<dl><dt>Height<dd>6' 2\"</dl>", "188"),
        ("cuisine", "<div>Cuisine</div><div>Basque</div><div>Seats</div><div>40</div>", "Basque"),
        ("website", "<p>Web: www.orla.test/home.</p>", "www.orla.test/home"),
        ("employer", "<p>Employer</p><p>Velotrix</p>", "Velotrix"),
        ("Where did she study?", "<p>She ended her studies at Tarn College.</p>", "Tarn College"),
        ("Where did she study?", "<p>Studies at Tarn College</p>", "Tarn College"),
        ("Where did she study?", "<p>She is a Proud Graduate of Tarn Tech.</p>", "Tarn Tech"),
        ("award", "<p>She won the Baker Of The Year Award.</p>", "Baker Of The Year Award"),
        (
            "Which awards has she won?",
            "<p>She won the Alder Prize in 1950. She received the Brook Medal in 1961.</p>",
            "Alder Prize; Brook Medal",
        ),
    ],
)
def test_a_question_is_answered_from_its_wording_alone(question, body, value):
    found = cell(question, body)
    assert found.value == value
    assert all(source.quote in read_html(body).text for source in found.sources)


@pytest.mark.parametrize(
    ("question", "body"),
    [
        ("fax", "<p>Phone: (302) 555-0141</p>"),
        ("When was she born?", "<p>Orla Venn paints. Her husband was born on 3 May 1901.</p>"),
        ("When was she born?", "<p>Mila Venn was born on 3 May 1901.</p>"),
        ("award", "<p>She was nominated for the Alder Prize.</p>"),
        ("Which school did she attend?", "<p>She is a lecturer at Tarn University.</p>"),
        ("phd year", "<h2>Students</h2><p>Ivo Brandt, Ph.D. 2019</p>"),
        ("What is her current job title?", "<p>She was a lecturer at Kestrel College.</p>"),
        ("phone", "<p>Shelf mark 823.912 2004, ISBN 978-0-306-40615-7</p>"),
        ("employer", "<p>Work samples</p><p>Gallery</p>"),
        ("Where did she get her doctorate?", "<p>Doctoral seminar</p><p>Slides</p>"),
        ("Which award did she win?", "<p>Winner: Tarn University</p>"),
        (
            "Where did she study?",
            "<p>She runs the Centre for Polar Studies at Tarn University.</p>",
        ),
    ],
)
def test_a_cell_stays_blank_rather_than_take_anothers_value(question, body):
    assert cell(question, body).value is None


def test_another_models_price_is_not_taken():
    body = "<p>Velo TX200 price: $300.00</p>"
    assert cell("price", body, name="Velo TX100").value is None
    assert cell("price", body, name="Velo TX200").value == "$300.00"


def test_a_value_far_from_the_name_on_anothers_page_is_not_taken():
    body = "<p>Orla Venn came too.</p>" + "<p>The rain went on all day long.</p>" * 30
    body += "<p>Call (302) 555-0141</p>"
    assert cell("phone", body, title="Village news").value is None
    assert cell("phone", body).value == "(302) 555-0141"


def test_sites_that_agree_add_up_but_copies_do_not():
    said = "<p>The firm, which makes sails for small boats, started in 1988.</p>"
    alone, copied = cell("founded", said), cell("founded", said, said)
    agreed = cell("founded", said, "<p>Sailmakers since 1988.</p>")
    assert alone.confidence == copied.confidence < agreed.confidence


def test_spellings_are_joined_and_disagreement_is_shown():
    pages = "<p>Born: 1901</p>", "<p>Born: May 3, 1901</p>", "<p>Born: 4 June 1899</p>"
    found = cell("born", *pages)
    assert (found.value, len(found.sources)) == ("1901-05-03", 2)
    assert [other.value for other in found.alternatives] == ["1899-06-04"]
    assert found.confidence < cell("born", *pages[:2]).confidence


@pytest.mark.parametrize(
    ("examples", "kind"),
    [
        (["1999", "2004"], "year"),
        (["2020-03-01", "1999-12-31"], "date"),
        (["$12.50", "€4"], "money"),
        (["+44 20 7946 0958", "(302) 555-0141"], "phone"),
        (["3.5 kg", "12 kg"], "number"),
        (["yes", "No"], "yes/no"),
        (["Ivo Brandt", "Mila Roth"], "person"),
        (["Tarn University", "Kestrel College"], "school"),
        (["Acme Ltd", "Brook Bank"], "organisation"),
        (["Bangor, Wales", "Dover, Delaware"], "place"),
        (["thriller", "science fiction"], "text"),
    ],
)
def test_examples_tell_the_type(examples, kind):
    extractor = Extractor([Question("x1")], [{"x1": example} for example in examples])
    assert extractor.columns["x1"].question.type == kind


def test_an_unknown_type_is_an_error():
    with pytest.raises(ConfigError, match="did you mean 'phone'"):
        Question("x", type="fone")


def shop(layout, count):
    """Rows whose pages never say the column's heading, with the right value of each."""
    chance = random.Random(1)
    for number in range(count):
        codes = [f"{chance.choice('ABCD')}K-{chance.randrange(100, 999)}" for _ in range(3)]
        filler = "".join(f"<p>Regal {chance.choice('NOPQ')}{n}0 leer</p>" for n in range(30))
        yield row_of(f"Lampe {'ABCDEFGHIJKL'[number]}ora", layout.format(filler, *codes)), codes[1]


@pytest.mark.parametrize(
    "layout",
    [
        "{}<p>Lager: {}</p><p>Bestellzeichen: {}</p><p>Charge: {}</p>",
        "{}<p>Aus Lager {} liefern wir unter {} bis morgen die Charge {} aus.</p>",
    ],
)
def test_examples_teach_where_answers_stand_and_that_can_be_saved(layout):
    rows = list(shop(layout, 12))
    examples = [Row(row.entity, row.pages, {"ref": value}) for row, value in rows[:6]]
    extractor = Extractor([Question("ref")], [row.given for row in examples])

    def right(extractor):
        return sum(cell_of(extractor.answers(row)["ref"]).value == v for row, v in rows[6:])

    assert right(extractor) == 0
    extractor.fit([*examples, *(row for row, _ in rows[6:])])
    assert right(extractor) == 6
    saved = json.dumps(extractor.as_json())
    assert right(Extractor.from_json(json.loads(saved))) == 6
    assert not any(value in saved for _, value in rows)


def test_rows_where_sites_agree_teach_without_examples():
    def row(number, *, confirmed):
        year = 1900 + number
        first = f"<p>Founded: {year - 50} as a guild</p><p>Founded: {year} as a firm</p>"
        others = [f"<p>It was founded in {year}.</p>", f"<p>Established {year}</p>"]
        return row_of(f"Firm {number}", first, *(others if confirmed else []))

    def lead(extractor):
        lone = row(99, confirmed=False)
        odds = {
            m.value.text: m.odds for m in extractor.mentions(lone.entity, lone.pages)["founded"]
        }
        return odds["1999"] - odds["1949"]

    extractor = Extractor([Question("founded")])
    before = lead(extractor)
    extractor.fit([row(number, confirmed=True) for number in range(30)])
    assert before < 0 < lead(extractor)


def test_a_number_far_from_the_examples_size_is_not_taken():
    def value(body, examples):
        extractor = Extractor([Question("population")], [{"population": e} for e in examples])
        return cell_of(extractor.answers(row_of("Tarn", body))["population"]).value

    towns = "48000", "120500", "73000"
    assert value("<p>Population: 4</p>", ["3", "5", "12"]) == "4"
    assert value("<p>Population: 9,400</p>", towns) == "9400"
    assert value("<p>Lines for the population: 4</p>", [f"{n}000" for n in towns]) is None


def test_examples_that_the_pages_contradict_lower_the_confidence():
    rows = [
        row_of(f"Firm {n}", f"<p>Founded: {1900 + n}</p>", given={"founded": "1700"})
        for n in range(10)
    ]
    extractor = Extractor([Question("founded")], [row.given for row in rows])
    before = extractor.answers(rows[0])["founded"][0].confidence
    extractor.fit(rows)
    assert extractor.answers(rows[0])["founded"][0].confidence < 0.5 < before


def test_examples_show_that_a_type_needs_no_word_beside_it():
    def row(number, **given):
        return row_of(
            f"Firm {number}", f"<p>{number} Mill Lane<br>Dover, DE 19901</p>", given=given
        )

    examples = [row(number, Anschrift=f"{number} Mill Lane") for number in (11, 12)]
    extractor = Extractor([Question("Anschrift")], [example.given for example in examples])
    extractor.fit(examples)
    saved = Extractor.from_json(json.loads(json.dumps(extractor.as_json())))
    assert saved.columns["Anschrift"].form.is_unannounced
    assert cell_of(saved.answers(row(77))["Anschrift"]).value == "77 Mill Lane"


@pytest.mark.parametrize(
    ("question", "text", "value"),
    [
        ("Who is its CEO?", "Jane Doe is the CEO of Acme Tools.", "Jane Doe"),
        ("Who founded it?", "Tom Reed founded Acme Tools in 1952.", "Tom Reed"),
        ("Who is its CEO?", "Jon Roe, CEO of Bolt Inc, buys from Acme Tools.", None),
        ("Who is its CEO?", "Jon Roe is the former CEO of Acme Tools.", None),
        ("Who is its CEO?", "Acme Tools thanked Jon Roe, CEO of Bolt Inc.", None),
        ("Who is its CEO?", "Acme Tools thanked Bolt's new CEO, Jon Roe.", None),
        ("Who is its CEO?", "We met the CEO and founder of Bolt, Jon Roe.", None),
        ("Who founded it?", "Acme Tools hired Jon Roe, founder of Bolt.", None),
        ("Who is its CEO?", "We thank Acme's CEO, Jane Doe.", "Jane Doe"),
        (
            "Who is its CEO?",
            "We asked Jane Doe, CEO of Acme, and Jon Roe, CEO of Bolt.",
            "Jane Doe",
        ),
        ("Who is its chairman?", "We thank Jane Doe, Chairman of the Board.", "Jane Doe"),
    ],
)
def test_a_post_counts_only_if_it_is_at_the_entity(question, text, value):
    assert cell(question, f"<p>{text}</p>", name="Acme Tools").value == value
