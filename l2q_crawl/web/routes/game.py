"""The known-item game, and training on its queries."""

from collections.abc import Sequence
from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Body, Form, Request, Response

from l2q_crawl.web.game import rules
from l2q_crawl.web.game.rounds import ROUNDS, Score, best_scores, kept_queries
from l2q_crawl.web.game.training import FEWEST_QUERIES, Training, last_training, train
from l2q_crawl.web.rendering import render, see
from l2q_crawl.web.routes.inputs import Id, Typed, Words
from l2q_crawl.web.site import ThisSite
from l2q_crawl.web.views.game import GameView, game_of

api, pages = APIRouter(tags=["Game"]), APIRouter()


@dataclass(frozen=True, slots=True)
class Lobby:
    scores: Sequence[Score]
    queries: int  # that have been kept
    training: Training | None  # the last one


@dataclass(frozen=True, slots=True)
class KeptQuery:
    query: str
    url: str


@api.get("/games")
def read_lobby(site: ThisSite) -> Lobby:
    """The best scores, the number of kept queries, and the last training's figures."""
    database = site.store.database
    return Lobby(best_scores(database), len(kept_queries(database)), last_training(database))


@api.post("/games", status_code=HTTPStatus.CREATED)
def start_game(site: ThisSite, player: Annotated[Typed, Body(embed=True)] = "") -> GameView:
    """Start a game, and show its first document."""
    return read_game(site, site.referee.start(player))


@api.get("/games/{game_id}")
def read_game(site: ThisSite, game_id: Id) -> GameView:
    """What the player sees now."""
    return game_of(site.catalogue(), site.referee.rounds(game_id))


@api.post("/games/{game_id}/put-away")
def put_away(site: ThisSite, game_id: Id, place: Annotated[int, Body(embed=True)]) -> GameView:
    """Stop showing the document in this place before its time is up."""
    site.referee.put_away(game_id, place)
    return read_game(site, game_id)


@api.post("/games/{game_id}/attempts")
def attempt(site: ThisSite, game_id: Id, query: Annotated[Words, Body(embed=True)]) -> GameView:
    """Search for the target. The query is scored and kept."""
    site.referee.attempt(game_id, query)
    return read_game(site, game_id)


@api.post("/games/{game_id}/give-up")
def give_up(site: ThisSite, game_id: Id) -> GameView:
    """End the round without points."""
    site.referee.give_up(game_id)
    return read_game(site, game_id)


@api.post("/games/{game_id}/rounds")
def next_round(site: ThisSite, game_id: Id) -> GameView:
    """Go on from a round that is over."""
    site.referee.next_round(game_id)
    return read_game(site, game_id)


@api.get("/game-queries")
def list_game_queries(site: ThisSite) -> list[KeptQuery]:
    """Every query of every game, with the document that it was after."""
    return [KeptQuery(*pair) for pair in kept_queries(site.store.database)]


@api.post("/training")
def train_on_games(site: ThisSite) -> Training:
    """Train type prediction on those queries, and evaluate it on held-out ones."""
    return train(site.store.database, site.catalogue())


@pages.get("/games")
def lobby(request: Request, site: ThisSite) -> Response:
    facts = {"rules": rules, "rounds": ROUNDS, "fewest_queries": FEWEST_QUERIES}
    documents = len(site.catalogue().collection)
    return render(request, "lobby.html", lobby=read_lobby(site), documents=documents, **facts)


@pages.post("/games")
def press_play(site: ThisSite, player: Annotated[Typed, Form()] = "") -> Response:
    return _back_to(site.referee.start(player))


@pages.get("/games/{game_id}")
def game(request: Request, site: ThisSite, game_id: Id) -> Response:
    return render(request, "game.html", game=read_game(site, game_id), rules=rules)


@pages.post("/games/{game_id}/put-away")
def press_put_away(site: ThisSite, game_id: Id, place: Annotated[int, Form()]) -> Response:
    site.referee.put_away(game_id, place)
    return _back_to(game_id)


@pages.post("/games/{game_id}/attempts")
def submit_attempt(site: ThisSite, game_id: Id, query: Annotated[Words, Form()]) -> Response:
    site.referee.attempt(game_id, query)
    return _back_to(game_id)


@pages.post("/games/{game_id}/give-up")
def press_give_up(site: ThisSite, game_id: Id) -> Response:
    site.referee.give_up(game_id)
    return _back_to(game_id)


@pages.post("/games/{game_id}/rounds")
def press_next_round(site: ThisSite, game_id: Id) -> Response:
    site.referee.next_round(game_id)
    return _back_to(game_id)


@pages.post("/training")
def press_train(site: ThisSite) -> Response:
    train_on_games(site)
    return see("/games#training")


def _back_to(game_id: str) -> Response:
    return see(f"/games/{game_id}")
