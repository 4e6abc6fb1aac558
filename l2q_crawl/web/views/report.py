"""The run report's figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from l2q_crawl.reports.results import Status, all_results
from l2q_crawl.reports.totals import AspectTotals, Totals, Yield
from l2q_crawl.store.records import RunRecord
from l2q_crawl.store.store import Store


@dataclass(frozen=True, slots=True)
class RunSummary:
    run: RunRecord
    paid_calls: int
    failed_calls: int
    free_calls: int
    cost: float | None
    name: str  # its first entities
    ending: str  # in plain words


@dataclass(frozen=True, slots=True)
class ReportView:
    entities: Mapping[Status, int]
    pages: int  # that are relevant
    cost: float | None  # of the runs that had a price
    by_round: Mapping[int, Yield]
    aspects: Mapping[str, AspectTotals]
    left_out: Mapping[str, int]
    runs: Sequence[RunSummary]
    up_to_date: bool  # or else the newest figures are still being added up


def totals_of(store: Store) -> Totals:
    totals = Totals(store)
    for result in all_results(store):
        totals.add(result)
    return totals


def run_summary(totals: Totals, run: RunRecord) -> RunSummary:
    calls = run.calls, run.failed_calls, run.reused
    return RunSummary(run, *calls, totals.cost_of(run), totals.name_of(run), totals.ending_of(run))


def report_of(totals: Totals, up_to_date: bool) -> ReportView:
    runs = [run_summary(totals, run) for run in totals.runs]
    by_round, aspects = dict(totals.by_round), dict(totals.aspects)
    statuses, left_out = dict(totals.statuses), dict(totals.left_out)
    return ReportView(
        statuses, totals.pages, totals.cost, by_round, aspects, left_out, runs, up_to_date
    )
