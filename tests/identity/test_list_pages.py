from l2q_crawl.identity.list_pages import entry_of
from l2q_crawl.text.documents import Paragraph


def test_a_table_belongs_to_the_entity_that_introduces_it_unless_it_is_listed_there():
    rows = ["Blue Heron | 1990", "Red Kite | 1994", "Old Swan | 2001", "Sea Hare | 2003"]
    paragraphs = [Paragraph(text) for text in ["Zed Lines has four ships.", *rows]]
    assert entry_of(paragraphs, {0}, set()) is None
    assert entry_of(paragraphs, {0, 2}, set()) == [0, 2]


def test_a_job_title_under_a_name_is_no_entry_of_its_own():
    cards = [("Ann Lee", "Head Baker"), ("Bo Chan", "Chief Engineer"), ("Cy Dee", "Sales Manager")]
    paragraphs = [Paragraph(text) for card in cards for text in (*card, "joined in 2002")]
    assert entry_of(paragraphs, {3}, set()) == [3, 4, 5]
