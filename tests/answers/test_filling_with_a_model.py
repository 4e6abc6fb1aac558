"""`l2q fill` and the `fill` spider with a language model, through real crawls."""

import json
import signal

import pytest
from support.chat_api import ChatApi, refusal, says
from support.crawls import L2Q, run_crawl
from support.web import html, listing

from l2q_crawl.cli.main import main
from l2q_crawl.filling.judging import judge_sheet
from l2q_crawl.harvest.config import Config
from l2q_crawl.harvest.language_model import model_reader
from l2q_crawl.store.records import ModelReplyRecord, SheetRecord
from l2q_crawl.text.documents import Document, Paragraph

KEY = "sk-0123456789abcdef"
SHOPS = {"Ashford Looms": "1987", "Bramwick Kilns": "1962", "Coldbury Tiles": "1954"}
PHONE = "(212) 736-1000"
SHEET = "entity,phone,mascot year,owner\nAshford Looms,,,Ann\nBramwick Kilns,,,Bo\n"
SHEET += "Coldbury Tiles,,2001,Cy\n"
SPIDER = ("-m", "scrapy", "crawl", "fill", "-a", "sheet=sheet.csv")


def story(name):
    return f"A stuffed otter has greeted customers at the door ever since {SHOPS[name]}."


@pytest.fixture
def api(monkeypatch):
    monkeypatch.setenv("L2Q_LLM_KEY", KEY)
    monkeypatch.setenv("SCRAPY_SETTINGS_MODULE", "l2q_crawl.settings")
    with ChatApi() as api:
        api.reply = lambda asked: says((story(asked["entity"]), SHOPS[asked["entity"]]))
        yield api


@pytest.fixture
def fill(tmp_path, web, api):
    def search(query, number):
        name = next(name for name in SHOPS if query.startswith(name))
        texts = f"{name} sells and mends what it makes.", f"Phone: {PHONE}", story(name)
        page = html(Document(name, tuple(map(Paragraph, texts))))
        return listing([web.add(f"/{name.split()[0]}", page)])

    def run(out="out.jsonl", command=(*L2Q, "fill", "sheet.csv"), started=id, **more):
        settings = {"L2Q_BACKEND": "searxng", "L2Q_BACKEND_URL": web.url, "L2Q_RATE": 1000}
        settings |= {"L2Q_LLM_PRIVATE_URL": api.url, "L2Q_LLM_MODEL": "small", "LOG_LEVEL": "DEBUG"}
        output = "-O" if command is SPIDER else "-o", out
        crawl = run_crawl(tmp_path, {}, settings | more, command, output=output, started=started)
        assert crawl.status == 0, crawl.log
        assert KEY not in crawl.log + crawl.printed
        return crawl

    web.search = search
    (tmp_path / "sheet.csv").write_text(SHEET)
    return run


def column(crawl, name, field="value"):
    return [row["cells"][name].get(field) for row in crawl.items]


def test_unsure_cells_are_asked_within_the_cap_once_and_until_forgotten(fill, api, store, tmp_path):
    dry = fill(L2Q_DRY_RUN=1, L2Q_LLM_MAX_CALLS=1)
    assert "At most 1 calls to the language model small" in dry.printed and not api.bodies

    capped = fill(L2Q_LLM_MAX_CALLS=1)
    assert column(capped, "mascot year") == ["1987", None, "2001"]
    assert column(capped, "mascot year", "model") == ["small", None, None]
    assert "1 calls of the 1 that L2Q_LLM_MAX_CALLS allows" in capped.printed
    assert "1 answered, 1 not asked" in capped.printed

    table = fill("out.csv").items
    assert [row["mascot year (l2q model)"] for row in table] == ["small", "small", ""]
    assert "phone (l2q model)" not in table[0]

    fed = fill(command=SPIDER)
    assert column(fed, "mascot year") == ["1987", "1962", "2001"]
    assert (fed.stats["l2q/llm/calls"], api.keys) == (0, [f"Bearer {KEY}"] * 2)
    assert "Ann" not in json.dumps(api.asked)
    assert not any(KEY.encode() in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())

    assert main(["forget", "Ashford Looms", "--store", store.name]) == 0
    assert [reply.claims[0][1] for reply in store.read(ModelReplyRecord)] == ["1962"]


def test_ctrl_c_ends_the_spiders_last_pass_and_the_feed_is_written(fill, api):
    processes, reply = [], api.reply

    def interrupting(asked):
        if len(api.bodies) == 1:
            processes[0].send_signal(signal.SIGINT)
        return reply(asked)

    api.reply = interrupting

    crawl = fill(command=SPIDER, started=processes.append)

    assert (column(crawl, "phone"), len(api.bodies)) == ([PHONE] * 3, 1)


def test_a_refused_key_costs_no_cell(fill, api):
    api.reply = lambda asked: refusal(401, f"Incorrect API key: {KEY}")

    crawl = fill()

    assert (column(crawl, "phone"), len(api.bodies)) == ([PHONE] * 3, 1)
    assert "HTTP 401; check the key in L2Q_LLM_KEY" in crawl.printed


@pytest.mark.parametrize(("is_private", "calls"), [(False, 2), (True, 0)])
def test_an_unmarked_address_gets_only_public_hosts_pages_from_public_backends(
    fill, api, web, store, monkeypatch, is_private, calls
):
    backends = json.dumps([{"backend": "searxng", "url": web.url, "private": is_private}])
    settings = {"L2Q_BACKEND": "", "L2Q_BACKEND_URL": "", "L2Q_BACKENDS": backends}

    crawl = fill(L2Q_LLM_PRIVATE_URL="", L2Q_LLM_URL=api.url, **settings)
    assert "Pages held back as private: 2" in crawl.printed and not api.bodies

    monkeypatch.setattr("l2q_crawl.urls.addresses.is_public", lambda address: True)
    model = model_reader(Config.checked({"L2Q_LLM_URL": api.url, "L2Q_LLM_MODEL": "small"}), store)
    judge_sheet(store, store.read(SheetRecord)[0].id, model)
    assert len(api.bodies) == calls
