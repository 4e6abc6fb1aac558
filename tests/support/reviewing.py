"""A sheet of invented shops that one real run has filled, with something to review in it.

The first shop's pages disagree on its fax number. No heading tells where the `ledger` code stands.
The last row's name has two bearers.
"""

from support.crawls import L2Q, run_crawl
from support.shops import Shop, page, shops
from support.web import Web, listing

SHOPS = shops(5)
OTHER_FAX = "(212) 737-9999"
NORTH = Shop("Wei Wang", "(212) 736-5001", "(212) 737-5001")
SOUTH = Shop("Wei Wang", "(415) 836-7002", "(415) 837-7002")


def fill_shops(folder):
    """Returns the path of the store."""
    rows = [*(f"{shop.name},,,," for shop in SHOPS), "Wei Wang,Northfield,,,"]
    (folder / "shops.csv").write_text("\n".join(["entity,context,phone,fax,ledger", *rows]))
    with Web() as web:
        urls = {shop.name: _shop_pages(web, shop, n) for n, shop in enumerate(SHOPS)}
        urls["Wei Wang"] = [
            *_cook_pages(web, NORTH, "Northfield", "saffron pies"),
            *_cook_pages(web, SOUTH, "Southgate", "zebrafish roe"),
        ]
        web.search = lambda query, _: listing(next(urls[name] for name in urls if name in query))
        settings = {"L2Q_BACKEND": "searxng", "L2Q_BACKEND_URL": web.url, "L2Q_RATE": 1000}
        command = (*L2Q, "fill", "shops.csv")
        crawl = run_crawl(folder, {}, settings, command, output=("-o", "out.jsonl"))
    assert crawl.status == 0, crawl.log
    return folder / "harvest.db"


def _shop_pages(web, shop, number):
    intro = f"{shop.name} is a family business that sells and mends what it makes."
    stock = [f"Shelf {n} holds what the workshop made in week {n}." for n in range(120)]
    fax = shop.fax if number else OTHER_FAX
    facts = f"Phone: {shop.phone}", f"Fax: {fax}", f"Trade account: KX-{4410 + number}"
    texts = intro, *(() if number else stock), *facts
    urls = [web.add(f"/{shop.slug}", page(shop.name, *texts))]
    if not number:
        order = f"Trade customers send their orders to {shop.name} on the printed form."
        urls.append(web.add("/orders", page(f"{shop.name}: orders", order, f"Fax: {shop.fax}")))
    return urls


def _cook_pages(web, cook, institute, dish):
    post = f"Wei Wang is a Professor at the {institute} Institute, and is known for {dish}."
    prize = f"Wei Wang of the {institute} Institute won an award for {dish}."
    return [
        web.add(f"/{institute}/home", page("Wei Wang", post, f"Phone: {cook.phone}")),
        web.add(f"/{institute}/prize", page("Wei Wang", prize, f"Fax: {cook.fax}")),
    ]
