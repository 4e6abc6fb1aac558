"""The day's count of calls, and the one pace that all of the app's harvests keep together."""

import time
from functools import partial

from sqlalchemy import ColumnElement, Connection, case, literal, select, true

from l2q_crawl.backends.pace import CallRefused
from l2q_crawl.runner.pace import SharedPace
from l2q_crawl.store.database import Database
from l2q_crawl.web.harvests.jobs import JobState, state_of
from l2q_crawl.web.tables import daily_calls, jobs

_DAY = 86_400


def lock_daily_calls(connection: Connection) -> None:
    """Until the transaction ends, no other one starts a job or counts a call."""
    today = _today()
    calls = case((daily_calls.c.day == today, daily_calls.c.calls), else_=0)
    connection.execute(daily_calls.update().values(day=today, calls=calls))


def calls_today(connection: Connection) -> int:
    """The calls of all jobs since midnight UTC."""
    return connection.scalar(select(daily_calls.c.calls).where(daily_calls.c.day == _today())) or 0


def seconds_until_tomorrow() -> int:
    return _DAY - int(time.time()) % _DAY


def _today() -> int:
    return int(time.time() // _DAY)


class AppPace(SharedPace):
    """The pace of one job. All of the app's jobs together make at most `rate` calls a second."""

    def __init__(self, database: Database, job_id: str, rate: float | None) -> None:
        super().__init__(partial(database.transaction, "write to"), daily_calls, true())
        self._job_id, self._rate = job_id, rate

    def _now(self) -> ColumnElement[float]:
        return literal(time.time())

    def _lock(self, connection: Connection) -> None:
        lock_daily_calls(connection)

    def _allowed_rate(self, connection: Connection) -> float | None:
        self._lock(connection)
        if state_of(connection, self._job_id) is not JobState.RUNNING:
            raise CallRefused("it was told to stop")
        return self._rate

    def _count(self, connection: Connection, calls: int) -> None:
        # The day may have changed since a refunded call was counted.
        today = daily_calls.update().where(daily_calls.c.calls + calls >= 0)
        connection.execute(today.values(calls=daily_calls.c.calls + calls))
        own = jobs.update().where(jobs.c.id == self._job_id)
        connection.execute(own.values(calls=jobs.c.calls + calls))
