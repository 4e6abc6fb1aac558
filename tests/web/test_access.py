"""Who gets in, and what `l2q serve` refuses to start with."""

import re
import socket

import pytest
from support.apps import served

from l2q_crawl.cli.main import main
from l2q_crawl.web.access import Access
from l2q_crawl.web.routes import about, entities, game, harvests, reports, search

TOKEN = "a-token-for-the-tests"
FEATURES = (harvests, entities, search, game, reports)
ROUTERS = [("/api", f.api) for f in FEATURES] + [("", f.pages) for f in (*FEATURES, about)]
ROUTES = [("GET", "/openapi.json")] + [
    (method, prefix + re.sub(r"{\w+}", "csv", route.path))
    for prefix, router in ROUTERS
    for route in router.routes
    for method in route.methods
]
ELSEWHERE = {"Sec-Fetch-Site": "cross-site"}


def statuses(client, headers, routes=ROUTES):
    return {client.request(*route, headers=headers).status_code for route in routes}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.invalid:8642"},
        {"Host": "localhost.rebound.invalid"},
        {"Host": "rebound.invalid@localhost"},
        {"Host": "192.0.2.1:8642"},
        {"Host": ""},
        {"Origin": "http://other.invalid"},
        {"Origin": "http://localhost:8643"},
        {"Origin": "null"},
        {**ELSEWHERE, "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
    ids=str,
)
def test_another_site_reaches_no_route(client, headers):
    assert statuses(client, headers) == {403}


def test_a_link_from_another_site_can_be_followed_but_its_form_cannot_be_sent(client):
    navigation = {**ELSEWHERE, "Sec-Fetch-Dest": "document"}

    assert client.get("/entities", headers=navigation).status_code == 200
    assert statuses(client, navigation, [r for r in ROUTES if r[0] != "GET"]) == {403}


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1:9000", "[::1]:8642", "LOCALHOST:1"])
def test_every_name_of_loopback_is_answered(client, host):
    response = client.get("/", headers={"Host": host, "Origin": f"http://{host}"})

    assert response.status_code == 200
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_a_token_guards_every_route(visit):
    client = visit(access=Access("0.0.0.0", ("l2q.example.org",), TOKEN))
    bearer = {"Authorization": f"Bearer {TOKEN}"}

    assert statuses(client, {}) == statuses(client, {"Authorization": "Bearer "}) == {401}
    assert statuses(client, {"Cookie": f"l2q_8642={TOKEN}"}) == {401}
    for host, status in [("192.0.2.1", 200), ("l2q.example.org", 200), ("other.invalid", 403)]:
        assert client.get("/entities", headers={**bearer, "Host": host}).status_code == status
    assert client.get("/openapi.json", headers=bearer).json()["security"] == [{"token": []}]

    assert client.post("/sign-in", data={"token": "wrong é"}).status_code == 401
    assert not client.cookies
    for back, lands in [("/?name=a", None), *((odd, "/") for odd in ("//a", "/\\a", "/\t/a", "a"))]:
        sent = {"data": {"token": TOKEN}, "params": {"back": back}, "follow_redirects": False}
        response = client.post("/sign-in", **sent)
        assert response.headers["Location"] == (lands or back)
    assert "HttpOnly" in response.headers["Set-Cookie"]
    assert TOKEN not in response.headers["Set-Cookie"]
    assert "Ada Quill" in client.get("/entities").text


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_a_token_with_accents_works_as_a_bearer_header(store, encoding):
    token = "le-mot-de-passe-déjà"
    with served(store.name, L2Q_TOKEN=token) as app:
        for sent, status in [(token, 200), (token.replace("é", "è"), 401)]:
            headers = {"Authorization": f"Bearer {sent}".encode(encoding)}
            assert app.get("/api/entities", headers=headers).status_code == status


def test_a_form_that_is_sent_after_signing_out_leads_back_to_its_page(visit):
    client = visit(access=Access(token=TOKEN))
    headers = {"Accept": "text/html", "Referer": "http://localhost:8642/games?a=b"}

    form = client.post("/games", headers=headers)
    assert (form.status_code, form.url.params["back"]) == (401, "/games?a=b")


def test_the_command_takes_its_token_from_the_environment(store):
    with served(store.name, L2Q_TOKEN=TOKEN) as app:
        assert app.url.startswith("http://127.0.0.1:")
        assert app.get("/api/entities").status_code == 401
        app.headers["Authorization"] = f"Bearer {TOKEN}"
        assert app.order("Peru").status_code == 409  # it has no backend
        assert app.order("a" * 70_000).status_code == 413
        assert TOKEN not in app.interrupt()
        assert app.process.returncode == 0


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--host 0.0.0.0", "needs a token"),
        ("--allow-host l2q.example.org", "needs a token"),
        ("--allow-host https://l2q.example.org", "a bare name"),
        ("--port 70000", "cannot listen"),
        ("--port {taken}", "cannot listen"),
        ("--max-harvests 0", "1 or more"),
        ("--domain missing.l2q", "missing.l2q"),
        ("--index missing", "missing"),
        ("-a entity=Peru", "come from the query box"),
        ("-s L2Q_MAX_QUERY=1", "did you mean L2Q_MAX_QUERIES"),
        ("-s L2Q_BACKEND=brave", "BRAVE_API_KEY"),
        ("-s L2Q_STORE=other.db", "differ"),
    ],
)
def test_a_mistake_is_named_before_it_serves(options, complaint, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: pytest.fail("it serves"))
    for variable in ("L2Q_TOKEN", "BRAVE_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
    with socket.create_server(("127.0.0.1", 0)) as holder:
        given = options.format(taken=holder.getsockname()[1]).split()
        assert main(["serve", "--store", "new.db", "--port", "0", *given]) == 2

    assert complaint in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
