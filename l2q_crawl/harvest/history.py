"""What earlier runs did for one entity, as far as this run can carry on from it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from l2q_crawl.backends.backend import Result
from l2q_crawl.querying.strategy import Follow, Move, Stop
from l2q_crawl.store.records import FindingRecord, address_of
from l2q_crawl.text.entities import Entity


class PastRound(NamedTuple):
    aspect: str
    number: int
    move: Move | Follow
    query: str
    results: list[Result]
    spared: Collection[str] = ()  # the URLs that were not downloaded

    def was_spared(self, result: Result) -> bool:
        return result.url in self.spared


class Delivery(NamedTuple):
    """The runs that first and last delivered a stored item."""

    first_run_id: str
    run_id: str


@dataclass
class History:
    """An entity's stored rounds, stops and verdicts. A page's key is `address_of` its URL."""

    run_id: str = ""  # this run's
    entity_id: str = ""
    harvest_ids: dict[str, str] = field(default_factory=dict)  # by aspect
    rounds: list[PastRound] = field(default_factory=list)  # to be replayed
    expired: list[PastRound] = field(default_factory=list)  # or superseded; not replayed
    stops: dict[str, Stop] = field(default_factory=dict)  # by aspect; those that still stand
    # The stops of harvests that could read no page, which stand only while that is so.
    unread_stops: dict[str, Stop] = field(default_factory=dict)
    cut_short: set[str] = field(default_factory=set)  # aspects with more rounds than `queries`
    findings: dict[str, FindingRecord] = field(default_factory=dict)  # by page
    deliveries: dict[tuple[str, str], Delivery] = field(default_factory=dict)  # by page and aspect
    withheld: set[tuple[str, str]] = field(default_factory=set)  # those that no feed gets again
    scores: dict[str, dict[str, Any]] = field(default_factory=dict)  # by URL; see `RelevanceCheck`
    choices: dict[str, bool] = field(default_factory=dict)  # by page: the user says whose it is
    entity: Entity = field(default_factory=lambda: Entity(""))

    def choice(self, url: str) -> bool | None:
        return self.choices.get(address_of(url)) if self.choices else None

    def scores_of(self, url: str) -> dict[str, Any]:
        if url not in self.scores:
            earlier = self.finding(url)
            self.scores[url] = dict(earlier.scores or {}) if earlier else {}
        return self.scores[url]

    def finding(self, url: str) -> FindingRecord | None:
        return self.findings.get(address_of(url)) if self.findings else None

    def is_withheld(self, url: str, aspect: str) -> bool:
        return bool(self.withheld) and (address_of(url), aspect) in self.withheld

    def judged_in_this_run(self) -> dict[str, frozenset[str]]:
        """The aspects of each page that was judged before its entity was deferred, by URL."""
        return {
            finding.url: frozenset(
                aspect
                for aspect in self.harvest_ids
                if (delivery := self.deliveries.get((address, aspect)))
                and delivery.run_id == self.run_id
            )
            for address, finding in self.findings.items()
            if finding.run_id == self.run_id and finding.status == "judged"
        }
