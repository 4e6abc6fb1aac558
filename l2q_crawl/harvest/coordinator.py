"""The one harvest loop. Events come in and tasks go out; the driver does all the I/O."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import assert_never

from l2q_crawl.backends.backend import LastPage, Result, SearchFailure
from l2q_crawl.backends.pace import Pace
from l2q_crawl.harvest import moves
from l2q_crawl.harvest.backend_pool import BackendPool
from l2q_crawl.harvest.batches import Batch, next_batch, snippet_page
from l2q_crawl.harvest.budget import Budget, Claim, worth_of
from l2q_crawl.harvest.checks import candidates_of
from l2q_crawl.harvest.config import Config
from l2q_crawl.harvest.downloads import Downloads
from l2q_crawl.harvest.endings import CAPPED, CloseReason, Ending
from l2q_crawl.harvest.entity_queue import EntityQueue
from l2q_crawl.harvest.journal import Journal
from l2q_crawl.harvest.log import HookError, RunLog
from l2q_crawl.harvest.pages import Copy, JunkCheck, Lost, PageVerdict, canonical
from l2q_crawl.harvest.refusals import RefusalWatch
from l2q_crawl.harvest.routing.moves import BackendsFailed
from l2q_crawl.harvest.routing.router import Router
from l2q_crawl.harvest.sparing import DownloadSparer
from l2q_crawl.harvest.state import EntityState, Harvest, Round
from l2q_crawl.harvest.tasks import (
    Done,
    Event,
    Judge,
    Judged,
    PageLost,
    PageRead,
    Redirected,
    Search,
    SearchAnswered,
    SearchFailed,
    SearchVetoed,
    Task,
    Tick,
    Wait,
)
from l2q_crawl.harvest.unknown_names import NO_RESULTS
from l2q_crawl.querying.strategy import Follow, Move, Stop
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.junk import junk_in

_ENTITIES_IN_ONE_GO = 50  # started by one event, so that stored ones cannot block the driver
_MOST_WAITING = 2000  # entities that are kept in memory only for their late pages


class Coordinator:
    """Runs the harvests of a list of entities: their rounds, their order and their budgets.

    A driver calls `start`, carries out each task, and passes the outcome to `handle`, which
    returns further tasks. When none is pending, it calls `finish`. What an event brings is in the
    journal before `handle` returns. Only what a page brings, which costs nothing to fetch again,
    may wait for the next event or `Tick`.

    Args:
        entities: The entities, in the order in which they start.
        queries: For each aspect, the most calls of one harvest.
        router: The strategy, with the backends that its queries go to.
        config: The limits on retries, pace, links and harvests at once.
        journal: Keeps what happens, and knows the earlier runs' work and what is left of the cap.
        log: Counts and reports what happens, and asks the user's hooks.
        pace: A limit on calls that is shared with other processes.
        calls_at_once: The most calls in flight to one backend.
        permits: Whether the lists of sites let a stored page with this URL be used.
        junk_in: Finds junk, which is neither stored as a page nor taken for a copy.
    """

    def __init__(
        self,
        entities: Collection[Entity],
        queries: Mapping[str, int],
        router: Router,
        config: Config,
        journal: Journal,
        log: RunLog,
        *,
        pace: Pace | None = None,
        calls_at_once: int = 1,
        permits: Callable[[str], bool] = lambda url: True,
        junk_in: JunkCheck = junk_in,
    ) -> None:
        self._router, self._config, self._journal, self._log = router, config, journal, log
        self._junk_in = junk_in
        self._budget = Budget(journal.calls_allowed)
        self._queue = EntityQueue(entities, queries, router, journal, self._budget)
        self._pool = BackendPool(router.backends, config, log, self._budget, calls_at_once, pace)
        self.downloads = Downloads(journal, log, permits, junk_in)
        self._refusals, self._sparer = RefusalWatch(), DownloadSparer()
        self.active: dict[str, EntityState] = {}  # the entities under way, by their keys
        self.pending: dict[Task, None] = {}  # an ordered set of the tasks that await their event
        self._empty_wait: Wait | None = None  # after which further entities start
        self._harvests = len(entities) * len(queries)
        self._running = 0  # harvests that have started, and are neither paused nor ended
        self._complete = 0  # harvests that a later run need not carry on

    def start(self) -> list[Task]:
        """Returns the first tasks."""
        return self._proceed([])

    def handle(self, event: Event) -> list[Task]:
        """Returns the tasks that follow from an event. A second event for a task is ignored."""
        if isinstance(event, Tick):
            self._journal.flush()
            overdue = self.downloads.tick(event.seconds)
            return self._proceed(_states_of(overdue)) if overdue else []
        if event.task not in self.pending:
            return []
        if isinstance(event, Redirected):
            if (rounds := self.downloads.redirect(event.task, event.url)) is None:
                return []
            del self.pending[event.task]
            return self._proceed(_states_of(rounds))
        del self.pending[event.task]
        match event:
            case SearchAnswered():
                changed = _states_of(self._search_answered(event))
            case SearchFailed():
                changed = _states_of(self._give_up(self._pool.failed(event)))
            case SearchVetoed():
                changed = _states_of(self._search_vetoed(event))
            case PageRead() | PageLost():
                rounds = self.downloads.finish(event)
                self._refusals.note(rounds)
                changed = _states_of(rounds)
            case Judged():
                changed = [self._pages_judged(event)]
            case Done():
                self._pool.waited(event.task)
                changed = []
            case _:
                assert_never(event)
        return self._proceed(changed, may_defer_writing=isinstance(event, PageRead))

    def finish(self) -> CloseReason:
        """Report the run's end, and return how it ended."""
        if not (undone := self._harvests - self._complete):
            reason = CloseReason.FINISHED
        elif self._refusals.failure:
            reason = CloseReason.RESULTS_REFUSED
        elif self._pool.failures:
            reason = CloseReason.BACKEND_FAILED
        else:
            reason = CloseReason.MAX_QUERIES if self._queue.deferred else CloseReason.INCOMPLETE
        for entity, calls in self._queue.waiting():
            self._log.harvests_capped(entity, calls)
        self._log.run_ended(self._harvests, undone, self._queue.deferred, reason)
        return reason

    def abandon(self, unsent: Iterable[Search]) -> None:
        """Refund the pending calls that were never sent, when the run is closed from outside."""
        for search in unsent:
            self._pool.withdraw(search)
        self._journal.keep_counts(*self._log.calls)

    # Events

    def _search_answered(self, event: SearchAnswered) -> list[Round]:
        first = event.task.round
        self._journal.keep_reply(first.call, event.results)
        if isinstance(event.results, LastPage) and (call := self._pool.next_page_call(first)):
            # An empty reply in the store spares the call for a page that does not exist.
            self._journal.keep_reply(self._journal.call_key(call, first.backend), [])
        rounds = self._pool.answered(event.task)
        for round_ in rounds:
            self._open(round_, event.results)
        return rounds

    def _search_vetoed(self, event: SearchVetoed) -> list[Round]:
        rounds = self._pool.withdraw(event.task)
        for round_ in rounds:
            round_.harvest.awaits_reply = False
            moves.decline(round_.harvest, round_.move)
        return rounds

    def _give_up(self, failed: Mapping[Round, SearchFailure]) -> Collection[Round]:
        """These rounds get no reply. Their harvests may go on with another backend."""
        for round_, failure in failed.items():
            harvest = round_.harvest
            harvest.awaits_reply = False
            if round_.capped:
                self._end(harvest, Ending.MAX_QUERIES, CAPPED, _claim_of(round_))
            else:
                self._router.give_up(
                    harvest.entity, harvest.aspect, round_.backend, failure.message
                )
        for task in list(self.pending) if failed else ():
            if isinstance(task, Wait) and task.search and task.search.round in failed:
                del self.pending[task]
        return failed

    def _pages_judged(self, event: Judged) -> EntityState:
        state = event.task.state
        for offer, verdict in zip(event.task.offers, event.verdicts, strict=True):
            if state.pages.note(offer, verdict):
                self._keep_finding(state, offer.result, verdict, offer.page.is_snippet)
            if isinstance(verdict, PageVerdict):
                self._sparer.note(state, offer.result, about_entity=verdict.named)
                if not verdict.other:
                    moves.queue_requested_links(state, offer, self._config.link_depth)
            elif not offer.page.is_snippet and (snippet := snippet_page(offer.result, verdict)):
                state.pages.postponed[canonical(offer.url)] = replace(offer, page=snippet)
        state.judging = False
        if event.task.round:
            self._close(event.task.round)
        return state

    # The loop

    def _proceed(
        self, changed: Iterable[EntityState], may_defer_writing: bool = False
    ) -> list[Task]:
        """Advance these entities, start further ones as there is room, and send the due calls."""
        tasks, states = list[Task](), deque(changed)
        for _ in range(_ENTITIES_IN_ONE_GO):
            if not self.downloads.under_way and (failure := self._refusals.confirm()):
                self._log.results_refused(failure.message)
                states += _states_of(self._give_up(self._pool.halt(failure)))
            while states:
                tasks += self._advance(states.popleft())
            if (state := self._start_entity()) is None:
                break
            states.append(state)
        else:
            tasks += self._advance(states.popleft())
            if self._empty_wait not in self.pending:
                self._empty_wait = Wait()
                tasks.append(self._empty_wait)
        try:
            tasks += self.downloads.redeliveries()
            tasks += [] if self._refusals.blocks_calls else self._pool.due()
        finally:  # a call is on record before it is sent, so that no kill can hide it
            self._journal.keep_counts(*self._log.calls)
            if not may_defer_writing or not all(isinstance(task, Judge) for task in tasks):
                self._journal.flush()
        self.pending.update(dict.fromkeys(tasks))
        return tasks

    def _advance(self, state: EntityState) -> list[Task]:
        """Take an entity as far as it can go without an event, and release it once it is done."""
        tasks: list[Task] = []
        while state.harvests:
            for harvest in sorted(state.harvests.values(), key=Harvest.turn):
                harvest.waiting &= state.is_busy
                if harvest.paused and not state.awaits_late_pages:
                    harvest.paused, self._running = False, self._running + 1
                while harvest.needs_move:
                    self._move(harvest)
            for round_ in state.open_rounds:
                if not round_.requested:
                    tasks += self.downloads.request(round_)
            if state.judging:
                break
            if batch := next_batch(state, self._junk_in, self.downloads.expired):
                tasks += self._judge(state, batch)
            elif state.pages.final:
                self._release(state)
            else:
                break
        return tasks

    def _start_entity(self) -> EntityState | None:
        """Start the next entity if there is room, and open its stored rounds."""
        room = min(self._config.concurrent_harvests, max(self._router.room(), 1))
        if self._running >= room or len(self.active) >= room + _MOST_WAITING:
            return None
        # Even when no call can be made, the stored pages of every entity belong in the feed.
        if state := self._queue.next_new():
            self._log.harvests_started(len(state.harvests))
        revisited = state is None
        state = state or (None if self._pool.is_down else self._queue.next_deferred())
        state = state or (None if self.active else self._queue.next_with_expired_pages())
        if state is None:
            return None
        self.active[state.entity.key] = state
        self._running += sum(not harvest.ending for harvest in state.harvests.values())
        for past in state.history.rounds:
            move = self._router.restored(past.move)
            harvest = state.harvests.get(past.aspect) or next(iter(state.harvests.values()))
            round_ = Round(harvest, past.number, move, already_logged=revisited)
            if past.aspect != harvest.aspect:
                round_.other_aspect, round_.already_logged = past.aspect, True
            round_.open(past.results, spares=past.was_spared)
            self._log.round_opened(round_)
        return state

    # A round

    def _move(self, harvest: Harvest) -> None:
        """Make a harvest's next move, or end it."""
        try:
            round_ = moves.next_round(
                harvest, self._router.sources, self._config.max_links, self._log.vetoes
            )
        except Exception as error:  # a user's strategy may fail, and other harvests must go on
            hook = isinstance(error, HookError)
            self._fail(harvest, Ending.HOOK_ERROR if hook else Ending.STRATEGY_ERROR, error)
            return
        if round_ is None:
            harvest.waiting = True
        elif isinstance(round_, Stop) and harvest.missed_pages and harvest.may_move:
            harvest.paused, self._running = True, self._running - 1
        elif isinstance(round_, Stop):
            self._end(harvest, *_ending_of(harvest, round_))
        elif isinstance(round_.move, Follow):
            self._open(round_, [Result(round_.move.url)])
        else:
            self._ask(round_)

    def _ask(self, round_: Round) -> None:
        """Get a query its reply: from the store, from an identical call, or from the budget."""
        harvest, claim = round_.harvest, _claim_of(round_)
        try:
            call = self._pool.call_of(round_)
        except Exception as error:  # a user's backend may fail too
            self._fail(harvest, Ending.SEARCH_FAILED, error)
            return
        round_.call = self._journal.call_key(call, round_.backend)
        # A deferred harvest has waited its turn at its old rank. Were the new one to count, a
        # strategy whose forecasts sink during the run would defer every entity for every call.
        turn = harvest.claim if harvest.deferred and harvest.claim else claim
        harvest.deferred = False
        self._set_claim(harvest, None)
        if (results := self._journal.reply(round_.call)) is not None:
            self._open(round_, results)
        elif failure := self._pool.failures.get(round_.backend):
            self._give_up({round_: failure})
            return
        elif self._pool.join(round_):
            harvest.awaits_reply = True
        elif self._budget.admits(turn):
            self._pool.add(round_)
            harvest.awaits_reply = True
        else:
            self._end(harvest, Ending.MAX_QUERIES, CAPPED, claim)
            return
        self._set_claim(harvest, claim.after_one_call())

    def _open(self, round_: Round, results: Sequence[Result]) -> None:
        round_.harvest.awaits_reply = False
        spares = partial(self._sparer.spares, round_.harvest.state)
        round_.open(results, self._pool.most_results(round_), spares)
        self._journal.keep_round(round_)
        self._log.round_opened(round_)

    def _judge(self, state: EntityState, batch: Batch) -> list[Task]:
        """The task that judges a batch. If no page needs a verdict, its round closes now."""
        for result, finding in batch.dropped:
            self._keep_finding(state, result, finding)
        for offer in batch.offers:
            if self._journal.is_expired(offer.page):
                self._log.page_expired(offer.url)
        if batch.offers:
            self._refusals.end()
            state.judging = True
            return [Judge(state, batch.offers, batch.round)]
        if batch.round:
            self._close(batch.round)
        return []

    def _keep_finding(
        self,
        state: EntityState,
        result: Result,
        finding: PageVerdict | Copy | Lost,
        of_snippet: bool = False,
    ) -> None:
        if isinstance(finding, Lost):
            state.pages.losses[canonical(result.url)] = finding
        loss = state.pages.losses[canonical(result.url)] if of_snippet else ""
        if self._journal.keep_finding(state.history, result, finding, str(loss)):
            self._log.page_settled(state.entity, result.url, finding)

    def _close(self, round_: Round) -> None:
        """Close the entity's oldest round, and tell the planners that have not ended."""
        state = round_.harvest.state
        state.open_rounds.popleft()
        round_.harvest.unjudged_rounds -= 1
        self._log.round_closed(round_)
        state.closed_rounds.append(round_)
        round_.read = {a: page for a, page in round_.read.items() if a in state.late}
        missed = any(address in state.late for address in round_.listed)
        for listener in state.harvests.values():
            listener.missed_pages |= missed
            listener.waiting = False  # the round may have brought links
            try:
                if not listener.ending:
                    moves.tell(listener, round_)
            except Exception as error:
                self._fail(listener, Ending.STRATEGY_ERROR, error)

    # Endings

    def _fail(self, harvest: Harvest, ending: Ending, error: Exception) -> None:
        self._log.component_failed(harvest, ending, error)
        self._end(harvest, ending, type(error).__name__)  # its message may hold a key

    def _end(
        self, harvest: Harvest, ending: Ending, reason: str, claim: Claim | None = None
    ) -> None:
        """End a harvest. With a claim it is deferred, and goes on if the budget later allows."""
        if harvest.ending:
            return
        if ending.complete and harvest.got_no_results:
            reason = NO_RESULTS
        harvest.ending, harvest.reason = ending, None if claim else reason
        self._running -= not harvest.paused
        harvest.paused = False
        self._set_claim(harvest, claim)
        self._journal.keep_ending(harvest, ending, reason)

    def _release(self, state: EntityState) -> None:
        """Report the endings, now that all pages are settled, and free the entity's memory."""
        for harvest in state.harvests.values():
            if harvest.reason is None:
                continue
            ending, reason = harvest.final_ending()
            if ending is not harvest.ending:
                self._journal.keep_ending(harvest, ending, reason)
            self._complete += ending.complete
            self._log.harvest_ended(harvest, ending, reason)
        if not self._queue.defer(state) and not state.only_expired_pages:
            self._log.hooks.entity_finished(state.entity)
            self._router.release(state.entity)
        if candidates := candidates_of(state.pages):
            self._journal.keep_candidates(state.history, candidates)
            self._log.candidates_found(state, candidates)
        self._journal.keep_entity(state)
        del self.active[state.entity.key]
        state.harvests = {}  # frees the pages now, rather than at the next collection of cycles

    def _set_claim(self, harvest: Harvest, claim: Claim | None) -> None:
        self._budget.replace(harvest.claim, claim)
        harvest.claim = claim


def _states_of(rounds: Iterable[Round]) -> list[EntityState]:
    return list(dict.fromkeys(round_.harvest.state for round_ in rounds))


def _claim_of(round_: Round) -> Claim:
    calls = round_.harvest.most_calls - round_.harvest.calls
    return Claim(worth_of(round_.move.expected), round_.number, calls)


def _ending_of(harvest: Harvest, stop: Stop) -> tuple[Ending, str]:
    if harvest.calls >= harvest.most_calls:
        return Ending.QUERIES_SPENT, f"it made its {harvest.calls} calls"
    if isinstance(stop, BackendsFailed):
        return Ending.SEARCH_FAILED, stop.reason
    # The store holds later runs to a stop, but a veto may have been lifted by then.
    vetoed = any(isinstance(move, Move) for move in harvest.declined)
    return Ending.VETOED if vetoed else Ending.STOPPED, stop.reason
