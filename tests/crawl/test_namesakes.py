from support.people import page
from support.web import listing

FOOD = "restaurant bakery cuisine cheese dinner"


def test_case_11_a_namesakes_pages_reach_neither_the_feed_nor_the_queries(web, harvest):
    def award(institute, subject, n):
        text = f"Wei Wang of the {institute} Institute won award {n} for {subject} {FOOD}."
        return web.add(f"/{institute}/{n}", page("Wei Wang", text))

    own = [award("Northfield", f"saffron {dish}", n) for n, dish in enumerate(["pies", "buns"])]
    other = [award("Southgate", f"zebrafish {x}", n) for n, x in enumerate(["roe", "fins", "oil"])]
    rows = [f"{name} runs a {FOOD} in Northfield." for name in ("Al Roe", "Wei Wang", "Bo Li")]
    cooks = web.add("/cooks", page("Cooks", *rows))
    stranger = web.add("/stranger", page("Lunch", f"A quokka {FOOD}."))
    web.search = lambda query, number: listing([*other, *own, cooks, stranger])

    crawl = harvest(
        entity="Wei Wang", context="Northfield", aspect="food", strategy="l2q-bal", L2Q_RESULTS=10
    )

    items = {item["url"]: item for item in crawl.items}
    assert set(items) == {*own, cooks}, crawl.log
    assert [paragraph["text"] for paragraph in items[cooks]["paragraphs"]] == [rows[1]]
    assert len(web.queries) > 1
    assert not {"southgate", "zebrafish", "quokka", "roe"} & set(" ".join(web.queries).split())
