"""The driver for callers that do the searching themselves: `QueryEngine` and the experiments."""

import logging
import time
from collections import deque
from collections.abc import Callable, Collection, Mapping

from l2q_crawl.backends.backend import Backend, BackendOptions, Call, Reply, Result, SearchQuery
from l2q_crawl.backends.sources import Source
from l2q_crawl.harvest.backend_pool import query_of
from l2q_crawl.harvest.checks import Relevance, judge_page
from l2q_crawl.harvest.config import Config
from l2q_crawl.harvest.coordinator import Coordinator
from l2q_crawl.harvest.endings import Ending
from l2q_crawl.harvest.journal import Journal
from l2q_crawl.harvest.log import Hooks, RunLog
from l2q_crawl.harvest.losses import Loss
from l2q_crawl.harvest.pages import EntityPages, Lost, Offer, Page, PageVerdict, canonical
from l2q_crawl.harvest.routing.best import BestRouter
from l2q_crawl.harvest.state import EntityState, Round
from l2q_crawl.harvest.tasks import (
    Done,
    Event,
    Fetch,
    Judge,
    Judged,
    PageLost,
    PageRead,
    Search,
    SearchAnswered,
    SearchVetoed,
    Task,
)
from l2q_crawl.querying.strategy import Outcome, Setup, Strategy
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity

_SILENT = logging.Logger("l2q.inline", logging.CRITICAL)


class InlineDriver(Hooks):
    """Runs one entity's harvests in the calling thread, with no store.

    Answer each `next_query` with `answer` or `veto`. A strategy's exception reaches the caller.

    Args:
        strategy: Chooses the moves.
        setup: That of the strategy. It gives the most calls of each harvest.
        entity: The entity.
        aspects: One harvest runs for each.
        relevance: Gives the aspects of a page that has passed the other checks.
        listed: The `subject_key` of each entity of the caller's list.
        fetch: Gives the page behind a link, or None. Without it, no link is followed.
        journal: Has earlier rounds to replay.

    Attributes:
        outcomes: Each aspect's closed calls, as its planner was told of them.
        verdicts: The latest verdict on each page, by URL. Copies and unread pages have none.
        reasons: Why each harvest has ended, once all of them have.
    """

    def __init__(
        self,
        strategy: Strategy,
        setup: Setup,
        entity: Entity,
        aspects: Collection[str],
        relevance: Relevance,
        listed: Collection[str] = (),
        fetch: Callable[[str], Document | None] | None = None,
        journal: Journal | None = None,
    ) -> None:
        self.outcomes: dict[str, list[Outcome]] = {aspect: [] for aspect in aspects}
        self.verdicts: dict[str, PageVerdict | Lost] = {}
        self.reasons: dict[str, str] = {}
        self._relevance, self._listed, self._fetch = relevance, listed, fetch
        self._documents: Mapping[str, Document | None] = {}  # of the latest answer
        self._given: dict[str, frozenset[str]] = {}  # the caller's own verdicts, by URL
        source = Source("", _Caller(BackendOptions()), None)
        config = Config.checked(
            {"L2Q_MAX_LINKS": setup.links if fetch else 0, "L2Q_LINK_DEPTH": setup.link_depth}
        )
        self._coordinator = Coordinator(
            [entity],
            dict.fromkeys(aspects, setup.calls),
            BestRouter(setup, [source], lambda _: strategy),
            config,
            journal or Journal(),
            RunLog(config, hooks=self, logger=_SILENT),
        )
        self._searches: deque[Search] = deque()
        self._started = False
        self._pages = EntityPages(entity, {})  # until the coordinator shows its own

    def next_query(self) -> SearchQuery | None:
        """The same query until it is answered, and None once all harvests are over."""
        if not self._started:
            self._started = True
            self._carry_out(self._coordinator.start())
        return query_of(self._searches[0].round) if self._searches else None

    def answer(
        self,
        documents: Mapping[str, Document | None],
        aspects: Mapping[str, Collection[str]] | None = None,
        vouched: bool = False,
    ) -> None:
        """Take in the results by URL, in rank order, with None for a page that is lost.

        The pages' `aspects`, by URL, replace the checks and any earlier verdicts. `vouched` says
        that the engine lists only this entity's pages.
        """
        search, self._documents = self._take_search(), documents
        self._given.update((url, frozenset(given)) for url, given in (aspects or {}).items())
        self._revise_earlier_pages(search.round.harvest.state)
        results = [Result(url, text if vouched else None) for url, text in documents.items()]
        self._carry_out(self._coordinator.handle(SearchAnswered(search, results)))

    def veto(self) -> None:
        self._carry_out(self._coordinator.handle(SearchVetoed(self._take_search())))

    def text_of(self, url: str) -> Document:
        """The entity's part of a page, with the template that its relevance is judged without."""
        return self._pages.excerpts.get(url, self._pages.pages[url])

    def _revise_earlier_pages(self, state: EntityState) -> None:
        """A caller may now have read a page that it lost before, or have a verdict of its own."""
        for url, document in self._documents.items():
            address = canonical(url)
            if document is not None and state.pages.losses.get(address) == Loss.DOWNLOAD_FAILED:
                del state.pages.losses[address]
                state.listed.remove(address)
            elif url in self._given and isinstance(self.verdicts.get(url), PageVerdict):
                state.pages.overrule(url, self._given[url])
                self.verdicts[url] = PageVerdict(self._given[url])

    def _take_search(self) -> Search:
        if not self._searches:
            raise RuntimeError("no query is waiting for an answer; call next_query first")
        return self._searches.popleft()

    def _carry_out(self, tasks: list[Task]) -> None:
        queue = deque(tasks)
        while queue:
            task = queue.popleft()
            if isinstance(task, Search):
                self._searches.append(task)
            elif isinstance(task, Fetch):
                queue += self._coordinator.handle(self._read(task))
            elif isinstance(task, Judge):
                verdicts = [self._judge(task.state.pages, offer) for offer in task.offers]
                queue += self._coordinator.handle(Judged(task, verdicts))
            else:
                queue += self._coordinator.handle(Done(task))

    def _read(self, task: Fetch) -> Event:
        url = task.result.url
        is_link = self._fetch is not None and url not in self._documents
        document = self._fetch(url) if self._fetch and is_link else self._documents[url]
        if document is None:
            return PageLost(task, Loss.DOWNLOAD_FAILED)
        return PageRead(task, Page(None, document, url, time.time()))

    def _judge(self, pages: EntityPages, offer: Offer) -> PageVerdict | Lost:
        self._pages = pages
        if offer.url in self._given:
            self.verdicts[offer.url] = PageVerdict(self._given[offer.url])
        else:
            self.verdicts[offer.url] = judge_page(pages, offer, self._listed, self._relevance)
        return self.verdicts[offer.url]

    def round_finished(self, round_: Round, outcome: Outcome) -> None:
        self.outcomes[round_.harvest.aspect].append(outcome)

    def harvest_ended(
        self, entity: Entity, aspect: str, ending: Ending, reason: str, calls: int
    ) -> None:
        self.reasons[aspect] = reason or "its strategy stopped"

    def component_failed(self, error: Exception) -> None:
        raise error


class _Caller(Backend):
    """Stands for the caller's own search, of whose results all are taken."""

    whole_pages = True

    def call(self, query: SearchQuery) -> Call:
        return Call(f"{query.page} {query.text}")

    def read(self, reply: Reply) -> list[Result]:
        raise NotImplementedError("the caller gives the results")
