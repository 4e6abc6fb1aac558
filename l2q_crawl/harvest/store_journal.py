"""The journal that keeps a run's calls, pages and endings in a store, and reads them back."""

import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, Protocol

from l2q_crawl.backends.backend import Call, Result
from l2q_crawl.errors import ConfigError
from l2q_crawl.harvest.endings import Ending
from l2q_crawl.harvest.history import History
from l2q_crawl.harvest.job import Job
from l2q_crawl.harvest.journal import Journal
from l2q_crawl.harvest.keys import call_keys
from l2q_crawl.harvest.losses import Loss, leaves_stored_page
from l2q_crawl.harvest.pages import Copy, Lost, Page, PageVerdict, canonical
from l2q_crawl.harvest.resuming import RESULTS, EarlierRuns, parts_of
from l2q_crawl.harvest.state import EntityState, Harvest, Round
from l2q_crawl.identity.candidates import Candidate
from l2q_crawl.querying.strategy import Move
from l2q_crawl.store.records import (
    CandidatesRecord,
    EntityRecord,
    FindingRecord,
    HarvestRecord,
    ItemRecord,
    LossRecord,
    PageRecord,
    Record,
    ReplyRecord,
    RoundRecord,
    RunRecord,
    digest,
    junk_key,
    private_prefix,
)
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.notices import Junk

_JUNK = frozenset(Junk)


class ItemCodec(Protocol):
    """Turns the items of a driver's spider into JSON, and back."""

    key: str  # stands for the spider, since another makes other items of the same pages
    per_entity: bool  # whether the spider is given the entity, so that no item can be shared

    def encode(self, page: Page) -> PageRecord:
        """With an empty key."""

    def decode(self, record: PageRecord) -> Page | None: ...

    def fields(self, item: Any) -> dict[str, Any]:
        """Those of an item as it was delivered."""


class StoreJournal(Journal):
    """Its methods raise `StoreError` when the store fails, and then the run cannot go on."""

    def __init__(self, job: Job, codec: ItemCodec) -> None:
        if job.store is None:
            raise ConfigError("a job that was prepared for a dry run cannot be run")
        self._job, self._store, self._codec = job, job.store, codec
        self._earlier = earlier = EarlierRuns(job, job.store)
        self.calls_allowed, self.paid_before = earlier.calls_allowed, earlier.paid_before
        self._run = RunRecord(earlier.run_id, earlier.command, job.summary(), earlier.started_at)
        self._saved: dict[Entity, Any] = {}  # for an artifact
        self._removed: list[Record] = []
        self._written: list[Record] = []
        for part in parts_of(job.entities.values()):
            self.flush()
            self._keep_entities({earlier.entity_id(entity): entity for entity in part})
        self._written.append(self._run)

    def _keep_entities(self, entities: Mapping[str, Entity]) -> None:
        """A run that lists an entity without some column leaves the stored value alone."""
        stored = self._store.get(EntityRecord, entities)
        for key, entity in entities.items():
            before = stored.get(key) or EntityRecord(key, entity.name, peer=True)
            record = replace(
                before,
                name=entity.name,
                context=entity.context,
                peer=before.peer and self._job.learning,
                aliases=list(entity.aliases) or before.aliases,
                website=entity.website or before.website,
                columns={**before.columns, **entity.columns},
            )
            if record != stored.get(key):
                self._written.append(record)

    def flush(self) -> None:
        """A transaction costs more than its rows, so a read does this only if it needs them."""
        written, removed, self._written, self._removed = self._written, self._removed, [], []
        if written or removed:
            self._store.write(written, removed)

    def close(self, reason: str) -> None:
        with self._store:
            self._written.append(replace(self._run, ended_at=time.time(), reason=reason))
            self.flush()

    def call_key(self, call: Call, backend: str) -> str:
        key, *older = call_keys(self._job.engines[backend], call)
        return min(self._store.get(ReplyRecord, older), default=key)

    def page_key(self, result: Result, entity: Entity) -> str:
        # A document that comes with a result is the engine's word, which holds for no other result.
        supplied = result.document and (result.document.title, result.document.text)
        key = digest(canonical(result.url), supplied, self._codec.key)
        if not self._codec.per_entity:
            return key
        # The item may depend on anything that the list says of the entity.
        own = entity.name, entity.context, entity.aliases, entity.website, dict(entity.columns)
        return private_prefix(self._earlier.entity_id(entity)) + digest(key, own)

    def history(self, entity: Entity) -> History:
        self.flush()
        return self._earlier.history(entity)

    def reply(self, call: str) -> list[Result] | None:
        if any(isinstance(r, ReplyRecord) and r.call == call for r in self._written):
            self.flush()
        reply = self._store.get(ReplyRecord, [call]).get(call)
        fresh = reply is not None and reply.received_at >= self._earlier.oldest
        return RESULTS.validate_python(reply.results) if reply and fresh else None

    def pages(self, keys: Collection[str]) -> dict[str, Page | Lost]:
        if any(isinstance(r, PageRecord | LossRecord) and r.key in keys for r in self._written):
            self.flush()
        found: dict[str, Page | Lost] = {**self._fresh_pages(keys)}
        for key, loss in self._store.get(LossRecord, set(keys) - set(found)).items():
            if loss.lost_at >= (self._earlier.oldest if loss.lasting else self._run.started_at):
                # The checks have the last word on junk, which depends on the entity.
                junk = self._fresh_pages([junk_key(key)]) if loss.reason in _JUNK else {}
                expired = self.last_page(key) if leaves_stored_page(loss.reason) else None
                found[key] = expired or junk.get(junk_key(key), loss.reason)
        return found

    def _fresh_pages(self, keys: Collection[str]) -> dict[str, Page]:
        records = self._store.get(PageRecord, keys).values()
        fresh = (record for record in records if record.fetched_at >= self._earlier.oldest)
        pages = ((record.key, self._codec.decode(record)) for record in fresh)
        began = self._run.started_at
        return {key: p for key, p in pages if p and (p.reusable or p.fetched_at >= began)}

    def last_page(self, key: str) -> Page | None:
        self.flush()
        record = self._store.get(PageRecord, [key]).get(key)
        return self._codec.decode(record) if record else None

    def is_expired(self, page: Page) -> bool:
        return page.fetched_at < self._earlier.oldest

    def wants_further_items(self, page: Page) -> bool:
        return not self._job.config.only_new or page.fetched_at >= self._earlier.began

    def keep_counts(self, calls: int, failed: int, reused: int) -> None:
        # Reused replies cost nothing, so their count can wait for the next write that matters.
        changed = (calls, failed) != (self._run.calls, self._run.failed_calls)
        if changed or reused != self._run.reused:
            self._run = replace(self._run, calls=calls, failed_calls=failed, reused=reused)
        if changed:
            self._written.append(self._run)

    def keep_reply(self, call: str, results: Sequence[Result]) -> None:
        plain = RESULTS.dump_python(list(results), exclude_defaults=True)
        self._written.append(ReplyRecord(call, plain, time.time()))

    def keep_round(self, round_: Round) -> None:
        harvest, move, history = round_.harvest, round_.move, round_.harvest.state.history
        words, page = (move.words, move.page) if isinstance(move, Move) else ((), 0)
        record = RoundRecord(
            history.harvest_ids[harvest.aspect],
            history.entity_id,
            harvest.aspect,
            self._run.id,
            round_.number,
            round_.query,
            list(words),
            int(page),
            move.why,
            None if move.expected is None else float(move.expected),
            round_.call,
            round_.paid,
            [result.url for result in round_.listed.values()],
            time.time(),
            None if isinstance(move, Move) else move.source,
            _details(round_),
        )
        self._written.append(record)

    def keep_page(self, keys: Iterable[str], page: Page) -> None:
        record = self._codec.encode(page)
        self._written += (replace(record, key=key) for key in keys)

    def keep_junk(self, keys: Collection[str], page: Page, junk: Junk) -> None:
        self.keep_page(map(junk_key, keys), page)
        self._written += (LossRecord(k, junk.value, junk.lasting, page.fetched_at) for k in keys)

    def keep_loss(self, keys: Iterable[str], loss: Lost, lasting: bool) -> None:
        self._written += (LossRecord(key, str(loss), lasting, time.time()) for key in keys)

    def keep_finding(
        self, history: History, result: Result, finding: PageVerdict | Copy | Lost, loss: Lost = ""
    ) -> bool:
        address, run_id = digest(canonical(result.url)), self._run.id
        earlier = history.findings.get(address)
        key = self.page_key(result, history.entity)
        record = FindingRecord(
            history.entity_id,
            address,
            result.url,
            key,
            run_id,
            *_status(finding, loss),
            history.scores_of(result.url) or None,
        )
        if earlier and earlier.run_id == run_id and earlier.status in ("judged", record.status):
            return False
        if isinstance(finding, Lost) and finding != Loss.DENIED:
            # A page that is gone or blocked today takes nothing away from an earlier run.
            if not earlier or earlier.status == "lost":
                self._written.append(record)
            return True
        self._written.append(record)
        items = finding.items if isinstance(finding, PageVerdict) else {}
        for aspect in self._job.aspects:
            before = history.deliveries.get((address, aspect))
            if aspect in items or before:
                fields = self._codec.fields(items.get(aspect))
                first = before.first_run_id if before else run_id
                item = ItemRecord(history.entity_id, aspect, address, fields, first, run_id)
                (self._written if aspect in items else self._removed).append(item)
        return True

    def keep_candidates(self, history: History, candidates: Sequence[Candidate]) -> None:
        self._written.append(CandidatesRecord(history.entity_id, list(map(asdict, candidates))))

    def keep_entity(self, state: EntityState) -> None:
        if self._job.config.save and state.pages.pages:
            from l2q_crawl.harvest.saved_runs import MOST_ENTITIES, saved_entity

            if state.entity in self._saved or len(self._saved) < MOST_ENTITIES:
                self._saved[state.entity] = saved_entity(state)

    def save_artifact(self) -> bool:
        """Write the artifact that the job asks for, if there is anything to put into it."""
        if (path := self._job.config.save) and self._saved:
            from l2q_crawl.domain.saved_run import SavedRun

            model, saved = self._job.model, list(self._saved.values())
            SavedRun(model.descriptions, model.knowledge.lexicon.language.code, saved).save(path)
        return bool(self._saved)

    def keep_ending(self, harvest: Harvest, ending: Ending, reason: str) -> None:
        history, aspect = harvest.state.history, harvest.aspect
        unread = ending in (Ending.PAGES_FAILED, Ending.PAGES_REFUSED)
        if aspect in history.cut_short or (aspect in history.stops and not unread):
            return  # the store has a later or the same ending
        record = HarvestRecord(
            history.harvest_ids[aspect],
            history.entity_id,
            aspect,
            self._run.id,
            harvest.most_calls,
            harvest.calls,
            ending.value,
            reason,
            time.time(),
        )
        self._written.append(record)


def _details(round_: Round) -> dict[str, Any] | None:
    names = ("exact", "site") if isinstance(round_.move, Move) else ("text", "heading", "own_site")
    details = {name: getattr(round_.move, name) for name in names}
    details["spared"] = [round_.listed[address].url for address in round_.spared]
    return {name: value for name, value in details.items() if value} or None


def _status(finding: PageVerdict | Copy | Lost, loss: Lost) -> tuple[str, str]:
    if isinstance(finding, Lost):
        return "lost", str(finding)
    if isinstance(finding, Copy):
        return "copy", finding.original
    return ("judged" if not finding.other else "namesake" if finding.named else "stranger"), loss
