"""What a run tells its user: log lines, calls of hooks, and the stats under `l2q/`."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from l2q_crawl.backends.backend import SearchFailure
from l2q_crawl.harvest.config import Config
from l2q_crawl.harvest.endings import CAPPED, CloseReason, Ending
from l2q_crawl.harvest.losses import explained, kind_of
from l2q_crawl.harvest.pages import Copy, Lost, PageVerdict
from l2q_crawl.harvest.state import EntityState, Harvest, Round
from l2q_crawl.identity.candidates import Candidate
from l2q_crawl.querying.strategy import Follow, Outcome
from l2q_crawl.text.entities import Entity

_MOST_NAMED = 3  # entities in one line


class HookError(Exception):
    """A hook that might have vetoed a query gave no answer."""


class Hooks:
    """The callbacks through which a driver follows a run. By default they do nothing."""

    def veto_of(self, round_: Round) -> Exception | None:
        """Why a query must not be sent, if it must not. May raise `HookError`."""
        return None

    def call_failed(self, round_: Round, failure: SearchFailure, retry_in: float | None) -> None:
        """An attempt has failed. It is tried again after some seconds, or never."""

    def page_judged(self, entity: Entity, url: str, verdict: PageVerdict) -> None:
        """A page has its final verdict."""

    def round_finished(self, round_: Round, outcome: Outcome) -> None:
        """The pages of a call are judged."""

    def harvest_ended(
        self, entity: Entity, aspect: str, ending: Ending, reason: str, calls: int
    ) -> None:
        """A harvest has ended, though its entity may be deferred for the sake of others."""

    def entity_finished(self, entity: Entity) -> None:
        """The entity will get no further page."""

    def component_failed(self, error: Exception) -> None:
        """A strategy, backend or hook has raised an exception, which ends its harvest."""


class RunLog:
    """Logs and counts what the coordinator does, and calls the hooks.

    `add_to_stat` gets each stat's key with its increase.
    """

    def __init__(
        self,
        config: Config,
        add_to_stat: Callable[[str, int], object] = lambda key, amount: None,
        hooks: Hooks | None = None,
        logger: logging.Logger | None = None,
    ) -> None:
        self.hooks = hooks or Hooks()
        self._config, self._add_to_stat = config, add_to_stat
        self._logger = logger or logging.getLogger("l2q")
        self._counts: Counter[str] = Counter()
        self._losses: Counter[str] = Counter()  # by cause
        self._expired: set[str] = set()  # URLs
        self._rows_warned_of: set[str] = set()  # their seeds
        self._ambiguous: dict[str, None] = {}  # the seeds of entities with several candidates

    @property
    def calls(self) -> tuple[int, int, int]:
        """The attempts that may be billed, those that failed, and the replies that were reused."""
        counts = self._counts
        return counts["searches/billable"], counts["searches/failed"], counts["searches/reused"]

    def run_started(self, store: str, paid_before: int) -> None:
        most = self._config.max_queries
        cap = "" if most is None else f"; at most {most} calls"
        if cap and paid_before:
            cap += f", of which the interrupted run has made {paid_before}"
        self._logger.info("The store is %s%s", store, cap)

    def harvests_started(self, harvests: int) -> None:
        self._count("harvests/started", harvests)

    def vetoes(self, round_: Round) -> bool:
        """Whether a hook vetoes the round's query."""
        if veto := self.hooks.veto_of(round_):
            self._count("queries/vetoed")
            self._logger.debug("%s: vetoed (%s)", _label(round_), veto)
        return veto is not None

    def round_opened(self, round_: Round) -> None:
        if round_.already_logged:
            return
        if isinstance(round_.move, Follow):
            self._count("links")
        else:
            self._count("searches" if round_.paid else "searches/reused")
            if round_.paid and round_.backend:
                self._count(f"searches/backend/{round_.backend}")

    def search_sent(self) -> None:
        self._count("searches/billable")

    def search_refunded(self) -> None:
        self._count("searches/billable", -1)

    def search_failed(self, failure: SearchFailure) -> None:
        self._counts["searches/failed"] += 1
        self._count(f"searches/failed/{failure.fault}")

    def search_retried(self, round_: Round, failure: SearchFailure, delay: float) -> None:
        self._count("searches/retried")
        self._logger.info("%s: %s; trying again in %g s", _label(round_), failure.message, delay)
        self.hooks.call_failed(round_, failure, delay)

    def search_given_up(self, round_: Round, failure: SearchFailure) -> None:
        sequel = "asks that backend no more" if round_.backend else "ends here"
        self._logger.warning("%s: %s; this harvest %s", _label(round_), failure.message, sequel)
        self.hooks.call_failed(round_, failure, None)

    def backend_failed(self, round_: Round, failure: SearchFailure) -> None:
        where = f" on {round_.backend}" if round_.backend else ""
        self._logger.error("Searching stops%s (%s): %s", where, failure.fault, failure.message)
        self.hooks.call_failed(round_, failure, None)

    def results_refused(self, message: str) -> None:
        self._logger.error("Searching stops: %s", message)

    def page_expired(self, url: str) -> None:
        if url not in self._expired:
            self._expired.add(url)
            self._count("pages/expired")

    def pages_reused(self, pages: int) -> None:
        if pages:
            self._count("pages/reused", pages)

    def page_settled(self, entity: Entity, url: str, finding: PageVerdict | Copy | Lost) -> None:
        if isinstance(finding, Lost):
            self._count(f"pages/lost/{kind_of(finding)}")
            self._losses[finding] += 1
            self._logger.debug("%s: lost %s (%s)", entity.name, url, finding)
        elif isinstance(finding, Copy):
            self._count("pages/copies")
            self._logger.debug("%s: %s is the same page as %s", entity.name, url, finding.original)
        else:
            self._count("pages/relevant" if finding.aspects else "pages/irrelevant")
            if finding.other:
                self._count("pages/namesakes" if finding.named else "pages/strangers")
            self.hooks.page_judged(entity, url, finding)

    def round_closed(self, round_: Round) -> None:
        if round_.already_logged:
            return
        harvest, pages = round_.harvest, round_.harvest.state.pages
        listed, new = len(round_.listed), len(round_.new)
        urls = {round_.listed[address].url for address in round_.new}
        judged = [page for page in pages.as_judged(round_.new, harvest.aspect) if page.url in urls]
        late = sum(address in harvest.state.late for address in round_.new)
        lost = sum(not pages.as_judged([address], harvest.aspect) for address in round_.new) - late
        if late:
            self._count("pages/late", late)
        self._count("pages/new", new)
        self._count("pages/repeated", listed - new - len(round_.spared))
        if round_.spared:
            self._count("pages/spared", len(round_.spared))
        if isinstance(round_.move, Follow):
            finding = "late" if late else "lost" if lost else "read"
            self._logger.debug("%s: followed %s (%s)", harvest, round_.move.url, finding)
            return
        self._count("rounds")
        self._logger.info(
            "%s: %d results, %d new, %d relevant%s%s%s",
            _label(round_),
            listed,
            len(judged) + lost + late,
            sum(page.relevant for page in judged),
            f", {lost} lost" if lost else "",
            f", {late} late" if late else "",
            "" if round_.paid else " (a stored reply)",
        )
        self.hooks.round_finished(round_, round_.outcome(round_.move, harvest.aspect))

    def component_failed(self, harvest: Harvest, ending: Ending, error: Exception) -> None:
        culprit = {Ending.STRATEGY_ERROR: "strategy", Ending.HOOK_ERROR: "hook"}.get(
            ending, "backend"
        )
        self._logger.error(
            "%s: the %s failed; this harvest ends here", harvest, culprit, exc_info=error
        )
        self.hooks.component_failed(error)

    def harvest_ended(self, harvest: Harvest, ending: Ending, reason: str) -> None:
        self._count(f"harvests/ended/{ending}")
        self.hooks.harvest_ended(harvest.entity, harvest.aspect, ending, reason, harvest.calls)
        if ending.complete and harvest.got_no_results:
            self._warn_of(harvest, f": {reason}; is the name spelled right?")
        elif ending in (Ending.PAGES_FAILED, Ending.PAGES_REFUSED):
            self._warn_of(harvest, f" found nothing: {reason}")
        elif ending in (Ending.STOPPED, Ending.VETOED):
            level = logging.DEBUG if self._config.sheet else logging.INFO  # each cell has one
            self._logger.log(level, "%s stops: %s", harvest, reason)

    def candidates_found(self, state: EntityState, candidates: Sequence[Candidate]) -> None:
        seed, settled = state.entity.seed, any(state.history.choices.values())
        if not (settled or seed in self._ambiguous or all(c.accepted for c in candidates)):
            self._ambiguous[seed] = None
            self._count("entities/ambiguous")

    def harvests_capped(self, entity: Entity, calls: Mapping[str, int]) -> None:
        """Report an entity's harvests that stayed deferred, given the calls that each has made."""
        for aspect, made in calls.items():
            self.hooks.harvest_ended(entity, aspect, Ending.MAX_QUERIES, CAPPED, made)
        self.hooks.entity_finished(entity)

    def run_ended(self, harvests: int, undone: int, capped: int, reason: CloseReason) -> None:
        counts, paid = self._counts, self._counts["searches/billable"]
        self._count("harvests/undone", undone)
        if capped:
            self._count(f"harvests/ended/{Ending.MAX_QUERIES}", capped)
        self._logger.info(
            "%d calls made%s%s, %d replies reused, %d relevant pages",
            paid,
            self._config.cost_of(paid),
            f" ({failed} attempts failed)" if (failed := counts["searches/failed"]) else "",
            counts["searches/reused"],
            counts["pages/relevant"],
        )
        if lost := self._losses.total():
            level = logging.WARNING if undone or 2 * lost > counts["pages/new"] else logging.INFO
            self._logger.log(level, "%d pages could not be read: %s", lost, explained(self._losses))
        if ambiguous := list(self._ambiguous):
            self._logger.warning(
                "The pages of %d entities show other bearers of their names (%s); "
                "`l2q candidates` lists them, and lets you choose",
                len(ambiguous),
                "; ".join(ambiguous[:_MOST_NAMED] + ["…"] * (len(ambiguous) > _MOST_NAMED)),
            )
        if self._expired:
            self._logger.warning(
                "%d pages could not be refreshed, and were taken from the store though they are "
                "older than L2Q_MAX_AGE",
                len(self._expired),
            )
        if counts["pages/irrelevant"] and not counts["pages/relevant"]:
            kinds = ("pages/lost/", "pages/irrelevant", "pages/namesakes", "pages/strangers")
            fates = (f"l2q/{key}: {n}" for key, n in counts.items() if key.startswith(kinds))
            self._logger.warning("None of the listed pages was relevant (%s)", ", ".join(fates))
        if undone:
            cause = f"L2Q_MAX_QUERIES={self._config.max_queries}"
            self._logger.warning(
                "%d of %d harvests were left undone (%s, %s); the same command carries on",
                undone,
                harvests,
                reason,
                cause if reason is CloseReason.MAX_QUERIES else "see above",
            )

    def artifact_saved(self, path: object, saved: bool) -> None:
        if saved:
            self._logger.info("What the run has learned is in %s; pass it as domain", path)
        else:
            self._logger.warning("%s was not written, as no entity has a page to learn from", path)

    def feed_closed(self, cause: str) -> None:
        self._logger.info("The run stops: %s", cause)

    def write_failed(self, cause: str) -> None:
        self._logger.error(
            "The run stops: %s. Once that is mended, the same command carries on", cause
        )

    def _warn_of(self, harvest: Harvest, what: str) -> None:
        """The cells of a sheet's row share their calls and pages, and so one warning."""
        if not self._config.sheet:
            self._logger.warning("%s%s", harvest, what)
        elif (seed := harvest.entity.seed) not in self._rows_warned_of:
            self._rows_warned_of.add(seed)
            self._logger.warning("%s%s", seed, what)

    def _count(self, key: str, amount: int = 1) -> None:
        self._counts[key] += amount
        self._add_to_stat(f"l2q/{key}", amount)


def _label(round_: Round) -> str:
    number = getattr(round_.move, "page", 1)
    page = f" (page {number})" if number > 1 else ""
    where = f" on {round_.backend}" if round_.backend else ""
    return f'{round_.harvest}, round {round_.number}{where}, "{round_.query}"{page}'
