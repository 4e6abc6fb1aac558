import pytest

from l2q_crawl.profiles.kind import kind_of
from l2q_crawl.text.documents import Document, Paragraph
from l2q_crawl.text.entities import Entity

PRESIDENT = "Chief of state: President Jon Roe. He was born in 1950, and his career is long."


@pytest.mark.parametrize(
    ("name", "texts", "kind"),
    [
        ("Al Roe", ["I am an assistant professor at Northfield.", "News of the week."], "person"),
        ("United States", [PRESIDENT, *["Exports: wheat"] * 3], "place"),
        ("New Zembla", [PRESIDENT, *["Its population lives on the coast."] * 3], "place"),
        ("New Zembla", ["I was in New Zembla. It rains in New Zembla."], "place"),
        ("Al Roe", ["We serve our customers. Our company is old."], "organisation"),
        ("Al Roe", ["We serve our customers. Ask Al Roe, sales manager."], "person"),
        ("Acme Inc.", ["Call now."], "organisation"),
        ("Lux K20", ["Price and shipping. Add to cart."], "product"),
        ("New Zembla", [PRESIDENT, *["News of the week."] * 9], ""),
    ],
)
def test_all_of_the_pages_decide_the_kind(name, texts, kind):
    documents = [Document(name, (Paragraph(text),)) for text in texts]
    assert kind_of(Entity(name), documents, ["employment"] * (kind == "place")) == kind
