"""The known-item game, and what its queries teach."""

import random
import time

import pytest
from parsel import Selector
from support.desktops import message

from l2q_crawl.cli.main import main
from l2q_crawl.index.updating import update_index
from l2q_crawl.search.parameters import SearchParameters
from l2q_crawl.store.store import Store
from l2q_crawl.web.game.training import trained_parameters

FILLER = "review meeting draft notes travel summary agenda report".split()


@pytest.fixture
def index(tmp_path):
    """Each document ends in a word that one of the other type has too, and a word of its own."""
    (folder := tmp_path / "files").mkdir()
    rng = random.Random(0)
    for number in range(60):
        shared = " ".join([*rng.sample(FILLER, 8), "plan budget", f"pair{number}"])
        mail, note = (f"{shared} {own}{number}" for own in "mn")
        (folder / f"{number}.eml").write_bytes(message("Hello", mail))
        (folder / f"{number}.txt").write_text(note)
    update_index([folder], tmp_path / "index")
    return tmp_path / "index"


class Player:
    def __init__(self, client, name=""):
        self.client, self.sees = client, client.post("/api/games", json={"player": name}).json()
        self.path = f"/api/games/{self.sees['id']}"

    def do(self, move, **body):
        self.sees = self.client.post(f"{self.path}/{move}", json=body).json()
        return self.sees

    def memorize(self):
        """Returns the document to find."""
        shown = []
        for place in (1, 2):
            shown.append(self.sees["document"])
            self.do("put-away", place=place)
        return shown[self.sees["place"] - 1]


def own_word(document):
    return document["lines"][-1]["text"].split()[-1]


@pytest.fixture
def desktop(visit, index, tmp_path):
    with Store(tmp_path / "games.db", create=True) as store:
        client = visit(store=store, index=index)
        client.store = store
        yield client


def test_a_game_is_scored_by_rank_and_misses(desktop):
    player = Player(desktop, "Ada")
    assert "not the time" in desktop.post(f"{player.path}/attempts", json={"query": "x"}).text

    target = player.memorize()
    assert (player.sees["phase"], player.sees["document"]) == ("searching", None)
    assert target["id"] not in desktop.get(player.path.removeprefix("/api")).text
    assert player.do("attempts", query=own_word(target))["points"] == [10]

    player.do("rounds")
    assert player.do("rounds")["round"] == 2
    target = player.memorize()
    for query in ("quokka", "quokka", "wombat", own_word(target)):
        player.do("attempts", query=query)
    assert (player.sees["points"], player.sees["attempts_left"]) == ([10, 8], 2)

    player.do("rounds")
    target = player.memorize()
    for number in range(5):
        player.do("attempts", query=f"quokka{number}")
    assert (player.sees["phase"], player.sees["document"]) == ("round over", target)
    assert not desktop.get("/api/games").json()["scores"]

    for _ in range(2):
        player.do("rounds")
        player.do("give-up")
    assert (player.do("rounds")["phase"], player.sees["points"]) == ("game over", [10, 8, 0, 0, 0])
    lobby = desktop.get("/api/games").json()
    assert [(score["player"], score["points"]) for score in lobby["scores"]] == [("Ada", 18)]
    kept = desktop.get("/api/game-queries").json()
    assert (len(kept), kept[-1]) == (9, {"query": "quokka4", "url": target["url"]})


def test_a_query_without_a_word_is_asked_again_and_costs_nothing(desktop):
    player = Player(desktop)
    player.memorize()

    for typed in ("???", " "):
        page = desktop.post(f"{player.path.removeprefix('/api')}/attempts", data={"query": typed})
        assert page.status_code == 200
        assert "Type at least one word" in page.text and "Queries left: 5" in page.text


def test_a_game_can_be_resumed_until_its_last_round_is_over(desktop):
    player = Player(desktop, "Ada")
    for number in range(1, 6):
        (game,) = desktop.get("/api/games").json()["unfinished"]
        assert (game["player"], game["round"]) == ("Ada", number)
        assert f'href="/games/{game["id"]}">Resume' in desktop.get("/games").text
        player.do("give-up")
        player.do("rounds")

    assert desktop.get("/api/games").json()["unfinished"] == []


def test_a_document_is_put_away_by_the_servers_clock(desktop, monkeypatch):
    player, start = Player(desktop), time.time()
    views = []
    for seconds in (1, 16, 31):
        monkeypatch.setattr(time, "time", lambda seconds=seconds: start + seconds)
        views.append(desktop.get(player.path).json())

    assert [view["phase"] for view in views] == ["memorizing", "memorizing", "searching"]
    assert views[0]["document"]["url"] != views[1]["document"]["url"]
    assert views[2]["document"] is None


def test_the_queries_train_and_evaluate_type_prediction(desktop, index, capsys):
    assert "needs 20 queries" in desktop.post("/api/training").json()["detail"]
    assert main(["tune-search", str(index), "--store", desktop.store.name]) == 2
    assert "play the game" in capsys.readouterr().err
    asked = set()
    while len(asked) < 44:
        player = Player(desktop)
        target = player.memorize()
        if (pair := f"pair{own_word(target)[1:]}") in asked:
            continue
        asked.add(pair)
        # Both types use both words alike, so only the queries can teach this habit.
        habit = "plan" if target["type"] == "email" else "budget"
        player.do("attempts", query=f"{habit} {pair}")

    training = desktop.post("/api/training").json()
    assert (training["queries"], training["types"], training["adopted"]) == (44, 2, True)
    assert training["accuracy"]["QQL"] > 0.9
    assert training["trained_mrr"] > training["untrained_mrr"] + 0.1
    assert trained_parameters(desktop.store.database).log["email"]["plan"] > 0
    page = desktop.get("/games").text
    assert "the search now uses it" in page
    assert len(Selector(page).css(".accuracy .note::text")) == len(training["accuracy"])
    unasked = min({f"pair{number}" for number in range(60)} - asked)
    for habit, kind in [("plan", "email"), ("budget", "text")]:
        assert desktop.get(f"/api/search?q={habit}+{unasked}").json()["hits"][0]["type"] == kind

    for command in ("tune-search", "evaluate-search"):
        assert main([command, str(index), "--store", desktop.store.name]) == 0
    assert "Type accuracy" in capsys.readouterr().out
    assert len(SearchParameters.load(index).real_queries) == 44


def test_training_that_gains_nothing_leaves_the_search_alone(desktop):
    while desktop.get("/api/games").json()["queries"] < 20:
        player = Player(desktop)
        player.do("attempts", query=own_word(player.memorize()))

    training = desktop.post("/api/training").json()
    assert (training["untrained_mrr"], training["adopted"]) == (1, False)
    assert trained_parameters(desktop.store.database) is None


def test_queries_for_a_forgotten_entitys_pages_go_with_it(client, store):
    player = Player(client)
    target = player.memorize()
    player.do("attempts", query="cheese")
    assert client.get("/api/game-queries").json()

    assert main(["forget", target["entity"], "--store", store.name]) == 0
    assert not client.get("/api/game-queries").json()
