"""Reading from the store how far earlier runs of a job have come."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile
from typing import TYPE_CHECKING
from uuid import uuid4

from pydantic import TypeAdapter

from l2q_crawl.backends.backend import Result
from l2q_crawl.harvest.endings import CloseReason, Ending
from l2q_crawl.harvest.history import Delivery, History, PastRound
from l2q_crawl.harvest.job import Job
from l2q_crawl.harvest.keys import harvest_id
from l2q_crawl.querying.strategy import GIVEN, Follow, Move, Stop
from l2q_crawl.store.choices import choices_of
from l2q_crawl.store.records import (
    FindingRecord,
    HarvestRecord,
    ItemRecord,
    ReplyRecord,
    RoundRecord,
    RunRecord,
    digest,
    folded_key,
)
from l2q_crawl.text.entities import Entity

if TYPE_CHECKING:  # SQLAlchemy is slow to import
    from l2q_crawl.store.store import Store

RESULTS = TypeAdapter(list[Result])
_DAY = 86_400
_RETRY_WINDOW = _DAY / 2
_PART = 1000  # entities


class EarlierRuns:
    """A new run carries on the unfinished runs of the same command just before it.

    Together they have one idea of what is new, and one moment from which ages count. Those that
    were interrupted also share its cap.
    """

    def __init__(self, job: Job, store: Store) -> None:
        self._job, self._store, config = job, store, job.config
        self.run_id, self.started_at = uuid4().hex, time.time()
        self._odd_ids: dict[Entity, str] = {}  # those that are not the entity's folded key
        for part in parts_of(job.entities.values()):
            stored = store.entity_ids(part).items()
            self._odd_ids.update((e, key) for e, key in stored if key != self.entity_id(e))
        ids = sorted(map(self.entity_id, job.entities.values()))
        self.command = digest(job.recipe, ids, sorted(job.aspects), config.max_age, config.only_new)
        runs = sorted(store.read(RunRecord, command=self.command), key=lambda run: run.started_at)
        unfinished: list[RunRecord] = []  # latest first
        for run in runs:
            unfinished = [run, *self._carried_on(unfinished, run.started_at)]
        unfinished = self._carried_on(unfinished, self.started_at)
        self._series = {self.run_id, *(run.id for run in unfinished)}
        self.began = unfinished[-1].started_at if unfinished else self.started_at
        self.oldest = self.began - config.max_age * _DAY  # what is older has expired
        self._aspects_of_runs: dict[str, list[str]] = {}
        self.paid_before = sum(run.calls for run in takewhile(_was_interrupted, unfinished))

    @property
    def calls_allowed(self) -> int | None:
        cap = self._job.config.max_queries
        return None if cap is None else max(cap - self.paid_before, 0)

    def entity_id(self, entity: Entity) -> str:
        return self._odd_ids.get(entity) or folded_key(entity.name, entity.context)

    def history(self, entity: Entity) -> History:
        store, key = self._store, self.entity_id(entity)
        ids = {aspect: harvest_id(key, aspect, self._job.recipe) for aspect in self._job.aspects}
        history = History(self.run_id, key, ids, entity=entity)
        if rounds := store.read(RoundRecord, entity_id=key):
            history.findings = {f.address: f for f in store.read(FindingRecord, entity_id=key)}
            history.choices = choices_of(store, key)
            self._read_deliveries(history)
        own = [round_ for round_ in rounds if self._serves_this_run(round_)]
        calls = self._read_rounds(history, own)
        stops: dict[str, dict[str, Stop]]
        stops = {
            Ending.STOPPED: history.stops,
            Ending.QUERIES_SPENT: history.stops,
            Ending.PAGES_REFUSED: history.unread_stops,
        }
        for end in store.get(HarvestRecord, ids.values()).values():
            stands = end.calls == calls[end.aspect] and self._job.queries[end.aspect] <= end.budget
            stands &= GIVEN not in end.reason  # the cell may be blank by now
            if stands and end.ended_at >= self.oldest and end.ending in stops:
                stops[end.ending][end.aspect] = Stop(end.reason)
        return history

    def _serves_this_run(self, round_: RoundRecord) -> bool:
        """A round of another aspect does if it was made side by side with one of this run's."""
        if round_.harvest_id != harvest_id(round_.entity_id, round_.aspect, self._job.recipe):
            return False
        if round_.aspect in self._job.queries:
            return True
        if round_.run_id not in self._aspects_of_runs:
            run = self._store.get(RunRecord, [round_.run_id]).get(round_.run_id)
            self._aspects_of_runs[round_.run_id] = run.settings["aspects"] if run else []
        return not self._job.queries.keys().isdisjoint(self._aspects_of_runs[round_.run_id])

    def _read_rounds(self, history: History, rounds: Sequence[RoundRecord]) -> dict[str, int]:
        """Take each harvest's calls up to the first that has expired. Returns their numbers."""
        replies = self._store.get(ReplyRecord, {round_.call for round_ in rounds})
        fresh = {call for call, reply in replies.items() if reply.received_at >= self.oldest}
        chains: defaultdict[str, list[int]] = defaultdict(list)  # positions in `rounds`, by aspect
        for position, round_ in enumerate(rounds):
            if not round_.is_link:
                chain = chains[round_.aspect]
                del chain[round_.number - 1 :]  # a later round supersedes these
                if round_.call in fresh and len(chain) == round_.number - 1:
                    chain.append(position)
        links, queries = (
            self._job.config.max_links,
            defaultdict(lambda: len(rounds), self._job.queries),
        )
        kept = {position for a, chain in chains.items() for position in chain[: queries[a]]}
        for position, round_ in enumerate(rounds):
            if round_.number > queries[round_.aspect] or (round_.is_link and not links):
                continue
            reply = replies.get(round_.call)
            if position in kept or (round_.is_link and round_.answered_at >= self.oldest):
                history.rounds.append(_past(round_, reply))
            else:
                history.expired.append(_past(round_, reply, as_listed=True))
        history.cut_short = {a for a, chain in chains.items() if len(chain) > queries[a]}
        return {aspect: len(chains[aspect]) for aspect in self._job.queries}

    def _read_deliveries(self, history: History) -> None:
        for item in self._store.read(ItemRecord, entity_id=history.entity_id):
            history.deliveries[item.address, item.aspect] = Delivery(item.first_run_id, item.run_id)
            old = self._job.config.only_new and item.first_run_id not in self._series
            if old or item.run_id == self.run_id:
                history.withheld.add((item.address, item.aspect))

    def _carried_on(self, series: list[RunRecord], now: float) -> list[RunRecord]:
        """The series, if a run that starts now belongs to it."""
        if not series or series[0].reason == CloseReason.FINISHED:
            return []
        # One site that stays down must not keep a nightly job from ever starting anew.
        incomplete = series[0].reason == CloseReason.INCOMPLETE
        window = _RETRY_WINDOW if incomplete else max(self._job.config.max_age, 1) * _DAY
        return series if now - series[-1].started_at <= window else []


def parts_of(entities: Iterable[Entity]) -> Iterator[list[Entity]]:
    """A long list's records would take several times the memory of the list itself."""
    rest = iter(entities)
    while part := list(islice(rest, _PART)):
        yield part


def _was_interrupted(run: RunRecord) -> bool:
    return run.reason not in set(CloseReason) - {CloseReason.WRITE_FAILED}


def _past(round_: RoundRecord, reply: ReplyRecord | None, as_listed: bool = False) -> PastRound:
    """An identical call may have refreshed the reply. Its results count, unless `as_listed`."""
    details = dict(round_.details or {})
    spared = details.pop("spared", ())
    move: Move | Follow = (
        Move(tuple(round_.words), round_.page, round_.why, round_.expected, **details)
        if round_.source is None
        else Follow(round_.urls[0], round_.source, round_.why, round_.expected, **details)
    )
    answer = RESULTS.validate_python(reply.results) if reply else []
    by_url = {result.url: result for result in reversed(answer)}
    results = [by_url.get(url) or Result(url) for url in round_.urls]
    if reply and not as_listed and not by_url.keys() >= set(round_.urls):
        results = answer[: len(round_.urls)]
    return PastRound(round_.aspect, round_.number, move, round_.query, results, spared)
