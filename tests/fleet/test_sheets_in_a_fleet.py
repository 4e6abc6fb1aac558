"""Workers harvest a sheet's rows, and `l2q fill` then only writes them."""

from support.crawls import L2Q, run_crawl
from support.shops import cells, publish, shops, write_sheet


def test_a_submitted_sheet_is_written_without_a_call(fleet, web, postgres):
    publish(web, listed := shops(4))
    sheet = write_sheet(
        fleet.folder / "shops.csv", listed, {listed[0].name: {"fax": listed[0].fax}}
    )
    settings = {
        "L2Q_BACKEND": "searxng",
        "L2Q_BACKEND_URL": web.url,
        "L2Q_PRIVATE_HOSTS": "127.0.0.1",
        "L2Q_RATE": 1000,
        "DOWNLOAD_DELAY": 0,
    }
    options = [f"-s{name}={value}" for name, value in settings.items()]

    status, printed = fleet.l2q("submit", f"-asheet={sheet}", "--shard-size=2", *options)
    assert (status, "At most 12 search calls" in printed) == (0, True), printed
    worker = fleet.start("--burst")
    assert worker.wait(180) == 0, worker.log()
    assert len(web.queries) == 8

    command, output = (*L2Q, "fill", str(sheet)), ("-o", "out.jsonl")
    crawl = run_crawl(fleet.folder, {}, settings | {"L2Q_STORE": postgres}, command, output=output)

    assert (crawl.status, len(web.queries)) == (0, 8), crawl.log
    assert cells(crawl.items, "fax") == [shop.fax for shop in listed]
