"""The rounds of all games, as the store keeps them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from sqlalchemy import func, inspect, select

from l2q_crawl.store.database import Database
from l2q_crawl.web.tables import game_rounds

ROUNDS = 5  # of a game
_TOP = 10
_UNFINISHED = 5  # that are offered


@dataclass(frozen=True, slots=True)
class Attempt:
    query: str
    rank: int | None  # of the target, from 1; None if it was not among the results


@dataclass(frozen=True, slots=True)
class GameRound:
    game_id: str
    number: int  # from 1
    player: str
    entity_id: str | None  # the target's
    target_url: str
    documents: list[str]  # their ids, in the order in which they are shown
    shown_until: list[float]  # for each of them
    dealt_at: float
    attempts: list[Attempt] = field(default_factory=list)
    points: int | None = None  # None until it is over


@dataclass(frozen=True, slots=True)
class GameScore:
    player: str
    points: int
    played_at: float


@dataclass(frozen=True, slots=True)
class UnfinishedGame:
    id: str
    player: str
    round: int
    points: int
    played_at: float


def save_round(database: Database, round_: GameRound) -> None:
    with database.transaction("write to") as connection:
        own = game_rounds.delete().filter_by(game_id=round_.game_id, number=round_.number)
        connection.execute(own)
        connection.execute(game_rounds.insert().values(asdict(round_)))


def rounds_of(database: Database, game_id: str) -> list[GameRound]:
    statement = select(game_rounds).filter_by(game_id=game_id).order_by(game_rounds.c.number)
    with database.transaction("read") as connection:
        rows = connection.execute(statement).mappings()
        return [
            GameRound(**{**row, "attempts": [Attempt(**a) for a in row["attempts"]]})
            for row in rows
        ]


def best_scores(database: Database) -> Sequence[GameScore]:
    """Of the games that were played to their end. Of equals, the earlier stands first."""
    columns = game_rounds.c
    points, played_at = func.sum(columns.points), func.max(columns.dealt_at)
    statement = (
        select(columns.player, points, played_at)
        .where(columns.points.is_not(None))
        .group_by(columns.game_id, columns.player)
        .having(func.max(columns.number) == ROUNDS)
        .order_by(points.desc(), played_at)
    )
    with database.transaction("read") as connection:
        return [GameScore(*row) for row in connection.execute(statement.limit(_TOP))]


def unfinished_games(database: Database) -> Sequence[UnfinishedGame]:
    """The latest games whose last round is still to be played."""
    columns = game_rounds.c
    reached, played_at = func.max(columns.number), func.max(columns.dealt_at)
    points = func.coalesce(func.sum(columns.points), 0)
    statement = (
        select(columns.game_id, columns.player, reached, points, played_at)
        .group_by(columns.game_id, columns.player)
        .having((reached < ROUNDS) | (func.count(columns.points) < func.count()))
        .order_by(played_at.desc())
    )
    with database.transaction("read") as connection:
        return [UnfinishedGame(*row) for row in connection.execute(statement.limit(_UNFINISHED))]


def kept_queries(database: Database) -> list[tuple[str, str]]:
    """Each distinct query with its target's URL, whether or not it found it."""
    columns = game_rounds.c
    statement = select(columns.attempts, columns.target_url).order_by(columns.dealt_at)
    with database.transaction("read") as connection:
        if not inspect(connection).has_table(game_rounds.name):
            return []
        rows = connection.execute(statement)
        return list(dict.fromkeys((a["query"], url) for attempts, url in rows for a in attempts))
