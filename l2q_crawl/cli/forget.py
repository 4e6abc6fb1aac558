"""`l2q forget`: remove all that a store holds on an entity."""

import sys
from argparse import ArgumentParser, Namespace

from l2q_crawl.cli.stores import add_entity_options, add_store_option, entity_named
from l2q_crawl.crawl.store_settings import open_store
from l2q_crawl.store.records import (
    EntityRecord,
    FindingRecord,
    HarvestRecord,
    RoundRecord,
    digest,
    folded_key,
)
from l2q_crawl.store.store import Store
from l2q_crawl.web.forgetting import forget


def configure(parser: ArgumentParser) -> None:
    add_entity_options(parser)
    add_store_option(parser)


def run(args: Namespace) -> int:
    with open_store(args.store) as store:
        stored = list(store.entities(peers=True))
        harvested = [*_left_behind(store, args.entity, args.context or ""), *stored]
        entity, shared = forget(
            store, lambda in_jobs: entity_named([*in_jobs, *harvested], args.entity, args.context)
        )
    stay = f" (pages that stay, since other entities have them too: {shared:,})" if shared else ""
    print(f"Removed {entity.name!r} from {store.name}{stay}", file=sys.stderr)
    for other in stored:
        if other.id != entity.id and other.folded == entity.folded:
            print(
                f"An earlier release stored {other.as_entity().seed!r} apart, and that stays; "
                "forget it too if it is the same",
                file=sys.stderr,
            )
    return 0


def _left_behind(store: Store, name: str, context: str) -> list[EntityRecord]:
    """A crawl that ran while its entity was forgotten has gone on writing under its id."""
    ids = {folded_key(name, context), digest(name, context)}  # format 1 made the second
    kinds = RoundRecord, FindingRecord, HarvestRecord
    used = (key for key in ids if any(store.read(kind, entity_id=key) for kind in kinds))
    return [EntityRecord(key, name, context) for key in used]
