"""The web app's tables in the store. `l2q forget` clears the rows that have an entity's id."""

from functools import partial

from sqlalchemy import JSON, BigInteger, Boolean, Double, Integer, MetaData, Text, select

from l2q_crawl.store.database import Database
from l2q_crawl.store.schema import table_in

_metadata = MetaData()
_table = partial(table_in, _metadata)

jobs = _table(
    "web_orders",
    primary="id",
    index="entity_id state started_at",
    id=Text,
    entity_id=Text,
    name=Text,
    context=Text,
    aspects=JSON,
    description=Text,
    most_calls=BigInteger,
    calls=BigInteger,
    state=Text,
    reason=Text,
    queries=JSON,
    started_at=Double,
    heard_at=Double,
)
# One row. It names no entity, so forgetting one gives no calls back.
daily_calls = _table(
    "web_meter", primary="id", id=Integer, day=Integer, calls=BigInteger, next_call_at=Double
)
game_rounds = _table(
    "web_game_rounds",
    primary="game_id number",
    index="entity_id",
    game_id=Text,
    number=Integer,
    player=Text,
    entity_id=Text,
    target_url=Text,
    documents=JSON,
    shown_until=JSON,
    attempts=JSON,
    points=Integer,
    dealt_at=Double,
)
# What each review of a cell has replaced.
replaced_cells = _table(
    "web_replaced_cells",
    primary="id",
    index="entity_id",
    id=Integer,
    sheet_id=Text,
    entity_id=Text,
    position=Integer,
    question=Text,
    from_pages=Boolean,
    cell=JSON,
)
training = _table(
    "web_training", primary="id", id=Integer, trained_at=Double, outcome=JSON, recipe=Text
)


def create_tables(database: Database) -> None:
    with database.transaction("write to") as connection:
        database.lock_schema(connection)
        _metadata.create_all(connection)
        if connection.scalar(select(daily_calls.c.id)) is None:
            connection.execute(daily_calls.insert().values(id=1, day=0, calls=0, next_call_at=0))
