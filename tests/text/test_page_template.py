"""Telling a site's template from content that recurs."""

import pytest

from l2q_crawl.text.documents import Document, Paragraph
from l2q_crawl.text.html import read_html
from l2q_crawl.text.page_template import template_of


def page(texts):
    return Document("", tuple(map(Paragraph, texts)))


@pytest.mark.parametrize(
    ("ours", "theirs", "template"),
    [
        ("ABxyzYZ", "ABuvYZ", "ABYZ"),
        ("ABCDEFGHIJKLxy", "ABCDEFGHIJKLuv", "ABCDEFGHIJKL"),
        ("AbBCxy", "AcBCuv", "ABC"),  # a breadcrumb that differs
        ("ABCxy", "AnBCuv", "ABC"),  # a notice on one page
        ("AxyPzwZ", "AuvPstZ", "AZ"),  # an entry on two lists
        ("AxyZzwZ", "AuvZ", "AZ"),  # the footer's line, also in the page's own text
        ("Px", "uP", ""),
        ("ABZ", "ABuvZ", ""),
        ("", "AB", ""),
    ],
)
def test_a_template_stands_around_a_pages_own_text(ours, theirs, template):
    assert "".join(ours[n] for n in template_of(page(ours), [page(theirs)])) == template


def test_a_long_text_is_content_until_a_third_page_has_it():
    biography = "She has kept the inn for many years. " * 6
    ours, *others = (page([biography, *own]) for own in ("xy", "uv", "st"))

    assert template_of(ours, others[:1]) == []
    assert template_of(ours, others) == [0]


def test_a_table_with_a_row_of_its_own_stays_whole():
    def product(weight):
        rows = [("Weight", weight), ("Colour", "Black"), ("Warranty", "1 year")]
        table = "".join(f"<tr><th>{label}<td>{value}" for label, value in rows)
        return read_html(f"<table>{table}</table><p>Free delivery")

    assert template_of(product("2 kg"), [product("3 kg")]) == [3]
