"""Finding the id of an entity, however it is spelled."""

from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import Connection, bindparam, select

from l2q_crawl.store import schema
from l2q_crawl.store.records import digest, folded_key
from l2q_crawl.text.entities import Entity

_MOST_KEYS = 500  # in one statement
_IDS = select(schema.entities.c.folded, schema.entities.c.id).where(
    schema.entities.c.folded.in_(bindparam("keys", expanding=True))
)


def find_entity_ids(connection: Connection, entities: Iterable[Entity]) -> dict[Entity, str]:
    """The id under which each is stored, or will be.

    A new entity's id is its folded key. Format 1 made ids of the exact spelling, so a store may
    hold an entity twice. Each of those spellings then keeps its own id.
    """
    keys = {entity: folded_key(entity.name, entity.context) for entity in entities}
    wanted = list(set(keys.values()))
    stored = defaultdict[str, list[str]](list)
    for start in range(0, len(wanted), _MOST_KEYS):
        for row in connection.execute(_IDS, {"keys": wanted[start : start + _MOST_KEYS]}):
            stored[row.folded].append(row.id)
    ids = {}
    for entity, key in keys.items():
        exact = digest(entity.name, entity.context)
        ids[entity] = exact if exact in stored[key] else min(stored[key], default=key)
    return ids
