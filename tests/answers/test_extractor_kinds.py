"""The extractor on invented pages about things of many kinds, in several layouts and languages."""

import json

import pytest

from l2q_crawl.answers.cells import cell_of
from l2q_crawl.answers.extractor import Extractor
from l2q_crawl.answers.questions import TYPES, Question, Row
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.html import read_html
from l2q_crawl.text.language import Language

NAME = "Winter Harbor"
LAYOUTS = {
    "table": "<table><tr><th>Code</th><td>7</td></tr><tr><th>{}</th><td>{}</td></tr></table>",
    "blocks": "<div><div>{}</div><div>{}</div></div><div><div>Code</div><div>7</div></div>",
    "colons": "<ul><li>Code: 7</li><li><b>{}:</b> {}</li></ul>",
}


def row_of(body, given=None):
    page = read_html(f"<title>{NAME}</title><h1>{NAME}</h1>{body}")
    return Row(Entity(NAME), {"https://site.test/p": page}, given or {})


def value(question, body, language="en", examples=()):
    question = question if isinstance(question, Question) else Question(question)
    given = [{question.name: example} for example in examples]
    extractor = Extractor([question], given, Language(language))
    return cell_of(extractor.answers(row_of(body))[question.name]).value


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize(
    ("question", "label", "written", "expected"),
    [
        ("fuel economy", "Fuel Economy", "City 18 / Hwy 25", "City 18 / Hwy 25"),
        ("runtime", "Running time", "2 hr 15 min", "2 hr 15 min"),
        ("runtime (min)", "Running time", "2 hr 15 min", "135"),
        ("area (km2)", "Area", "1,234 sq mi", "3196"),
        ("employees", "Employees", "51-200", "51-200"),
        ("How many pages does it have?", "Pages", "352", "352"),
        ("salary", "Salary", "$120,000 - $150,000 a year", "$120,000 - $150,000"),
        ("isbn_13", "ISBN-13", "978-0-306-40615-7", "978-0-306-40615-7"),
        ("licence", "License", "Apache License 2.0", "Apache License 2.0"),
        ("translator", "Translator", "J. R. Okafor", "J. R. Okafor"),
        ("publisher", "Publisher", "Faber and Holt", "Faber and Holt"),
        ("Who directed it?", "Directed by", "Paul Reyes", "Paul Reyes"),
        ("Who are the actors?", "Starring", "Mia Stone, Jon Park", "Mia Stone; Jon Park"),
        ("What cuisine does it serve?", "Cuisine", "Basque", "Basque"),
        ("position", "Position", "Point Guard", "Point Guard"),
        ("college", "College", "Tarn", "Tarn"),
        ("headquarters", "Headquarters", "Rio de Janeiro, Brazil", "Rio de Janeiro, Brazil"),
        ("What time is check-in?", "Check-in", "3:00 PM", "3:00 PM"),
        ("Are pets allowed?", "Pets", "Not allowed", "no"),
        ("Does it have a sunroof?", "Sunroof", "Not available", "no"),
        ("colour", "Colour", "N/A", None),
        ("height (cm)", "Height", "6-7", None),
        ("office", "Office hours", "Mon 1-2", None),
    ],
)
def test_a_labelled_value_is_read_whole_in_any_layout(layout, question, label, written, expected):
    assert value(question, layout.format(label, written)) == expected


@pytest.mark.parametrize(
    ("language", "heading", "kind", "written", "expected"),
    [
        ("de", "Gewicht (kg)", "", "1.250 kg", "1250"),
        ("de", "Länge (cm)", "", "4,35 m", "435"),
        ("de", "Einwohner", "number", "12.450", "12450"),
        ("de", "Umsatz", "money", "2,5 Mio. €", "2,5 Mio. €"),
        ("de", "Gegründet", "date", "3. März 1921", "1921-03-03"),
        ("fr", "Prix", "money", "1 299,50 €", "1 299,50 €"),
        ("fr", "Création", "date", "03/05/1921", "1921-05-03"),
        ("fr", "Qui est le maire ?", "", "Élise Roux", "Élise Roux"),
        ("de", "Wer ist der Leiter?", "", "Jörg Roth", "Jörg Roth"),
        ("es", "Fundación", "date", "3 de mayo de 1921", "1921-05-03"),
        ("ja", "設立", "date", "1921年5月3日", "1921-05-03"),
        ("ja", "従業員数", "number", "120名", "120"),
    ],
)
def test_values_are_read_as_their_language_writes_them(language, heading, kind, written, expected):
    label = heading.partition(" (")[0].strip(" ?").split()[-1]
    body = LAYOUTS["table"].format(label, written)
    assert value(Question(heading, type=kind), body, language) == expected


@pytest.mark.parametrize(
    ("question", "prose", "expected"),
    [
        ("What did she study?", "She studied marine biology at Tarn.", "marine biology"),
        ("Which department?", "She is in the Department of Music at Tarn.", "Department of Music"),
        ("How many children?", "She has three children.", "3"),
        ("How many employees?", "It employs about 250 people.", "250"),
        ("capital", "Its capital is Vik, and the largest city is Orm.", "Vik"),
        ("What are her hobbies?", "Her hobbies include chess, golf and tea.", "chess; golf; tea"),
        ("budget", "It is a film. Paul Reyes shot it on a budget of $4 million.", "$4 million"),
        ("budget", "She is a poet. Paul Reyes has a budget of $4 million.", None),
        ("posted", "Posted 06/07/2011. Closes 06/21/2011.", "2011-06-07"),
    ],
)
def test_prose_is_read(question, prose, expected):
    assert value(question, f"<p>{prose}</p>") == expected


@pytest.mark.parametrize(
    ("question", "body", "expected"),
    [
        ("body", "<p>Body: Sedan, Trim: LX, Doors: 4</p>", "Sedan"),
        ("width", "<table><tr><td>Seat<td>16 in<td>Width<td>70 in</table>", "70 in"),
        ("weight (kg)", "<p>Weight: 215 lb (98 kg)</p>", "98"),
        ("language", "<p>Language: &lrm; English</p>", "English"),
        ("What are its effects?", "<h2>Effects</h2><ul><li>Pain<li>Fever</ul>", "Pain; Fever"),
        ("Are pets allowed?", "<ul><li>Outdoor pool<li>No pets<li>Gym</ul>", "no"),
        ("Is there a pool?", "<ul><li>Pool<li>No pets</ul>", "yes"),
        ("Does it have a spa?", "<h2>Nearby hotels</h2><p>Hotel Brava, with spa</p>", None),
    ],
)
def test_lists_and_lines_of_several_values_are_read(question, body, expected):
    assert value(question, body) == expected


@pytest.mark.parametrize("turned", [False, True])
def test_in_a_comparison_only_the_entitys_cells_count(turned):
    grid = [["Model", "Kite Tour", NAME], ["Weight", "12 kg", "9 kg"], ["Frame", "Steel", "Oak"]]
    head, *rows = zip(*grid, strict=True) if turned else grid
    body = "<table><tr>" + "".join(f"<th>{text}</th>" for text in head)
    body += "".join(f"<tr><th>{a}</th><td>{b}</td><td>{c}</td>" for a, b, c in rows)
    assert (value("weight", body), value("frame", body)) == ("9 kg", "Oak")


def test_markup_gives_times_and_durations():
    record = {"@type": "Event", "name": NAME, "startDate": "2025-07-21T19:00", "duration": "PT2H5M"}
    body = f'<script type="application/ld+json">{json.dumps(record)}</script><p>Come along.</p>'
    assert (value("start date", body), value("duration (min)", body)) == ("2025-07-21", "125")


@pytest.mark.parametrize(
    ("heading", "examples", "written", "expected"),
    [
        ("weight", ["3.5 kg", "12 kg"], "500 g", "0.5 kg"),
        ("price", ["12.5", "300"], "$1,299.00", "1299"),
        ("population", ["120000", "4300"], "1.2 million", "1200000"),
        ("released", ["2001-03", "1999-12", "2010-01"], "3 May 2004", "2004-05"),
    ],
)
def test_a_cell_is_written_like_its_examples_also_after_saving(
    heading, examples, written, expected
):
    extractor = Extractor([Question(heading)], [{heading: example} for example in examples])
    for each in (extractor, Extractor.from_json(json.loads(json.dumps(extractor.as_json())))):
        assert each.answers(row_of(f"<p>{heading}: {written}</p>"))[heading][0].value == expected


@pytest.mark.parametrize(
    ("heading", "examples", "kind"),
    [
        ("isbn", ["9780306406157", "9781234567897"], "text"),
        ("ref", ["0306406152", "0140449132"], "text"),
        ("colour", ["Moss Green", "Jet Black"], "text"),
        ("magnification", ["3x", "5x"], "number"),
    ],
)
def test_examples_are_not_taken_for_what_they_only_look_like(heading, examples, kind):
    extractor = Extractor([Question(heading)], [{heading: example} for example in examples])
    assert extractor.columns[heading].question.type == kind


def test_bare_examples_take_the_unit_that_their_pages_give_them():
    rows = [row_of(f"<p>Weight: {n} kg</p>", {"weight": n}) for n in ("3.5", "12", "7")]
    extractor = Extractor([Question("weight")], [row.given for row in rows])
    extractor.fit(rows)
    assert extractor.answers(row_of("<p>Weight: 500 g</p>"))["weight"][0].value == "0.5"


@pytest.mark.parametrize("piece", ["1", "A", "(", "1,", "山", "²½٣ "])
def test_a_page_of_one_repeated_sign_answers_nothing(piece):
    questions = [Question(f"ref {kind}", "ref", kind) for kind in TYPES if kind != "choice"]
    answers = Extractor(questions).answers(row_of(f"<p>{piece * 5000}</p>"))
    assert not any(cell_of(each).value for each in answers.values())
