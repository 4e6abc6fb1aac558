"""`l2q forget`: remove all that a store holds on an entity."""

import sys
from argparse import ArgumentParser, Namespace

from l2q_crawl.cli.naming import add_entity_options, entity_named
from l2q_crawl.cli.stores import add_store_option, open_store
from l2q_crawl.fleet.forgetting import submitted_entities, withdraw
from l2q_crawl.store.forgetting import remove_entity, scrub
from l2q_crawl.store.records import (
    EntityRecord,
    FindingRecord,
    HarvestRecord,
    RoundRecord,
    entity_id,
)
from l2q_crawl.store.store import Store
from l2q_crawl.text.entities import Entity
from l2q_crawl.web.harvests.forgetting import check_not_under_way, ordered_entities


def configure(parser: ArgumentParser) -> None:
    add_entity_options(parser)
    add_store_option(parser)


def run(args: Namespace) -> int:
    with open_store(args.store) as store:
        harvested = [*_left_behind(store, args.entity, args.context or ""), *store.entities()]
        with store.database.transaction("write to") as connection:
            known = [*submitted_entities(connection), *ordered_entities(connection), *harvested]
            entity = entity_named(known, args.entity, args.context)
            check_not_under_way(connection, entity)
            withdraw(connection, entity)
            shared = remove_entity(connection, entity)
        scrub(store.database)
    stay = f" (pages that stay, since other entities have them too: {shared:,})" if shared else ""
    print(f"Removed {entity.name!r} from {store.name}{stay}", file=sys.stderr)
    return 0


def _left_behind(store: Store, name: str, context: str) -> list[EntityRecord]:
    """A crawl that ran while its entity was forgotten has gone on writing under its id."""
    record = EntityRecord(entity_id(Entity(name, context)), name, context)
    kinds = RoundRecord, FindingRecord, HarvestRecord
    return [record] if any(store.read(kind, entity_id=record.id) for kind in kinds) else []
