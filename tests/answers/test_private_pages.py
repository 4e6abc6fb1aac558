"""Which stored pages may go to a language model that is not marked private."""

import socket

import pytest

from l2q_crawl.answers.llm.privacy import PagePrivacy
from l2q_crawl.store.records import FindingRecord, PageRecord, RoundRecord, RunRecord, address_of

ADDRESSES = {"a.example": "93.184.216.34", "b.example": "93.184.216.35", "wiki.example": "10.0.0.7"}
A, B = "https://a.example/", "https://b.example/"


@pytest.fixture(autouse=True)
def names(monkeypatch, store):
    def look_up(name, *_, **__):
        if name not in ADDRESSES:
            raise socket.gaierror
        return [(0, 0, 0, "", (ADDRESSES[name],))]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    public = {"web": [""], "index": [], "both": ["brave"]}
    store.write(RunRecord(run, "", {"public_backends": public[run]}, 0) for run in public)


def found(store, url, run="web", why="seed", source=None, final=None):
    store.write(
        [
            RoundRecord("h", "ada", "a", run, 1, "", [], 1, why, 0, "", True, [url], 0, source),
            FindingRecord("ada", address_of(url), url, url, run, "judged"),
            PageRecord(url, final or url, "", {}, 0),
        ]
    )


def public(store, *private_hosts):
    return PagePrivacy(store, private_hosts).public_urls("ada")


def test_a_page_is_judged_by_its_host_and_by_where_it_redirected(store):
    hosts = "wiki.example", "wiki.corp", "gone.example", "127.0.0.1"
    for url in (A, "file:///notes.txt", *(f"https://{host}/" for host in hosts)):
        found(store, url)
    found(store, B, final="https://wiki.example/b")

    assert public(store) == {A}
    assert public(store, "a.example") == public(store, "93.184.216.0/24") == set()


@pytest.mark.parametrize(("run", "why"), [("index", "seed"), ("both", "index: seed"), ("old", "")])
def test_a_page_that_a_private_backend_has_ever_listed_is_private(store, run, why):
    found(store, A, run, why)
    found(store, A)
    found(store, B, "both", "brave: seed")

    assert public(store) == {B}


@pytest.mark.parametrize(("run", "expected"), [("web", {A, B, f"{B}more"}), ("index", set())])
def test_a_linked_page_is_as_private_as_its_source(store, run, expected):
    found(store, A, run)
    found(store, B, run, source=A)
    found(store, f"{B}more", run, source=B)

    assert public(store) == expected
