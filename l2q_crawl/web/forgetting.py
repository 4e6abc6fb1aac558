"""Forgetting an entity, for `l2q forget` and the app alike."""

from collections.abc import Callable, Sequence

from l2q_crawl.fleet.forgetting import SHARDS
from l2q_crawl.runner.forgetting import present
from l2q_crawl.store.forgetting import remove_entity, scrub
from l2q_crawl.store.records import EntityRecord
from l2q_crawl.store.store import Store
from l2q_crawl.web.harvests.forgetting import WEB_JOBS


def forget(
    store: Store, pick: Callable[[Sequence[EntityRecord]], EntityRecord]
) -> tuple[EntityRecord, int]:
    """Remove the entity that `pick` returns. It is told those that jobs name.

    Returns the entity, and how many of its pages stay because others share them. Raises
    `StillHarvesting` if a job would store it again.
    """
    with store.database.transaction("write to") as connection:
        tables = present(connection, [WEB_JOBS, SHARDS])
        entity = pick([record for table in tables for record in table.entities(connection)])
        for table in tables:
            table.withdraw(connection, entity)
        shared = remove_entity(connection, entity)
    scrub(store.database)
    return entity, shared
