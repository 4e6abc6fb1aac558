"""The figures of a whole store, added up entity by entity."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from l2q_crawl.reports.results import EntityResult, Status
from l2q_crawl.store.records import RunRecord
from l2q_crawl.store.store import Store

_NAMED = 2  # entities in the name of a run
# By a run's `finish_reason`.
_ENDINGS = {
    None: "Under way, or killed",
    "finished": "Finished",
    "shutdown": "Stopped",
    "l2q_max_queries": "Reached its cap on calls",
    "l2q_backend_failed": "The search backend failed",
    "l2q_results_refused": "Every result was refused",
    "l2q_incomplete": "Some harvests failed",
    "l2q_write_failed": "Could not write its results",
    "closespider_timeout": "Reached its time limit",
    "closespider_timeout_no_item": "Found nothing for too long",
    "closespider_itemcount": "Reached its limit of items",
    "closespider_pagecount": "Reached its limit of pages",
    "closespider_pagecount_no_item": "Found nothing in too many pages",
    "closespider_errorcount": "Reached its limit of errors",
    "memusage_exceeded": "Reached its limit of memory",
}


@dataclass(slots=True)
class Yield:
    calls: int = 0
    pages: int = 0

    @property
    def mean(self) -> float:
        return self.pages / self.calls if self.calls else 0.0


@dataclass(slots=True)
class AspectTotals:
    entities: int = 0
    covered: int = 0  # entities with a relevant page
    paid: int = 0
    pages: int = 0
    linked: int = 0  # of those pages, the ones that a link led to


class Totals:
    def __init__(self, store: Store) -> None:
        self.runs = sorted(store.read(RunRecord), key=lambda run: -run.started_at)
        self.statuses = Counter[Status]()
        self.pages = self.links = self.linked_pages = 0
        # The runs' own counts, which stand when an entity is forgotten.
        self.paid = sum(run.calls for run in self.runs)
        self.failed = sum(run.failed_calls for run in self.runs)
        self.reused = sum(run.reused for run in self.runs)
        self.learning_paid = sum(run.calls for run in self.runs if run.settings.get("learning"))
        self.by_round = defaultdict[int, Yield](Yield)
        self.aspects = defaultdict[str, AspectTotals](AspectTotals)
        self.left_out = Counter[str]()
        # By command, since a repeat that the store answered leaves no record with its own id.
        self._commands = {run.id: run.command for run in self.runs}
        self._names = defaultdict[str, list[str]](list)

    def add(self, result: EntityResult) -> None:
        self.statuses[result.status] += 1
        self.pages += result.pages
        self.links += len(result.links)
        self.linked_pages += result.linked_pages
        self.left_out.update(result.left_out)
        ends = (h.end for aspect in result.aspects.values() for h in aspect.harvests if h.end)
        run_ids = {end.run_id for end in ends} | {each.record.run_id for each in result.rounds}
        for command in {self._commands.get(run_id, "") for run_id in run_ids}:
            if len(self._names[command]) < _NAMED:
                self._names[command].append(result.entity.name)
        for name, aspect in result.aspects.items():
            totals = self.aspects[name]
            totals.entities += 1
            totals.covered += bool(aspect.items)
            totals.pages += len(aspect.items)
            totals.linked += aspect.linked
        for round_ in result.rounds:
            record = round_.record
            if record.aspect in result.aspects:
                self.aspects[record.aspect].paid += record.paid
            self.by_round[record.number].calls += round_.is_call
            self.by_round[record.number].pages += round_.gain

    def name_of(self, run: RunRecord) -> str:
        """Its first entities. The run itself keeps no name, so a forgotten one is not shown."""
        count = run.settings.get("entities", 0)
        if run.settings.get("learning"):
            return f"Learning from {count:,} {'peer' if count == 1 else 'peers'}"
        if not (names := self._names.get(run.command)):
            return f"{count:,} {'entity' if count == 1 else 'entities'}"
        more = count - len(names)
        return ", ".join(names) + (f" and {more:,} more" if more > 0 else "")

    def ending_of(self, run: RunRecord) -> str:
        """How it ended, in plain words. A reason of the user's own spider stays as it is."""
        return _ENDINGS.get(run.reason) or str(run.reason)

    def cost_of(self, run: RunRecord) -> float | None:
        price: float | None = run.settings.get("price")
        return None if price is None else price * run.calls

    @property
    def cost(self) -> float | None:
        """Of the runs that were given a price."""
        costs = [cost for run in self.runs if (cost := self.cost_of(run)) is not None]
        return sum(costs) if costs else None

    @property
    def unpriced_calls(self) -> int:
        return sum(run.calls for run in self.runs if self.cost_of(run) is None)
