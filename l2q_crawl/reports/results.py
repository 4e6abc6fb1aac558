"""What the runs in a store did for each entity."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from l2q_crawl.profiles.stored_items import relevance_of, without_reported
from l2q_crawl.reports.credits import Aspects, Listings, RoundResult, credited
from l2q_crawl.store.choices import StoredCandidate, stored_candidates
from l2q_crawl.store.denied_sites import DENIED, allowed_pages
from l2q_crawl.store.records import (
    BACKGROUND,
    EntityRecord,
    FindingRecord,
    HarvestRecord,
    LossRecord,
    RoundRecord,
    RunRecord,
)
from l2q_crawl.store.store import Store

_REFUSED = "pages_refused"
_COMPLETE = ("queries_spent", "stopped", "vetoed", _REFUSED)


class Status(StrEnum):
    """How far the harvests of an entity or an aspect have come."""

    FOUND = "found"
    NOTHING_FOUND = "nothing found"  # pages were read, or none was listed
    UNREADABLE = "unreadable"  # pages were listed, and no rerun would read any
    INCOMPLETE = "incomplete"
    NOT_STARTED = "not started"


@dataclass(frozen=True, slots=True)
class LinkResult:
    """A link that was followed, and what became of its page."""

    record: RoundRecord
    aspects: Sequence[str]  # that its page is relevant to
    fate: str  # why it is relevant to none


@dataclass(slots=True)
class HarvestResult:
    """The rounds of one harvest, and how it ended."""

    rounds: list[RoundResult] = field(default_factory=list)  # its calls
    links: list[RoundRecord] = field(default_factory=list)  # followed in its turn, for all aspects
    end: HarvestRecord | None = None  # None if it was interrupted, or is under way
    unread: Status | None = None  # what it amounts to, if it has no page and all it listed is lost

    @property
    def complete(self) -> bool:
        ended = self.end is not None and self.end.ending in _COMPLETE
        return ended and self.unread is not Status.INCOMPLETE

    @property
    def updated_at(self) -> float:
        if self.end:
            return self.end.ended_at
        records = [*(round_.record for round_ in self.rounds), *self.links]
        return max(record.answered_at for record in records)


@dataclass(slots=True)
class AspectResult:
    """The harvests of one entity and aspect, and the items that they delivered."""

    harvests: list[HarvestResult] = field(default_factory=list)  # one a set-up, the latest last
    items: list[dict[str, Any]] = field(default_factory=list)  # the most relevant first
    origins: list[RoundRecord | None] = field(default_factory=list)  # the call behind each item
    linked: int = 0  # the items that a link led to

    @property
    def complete(self) -> bool:
        return bool(self.harvests) and self.harvests[-1].complete

    @property
    def status(self) -> Status:
        if not self.complete:
            return Status.INCOMPLETE
        return Status.FOUND if self.items else self.harvests[-1].unread or Status.NOTHING_FOUND


@dataclass(frozen=True, slots=True)
class EntityResult:
    """What the runs in a store did for one entity.

    Attributes
    ----------
    entity : EntityRecord
        The entity.
    aspects : mapping of str to AspectResult
        Each aspect's harvests and items.
    rounds : sequence of RoundResult
        Its answered queries, with what each one found.
    pages : int
        The number of pages that are relevant to some aspect.
    left_out : Counter
        The other pages, by the reason why they were left out. `spared` ones were not downloaded.
    losses : Counter
        The pages that could not be read, by cause. A snippet may stand in for one.
    background : sequence of HarvestResult
        The harvests of the bare name, which `l2q learn` makes for a peer.
    links : sequence of LinkResult
        The links that were followed, which cost no call.
    linked_pages : int
        How many of `pages` a link led to.
    candidates : sequence of StoredCandidate
        The bearers of its name, each with its pages and their confidences.
    loss_codes : Counter
        `losses` by the code of each cause, such as `download_failed/forbidden`.
    """

    entity: EntityRecord
    aspects: Mapping[str, AspectResult]
    rounds: Sequence[RoundResult]
    pages: int  # relevant to some aspect
    left_out: Counter[str]  # the other pages, by their fate
    losses: Counter[str]  # those of them that could not be read, by cause
    background: Sequence[HarvestResult]  # of the bare name, which `l2q learn` adds to a peer's
    links: Sequence[LinkResult] = ()
    linked_pages: int = 0
    candidates: Sequence[StoredCandidate] = ()
    loss_codes: Counter[str] = field(default_factory=Counter)

    @property
    def is_ambiguous(self) -> bool:
        """Whether its name has other bearers, among which the user has not chosen."""
        statuses = {candidate.status for candidate in self.candidates}
        return "namesake" in statuses and "chosen" not in statuses

    @property
    def paid_calls(self) -> int:
        return sum(round_.record.paid for round_ in self.rounds)

    @property
    def status(self) -> Status:
        if not self.rounds and not any(a.harvests or a.items for a in self.aspects.values()):
            return Status.NOT_STARTED
        statuses = {aspect.status for aspect in self.aspects.values()}
        in_order = Status.INCOMPLETE, Status.FOUND, Status.UNREADABLE
        return next((status for status in in_order if status in statuses), Status.NOTHING_FOUND)


def all_results(store: Store) -> Iterator[EntityResult]:
    """Yield an `EntityResult` for each entity of a store, in the order of their names.

    Only one entity's results are in memory at a time.
    """
    return (results_of(store, entity) for entity in store.entities())


def results_of(store: Store, entity: EntityRecord) -> EntityResult:
    findings, delivered = allowed_pages(store, entity.id)
    items = without_reported(store, entity.id, delivered)
    ends = store.read(HarvestRecord, entity_id=entity.id)
    records = store.read(RoundRecord, entity_id=entity.id)
    relevant: dict[str, set[str]] = {}
    for item in items:
        relevant.setdefault(item.address, set()).add(item.aspect)
    listings = Listings(findings, records)
    rounds, origins = credited([r for r in records if not r.is_link], listings, relevant)
    followed = [record for record in records if record.is_link]

    # An aspect that a run was asked for, and never reached, has left no record of its own.
    run_ids = {end.run_id for end in ends} | {record.run_id for record in records}
    aspects = defaultdict[str, AspectResult](AspectResult)
    for run in sorted(store.get(RunRecord, run_ids).values(), key=lambda run: run.started_at):
        aspects.update({name: AspectResult() for name in run.settings.get("aspects", ())})
    found = {item.aspect for item in items}
    for name, harvest in _harvests(rounds, followed, ends):
        if name not in found:
            harvest.unread = _unread(store, harvest, listings)
        aspects[name].harvests.append(harvest)
    for record in sorted(items, key=lambda record: -relevance_of(record.item)):
        aspects[record.aspect].items.append(record.item)
        aspects[record.aspect].origins.append(origins.get((record.aspect, record.address)))
        aspects[record.aspect].linked += record.address in listings.starts
    reported = {item.address for item in delivered} - relevant.keys()
    fates = dict.fromkeys(listings.spared, "spared") | {
        finding.address: "reported" if finding.address in reported else _fate(finding)
        for finding in findings
        if finding.address not in relevant
    }
    losses = Counter(map(_cause, listings.lost.values()))
    background = aspects.pop(BACKGROUND, AspectResult()).harvests
    return EntityResult(
        entity,
        dict(aspects),
        rounds,
        len(relevant),
        Counter(fates.values()),
        losses,
        background,
        _links(followed, listings, relevant, fates),
        len(relevant.keys() & listings.starts.keys()),
        stored_candidates(store, entity.id),
        Counter(finding.detail for finding in listings.lost.values()),
    )


def _links(
    records: Sequence[RoundRecord], listings: Listings, relevant: Aspects, fates: Mapping[str, str]
) -> list[LinkResult]:
    """Each once, though a refresh follows it again. A dead link leaves no finding."""
    latest = {listings.address(record.urls[0]): record for record in records}
    return [
        LinkResult(record, sorted(relevant[address]), "")
        if address in relevant
        else LinkResult(record, [], fates.get(address, "no page"))
        for address, record in latest.items()
        if address not in listings.lost or listings.lost[address].loss != DENIED
    ]


def _unread(store: Store, harvest: HarvestResult, listings: Listings) -> Status | None:
    """Its ending does not tell if it is from format 1, or if its sites were denied later."""
    if harvest.end and harvest.end.ending == _REFUSED:
        return Status.UNREADABLE
    if not listings.lost:
        return None
    websites = (link for link in harvest.links if not link.source)
    records = [*(round_.record for round_ in harvest.rounds), *websites]
    listed = listings.addresses(url for record in records for url in record.urls)
    if not listed or not listed <= listings.lost.keys():
        return None
    lost = (listings.lost[address] for address in listed)
    losses = store.get(LossRecord, {f.page_key for f in lost if f.detail != DENIED}).values()
    return Status.UNREADABLE if all(loss.lasting for loss in losses) else Status.INCOMPLETE


def _harvests(
    rounds: Sequence[RoundResult], links: Sequence[RoundRecord], ends: Sequence[HarvestRecord]
) -> list[tuple[str, HarvestResult]]:
    harvests = {end.id: (end.aspect, HarvestResult(end=end)) for end in ends}
    for record in [*(round_.record for round_ in rounds), *links]:
        _, harvest = harvests.setdefault(record.harvest_id, (record.aspect, HarvestResult()))
        end = harvest.end
        if end and record.run_id != end.run_id and record.answered_at > end.ended_at:
            harvest.end = None  # a later run took it up again
        if record.is_link:
            harvest.links.append(record)
    for round_ in rounds:
        _, harvest = harvests[round_.record.harvest_id]
        for earlier in harvest.rounds:
            earlier.superseded |= earlier.record.number >= round_.record.number
        harvest.rounds.append(round_)
    return sorted(harvests.values(), key=lambda pair: pair[1].updated_at)


def _fate(finding: FindingRecord) -> str:
    if finding.loss:
        return f"lost ({_cause(finding)})"
    return "irrelevant" if finding.status == "judged" else finding.status


def _cause(loss: FindingRecord) -> str:
    return loss.detail.replace("_", " ").replace("/", ": ")
