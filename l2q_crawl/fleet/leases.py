"""Who harvests which shard, with how much of the cap, and what becomes of it afterwards."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import uuid4

from sqlalchemy import ColumnElement, Connection, exists, select

from l2q_crawl.fleet.batches import STORED_SHEET
from l2q_crawl.fleet.tables import (
    FIRST_SHARD,
    NOW,
    AnyRow,
    FleetDatabase,
    ShardState,
    batches,
    files,
    lock_batch,
    shards,
)

ATTEMPTS = 3
# Shards in a row whose first attempt completed no harvest, before their batch is halted.
MOST_FAILED_IN_A_ROW = 5
_FIRST_WAIT = 30  # times L2Q_RETRY_DELAY before a shard's second attempt; then it doubles
_SMALL_COLUMNS = [column for column in shards.c if column.name not in ("entities", "failures")]


@dataclass(frozen=True, slots=True)
class Lease:
    """The right to harvest a shard. It expires unless it is renewed."""

    batch_id: str
    number: int
    token: str
    worker: str = ""
    calls: int | None = None  # its share of the cap

    @property
    def held(self) -> ColumnElement[bool]:
        c = shards.c
        return (c.batch_id == self.batch_id) & (c.number == self.number) & (c.token == self.token)


@dataclass(frozen=True, slots=True)
class AttemptResult:
    """How an attempt ended. A shard that is `WAITING` was given back, which is no failure."""

    state: ShardState
    reason: str | None = None
    complete: int | None = None  # harvests, if the crawl could count them
    failures: Sequence[dict[str, str]] = ()


def due(database: FleetDatabase, batch_id: str) -> list[int]:
    """The shards that could be claimed now."""
    with database.transaction() as connection:
        batch = connection.execute(select(batches).where(batches.c.id == batch_id)).first()
        return list(_shares(connection, batch)) if batch else []


def claim(
    database: FleetDatabase, batch_id: str, number: int, worker: str, seconds: float
) -> Lease | None:
    """Lease a shard for so many seconds. None if it is not due."""
    with database.transaction() as connection:
        batch = lock_batch(connection, batch_id)
        if batch is None or number not in (shares := _shares(connection, batch)):
            return None
        lease = Lease(batch_id, number, uuid4().hex, worker, shares[number])
        connection.execute(
            shards.update()
            .filter_by(batch_id=batch_id, number=number)
            .values(state=ShardState.RUNNING, until=NOW + seconds, granted=lease.calls or 0)
            .values(token=lease.token, worker=worker)
        )
        return lease


def renew(database: FleetDatabase, lease: Lease, seconds: float) -> bool:
    """Extend a lease, and say whether it was still held."""
    with database.transaction() as connection:
        renewal = shards.update().where(lease.held).values(until=NOW + seconds)
        return bool(connection.execute(renewal).rowcount)


def end_lease(database: FleetDatabase, lease: Lease, attempt: AttemptResult) -> None:
    """End a lease, unless it has ended, and give back what it has not spent."""
    with database.transaction() as connection:
        batch = lock_batch(connection, lease.batch_id)
        shard = connection.execute(select(*_SMALL_COLUMNS).where(lease.held)).first()
        if batch is None or shard is None:
            return
        strikes, wait = 0 if attempt.complete else batch.strikes, 0.0
        if attempt.state is ShardState.FAILED:
            wait = batch.retry_delay * _FIRST_WAIT * 2**shard.failed_attempts
            strikes += not attempt.complete and not shard.failed_attempts
        _end(connection, lease, shard, attempt, wait)
        halted = batch.halted
        if strikes >= MOST_FAILED_IN_A_ROW and not halted:
            halted = f"{MOST_FAILED_IN_A_ROW} shards in a row came to nothing"
        connection.execute(
            batches.update().filter_by(id=batch.id).values(strikes=strikes, halted=halted)
        )


def free_expired(database: FleetDatabase, batch_id: str) -> list[int]:
    """Free the shards of workers that have gone silent, and return their numbers."""
    expired = select(*_SMALL_COLUMNS).filter_by(batch_id=batch_id, state=ShardState.RUNNING)
    with database.transaction() as connection:
        lock_batch(connection, batch_id)
        found = connection.execute(expired.where(shards.c.until < NOW).with_for_update()).all()
        for shard in found:
            attempt = AttemptResult(ShardState.FAILED, f"the worker {shard.worker} went silent")
            _end(connection, Lease(batch_id, shard.number, shard.token), shard, attempt, 0)
        return [shard.number for shard in found]


def _end(
    connection: Connection, lease: Lease, shard: AnyRow, attempt: AttemptResult, wait: float
) -> None:
    failed = attempt.state is ShardState.FAILED
    attempts = shard.failed_attempts + failed
    values = {
        "state": ShardState.WAITING if failed and attempts < ATTEMPTS else attempt.state,
        "failed_attempts": attempts,
        "reason": attempt.reason,
        "until": NOW + wait,
        "token": None,
        "granted": 0,
    }
    if attempt.complete is not None:
        values |= {"complete": attempt.complete, "failures": list(attempt.failures)}
    connection.execute(shards.update().where(lease.held).values(values))


def _shares(connection: Connection, batch: AnyRow) -> dict[int, int | None]:
    """The calls that each shard would get if it were claimed now, for those that are due."""
    if batch.halted:
        return {}
    shares = _divided(connection, batch)
    if STORED_SHEET in batch.arguments and _awaits_first_shard(connection, batch.id):
        return {number: calls for number, calls in shares.items() if number == FIRST_SHARD}
    return shares


def _awaits_first_shard(connection: Connection, batch_id: str) -> bool:
    """Whether it has yet to leave a sheet's extractor."""
    first = select(shards.c.state).filter_by(batch_id=batch_id, number=FIRST_SHARD)
    first = first.where(~exists().where(files.c.batch_id == batch_id))
    return connection.scalar(first) in (ShardState.WAITING, ShardState.RUNNING)


def _divided(connection: Connection, batch: AnyRow) -> dict[int, int | None]:
    """Waiting shards divide the cap by size, so the end of a list fares no worse than its start.

    What they leave goes to those that ran short.
    """
    c = shards.c
    rows = connection.execute(
        select(c.number, c.state, c.size, c.calls, c.granted, (c.until <= NOW).label("ready"))
        .where(c.batch_id == batch.id, c.state.not_in([ShardState.DONE, ShardState.FAILED]))
        .order_by(c.number)
    ).all()
    waiting = [row for row in rows if row.state == ShardState.WAITING]
    capped = [row for row in rows if row.state == ShardState.CAPPED]
    if batch.cap is None:
        return {row.number: None for row in waiting + capped if row.ready}
    free = max(batch.cap - batch.calls - sum(row.granted for row in rows), 0)
    if not waiting:
        size = sum(row.size for row in capped)
        return {row.number: math.ceil(free * row.size / size) for row in capped[:free]}
    pool, size = free + sum(row.calls for row in waiting), sum(row.size for row in waiting)
    return {
        row.number: min(max(math.ceil(pool * row.size / size) - row.calls, 0), free)
        for row in waiting
        if row.ready
    }
