"""Workers harvest a sheet's rows, and `l2q fill` then only writes them."""

import json
from collections import Counter
from threading import Event

from support.crawls import L2Q, run_crawl
from support.servers import wait_until
from support.shops import cells, publish, shops, write_sheet
from support.web import HANG_UP

from l2q_crawl.fleet.batches import MOVES, read_shard
from l2q_crawl.fleet.tables import FleetDatabase
from l2q_crawl.store.records import RoundRecord
from l2q_crawl.store.store import Store

PATIENCE = 180


def test_a_sheet_is_filled_whole_though_a_worker_is_killed(fleet, web, postgres):
    publish(web, listed := shops(12))  # ten first rows, and a shard of two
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
    queries = [query for shop in listed for query in (shop.name, f"{shop.name} fax")]
    answer, stuck, killed = web.search, Event(), Event()

    def search(query, page):
        if query == queries[-1] and not stuck.is_set():
            stuck.set()
            killed.wait(PATIENCE)
            return HANG_UP
        return answer(query, page)

    def stored_queries():
        with Store(postgres) as store:
            return sorted(r.query for r in store.read(RoundRecord) if not r.is_link)

    web.search = search
    status, printed = fleet.l2q("submit", f"-asheet={sheet}", *options)
    assert (status, "in 2 shards\nAt most 36 search calls" in printed) == (0, True), printed
    victim = fleet.start("--burst", "--lease=2")
    wait_until(lambda: stuck.is_set() and stored_queries() == sorted(queries[:-1]), "it hangs")
    victim.kill()
    killed.set()
    survivor = fleet.start("--burst")
    assert survivor.wait(PATIENCE) == 0, survivor.log()

    command, output = (*L2Q, "fill", str(sheet)), ("-o", "out.jsonl")
    crawl = run_crawl(fleet.folder, {}, settings | {"L2Q_STORE": postgres}, command, output=output)

    assert crawl.status == 0, crawl.log
    assert cells(crawl.items, "phone") == [shop.phone for shop in listed]
    assert cells(crawl.items, "fax") == [shop.fax for shop in listed]
    assert stored_queries() == sorted(queries)
    assert Counter(web.queries) == Counter([*queries, queries[-1]])
    with FleetDatabase(postgres) as database:  # the second shard began with the first's tallies
        moves = json.loads(read_shard(database, fleet.status()[0]["id"], 1).files[MOVES].content)
    assert sum(tries for tries, _ in moves["situations"].values()) == len(listed)
