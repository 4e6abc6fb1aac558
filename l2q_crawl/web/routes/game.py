"""The known-item game, and training on its queries."""

from collections.abc import Sequence
from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Body, Form, Request, Response

from l2q_crawl.text.words import words
from l2q_crawl.web.app_state import CurrentApp
from l2q_crawl.web.game import rules
from l2q_crawl.web.game.rounds import (
    ROUNDS,
    GameScore,
    UnfinishedGame,
    best_scores,
    kept_queries,
    unfinished_games,
)
from l2q_crawl.web.game.training import FEWEST_QUERIES, Training, last_training, train
from l2q_crawl.web.rendering import render, see
from l2q_crawl.web.routes.inputs import Id, Typed, Words
from l2q_crawl.web.views.game import GameView, game_of

api, pages = APIRouter(tags=["Game"]), APIRouter()


@dataclass(frozen=True, slots=True)
class GameOverview:
    scores: Sequence[GameScore]
    queries: int  # that have been kept
    training: Training | None  # the last one
    unfinished: Sequence[UnfinishedGame]  # the latest first


@dataclass(frozen=True, slots=True)
class KeptQuery:
    query: str
    url: str


@api.get("/games")
def read_overview(app_state: CurrentApp) -> GameOverview:
    """The best scores, the number of kept queries, the last training, and unfinished games."""
    database = app_state.store.database
    queries, training = len(kept_queries(database)), last_training(database)
    return GameOverview(best_scores(database), queries, training, unfinished_games(database))


@api.post("/games", status_code=HTTPStatus.CREATED)
def start_game(app_state: CurrentApp, player: Annotated[Typed, Body(embed=True)] = "") -> GameView:
    """Start a game, and show its first document."""
    return read_game(app_state, app_state.games.start(player))


@api.get("/games/{game_id}")
def read_game(app_state: CurrentApp, game_id: Id) -> GameView:
    """What the player sees now."""
    return game_of(app_state.document_index(), app_state.games.rounds(game_id))


@api.post("/games/{game_id}/put-away")
def put_away(
    app_state: CurrentApp, game_id: Id, place: Annotated[int, Body(embed=True)]
) -> GameView:
    """Stop showing the document in this place before its time is up."""
    app_state.games.put_away(game_id, place)
    return read_game(app_state, game_id)


@api.post("/games/{game_id}/attempts")
def attempt(
    app_state: CurrentApp, game_id: Id, query: Annotated[Words, Body(embed=True)]
) -> GameView:
    """Search for the target. The query is scored and kept."""
    app_state.games.attempt(game_id, query)
    return read_game(app_state, game_id)


@api.post("/games/{game_id}/give-up")
def give_up(app_state: CurrentApp, game_id: Id) -> GameView:
    """End the round without points."""
    app_state.games.give_up(game_id)
    return read_game(app_state, game_id)


@api.post("/games/{game_id}/rounds")
def next_round(app_state: CurrentApp, game_id: Id) -> GameView:
    """Go on from a round that is over."""
    app_state.games.next_round(game_id)
    return read_game(app_state, game_id)


@api.get("/game-queries")
def list_game_queries(app_state: CurrentApp) -> list[KeptQuery]:
    """Every query of every game, with the document that it was after."""
    return [KeptQuery(*pair) for pair in kept_queries(app_state.store.database)]


@api.post("/training")
def train_on_games(app_state: CurrentApp) -> Training:
    """Train type prediction on those queries, and evaluate it on held-out ones."""
    return train(app_state.store.database, app_state.document_index())


@pages.get("/games")
def overview(request: Request, app_state: CurrentApp) -> Response:
    facts = {"rules": rules, "rounds": ROUNDS, "fewest_queries": FEWEST_QUERIES}
    documents = len(app_state.document_index().collection)
    return render(
        request,
        "game_overview.html",
        overview=read_overview(app_state),
        documents=documents,
        **facts,
    )


@pages.post("/games")
def press_play(app_state: CurrentApp, player: Annotated[Typed, Form()] = "") -> Response:
    return _back_to(app_state.games.start(player))


@pages.get("/games/{game_id}")
def game(
    request: Request, app_state: CurrentApp, game_id: Id, wordless: Typed | None = None
) -> Response:
    shown = read_game(app_state, game_id)
    return render(request, "game.html", game=shown, rules=rules, wordless=wordless)


@pages.post("/games/{game_id}/put-away")
def press_put_away(app_state: CurrentApp, game_id: Id, place: Annotated[int, Form()]) -> Response:
    app_state.games.put_away(game_id, place)
    return _back_to(game_id)


@pages.post("/games/{game_id}/attempts")
def submit_attempt(
    app_state: CurrentApp, game_id: Id, query: Annotated[Typed, Form()] = ""
) -> Response:
    if not words(query):
        return see(f"/games/{game_id}?{urlencode({'wordless': query})}")
    app_state.games.attempt(game_id, query)
    return _back_to(game_id)


@pages.post("/games/{game_id}/give-up")
def press_give_up(app_state: CurrentApp, game_id: Id) -> Response:
    app_state.games.give_up(game_id)
    return _back_to(game_id)


@pages.post("/games/{game_id}/rounds")
def press_next_round(app_state: CurrentApp, game_id: Id) -> Response:
    app_state.games.next_round(game_id)
    return _back_to(game_id)


@pages.post("/training")
def press_train(app_state: CurrentApp) -> Response:
    train_on_games(app_state)
    return see("/games#training")


def _back_to(game_id: str) -> Response:
    return see(f"/games/{game_id}")
