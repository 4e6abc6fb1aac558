"""PDF layouts, drawn in Courier of 10 points, whose letters are 6 points wide."""

import pytest
from support.files import pdf

from l2q_crawl.text.documents import Cell
from l2q_crawl.text.readers.reading import read_document

COLUMNS = [
    ["The keeper rowed out to the", "reef in every kind of storm", "and kept the lamp alight."],
    ["His daughter took the post", "when he grew too old, and", "held it for thirty years."],
    ["The tower is now a museum", "that opens in the summer", "and on some winter days."],
]
TABLE = [["Year", "Prize", "Winner"], ["1990", "Gold medal", "Ann Lee"], ["1994", "Cup", "Bo Chan"]]


def texts(body):
    return [paragraph.text for paragraph in read_document(body).document.paragraphs]


def grid(rows, width, top=700):
    return [
        (text, top - 12 * down, 10, 50 + width * across)
        for down, row in enumerate(rows)
        for across, text in enumerate(row)
        if text
    ]


DRAWN = {
    "by line": lambda line: (-line[1], line[3]),
    "by column": lambda line: (line[3], -line[1]),
    "last column first": lambda line: (-line[3], -line[1]),
}


@pytest.mark.parametrize("order", DRAWN)
@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("drop", [0, 6], ids=["level", "uneven"])
def test_columns_are_read_one_after_the_other(order, count, drop):
    lines = grid(zip(*COLUMNS[:count], strict=True), 180)
    lines = [(text, y - drop * (x == 230), size, x) for text, y, size, x in lines]
    opening, ending = (
        "An opening line that runs across the columns.",
        "An ending, just as wide as that one.",
    )
    body = pdf([(opening, 730), *sorted(lines, key=DRAWN[order]), (ending, 640)])
    assert " ".join(texts(body)) == " ".join([opening, *map(" ".join, COLUMNS[:count]), ending])


@pytest.mark.parametrize("order", DRAWN)
def test_each_row_of_a_table_is_a_paragraph(order):
    body = pdf(sorted(grid(TABLE, 90), key=DRAWN[order]))
    assert texts(body) == [" | ".join(row) for row in TABLE]
    assert Cell("Bo Chan", "1994", "Winner") in read_document(body).document.paragraphs[2].cells


def test_a_wrapped_cell_stays_in_its_row_and_an_empty_one_joins_no_rows():
    rows = [["1990", "Medal of the", "Ann Lee"], ["", "Royal Society", ""], ["", "Cup", "Bo Chan"]]
    assert texts(pdf(grid([TABLE[0], *rows], 100)))[1:] == [
        "1990 | Medal of the Royal Society | Ann Lee",
        "Prize: Cup | Bo Chan",
    ]


def test_a_sidebar_is_not_mixed_into_the_text_beside_it():
    lines = grid(zip(["Skills", "Welding", "Sailing"], COLUMNS[0], strict=True), 120)
    assert " ".join(COLUMNS[0]) in texts(pdf(sorted(lines, key=DRAWN["by column"])))


def test_a_page_on_its_side_is_read_as_if_upright():
    body = pdf(grid(TABLE, 90), content=b"0 1 -1 0 800 0 cm ")
    assert texts(body) == [" | ".join(row) for row in TABLE]


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        (r"[(Ren\302) 600 (ee M\310) 600 (uller)] TJ", "Renée Müller"),
        (r"[(Garc\302) 600 (\365a, Franc) 600 (\313ois)] TJ", "García, François"),
        (r"(by ) Tj 2.5 Ts (\302) Tj 0 Ts [600 (Emile Dvo\317) 600 (rak)] TJ", "by Émile Dvořak"),
        (r"(x^2 and ~ann) Tj", "x^2 and ~ann"),
    ],
)
def test_an_accent_joins_the_letter_that_it_is_drawn_on(drawn, expected):
    assert texts(pdf([], content=f"BT /F 10 Tf 50 700 Td {drawn} ET".encode())) == [expected]


@pytest.mark.parametrize(
    ("letters", "drawn", "expected"),
    [
        ("אבגדהוזח", ".HGF 1975 ED CBA", "אבג דה 1975 וזח."),
        ("אבגדהוזחטי", "JIHGF \\(ab cd\\) EDCBA", "אבגדה (ab cd) וזחטי"),
        ("אבגד", "her name is DC BA, they say", "her name is אב גד, they say"),
        ("\ufeb3\ufefc\ufee1", "CBA 3.5 CBA", "سلام 3.5 سلام"),
    ],
)
def test_right_to_left_text_is_in_reading_order(letters, drawn, expected):
    assert texts(pdf([(drawn, 700)], letters=letters)) == [expected]


@pytest.mark.parametrize(
    ("before", "raised", "after", "expected"),
    [
        ("We grew 10", "6", " cells.", "We grew 10^6 cells."),
        ("Ann Lee", "1,2", ", Bo Chan", "Ann Lee, Bo Chan"),
        ("On the 4", "th", " of May", "On the 4th of May"),
    ],
)
def test_raised_text_does_not_join_its_word(before, raised, after, expected):
    drawn = f"({before}) Tj /F 7 Tf 4 Ts ({raised}) Tj /F 10 Tf 0 Ts ({after}) Tj"
    assert texts(pdf([], content=f"BT /F 10 Tf 50 700 Td {drawn} ET".encode())) == [expected]


def test_form_values_follow_their_labels():
    fields = [
        "/FT/Tx/T(f1)/V(Ann Lee)/Rect[150 696 300 712]",
        "/FT/Tx/T(f2)/TU(Home port)/V(Bergen)/Rect[150 596 300 612]",
        "/FT/Btn/T(f3)/V/Yes/AS/Yes/AP<</N<</Yes 5 0 R>>>>/Rect[35 546 47 560]",
        "/FT/Btn/T(f4)/V/Off/AS/Off/AP<</N<</Yes 5 0 R>>>>/Rect[35 496 47 510]",
        "/FT/Tx/T(f5)/V(secret)/Ff 8192/Rect[150 396 300 412]",
        "/FT/Tx/T(f6)/V(unseen)/F 2/Rect[150 296 300 312]",
    ]
    body = pdf([("Name: ____", 700), ("Licensed", 550), ("Retired", 500)], fields=fields)
    assert texts(body) == ["Name: Ann Lee", "Home port: Bergen", "Licensed: Yes", "Retired"]
    assert read_document(body).document.paragraphs[0].cells == (Cell("Ann Lee", "Name"),)
