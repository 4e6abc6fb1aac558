"""A profile as ARISE-PIE lays it out: snapshot, details, timeline and sources."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from l2q_crawl.profiles.building import build_profile
from l2q_crawl.profiles.events import events_in
from l2q_crawl.profiles.facts import Event, Fact, Profile
from l2q_crawl.profiles.passages import PASSAGES
from l2q_crawl.reports.results import EntityResult, results_of
from l2q_crawl.store.denied_sites import DENIED, allowed_pages
from l2q_crawl.store.pages import pages_of
from l2q_crawl.store.records import EntityRecord, ErrorReportRecord, PageRecord
from l2q_crawl.store.store import Store
from l2q_crawl.web.problems import NotFound
from l2q_crawl.web.views.entities import EntitySummary, summary_of

MOST_PASSAGES = 50  # of an aspect
_HIGHLIGHTS = 3  # passages in the snapshot of an entity that has no short fields


@dataclass(frozen=True, slots=True)
class RankedSource:
    url: str
    title: str
    confidence: float  # that of its surest fact
    fact_ids: Sequence[str]  # the surest first
    linked_from: str = ""  # the page whose link led to it
    snippet: bool = False  # only a search result's lines of it are known


@dataclass(frozen=True, slots=True)
class ProfileView:
    entity: EntitySummary
    pages_read: int
    snapshot: Sequence[Fact]
    facts: Sequence[Fact]
    timeline: Sequence[Event]  # the newest first
    sources: Sequence[RankedSource]  # the surest first
    error_reports: Sequence[ErrorReportRecord]
    left_out: Mapping[str, int]  # the pages that were not relevant, by their fate


def profile_of(store: Store, record: EntityRecord, passages: int = PASSAGES) -> ProfileView:
    profile, result = build_profile(store, record, passages=passages), results_of(store, record)
    entity = summary_of(result)
    reports = store.read(ErrorReportRecord, entity_id=record.id)
    by_id = {fact.id: fact for fact in profile.facts}
    return ProfileView(
        entity,
        profile.pages,
        [by_id[id_] for id_ in profile.snapshot] or _highlights(profile.facts, entity),
        profile.facts,
        profile.timeline[::-1],
        _ranked_sources(store, result, profile),
        sorted(reports, key=lambda report: -report.reported_at),
        dict(result.left_out.most_common()),
    )


def fact_with(store: Store, record: EntityRecord, fact_id: str) -> Fact:
    for passages in (PASSAGES, MOST_PASSAGES):  # the second takes longer
        facts = build_profile(store, record, passages=passages).facts
        for fact in [*facts, *events_in(facts)]:
            if fact.id == fact_id:
                return fact
    raise NotFound(f"the profile of {record.name} has no such fact; it may have been reported")


def stored_pages(store: Store, entity_id: str, urls: Sequence[str]) -> dict[str, PageRecord]:
    wanted = set(urls)
    findings, _ = allowed_pages(store, entity_id)
    return pages_of(store, [f for f in findings if f.url in wanted and f.detail != DENIED])


def _highlights(facts: Sequence[Fact], entity: EntitySummary) -> list[Fact]:
    """The best passages of the aspects that have most pages."""
    best = {fact.aspect: fact for fact in reversed(facts) if fact.kind == "passage"}
    covered = sorted(entity.coverage, key=lambda coverage: -coverage.pages)
    return [best[each.aspect] for each in covered if each.aspect in best][:_HIGHLIGHTS]


def _ranked_sources(store: Store, result: EntityResult, profile: Profile) -> list[RankedSource]:
    stated = defaultdict[str, list[Fact]](list)
    for fact in sorted(profile.facts, key=lambda fact: -fact.confidence):
        for url in {source.url for source in fact.sources}:
            stated[url].append(fact)
    pages = stored_pages(store, result.entity.id, list(stated))
    linked_from = {link.record.urls[0]: link.record.source for link in result.links}
    sources = [
        RankedSource(
            url,
            str(pages[url].item.get("title") or "") if url in pages else "",
            own[0].confidence,
            [fact.id for fact in own],
            linked_from.get(url) or "",
            url in profile.snippets,
        )
        for url, own in stated.items()
    ]
    return sorted(sources, key=lambda s: (-s.confidence, -len(s.fact_ids), s.url))
