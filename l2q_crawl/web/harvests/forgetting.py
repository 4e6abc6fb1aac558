"""What `l2q forget` must know of the web app's orders."""

from sqlalchemy import Connection, inspect, select

from l2q_crawl.errors import ConfigError
from l2q_crawl.store.records import EntityRecord
from l2q_crawl.web.harvests.meter import lock_meter
from l2q_crawl.web.harvests.orders import LIVE, end_silent_orders, read_orders
from l2q_crawl.web.tables import orders


def ordered_entities(connection: Connection) -> list[EntityRecord]:
    """One whose process never got going is nowhere else in the store."""
    if not inspect(connection).has_table(orders.name):
        return []
    named = select(orders.c.entity_id, orders.c.name, orders.c.context).distinct()
    return [EntityRecord(*row) for row in connection.execute(named)]


def check_not_under_way(connection: Connection, record: EntityRecord) -> None:
    if not inspect(connection).has_table(orders.name):
        return
    lock_meter(connection)
    end_silent_orders(connection)
    if read_orders(connection, LIVE, orders.c.entity_id == record.id):
        raise ConfigError(
            f"the web app is harvesting {record.name!r}, and would store it again: "
            "stop that harvest, or wait until it has ended"
        )
