"""Putting a batch into the store, and taking out what a shard's crawl needs."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any, NamedTuple
from uuid import uuid4

from sqlalchemy import Connection, exists, func, or_, select
from sqlalchemy.dialects.postgresql import insert

from l2q_crawl.errors import ConfigError
from l2q_crawl.fleet.tables import (
    FIRST_SHARD,
    NOW,
    AnyRow,
    FleetDatabase,
    ShardState,
    batches,
    entity_names,
    files,
    lock_batch,
    paces,
    shards,
)
from l2q_crawl.identity.names import subject_key
from l2q_crawl.text.entities import Entity

# They say where a batch searches, so a worker passes them only for the sake of a secret in them.
BACKEND_SETTINGS = ("L2Q_BACKEND_URL", "L2Q_BACKEND_OPTIONS", "L2Q_BACKENDS")
STORED_SHEET = "stored sheet"  # among a batch's arguments, the id of the sheet that it fills
EXTRACTORS, MOVES = "extractors", "moves"  # among its files, what a sheet's shards have learned


@dataclass(frozen=True, slots=True)
class BatchConfig:
    """How a batch is to be harvested. It holds no key and no password."""

    arguments: dict[str, str]
    settings: dict[str, str]
    withheld: list[str]  # the settings that hold a secret, which each worker must be given
    aspects: list[str]
    api: str  # equal for batches that share a rate limit
    cap: int | None = None
    rate: float | None = None
    price: float | None = None
    retry_delay: float = 1.0
    recipe: str = ""  # a digest of all that steers its queries, which leaves out any login


class BatchFile(NamedTuple):
    """A file that the workers need, such as the artifact."""

    name: str
    content: bytes


@dataclass(frozen=True, slots=True)
class FleetBatch:
    """The job that one `l2q submit` asks for, or the part of it that is one shard."""

    id: str
    config: BatchConfig
    entities: Sequence[Entity]
    files: dict[str, BatchFile]  # by the argument that names them
    submitted_at: float = 0.0
    entity_names: frozenset[str] = frozenset()  # of the whole list, which may have further entities
    first_rows: int = 0  # of a sheet, the entities that make up its first shard
    preceding: int = 0  # the entities of earlier shards, if these are one shard


def submit(
    database: FleetDatabase, batch: FleetBatch, shard_size: int, anew: bool = False
) -> tuple[str, bool]:
    """The batch's queue, and whether the batch is new. A known one resumes with the new config."""
    config, rows = asdict(batch.config), _shards(batch, shard_size)
    names = [subject_key(entity.name) for entity in batch.entities]
    names += batch.entity_names.difference(names)
    with database.transaction() as connection:
        if anew:
            _remove(connection, batch.id)
        queue = f"l2q-{batch.id}-{uuid4().hex[:8]}"  # other stores may use the same Redis
        addition = insert(batches).values(id=batch.id, queue=queue, submitted_at=NOW, **config)
        resumption = addition.on_conflict_do_update(
            index_elements=["id"], set_={**config, "halted": None, "strikes": 0}
        )
        stored: str = connection.execute(resumption.returning(batches.c.queue)).scalar_one()
        if stored == queue:
            connection.execute(shards.insert(), rows)
            connection.execute(entity_names.insert(), {"batch_id": batch.id, "names": names})
            _keep_files(connection, batch.id, batch.files)
        else:
            if STORED_SHEET in batch.config.arguments:  # its wording or artifact may be another
                connection.execute(files.delete().filter_by(batch_id=batch.id))
            connection.execute(
                shards.update()
                .where(shards.c.batch_id == batch.id, shards.c.state == ShardState.FAILED)
                .values(state=ShardState.WAITING, failed_attempts=0, until=0)
            )
        pace = insert(paces).values(api=batch.config.api, next_call_at=0)
        connection.execute(pace.on_conflict_do_nothing())
    return stored, stored == queue


def keep_files(database: FleetDatabase, batch_id: str, kept: Mapping[str, BatchFile]) -> None:
    """In place of any earlier ones of these arguments, unless the batch is gone."""
    with database.transaction() as connection:
        if lock_batch(connection, batch_id):
            _keep_files(connection, batch_id, kept)


def shard_sizes(batch: FleetBatch, size: int) -> list[int]:
    first = min(batch.first_rows, len(batch.entities))
    whole, rest = divmod(len(batch.entities) - first, size)
    return [each for each in (first, *[size] * whole, rest) if each]


def read_shard(database: FleetDatabase, batch_id: str, number: int) -> FleetBatch:
    """The batch, with the entities of one shard."""
    with database.transaction() as connection:
        row = connection.execute(select(batches).where(batches.c.id == batch_id)).one()
        own = select(shards.c.entities).filter_by(batch_id=batch_id, number=number)
        entities = connection.execute(own).scalar_one()
        contents = connection.execute(select(files).filter_by(batch_id=batch_id)).all()
        listed = select(entity_names.c.names).filter_by(batch_id=batch_id)
        names = connection.execute(listed).scalar_one()
        sizes = select(func.sum(shards.c.size)).filter_by(batch_id=batch_id)
        preceding = connection.scalar(sizes.where(shards.c.number < number)) or 0
    return FleetBatch(
        batch_id,
        BatchConfig(**{name: getattr(row, name) for name in BatchConfig.__match_args__}),
        [Entity(**{**entity, "aliases": tuple(entity["aliases"])}) for entity in entities],
        {file.argument: BatchFile(file.name, file.content) for file in contents},
        row.submitted_at,
        frozenset(names),
        preceding=preceding,
    )


def open_batches(database: FleetDatabase) -> Sequence[AnyRow]:
    """The `id` and `queue` of each batch that has work left or under way, oldest first."""
    affordable = or_(batches.c.cap.is_(None), batches.c.calls < batches.c.cap)
    has_work = exists().where(
        shards.c.batch_id == batches.c.id,
        shards.c.state.in_([ShardState.WAITING, ShardState.RUNNING])
        | ((shards.c.state == ShardState.CAPPED) & affordable),
    )
    statement = select(batches.c.id, batches.c.queue).where(batches.c.halted.is_(None), has_work)
    with database.transaction() as connection:
        return connection.execute(statement.order_by(batches.c.submitted_at)).all()


def _keep_files(connection: Connection, batch_id: str, kept: Mapping[str, BatchFile]) -> None:
    for argument, file in kept.items():
        addition = insert(files).values(batch_id=batch_id, argument=argument, **file._asdict())
        connection.execute(addition.on_conflict_do_update(files.primary_key, set_=file._asdict()))


def _shards(batch: FleetBatch, size: int) -> list[dict[str, Any]]:
    entities = ({name: getattr(e, name) for name in Entity.__match_args__} for e in batch.entities)
    parts = (list(islice(entities, each)) for each in shard_sizes(batch, size))
    return [
        {"batch_id": batch.id, "number": number, "entities": part, "size": len(part)}
        for number, part in enumerate(parts, FIRST_SHARD)
    ]


def _remove(connection: Connection, batch_id: str) -> None:
    lock_batch(connection, batch_id)
    running = select(shards.c.number).filter_by(batch_id=batch_id, state=ShardState.RUNNING)
    if connection.execute(running.where(shards.c.until > NOW)).first():
        raise ConfigError(f"batch {batch_id} is being harvested, so it cannot start anew yet")
    connection.execute(batches.delete().where(batches.c.id == batch_id))
