"""What a run shows, on a terminal and elsewhere."""

import json
import os
import pty
import re
from contextlib import suppress

import pytest
from support.crawls import L2Q, L2Q_HARVEST, SCRAPY_CRAWL, TESTS
from support.forked import Python

from l2q_crawl.cli.main import main
from l2q_crawl.crawl.progress import Counts, Forecast


def on_a_terminal(command, cwd, records):
    ours, theirs = pty.openpty()
    environment = {"TERM": "xterm", "COLUMNS": "80", "PYTHONPATH": str(TESTS), "no_proxy": "*"}
    environment["RECORDS"] = str(records)
    shown = b""
    with Python(command, cwd, environment, stdout=theirs, stderr=theirs):
        os.close(theirs)
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(ours, 65536):
                shown += chunk
    os.close(ours)
    return shown.decode()


@pytest.mark.parametrize(
    ("command", "cap", "summary"),
    [
        (SCRAPY_CRAWL, 9, r"Finished in \S+ 1 of 1 harvests done\s+2 of 9 calls spent.* 4 relev"),
        (L2Q_HARVEST, 1, r"Stopped \(l2q_max_queries\) after \S+ 0 of 1 .*\s+1 of 1 calls spent"),
    ],
)
def test_a_terminal_gets_whole_log_lines_above_a_display_and_then_a_summary(
    command, cap, summary, web, fresh_pages, artifact, tmp_path
):
    arguments = ["entity=Ada", "aspect=food", "queries=2", "strategy=support.plugins.Scripted"]
    settings = ["L2Q_BACKEND=searxng", f"L2Q_BACKEND_URL={web.url}", "DOWNLOAD_DELAY=0"]
    settings += ["L2Q_PRIVATE_HOSTS=127.0.0.1", f"L2Q_MAX_QUERIES={cap}"]
    options = [f"-a{argument}" for argument in [*arguments, f"domain={artifact}"]]
    options += [f"-s{setting}" for setting in [*settings, f"L2Q_STORE={tmp_path}/harvest.db"]]

    shown = on_a_terminal([*command, *options], TESTS.parent, tmp_path)

    erased = r"\x1b\[2K"
    assert re.search(rf"{erased}[\d: -]+\[l2q\] INFO: Ada / food, round 1, .* 2 relevant\r", shown)
    during, _, after = shown.rpartition("Spider closed")
    assert "0 of 1 harvests done" in during
    assert re.search(summary, after)


def test_elsewhere_the_log_is_plain_and_the_export_equals_the_feed(
    scripted, fresh_pages, tmp_path, monkeypatch
):
    monkeypatch.setenv("FORCE_COLOR", "1")
    entities, output = tmp_path / "people.csv", tmp_path / "export.jsonl"
    entities.write_text("name,title,team\nAda,Dr,red\nBo,,blue\n", encoding="utf-8")

    crawl = scripted(entities=entities, queries=2)

    assert "\x1b" not in crawl.log
    assert "Overridden settings" not in crawl.log and "Enabled" not in crawl.log
    assert "4 calls made, 0 replies reused, 8 relevant pages" in crawl.log
    assert main(["export", "--store", str(tmp_path / "harvest.db"), "-o", str(output)]) == 0
    exported = {item["url"]: item for item in map(json.loads, output.read_bytes().splitlines())}
    assert exported == {item["url"]: item for item in crawl.items}


@pytest.mark.parametrize(
    ("counts", "cap", "seconds"),
    [
        (Counts(), None, None),
        (Counts(rounds=20, calls=20), None, 190),
        (Counts(done=10, rounds=20, calls=20), None, 90),  # harvests stop after two rounds
        (Counts(rounds=20, calls=10, reused=10), 15, 5),
        (Counts(done=100, rounds=20, calls=20), None, 0),
    ],
)
def test_time_left_follows_the_pace_early_stops_and_the_cap(counts, cap, seconds):
    forecast = Forecast(harvests=100, queries=4, max_queries=cap)

    assert forecast.seconds_left(Counts(), now=0) is None
    assert forecast.seconds_left(counts, now=10) == seconds


def test_the_harvest_of_a_domains_peers_has_the_display_too(web, tmp_path):
    (tmp_path / "peers.txt").write_text("Ada\nBo")
    (tmp_path / "people.toml").write_text('peers = "peers.txt"\n[aspects]\nfood = "soup"')
    settings = ["L2Q_BACKEND=searxng", f"L2Q_BACKEND_URL={web.url}", "L2Q_MAX_QUERIES=1"]
    command = [*L2Q, "learn", "people.toml", "-opeople.l2q"]

    shown = on_a_terminal([*command, *(f"-s{s}" for s in settings)], tmp_path, tmp_path)

    during, _, after = shown.rpartition("Spider closed")
    assert "0 of 4 harvests done" in during and "1 of 1 calls spent" in after
