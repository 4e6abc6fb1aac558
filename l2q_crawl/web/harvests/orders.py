"""An order: one entity's harvests, as a visitor asked for them. Its row is all its state."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from l2q_crawl.text.entities import Entity
from l2q_crawl.text.words import fold
from l2q_crawl.web.tables import orders

SILENCE = 30  # seconds without a word from its process, after which an order is interrupted


class State(StrEnum):
    RUNNING = "running"
    STOPPING = "stopping"
    FINISHED = "finished"
    INCOMPLETE = "incomplete"  # a cap or a failure left work undone
    STOPPED = "stopped"  # by a visitor
    INTERRUPTED = "interrupted"  # its process is gone

    @property
    def live(self) -> bool:
        return self in (State.RUNNING, State.STOPPING)


LIVE = orders.c.state.in_([state.value for state in State if state.live])


@dataclass(frozen=True, slots=True)
class FiredQuery:
    aspect: str
    round: int
    query: str
    page: int  # of the results
    results: int | None = None  # None until its pages are judged
    relevant: int | None = None
    paid: bool | None = None  # or else a stored reply served


@dataclass(frozen=True, slots=True)
class Order:
    id: str
    entity_id: str
    name: str
    context: str
    aspects: list[str]
    description: str  # of its one aspect, if the app has no domain
    most_calls: int
    started_at: float
    heard_at: float
    calls: int = 0
    state: State = State.RUNNING
    reason: str = ""
    queries: list[FiredQuery] = field(default_factory=list)

    def is_about(self, entity: Entity) -> bool:
        return (fold(self.name), fold(self.context)) == (fold(entity.name), fold(entity.context))

    def covers(self, aspects: Sequence[str], description: str, most_calls: int | None) -> bool:
        """Whether it is doing all that such an order asks, within that cap."""
        same_words = description in ("", self.description)
        within = most_calls is None or self.most_calls <= most_calls
        return (
            self.state is State.RUNNING and {*aspects} <= {*self.aspects} and same_words and within
        )


def add_order(connection: Connection, order: Order) -> None:
    connection.execute(orders.insert().values(asdict(order)))


def read_orders(
    connection: Connection, *conditions: ColumnElement[bool], most: int | None = None
) -> list[Order]:
    """The newest first."""
    statement = select(orders).where(*conditions).order_by(orders.c.started_at.desc()).limit(most)
    return [_order(dict(row)) for row in connection.execute(statement).mappings()]


def state_of(connection: Connection, order_id: str) -> State | None:
    """None once its entity is forgotten."""
    state = connection.scalar(select(orders.c.state).where(orders.c.id == order_id))
    return State(state) if state else None


def note_progress(connection: Connection, order_id: str, queries: Sequence[FiredQuery]) -> None:
    values = {"queries": list(map(asdict, queries)), "heard_at": time.time()}
    connection.execute(orders.update().where(orders.c.id == order_id, LIVE).values(values))


def ask_to_stop(connection: Connection, order_id: str) -> None:
    own = orders.update().where(orders.c.id == order_id, LIVE)
    connection.execute(own.values(state=State.STOPPING))


def end_order(connection: Connection, order_id: str, state: State, reason: str = "") -> None:
    """The first end stands. Whatever cuts a stopping order short, it was stopped."""
    if state is not State.FINISHED and state_of(connection, order_id) is State.STOPPING:
        state, reason = State.STOPPED, ""
    own = orders.update().where(orders.c.id == order_id, LIVE)
    connection.execute(own.values(state=state, reason=reason))


def end_silent_orders(connection: Connection) -> None:
    """Should such a process wake up, it finds its order ended, and makes no further call."""
    for order in read_orders(connection, LIVE, orders.c.heard_at < time.time() - SILENCE):
        end_order(connection, order.id, State.INTERRUPTED, "its process was killed or suspended")


def _order(row: dict[str, Any]) -> Order:
    row |= {"state": State(row["state"]), "queries": [FiredQuery(**q) for q in row["queries"]]}
    return Order(**row)
