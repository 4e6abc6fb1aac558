import pytest

from l2q_crawl.text.documents import Document, Paragraph
from l2q_crawl.text.junk import junk_in

ARTICLE = (
    "Sites ask visitors to verify that they are human because automated programs fill in forms, "
    "buy up tickets and guess at accounts. The first such tests showed distorted letters, which "
    "people read with ease and machines did not. As recognition improved, the tests moved on to "
    "pictures of traffic lights, and then to the way in which a pointer moves across the screen."
)


def verdict(title, *texts, name="Ada Lovelace"):
    return junk_in(Document(title, tuple(map(Paragraph, texts))), name, f"{name} awards")


@pytest.mark.parametrize(
    ("reason", "page"),
    [
        ("blocked", ["Ada Lovelace", "Are you human? Ada Lovelace awards, prizes and medals."]),
        ("blocked", ["Just a moment...", "a.example", "Enable JavaScript and cookies to continue"]),
        ("blocked", ["", "Access Denied: you don't have permission to access /ada here."]),
        ("blocked", ["Ada", "To continue, please confirm you’re not a robot."]),
        ("missing", ["Error 404: Page Not Found | Example", "Try our list of awards and prizes."]),
        ("missing", ["Example", "Sorry, the page you’re looking for doesn’t exist."]),
        ("missing", ["Página no encontrada", "Volver al inicio"]),
        ("error_page", ["502 Bad Gateway", "nginx"]),
        ("error_page", ["Example", "We're down for maintenance.", "Back in an hour."]),
        ("parked", ["ada.example", "This domain may be for sale!", "Ada Lovelace awards"]),
        ("search_page", ["Search results for “Ada Lovelace awards”", ARTICLE]),
        ("search_page", ["Example", "No results found for Ada Lovelace awards.", "Check spelling"]),
        ("notice", ["Ada Lovelace", "We use cookies to improve the site.", "Accept all"]),
        ("notice", ["Ada Lovelace awards", "Subscribe to continue reading."]),
        ("notice", ["Sign in", "Email", "Password", "Keep me signed in on this computer"]),
        ("spam", ["Ada Lovelace", "Ada Lovelace awards prize medal cheap " * 20]),
    ],
)
def test_junk_is_named(reason, page):
    assert verdict(*page) == reason


@pytest.mark.parametrize(
    "page",
    [
        ["", "Royal Medal"],
        ["Contact", "Room 404"],
        ["Ada Lovelace", "We use cookies.", "Royal Medal, 1843"],
        ["Safety", "You should avoid crowds.", "Please enable JavaScript."],
        ["Ada Lovelace", "No results", "She won the Royal Medal."],
        ["Ada Lovelace", "She won the Royal Medal.", "Subscribe to continue reading."],
        ["Access Denied: The Politics of Internet Filtering", "A talk given in May."],
        ["Are you human?", "Are you human?", ARTICLE],
        ["404 Not Found", ARTICLE],
        ["Search results for ambiguous queries", ARTICLE],
        ["Errors", "A server says page not found when a link is dead."],
        ["Ada Lovelace", "She won the medal of the society. " * 30],
    ],
)
def test_short_pages_and_pages_about_junk_are_not_junk(page):
    assert verdict(*page) is None


def test_an_entitys_name_is_no_notice():
    assert verdict("Access Denied", "A film of 1997.", name="Access Denied") is None


WORDS = [a + b + c for a in "bdfgklmp" for b in ("ar", "el", "in", "os", "ut") for c in "aeiouy"]


@pytest.mark.parametrize(
    "texts",
    [
        WORDS,
        [" ".join(WORDS)],
        [", ".join(WORDS)],
        [" ".join(WORDS[n : n + 10]) for n in range(0, len(WORDS), 10)],
        [f"{n}. {word}" for n, word in enumerate(WORDS)],
    ],
)
def test_a_page_that_is_only_a_list_of_words_is_junk(texts):
    assert verdict("Words", "Ada Lovelace", *texts) == "spam"


@pytest.mark.parametrize(
    "texts",
    [
        [word.title() for word in WORDS],
        [", ".join(f"Ann {word.title()}" for word in WORDS)],
        [f"{word} kettle 2 l" for word in WORDS],
        [" ".join(f"so the {word}" for word in WORDS)],
        [ARTICLE, ARTICLE, *WORDS],
    ],
)
def test_names_products_and_speech_are_no_list_of_words(texts):
    assert verdict("List", *texts) is None
