"""Taking an entity out of the batches that were submitted."""

from sqlalchemy import Connection, select

from l2q_crawl.fleet.batches import STORED_SHEET
from l2q_crawl.fleet.tables import NOW, ShardState, batches, entity_names, lock_batch, shards
from l2q_crawl.identity.names import subject_key
from l2q_crawl.runner.forgetting import JobTable, StillHarvesting
from l2q_crawl.store.entity_ids import find_entity_ids
from l2q_crawl.store.records import EntityRecord, folded_key
from l2q_crawl.store.schema import sheet_rows
from l2q_crawl.text.entities import Entity


def _entities(connection: Connection) -> list[EntityRecord]:
    lists = connection.scalars(select(shards.c.entities))
    entities = [Entity(each["name"], each["context"]) for listed in lists for each in listed]
    ids = find_entity_ids(connection, entities)
    return [EntityRecord(key, entity.name, entity.context) for entity, key in ids.items()]


def _withdraw(connection: Connection, record: EntityRecord) -> None:
    for batch_id in connection.scalars(select(batches.c.id).order_by(batches.c.id)).all():
        if batch := lock_batch(connection, batch_id):
            name = _withdraw_from(connection, batch_id, len(batch.aspects), record.folded)
            # A sheet's row with nothing blank is in no shard.
            row = {"sheet_id": batch.arguments.get(STORED_SHEET), "entity_id": record.id}
            if name := name or connection.scalar(select(sheet_rows.c.name).filter_by(**row)):
                _remove_name(connection, batch_id, name)


def _withdraw_from(connection: Connection, batch_id: str, aspects: int, folded: str) -> str:
    """Returns its name as this batch spells it, if any shard had it."""
    name = ""
    parts = select(shards, (shards.c.until > NOW).label("held")).where(
        shards.c.batch_id == batch_id
    )
    for shard in connection.execute(parts).all():
        same = [e for e in shard.entities if folded_key(e["name"], e["context"]) == folded]
        if not same:
            continue
        entity = Entity(same[0]["name"], same[0]["context"])
        others = [e for e in shard.entities if e not in same]
        if shard.state == ShardState.RUNNING and shard.held:
            advice = "stop that worker, or wait until its shard is done"
            raise StillHarvesting(shard.worker, entity.name, advice)
        values = {
            "entities": others,
            "size": len(others),
            "complete": min(shard.complete, len(others) * aspects),
            "failures": [failure for failure in shard.failures if failure["entity"] != entity.seed],
        }
        if not others:
            values |= {"state": ShardState.DONE, "reason": None, "granted": 0, "token": None}
        own = shards.update().filter_by(batch_id=batch_id, number=shard.number)
        connection.execute(own.values(values))
        name = entity.name
    return name


def _remove_name(connection: Connection, batch_id: str, name: str) -> None:
    """Once, since a namesake keeps its own."""
    listed = select(entity_names.c.names).filter_by(batch_id=batch_id)
    names = connection.execute(listed).scalar_one()
    if (key := subject_key(name)) in names:
        names.remove(key)
        connection.execute(entity_names.update().filter_by(batch_id=batch_id).values(names=names))


SHARDS = JobTable(shards, _entities, _withdraw)
