"""The calls that an entity's harvests have yet to make, by what the store holds of them."""

import time
from collections.abc import Sequence

from l2q_crawl.reports.results import AspectResult, Status, results_of
from l2q_crawl.store.store import Store
from l2q_crawl.web.harvests.server_config import ServerConfig
from l2q_crawl.web.views.entities import users_entity

_DAY = 86_400


def unspent_calls(
    store: Store, server_config: ServerConfig, entity_id: str, aspects: Sequence[str]
) -> int:
    """It is too low if the earlier harvests had other settings, so use it only as a cap."""
    record = users_entity(store, entity_id)
    found = results_of(store, record).aspects if record else {}
    oldest = time.time() - server_config.max_age * _DAY
    calls = sum(_unspent(found.get(name), server_config.queries, oldest) for name in aspects)
    return min(calls, server_config.most_calls(len(aspects)))


def _unspent(result: AspectResult | None, queries: int, oldest: float) -> int:
    if not result or not result.harvests:
        return queries
    harvest = result.harvests[-1]
    rounds = [round_.record for round_ in harvest.rounds if not round_.superseded]
    if harvest.updated_at < oldest or any(record.answered_at < oldest for record in rounds):
        return queries
    # One whose pages were all lost goes on if they can now be read.
    is_over = result.status in (Status.FOUND, Status.NOTHING_FOUND)
    if is_over and harvest.end and harvest.end.budget >= queries:
        return 0
    return max(queries - len(rounds), 0)
