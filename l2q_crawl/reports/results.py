"""What the runs in a store did for each entity."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from l2q_crawl.reports.items import relevance_of, without_reported
from l2q_crawl.store.records import (
    BACKGROUND,
    EntityRecord,
    FindingRecord,
    HarvestRecord,
    ItemRecord,
    RoundRecord,
    RunRecord,
    address_of,
)
from l2q_crawl.store.store import Store

_COMPLETE = ("queries_spent", "stopped", "vetoed")


class Status(StrEnum):
    FOUND = "found"
    NOTHING_FOUND = "nothing found"
    INCOMPLETE = "incomplete"
    NOT_STARTED = "not started"


@dataclass(slots=True)
class RoundResult:
    record: RoundRecord
    is_call: bool  # or else it shares the reply of an earlier round of the entity
    gain: int  # pages that are relevant to any aspect, and that no earlier round listed
    superseded: bool = False  # by a refresh


@dataclass(slots=True)
class HarvestResult:
    rounds: list[RoundResult] = field(default_factory=list)
    end: HarvestRecord | None = None  # None if it was interrupted, or is under way

    @property
    def complete(self) -> bool:
        return self.end is not None and self.end.ending in _COMPLETE

    @property
    def updated_at(self) -> float:
        return self.end.ended_at if self.end else self.rounds[-1].record.answered_at


@dataclass(slots=True)
class AspectResult:
    harvests: list[HarvestResult] = field(default_factory=list)  # one a recipe, the latest last
    items: list[dict[str, Any]] = field(default_factory=list)  # the most relevant first

    @property
    def complete(self) -> bool:
        return bool(self.harvests) and self.harvests[-1].complete


@dataclass(frozen=True, slots=True)
class EntityResult:
    entity: EntityRecord
    aspects: Mapping[str, AspectResult]
    rounds: Sequence[RoundResult]
    pages: int  # relevant to some aspect
    left_out: Counter[str]  # the other pages, by their fate
    background: Sequence[HarvestResult]  # of the bare name, which `l2q learn` adds to a peer's

    @property
    def paid_calls(self) -> int:
        return sum(round_.record.paid for round_ in self.rounds)

    @property
    def status(self) -> Status:
        if not self.rounds and not any(a.harvests or a.items for a in self.aspects.values()):
            return Status.NOT_STARTED
        if not all(aspect.complete for aspect in self.aspects.values()):
            return Status.INCOMPLETE
        return Status.FOUND if self.pages else Status.NOTHING_FOUND


def all_results(store: Store) -> Iterator[EntityResult]:
    """By name, with one entity's results in memory at a time."""
    return (results_of(store, entity) for entity in store.entities())


def results_of(store: Store, entity: EntityRecord) -> EntityResult:
    findings = store.read(FindingRecord, entity_id=entity.id)
    delivered = store.read(ItemRecord, entity_id=entity.id)
    items = without_reported(store, entity.id, delivered)
    ends = store.read(HarvestRecord, entity_id=entity.id)
    relevant = {item.address for item in items}
    rounds = _credited(store.read(RoundRecord, entity_id=entity.id), findings, relevant)

    # An aspect that a run was asked for, and never reached, has left no record of its own.
    run_ids = {end.run_id for end in ends} | {round_.record.run_id for round_ in rounds}
    aspects = defaultdict[str, AspectResult](AspectResult)
    for run in sorted(store.get(RunRecord, run_ids).values(), key=lambda run: run.started_at):
        aspects.update({name: AspectResult() for name in run.settings.get("aspects", ())})
    for name, harvest in _harvests(rounds, ends):
        aspects[name].harvests.append(harvest)
    for record in sorted(items, key=lambda record: -relevance_of(record.item)):
        aspects[record.aspect].items.append(record.item)
    reported = {item.address for item in delivered} - relevant
    left_out = Counter(
        "reported" if finding.address in reported else _fate(finding)
        for finding in findings
        if finding.address not in relevant
    )
    background = aspects.pop(BACKGROUND, AspectResult()).harvests
    return EntityResult(entity, dict(aspects), rounds, len(relevant), left_out, background)


def _credited(
    records: Sequence[RoundRecord], findings: Sequence[FindingRecord], relevant: set[str]
) -> list[RoundResult]:
    """Each relevant page counts for the first round that listed it, or a copy of it."""
    addresses = {finding.url: finding.address for finding in findings}

    def address(url: str) -> str:
        return addresses.get(url) or address_of(url)

    originals = {f.address: address(f.detail) for f in findings if f.status == "copy"}
    unclaimed, calls, rounds = set(relevant), set[str](), []
    for record in records:
        gained = unclaimed & {originals.get(a, a) for a in map(address, record.urls)}
        unclaimed -= gained
        rounds.append(RoundResult(record, record.paid or record.call not in calls, len(gained)))
        calls.add(record.call)
    return rounds


def _harvests(
    rounds: Sequence[RoundResult], ends: Sequence[HarvestRecord]
) -> list[tuple[str, HarvestResult]]:
    harvests = {end.id: (end.aspect, HarvestResult(end=end)) for end in ends}
    for round_ in rounds:
        record = round_.record
        _, harvest = harvests.setdefault(record.harvest_id, (record.aspect, HarvestResult()))
        for earlier in harvest.rounds:
            earlier.superseded |= earlier.record.number >= record.number
        harvest.rounds.append(round_)
        end = harvest.end
        if end and record.run_id != end.run_id and record.answered_at > end.ended_at:
            harvest.end = None  # a later run took it up again
    return sorted(harvests.values(), key=lambda pair: pair[1].updated_at)


def _fate(finding: FindingRecord) -> str:
    if finding.status == "lost":
        return f"lost ({finding.detail.replace('_', ' ')})"
    return "irrelevant" if finding.status == "judged" else finding.status
