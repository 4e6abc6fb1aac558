"""One deploy to a real Scrapyd, and the jobs that a user would give it."""

import json
import shutil
import sqlite3
import subprocess
import threading
from contextlib import closing
from urllib.parse import parse_qsl, urlsplit
from zipfile import ZipFile

import pytest
from support.files import pdf
from support.search_apis import MockApi, reply
from support.shops import cells, publish, shops, write_sheet
from support.web import Answer, Web

from l2q_crawl.store.records import EntityRecord, ItemRecord, RunRecord
from l2q_crawl.store.store import Store

MENU = "In {} the restaurant chef serves cheese soup and dumplings for dinner with wine."
# In the copy alone, so a job that logs this has run the egg. It also tries what no job here uses.
PROBE = """
def _probe():
    from jinja2 import PackageLoader
    from l2q_crawl.backends.backend import BackendOptions
    from l2q_crawl.backends.mediawiki import MediaWikiBackend

    # It names the release to the API.
    MediaWikiBackend(BackendOptions("http://127.0.0.1/w/api.php", 5, contact="me@example.org"))
    template = PackageLoader("l2q_crawl.reports").get_source(None, "report.html")[0]
    return f"egg {bool(template)} {__file__}"

BOT_NAME = _probe()
"""


def git(checkout, *arguments):
    return subprocess.check_output(["git", *arguments], cwd=checkout, text=True)


def urls(items):
    return sorted(item["url"] for item in items)


@pytest.fixture
def towns(targets):
    return list(dict.fromkeys(page.entity for page in targets))[:3]


@pytest.fixture
def brave(targets, towns):
    """A mock of Brave that answers nobody until three calls wait, and lists a PDF for a town."""
    together = threading.Event()

    def answer(call):
        if len(api.calls) >= 3:
            together.set()
        if not together.wait(120):
            return reply({}, 401)
        parameters = dict(parse_qsl(urlsplit(call.url).query))
        found = json.loads(web.search(parameters["q"], int(parameters["offset"]) + 1).body)
        menus = [{"url": menu}] if towns[0] in parameters["q"] else []
        return reply({"type": "search", "web": {"results": menus + found["results"]}})

    with Web() as web, MockApi(answer) as api:
        web.publish(targets)
        menu = web.add("/menu.pdf", Answer(200, pdf([(MENU.format(towns[0]), 700)])))
        yield api
        together.set()


def test_a_deployed_egg_runs_harvests_side_by_side(
    scrapyd, checkout, deploy, brave, artifact, towns
):
    with (checkout / "l2q_crawl/settings.py").open("a") as settings:
        settings.write(PROBE)
    git(checkout, "init", "--quiet")
    before = git(checkout, "status", "--porcelain", "--untracked-files=all")
    shutil.copy(artifact, checkout / "l2q_crawl/packed")
    (checkout / "l2q_crawl/packed/towns.csv").write_text(f"entity,region\n{towns[1]},North\n")

    assert deploy()["spiders"] == 2
    assert git(checkout, "status", "--porcelain", "--untracked-files=all") == before
    (egg,) = scrapyd.folder.glob("eggs/*/*.egg")
    with ZipFile(egg) as archive:
        assert {name.split("/")[0] for name in archive.namelist()} == {"EGG-INFO", "l2q_crawl"}

    common = {
        "aspect": "food",
        "queries": 2,
        "L2Q_BACKEND": "brave",
        "L2Q_BACKEND_URL": brave.url,
        "L2Q_PRIVATE_HOSTS": "127.0.0.1",
        "DOWNLOAD_DELAY": 0,
        "DOWNLOAD_TIMEOUT": 120,
        "L2Q_RETRIES": 0,
    }
    packed = scrapyd.schedule(entity=towns[0], domain="packed:towns.l2q", **common)
    # The same work at the same time, so that two jobs write the same rows.
    by_path = scrapyd.schedule(entity=towns[0], domain=artifact, **common)
    listed = scrapyd.schedule(entities="packed:towns.csv", domain="packed:towns.l2q", **common)
    mistyped = scrapyd.schedule(entity=towns[2], domain="packed:town.l2q", **common)
    keyless = scrapyd.schedule(
        entity=towns[2], **{**common, "L2Q_BACKEND": "serper", "SERPER_API_KEY": "from-a-job"}
    )
    scrapyd.wait_for(packed, by_path, listed, mistyped, keyless)

    for job in (packed, by_path, listed):
        log = scrapyd.log(job)
        assert "'finish_reason': 'finished'" in log and "ERROR" not in log, log
        assert f" True {egg}/l2q_crawl/settings.py" in log
        assert "This job runs the code in" not in log
    items = scrapyd.items(packed)
    assert len(items) > 1 and {item["entity"] for item in items} == {towns[0]}
    assert any(item["url"].endswith("/menu.pdf") for item in items)  # read by a worker process
    assert urls(scrapyd.items(by_path)) == urls(items)
    assert {(i["entity"], i["region"]) for i in scrapyd.items(listed)} == {(towns[1], "North")}
    assert "no such file is packed" in scrapyd.log(mistyped)
    assert "set the environment variable SERPER_API_KEY" in scrapyd.log(keyless)

    path = scrapyd.folder / ".scrapy/harvest.db"
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    with Store(path) as store:
        assert [run.reason for run in store.read(RunRecord)] == ["finished"] * 3
        for town, job in [(towns[0], packed), (towns[1], listed)]:
            (entity,) = store.read(EntityRecord, name=town)
            stored = store.read(ItemRecord, entity_id=entity.id)
            assert urls(record.item for record in stored) == urls(scrapyd.items(job))

    # An installed copy takes the egg's place, which the log says. Packed files are still found,
    # and what two jobs wrote at once is replayed without a call.
    calls = len(brave.calls)
    with ZipFile(egg) as archive:
        code = [n for n in archive.namelist() if n.startswith("l2q_crawl/") and "packed/" not in n]
        archive.extractall(scrapyd.packages, code)
    again = scrapyd.schedule(entity=towns[0], domain="packed:towns.l2q", **common)
    scrapyd.wait_for(again)
    assert f"This job runs the code in {scrapyd.packages}" in scrapyd.log(again)
    assert urls(scrapyd.items(again)) == urls(items)
    assert len(brave.calls) == calls

    sent = {c.headers["X-Subscription-Token"] for c in brave.calls}
    assert sent == {scrapyd.key}
    assert scrapyd.key not in json.dumps(scrapyd.ask("listjobs.json"))
    written = [file for file in scrapyd.folder.rglob("*") if file.is_file()]
    assert not [file for file in written if scrapyd.key.encode() in file.read_bytes()]
    assert not list(scrapyd.folder.glob("tmp/l2q-*"))


def test_a_deployed_egg_fills_a_packed_sheet(scrapyd, checkout, deploy, web):
    publish(web, listed := shops(2))
    write_sheet(checkout / "l2q_crawl/packed/shops.csv", listed)
    deploy()
    backend = {"L2Q_BACKEND": "searxng", "L2Q_BACKEND_URL": web.url, "L2Q_RATE": 1000}

    job = scrapyd.schedule(
        spider="fill", sheet="packed:shops.csv", L2Q_PRIVATE_HOSTS="127.0.0.1", **backend
    )
    scrapyd.wait_for(job)

    faxes = cells(scrapyd.items(job, "fill"), "fax")
    assert faxes == [shop.fax for shop in listed], scrapyd.log(job, "fill")
