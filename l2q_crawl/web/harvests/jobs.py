"""A job: one entity's harvests, or a sheet's fill. Its row holds all its state."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from l2q_crawl.runner.process import JobResult, JobStatus
from l2q_crawl.search.passages import one_line
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.words import fold
from l2q_crawl.web.tables import jobs

HEARTBEAT_TIMEOUT = 30  # seconds of silence from its process, after which a job is interrupted
_SHEET = "sheet:"
_SEE_THE_LOG = "start `l2q serve` with -s LOG_FILE=FILE to see why"


class JobState(StrEnum):
    """A harvest is `running`, or `stopping` for a moment. It ends `finished`, `incomplete` if a
    cap or a failure left work undone, `stopped` by a visitor, or `interrupted` if its process died.
    """

    RUNNING = "running"
    STOPPING = "stopping"
    FINISHED = "finished"
    INCOMPLETE = "incomplete"
    STOPPED = "stopped"
    INTERRUPTED = "interrupted"

    @property
    def live(self) -> bool:
        return self in (JobState.RUNNING, JobState.STOPPING)


LIVE = jobs.c.state.in_([state.value for state in JobState if state.live])
OF_A_SHEET = jobs.c.entity_id.startswith(_SHEET)


def sheet_key(sheet_id: str) -> str:
    """What the job that fills a sheet has in place of an entity's id."""
    return _SHEET + sheet_id


@dataclass(frozen=True, slots=True)
class SentQuery:
    """A query. Its `results`, `relevant` and `paid` are null until its pages are judged."""

    aspect: str
    round: int
    query: str
    page: int  # of the results
    results: int | None = None
    relevant: int | None = None
    paid: bool | None = None  # or else a stored reply served
    failures: int = 0  # attempts that failed
    failure: str = ""  # why the last one did, while it has no reply
    retry_at: float | None = None  # when the next attempt is due


@dataclass(frozen=True, slots=True)
class WebJob:
    id: str
    entity_id: str
    name: str
    context: str
    aspects: list[str]
    description: str  # of its one aspect, if the app has no domain
    most_calls: int
    started_at: float
    heard_at: float  # its last sign of life, or its end
    calls: int = 0
    state: JobState = JobState.RUNNING
    reason: str = ""
    queries: list[SentQuery] = field(default_factory=list)

    def is_about(self, entity: Entity) -> bool:
        return (fold(self.name), fold(self.context)) == (fold(entity.name), fold(entity.context))

    def covers(self, aspects: Sequence[str], description: str, most_calls: int | None) -> bool:
        """Whether it is doing all that such a job asks, within that cap."""
        same_words = description in ("", self.description)
        within = most_calls is None or self.most_calls <= most_calls
        return (
            self.state is JobState.RUNNING
            and {*aspects} <= {*self.aspects}
            and same_words
            and within
        )


def add_job(connection: Connection, job: WebJob) -> None:
    connection.execute(jobs.insert().values(asdict(job)))


def read_jobs(
    connection: Connection, *conditions: ColumnElement[bool], most: int | None = None
) -> list[WebJob]:
    """The jobs that meet the conditions, the newest first."""
    statement = select(jobs).where(*conditions).order_by(jobs.c.started_at.desc()).limit(most)
    return [_job(dict(row)) for row in connection.execute(statement).mappings()]


def state_of(connection: Connection, job_id: str) -> JobState | None:
    """The job's state, or None once its entity is forgotten."""
    state = connection.scalar(select(jobs.c.state).where(jobs.c.id == job_id))
    return JobState(state) if state else None


def note_progress(connection: Connection, job_id: str, queries: Sequence[SentQuery]) -> None:
    values = {"queries": list(map(asdict, queries)), "heard_at": time.time()}
    connection.execute(jobs.update().where(jobs.c.id == job_id, LIVE).values(values))


def ask_to_stop(connection: Connection, job_id: str) -> None:
    own = jobs.update().where(jobs.c.id == job_id, LIVE)
    connection.execute(own.values(state=JobState.STOPPING))


def end_job(connection: Connection, job_id: str, state: JobState, reason: str = "") -> None:
    """End a job, unless it has ended. One that was asked to stop and did not finish is stopped."""
    if state is not JobState.FINISHED and state_of(connection, job_id) is JobState.STOPPING:
        state, reason = JobState.STOPPED, ""
    own = jobs.update().where(jobs.c.id == job_id, LIVE)
    connection.execute(own.values(state=state, reason=reason, heard_at=time.time()))


def final_state(result: JobResult) -> tuple[JobState, str]:
    """The state of a job whose process has ended, and the reason that visitors see."""
    if result.status is JobStatus.FINISHED:
        return JobState.FINISHED, ""
    if result.status is JobStatus.INTERRUPTED:
        return JobState.INTERRUPTED, "its process was told to end"
    if result.status is JobStatus.CRASHED:
        return JobState.INTERRUPTED, f"its process {result.reason}; {_SEE_THE_LOG}"
    return JobState.INCOMPLETE, one_line(result.reason) or f"its crawl ended early; {_SEE_THE_LOG}"


def end_silent_jobs(connection: Connection) -> None:
    """End the jobs without a heartbeat. A process that wakes up again makes no further call."""
    for job in read_jobs(connection, LIVE, jobs.c.heard_at < time.time() - HEARTBEAT_TIMEOUT):
        end_job(connection, job.id, JobState.INTERRUPTED, "its process was killed or suspended")


def _job(row: dict[str, Any]) -> WebJob:
    row |= {"state": JobState(row["state"]), "queries": [SentQuery(**q) for q in row["queries"]]}
    return WebJob(**row)
