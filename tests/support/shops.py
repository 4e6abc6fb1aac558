"""Invented shops on the loopback web, and sheets that ask for their phone and fax numbers."""

import csv
from dataclasses import dataclass
from itertools import product

from l2q_crawl import signals
from support.web import Answer, listing

_STARTS = "Ash Bram Cold Dun Elm Fern Gold Haw Ick Jun Kirk Lark Moss Nor Oak Pen Quar Rush".split()
_ENDS = "ford wick bury mere dale holt stow combe".split()
_TRADES = "Looms Kilns Cycles Tiles Boats Clocks Lamps".split()


@dataclass(frozen=True)
class Shop:
    name: str
    phone: str
    fax: str

    @property
    def slug(self):
        return self.name.lower().replace(" ", "")


def shops(count):
    names = (f"{start}{end} {trade}" for trade, end, start in product(_TRADES, _ENDS, _STARTS))
    return [
        Shop(name, f"(212) 736-{1000 + n}", f"(212) 737-{3000 + n}")
        for n, name in zip(range(count), names, strict=False)
    ]


def page(title, *paragraphs, menu=""):
    body = "".join(f"<p>{text}</p>" for text in paragraphs)
    markup = f"<html><head><title>{title}</title></head><body><nav>{menu}</nav>"
    markup += f"<main><h1>{title}</h1>{body}</main></body></html>"
    return Answer(200, markup.encode(), {"Content-Type": "text/html; charset=utf-8"})


def publish(web, listed, fax_page=True):
    """A shop's name finds its phone number. Only a query with "fax" finds its fax number."""

    def search(query, number):
        shop = next(shop for shop in listed if query.startswith(shop.name))
        intro = f"{shop.name} is a family business that sells and mends what it makes."
        urls = [web.add(f"/list/{shop.slug}.html", page(shop.name, intro, f"Phone: {shop.phone}"))]
        if fax_page and "fax" in query.split():
            order = f"Trade customers send their orders to {shop.name} on the printed form."
            answer = page(f"{shop.name}: orders", order, f"Fax: {shop.fax}")
            urls.append(web.add(f"/orders/{shop.slug}.html", answer))
        return listing(urls)

    web.search = search


def write_sheet(path, listed, given=(), columns=("phone", "fax")):
    """`given` has the cells of some shops, by name."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, ["entity", *columns])
        writer.writeheader()
        writer.writerows({"entity": s.name, **dict(given).get(s.name, {})} for s in listed)
    return path


def cells(rows, column, field="value"):
    return [row["cells"][column][field] for row in rows]


class NoFaxQueries:
    """An extension that vetoes them."""

    @classmethod
    def from_crawler(cls, crawler):
        crawler.signals.connect((extension := cls()).check, signals.query_chosen)
        return extension

    def check(self, query):
        if "fax" in query.split():
            raise signals.VetoQuery
