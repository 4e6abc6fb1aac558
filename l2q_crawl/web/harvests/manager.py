"""Starting, stopping and listing the web app's jobs, within its caps."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from threading import Thread
from uuid import uuid4

from sqlalchemy import Connection

from l2q_crawl.runner.process import JobProcess
from l2q_crawl.store.database import StoreError
from l2q_crawl.store.records import EntityRecord
from l2q_crawl.store.store import Store
from l2q_crawl.text.entities import Entity
from l2q_crawl.web.harvests.earlier_wording import earlier_wording
from l2q_crawl.web.harvests.jobs import (
    LIVE,
    OF_A_SHEET,
    JobState,
    WebJob,
    add_job,
    ask_to_stop,
    end_job,
    end_silent_jobs,
    final_state,
    read_jobs,
    sheet_key,
)
from l2q_crawl.web.harvests.pace import calls_today, lock_daily_calls, seconds_until_tomorrow
from l2q_crawl.web.harvests.server_config import ServerConfig
from l2q_crawl.web.harvests.unspent import unspent_calls
from l2q_crawl.web.problems import Conflict, NotFound, OverCap
from l2q_crawl.web.tables import jobs

_RUNNER = "l2q_crawl.web.harvests.job_runner.WebJobRunner"
_FILL_RUNNER = "l2q_crawl.web.sheets.fill_runner.FillRunner"


@dataclass(frozen=True, slots=True)
class Caps:
    """The limits on all visitors together."""

    harvests: int = 2  # that run at once
    daily_calls: int = 1000


@dataclass(frozen=True, slots=True)
class Allowance:
    """What a harvest may spend if it is started now."""

    backend: str | None  # None if the app only reads
    aspects: Sequence[str]  # none if each harvest names its own
    queries: int  # the most calls an aspect
    most_calls: int  # for all aspects
    price: float | None  # of a call
    calls_left: int  # today, less what running harvests may yet spend
    running: int
    caps: Caps


class JobManager:
    """Keeps all state in the store, so that a restarted server finds the running jobs."""

    def __init__(self, store: Store, server_config: ServerConfig | None, caps: Caps) -> None:
        self._store, self._database, self._server_config, self._caps = (
            store,
            store.database,
            server_config,
            caps,
        )

    @property
    def has_backend(self) -> bool:
        return self._server_config is not None

    def harvest_config(self) -> ServerConfig:
        """Raises `Conflict` if the app has no backend."""
        if not self._server_config:
            raise Conflict("this app only reads: start `l2q serve` with -s L2Q_BACKEND=NAME")
        return self._server_config

    def allowance(self) -> Allowance:
        with self._transaction() as connection:
            live = read_jobs(connection, LIVE)
            left = self._calls_left(connection, live)
        if not (server_config := self._server_config):
            return Allowance(None, (), 0, 0, None, left, len(live), self._caps)
        most = min(server_config.most_calls(len(server_config.aspects) or 1), left)
        return Allowance(
            server_config.backend,
            server_config.aspects,
            server_config.queries,
            most,
            server_config.price,
            left,
            len(live),
            self._caps,
        )

    def start(
        self,
        entity: Entity,
        aspects: Sequence[str] | None = None,
        description: str = "",
        most_calls: int | None = None,
    ) -> WebJob:
        """Start a job, or return the running one that does the same."""
        server_config = self.harvest_config()
        chosen = server_config.checked_aspects(aspects, description)
        key = self._store.entity_ids([entity])[entity]
        words = dict.fromkeys(chosen, "")
        if not server_config.aspects:
            words = dict(earlier_wording(self._store, key, name, description) for name in chosen)
        chosen = list(words)
        description = words[chosen[0]] if len(chosen) == 1 else ""
        is_free = most_calls == 0 or self._is_repeat(key, chosen, description, server_config)
        with self._transaction() as connection:
            lock_daily_calls(connection)
            live = read_jobs(connection, LIVE)
            if same := next((o for o in live if o.entity_id == key or o.is_about(entity)), None):
                if same.covers(chosen, description, most_calls):
                    return same
                raise Conflict(f"{entity.name} is being harvested; try again when that has ended")
            room = self._room(connection, live, is_free)
            calls, now = min(server_config.most_calls(len(chosen)), room), time.time()
            calls = calls if most_calls is None else min(calls, most_calls)
            job = WebJob(
                uuid4().hex, key, entity.name, entity.context, chosen, description, calls, now, now
            )
            add_job(connection, job)
        self._keep_entity(key, entity)
        named = {key: getattr(entity, key) for key in ("context", "aliases", "website")}
        arguments = {**server_config.arguments_for(words), "entity": entity.name, **named}
        self._launch(job, _RUNNER, arguments)
        return job

    def start_fill(self, sheet_id: str, most_calls: int, arguments: Mapping[str, str]) -> WebJob:
        """Start the job that fills a stored sheet, or return the one that is doing so."""
        key = sheet_key(sheet_id)
        with self._transaction() as connection:
            lock_daily_calls(connection)
            live = read_jobs(connection, LIVE)
            if same := next((other for other in live if other.entity_id == key), None):
                if same.state is JobState.RUNNING and same.most_calls - same.calls <= most_calls:
                    return same
                raise Conflict("this sheet is being filled; try again when that has ended")
            calls, now = min(most_calls, self._room(connection, live, not most_calls)), time.time()
            add_job(connection, job := WebJob(uuid4().hex, key, "", "", [], "", calls, now, now))
        self._launch(job, _FILL_RUNNER, arguments)
        return job

    def calls_to_carry_on(self, job: WebJob) -> int:
        """The calls that the job's aspects have not made yet."""
        if not (server_config := self._server_config):
            return 0
        return unspent_calls(self._store, server_config, job.entity_id, job.aspects)

    def successor(self, job: WebJob) -> WebJob | None:
        """The latest job that has taken up all of this one's aspects since."""
        later = jobs.c.entity_id == job.entity_id, jobs.c.started_at > job.started_at
        with self._transaction() as connection:
            found = read_jobs(connection, *later)
        return next((other for other in found if {*job.aspects} <= {*other.aspects}), None)

    def stop(self, job_id: str) -> WebJob:
        with self._transaction() as connection:
            ask_to_stop(connection, job_id)
        return self.get(job_id)

    def get(self, job_id: str) -> WebJob:
        with self._transaction() as connection:
            found = read_jobs(connection, jobs.c.id == job_id)
        if not found:
            raise NotFound("there is no such harvest")
        return found[0]

    def recent(self, most: int, entity_id: str | None = None) -> list[WebJob]:
        own = jobs.c.entity_id == entity_id if entity_id else ~OF_A_SHEET
        with self._transaction() as connection:
            return read_jobs(connection, own, most=most)

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        """Silent jobs end in a transaction of their own, which a refusal cannot roll back."""
        with self._database.transaction("use") as connection:
            end_silent_jobs(connection)
        with self._database.transaction("use") as connection:
            yield connection

    def _calls_left(self, connection: Connection, live: Sequence[WebJob]) -> int:
        promised = sum(job.most_calls - job.calls for job in live)
        return max(self._caps.daily_calls - calls_today(connection) - promised, 0)

    def _is_repeat(
        self, key: str, aspects: Sequence[str], description: str, server_config: ServerConfig
    ) -> bool:
        """Whether the store has all the replies that such a job needs."""
        if description and description != earlier_wording(self._store, key, aspects[0], "")[1]:
            return False
        return not unspent_calls(self._store, server_config, key, aspects)

    def _keep_entity(self, key: str, entity: Entity) -> None:
        """So that it has a profile before the job's process has started."""
        stored = self._store.get(EntityRecord, [key]).get(key)
        if not stored or stored.peer:
            record = stored or EntityRecord(key, entity.name, entity.context)
            self._store.write([replace(record, peer=False)])

    def _room(self, connection: Connection, live: Sequence[WebJob], is_free: bool) -> int:
        """The calls that one more job can have. Raises `OverCap` if there is no room for it."""
        if len(live) >= self._caps.harvests:
            raise OverCap(
                f"the cap on running harvests ({self._caps.harvests}) is reached; "
                "try again when one has ended"
            )
        if (left := self._calls_left(connection, live)) or is_free:
            return left
        spent = f"today's {self._caps.daily_calls:,} search calls are spent"
        anew = "the count starts anew at midnight UTC"
        if calls_today(connection) < self._caps.daily_calls:
            raise OverCap(f"{spent}, or held for running harvests; {anew}")
        raise OverCap(f"{spent}; {anew}", seconds_until_tomorrow())

    def _launch(self, job: WebJob, runner: str, arguments: Mapping[str, object]) -> None:
        description = {
            "job_id": job.id,
            "most_calls": job.most_calls,
            "arguments": arguments,
            "settings": dict(self.harvest_config().settings),
        }
        try:
            process = JobProcess(runner, description, detached=True)
        except OSError as error:
            reason = f"its process could not be started: {error.strerror}"
            self._end(job.id, JobState.INTERRUPTED, reason)
            raise Conflict(f"the harvest failed, as {reason}") from None
        Thread(target=self._watch, args=(job.id, process), daemon=True).start()

    def _watch(self, job_id: str, process: JobProcess) -> None:
        """End the job if its process could not. Failing that, the missing heartbeat will."""
        with process, suppress(StoreError):
            self._end(job_id, *final_state(process.result()))

    def _end(self, job_id: str, state: JobState, reason: str) -> None:
        with self._database.transaction("write to") as connection:
            end_job(connection, job_id, state, reason)
