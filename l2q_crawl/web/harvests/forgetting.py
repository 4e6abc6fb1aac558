"""What `l2q forget` must know of the web app's jobs."""

from sqlalchemy import Connection, select

from l2q_crawl.runner.forgetting import JobTable, StillHarvesting
from l2q_crawl.store.records import EntityRecord
from l2q_crawl.store.schema import sheet_rows
from l2q_crawl.web.harvests.jobs import LIVE, OF_A_SHEET, end_silent_jobs, read_jobs, sheet_key
from l2q_crawl.web.harvests.pace import lock_daily_calls
from l2q_crawl.web.tables import jobs


def _entities(connection: Connection) -> list[EntityRecord]:
    named = select(jobs.c.entity_id, jobs.c.name, jobs.c.context).where(~OF_A_SHEET).distinct()
    return [EntityRecord(*row) for row in connection.execute(named)]


def _withdraw(connection: Connection, record: EntityRecord) -> None:
    """The rows of ended jobs go with all others that have the entity's id."""
    lock_daily_calls(connection)
    end_silent_jobs(connection)
    sheets = select(sheet_rows.c.sheet_id).where(sheet_rows.c.entity_id == record.id).distinct()
    keys = [record.id, *map(sheet_key, connection.scalars(sheets))]
    if read_jobs(connection, LIVE, jobs.c.entity_id.in_(keys)):
        advice = "stop that harvest, or wait until it has ended"
        raise StillHarvesting("the web app", record.name, advice)


WEB_JOBS = JobTable(jobs, _entities, _withdraw)
