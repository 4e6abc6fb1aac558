"""The fleet's tables in the store, which alone say what is done and what was spent.

All times are by the database's clock. Whoever changes a batch's count or hands its shards on locks
the batch's row first.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import Any, Self, TypeAlias

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Connection,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Row,
    Table,
    Text,
    cast,
    func,
    inspect,
    select,
)

from l2q_crawl.errors import ConfigError
from l2q_crawl.store.database import Database

AnyRow: TypeAlias = "Row[*tuple[Any, ...]]"
NOW = cast(func.extract("epoch", func.clock_timestamp()), Double)
FIRST_SHARD = 1


class ShardState(StrEnum):
    """How far a shard has come."""

    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    CAPPED = "capped"  # it has spent its share of the cap
    FAILED = "failed"


def _counter(name: str) -> Column[int]:
    return Column(name, BigInteger, nullable=False, default=0)


def _batch_id() -> Column[str]:
    return Column("batch_id", ForeignKey("l2q_batches.id", ondelete="CASCADE"), primary_key=True)


_metadata = MetaData()
batches = Table(
    "l2q_batches",
    _metadata,
    Column("id", Text, primary_key=True),
    Column("queue", Text),
    Column("submitted_at", Double),
    Column("arguments", JSON),
    Column("settings", JSON),
    Column("withheld", JSON),
    Column("aspects", JSON),
    Column("api", Text),
    Column("cap", BigInteger),
    Column("rate", Double),
    Column("price", Double),
    Column("retry_delay", Double),
    Column("recipe", Text),
    Column("halted", Text),  # why
    _counter("calls"),
    _counter("strikes"),  # shards in a row whose first attempt completed no harvest
)
files = Table(
    "l2q_batch_files",
    _metadata,
    _batch_id(),
    Column("argument", Text, primary_key=True),
    Column("name", Text),
    Column("content", LargeBinary),
)
entity_names = Table(
    "l2q_batch_subjects",
    _metadata,
    _batch_id(),
    Column("names", JSON),  # the `subject_key` of each entity, for every shard's namesake check
)
shards = Table(
    "l2q_shards",
    _metadata,
    _batch_id(),
    Column("number", Integer, primary_key=True),
    Column("entities", JSON),
    Column("size", Integer),
    Column("state", Text, default=ShardState.WAITING.value),
    Column("worker", Text),
    Column("token", Text),  # of the lease
    Column("until", Double, default=0),  # the end of its lease, or of its wait for a retry
    Column("reason", JSON),  # why its latest attempt fell short
    Column("failures", JSON, default=[]),  # of single harvests
    _counter("failed_attempts"),
    _counter("complete"),  # harvests
    _counter("calls"),
    _counter("granted"),  # calls of the cap that are set aside for it
)
paces = Table(
    "l2q_paces",
    _metadata,
    Column("api", Text, primary_key=True),
    Column("next_call_at", Double),
)


class FleetDatabase:
    """The store, as the fleet uses it. With `create`, it gets the tables. Raises `StoreError`."""

    def __init__(self, location: str, *, create: bool = False) -> None:
        check_location(location)
        self._database = Database(location, create=create)
        self.name = self._database.name
        if create:
            with self.transaction() as connection:
                self._database.lock_schema(connection)
                _metadata.create_all(connection)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    @property
    def exists(self) -> bool:
        with self.transaction() as connection:
            return inspect(connection).has_table(batches.name)

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self._database.transaction("use") as connection:
            # Or a machine that vanished while it held a lock would stop all others.
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '20s'")
            yield connection


def check_location(location: str) -> None:
    if not location.startswith(("postgresql://", "postgresql+")):
        raise ConfigError(
            "a fleet needs a PostgreSQL store: postgresql://USER@HOST/DATABASE. "
            "On one machine, `l2q harvest` needs no server"
        )


def lock_batch(connection: Connection, batch_id: str) -> "AnyRow | None":
    """Lock the batch's row until the transaction ends, and return it."""
    statement = select(batches).where(batches.c.id == batch_id).with_for_update()
    return connection.execute(statement).first()
