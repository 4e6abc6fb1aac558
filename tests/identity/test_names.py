import pytest

from l2q_crawl.identity.check import Attribution, NamesakeCheck
from l2q_crawl.text.documents import Document, Paragraph
from l2q_crawl.text.entities import Entity


def verdict(entity, text, url="https://news.example/1", title=""):
    check = NamesakeCheck(Entity(entity) if isinstance(entity, str) else entity)
    check.read({url: Document(title, (Paragraph(text),))})
    return check.judge(url)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("李飞飞", "斯坦福大学教授李飞飞获得了奖项"),
        ("José García", "A prize went to Jose Garcia."),
        ("Jose Garcia", "A prize went to JOSÉ GARCÍA."),
        ("Bo Li", "A prize went to Bo Li."),
        ("AT&T", "Shares of AT&T rose."),
        ("AT&T", "Shares of AT & T rose."),
        ("!!!", "The band !!! played."),
        ("C-3PO", "The droid C-3PO's voice."),
        ("C-3PO", "The droid C3PO."),
    ],
)
def test_case_12_odd_names_are_recognised(name, text):
    assert verdict(name, text) is Attribution.OWN


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("李飞飞", "李明坐飞机飞走了"),
        ("Bo Li", "Bo Lin and Jumbo Li met."),
        ("AT&T", "We met at T junction."),
        ("Audi A4", "Audi has a 4-door car."),
        ("!!!", "What a show!!!"),
        ("C-3PO", "Vitamin C and 3PO."),
    ],
)
def test_case_12_their_lookalikes_are_not(name, text):
    assert verdict(name, text) is Attribution.STRANGER


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Dr. Jane Smith", "We thank Jane Smith."),
        ("Jane Smith, PhD", "We thank Prof. Smith."),
        ("Prof. Dr. med. Jane Smith OBE", "We thank Jane Smith."),
        ("Jane Smith, DDS, MPH", "We thank J. Smith."),
        ("Judge Jane Smith", "We thank Jane Smith."),
        ("Ida van der Berg", "We thank I. van der Berg."),
        ("Ida von Berg", "We thank Dr. von Berg."),
        ("van Berg, Ida", "We thank Ida van Berg."),
        ("Acme Looms Sp. z o.o.", "Shares of Acme Looms rose."),
        ("Acme S.r.l.", "Shares of Acme rose."),
        ("Acme Sdn. Bhd.", "Shares of Acme rose."),
        ("Lumo QuickSnap QS460", "The Lumo QS460IS is small."),
        ("Woolandloom.com", "Welcome to Wool And Loom."),
        ("Lumo QuickSnap QS460", "The QuickSnap QS 460 is small."),
        ("Pixel 8", "Pixel 8 Ultra-thin Phone"),
        ("Univ.-Prof. Dr. h.c. Jane Smith", "We thank Jane Smith."),
        ("Jane Smith CEng MICE", "We thank Jane Smith."),
        ("Acme Looms (Pty) Ltd", "Shares of Acme Looms rose."),
        ("Jane Smith", "We thank Jane Q. Smith."),
        ("Jane Q. Smith", "We thank Jane Smith."),
        ("Jane Smith", "Smith, Jane (2020)"),
        ("Jane Smith", "By J. Smith and others"),
        ("Jane Smith", "Smith JQ, Jones B"),
        ("Smith, Jane", "We thank Jane Smith."),
        ("Christine Smith", "We thank Chris Smith."),
        ("Yi-Ling Tan", "We thank Yiling Tan."),
        ("Jane Smith-Jones", "We thank Jane Smith Jones."),
        ("Jürgen Müller", "We thank Juergen Mueller."),
        ("Søren Łuk", "We thank Soren Luk."),
        ("jane smith", "We thank Jane Smith."),
        ("St. Lucia", "Flights to Saint Lucia."),
        ("Saint Kitts and Nevis", "Flights to St Kitts & Nevis."),
        ("Cote d'Ivoire", "Flights to Côte d’Ivoire."),
        ("The Gambia", "Flights to Gambia."),
        ("Munich, Germany", "Flights to Munich."),
        ("Georgia (country)", "Flights to Georgia."),
        ("Acme Tools, Inc.", "Shares of Acme Tools rose."),
        ("Acme GmbH & Co. KG", "Shares of Acme rose."),
        ("Shell plc", "Shares of Shell rose."),
        ("aspirin", "Take aspirin."),
        ("Москва", "Погода в Москве"),
        ("Нижний Новгород", "Погода в Нижнем Новгороде"),
        ("Αθήνα", "Ο καιρός της Αθήνας"),
        ("Warszawa", "Dziś pogoda w Warszawie"),
        ("서울", "서울의 날씨"),
        ("กรุงเทพ", "อากาศในกรุงเทพวันนี้"),
        ("مصر", "الطقس بمصر"),
        ("Sony", "今日はSonyの話"),
        ("C++", "Written in C++."),
    ],
)
def test_a_name_is_recognised_in_its_other_forms(name, text):
    assert verdict(name, text) is Attribution.OWN


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Jane Smith", "Jane Jones met John Smith."),
        ("Mei Ling Teo", "We thank Mei Ling Tan."),
        ("General Motors", "Ask at Tata Motors."),
        ("Final Fantasy VII", "Play Final Fantasy IX."),
        ("Lumo QuickSnap QX30", "The Lumo QuickSnap QX300."),
        ("Furniture.com", "Furniture for every room."),
        ("Woolandloom.com", "She bought wool and loom oil."),
        ("Orvik T500", "The Orvik T500s."),
        ("Niger", "Flights to Nigeria."),
        ("Oman", "A woman in Romania."),
        ("Shell", "Crack the shell of the egg."),
        ("C++", "Written in C."),
        ("C", "Written in C++."),
        ("(a|b)*", "Nothing here."),
    ],
)
def test_other_words_are_not_the_name(name, text):
    assert verdict(name, text) is Attribution.STRANGER


def test_the_name_may_be_an_alias_or_stand_in_the_title_or_address_alone():
    entity = Entity("Jane Smith", aliases=("Janie",), website="uni.example/~js/index.html")
    assert verdict(entity, "Janie won.") is Attribution.OWN
    assert verdict(entity, "She won.", title="Jane Smith") is Attribution.OWN
    for url in ["https://a.example/Jane_Smith", "https://www.uni.example/~js/cv"]:
        assert verdict(entity, "She won.", url) is Attribution.OWN
    for url in ["https://a.example/?q=jane+smith", "https://uni.example/~jsm/", "http://[bad"]:
        assert verdict(entity, "She won.", url) is Attribution.STRANGER


@pytest.mark.parametrize("other", ["Pixel 8 Pro", "Pixel 8+", "Pixel 8.5", "Pixel 80"])
def test_a_variant_of_a_model_is_another_product(other):
    assert verdict("Pixel 8", f"The {other} is light.") is Attribution.STRANGER
    assert verdict(other, f"The {other} is light.") is Attribution.OWN


def test_so_is_a_variant_in_an_address():
    assert verdict("Pixel 8", "Light.", "https://a.example/pixel-8-review") is Attribution.OWN
    assert verdict("Pixel 8", "Light.", "https://a.example/pixel-8-pro") is Attribution.STRANGER
