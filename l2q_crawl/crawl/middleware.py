"""The spider middleware, which drives the coordinator: tasks become requests, and then events."""

from collections import deque
from collections.abc import AsyncIterator, Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DontCloseSpider, IgnoreRequest
from scrapy.extensions.feedexport import FeedExporter
from scrapy.http import Response
from scrapy.utils.asyncio import CallLaterResult, call_later, create_looping_call
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.misc import load_object
from twisted.python.failure import Failure

from l2q_crawl.backends.backend import Fault, SearchFailure
from l2q_crawl.backends.urls import is_web_url
from l2q_crawl.crawl.components import job_of
from l2q_crawl.crawl.failures import loss_of, may_be_billed, may_have_arrived, why_unanswered
from l2q_crawl.crawl.feeds import FeedClosed, Feeds
from l2q_crawl.crawl.guards.gate import GateMiddleware
from l2q_crawl.crawl.items import PageItem
from l2q_crawl.crawl.judging import PipelineJudge
from l2q_crawl.crawl.local import local_request
from l2q_crawl.crawl.requests import (
    SEARCH_SLOT,
    at_server,
    page_request,
    reply_of,
    search_request,
    takes_entity,
    task_of,
)
from l2q_crawl.crawl.signal_sender import SignalSender
from l2q_crawl.crawl.spider_output import PageBuilder
from l2q_crawl.crawl.stored_items import SpiderItems
from l2q_crawl.crawl.verdicts import Unusable
from l2q_crawl.errors import L2QError
from l2q_crawl.harvest.coordinator import Coordinator
from l2q_crawl.harvest.endings import CloseReason
from l2q_crawl.harvest.estimate import estimate
from l2q_crawl.harvest.log import RunLog
from l2q_crawl.harvest.losses import Loss
from l2q_crawl.harvest.pages import Lost
from l2q_crawl.harvest.store_journal import StoreJournal
from l2q_crawl.harvest.tasks import (
    Done,
    Event,
    Fetch,
    Judge,
    Judged,
    PageLost,
    PageRead,
    Redeliver,
    Redirected,
    Search,
    SearchAnswered,
    SearchFailed,
    Task,
    Tick,
    Wait,
)
from l2q_crawl.inputs.columns import columns_beside
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.junk import junk_in

_TICK = 0.5  # seconds
_JUNK_PIPELINE = "l2q_crawl.pipelines.junk.JunkPipeline"


class HarvestMiddleware:
    """Runs a harvest inside a crawl. The add-on installs it, next to Scrapy's engine.

    Every task gets its event, however its request ends, so that its round can close. Requests go
    straight to the engine: yielded, a chain of rounds would be cut short by the middlewares that
    limit depth and URL length, and nobody would hear of it.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = job_of(crawler)
        send = partial(crawler.signals.send_catch_log, spider=crawler.spider)
        self._log = RunLog(self._job.config, crawler.stats.inc_value, SignalSender(send))
        self._judge = PipelineJudge(crawler)
        self._journal: StoreJournal | None = None
        self._feeds = Feeds(None)
        self._gate: GateMiddleware | None = None
        self._coordinator: Coordinator | None = None  # until it starts, and once it cannot go on
        self._stopped = False
        self._with_entity = takes_entity(crawler.spider)
        self._outbox: deque[Task] = deque()
        self._unsent: set[Search] = set()  # until they reach the downloader
        self._timers: dict[Wait, CallLaterResult] = {}
        self._clock = create_looping_call(lambda: self._send(self._handle(Tick(_TICK))))
        crawler.signals.connect(self._request_scheduled, signals.request_scheduled)
        crawler.signals.connect(self._request_sent, signals.request_reached_downloader)
        crawler.signals.connect(self._request_dropped, signals.request_dropped)
        crawler.signals.connect(self._spider_idle, signals.spider_idle)
        crawler.signals.connect(self._spider_closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        exporter = self._crawler.get_extension(FeedExporter)
        if self._job.config.dry_run:
            if exporter:
                exporter.slots.clear()  # or closing would empty the files
            print(estimate(self._job))
            return
        columns = next(iter(self._job.entities.values())).columns
        try:
            self._feeds = Feeds(exporter, list(columns_beside(PageItem.__match_args__, columns)))
            self._judge.start()
            self._journal = self._new_journal()
            self._coordinator = self._new_coordinator(self._journal)
            self._send(self._coordinator.start())
        except L2QError as error:
            self._stop(error)
            return
        self._clock.start(_TICK, now=False)
        async for output in start:
            yield output

    def _new_journal(self) -> StoreJournal:
        codec = SpiderItems(self._crawler.spider)
        if self._job.filling is None:
            return StoreJournal(self._job, codec)
        from l2q_crawl.harvest.sheet_journal import SheetJournal  # the extractor is slow to import

        return SheetJournal(self._job, codec, self._job.filling)

    def _new_coordinator(self, journal: StoreJournal) -> Coordinator:
        job, crawler = self._job, self._crawler
        self._gate = crawler.get_downloader_middleware(GateMiddleware)
        at_once = crawler.settings.getdict("DOWNLOAD_SLOTS")[SEARCH_SLOT]["concurrency"]
        checks_junk = crawler.get_item_pipeline(load_object(_JUNK_PIPELINE))
        self._log.run_started(job.store.name if job.store else "", journal.paid_before)
        return Coordinator(
            job.entities.values(),
            job.queries,
            job.router,
            job.config,
            journal,
            self._log,
            pace=job.pace,
            calls_at_once=max(at_once, 1),
            permits=self._permits,
            junk_in=junk_in if checks_junk else lambda document, name, query: None,
        )

    async def process_spider_output(
        self, response: Response | None, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        # An errback's output has no response.
        if response is None or not isinstance(fetch := task_of(response.request), Fetch):
            async for output in result:
                yield output
            return
        builder = PageBuilder(self._crawler.spider, fetch, response, self._claim_further_items)
        try:
            async for output in builder.consume(result):
                yield output
        except Exception as error:
            if self.process_spider_exception(response, error) is None:
                raise
        page = builder.page()
        event = PageRead(fetch, page) if page else PageLost(fetch, Loss.UNREADABLE)
        await self._carry_out(self._handle(event))

    def _claim_further_items(self, url: str, entity: Entity) -> bool:
        coordinator = self._coordinator
        return coordinator is not None and coordinator.downloads.claim_further_items(url, entity)

    def process_spider_exception(self, response: Response | None, exception: Exception) -> Any:
        task = task_of(response.request if response else None)
        if task and isinstance(exception, Unusable):
            self._lose(task, exception.reason, lasting=exception.lasting)
            return ()
        if task:
            self._lose(task, Loss.ERROR, repr(exception), billable=True)
        return None

    def _handle(self, event: Event) -> list[Task]:
        """Pass an event to the coordinator. If the store or a feed fails, stop the run."""
        if isinstance(event, SearchAnswered | SearchFailed):
            self._unsent.discard(event.task)
        try:
            if self._coordinator:
                if isinstance(event, Judged):
                    self._feeds.flush()
                return self._coordinator.handle(event)
        except L2QError as error:
            self._stop(error)
        return []

    def _stop(self, error: L2QError) -> None:
        self._coordinator, self._stopped = None, True
        closed = isinstance(error, FeedClosed)
        (self._log.feed_closed if closed else self._log.write_failed)(str(error))
        deferred_from_coro(
            self._crawler.engine.close_spider_async(reason=CloseReason.WRITE_FAILED.value)
        )

    async def _carry_out(self, tasks: Sequence[Task]) -> None:
        """Like `_send`, but judges pages at once, which only a Scrapy callback can wait for."""
        self._send(task for task in tasks if not isinstance(task, Judge))
        for task in tasks:
            if isinstance(task, Judge):
                await self._judge_rounds(task)

    async def _judge_rounds(self, first: Judge) -> None:
        """With the entity's further rounds that are ready. Scrapy may close between entities."""
        task: Judge | None = first
        while task and self._coordinator:
            tasks = self._handle(await self._judge.judge(task))
            task = next((t for t in tasks if isinstance(t, Judge) and t.state is first.state), None)
            self._send(other for other in tasks if other is not task)

    def _send(self, tasks: Iterable[Task]) -> None:
        # A task that fails at once leads to further ones, which must not deepen the stack.
        sending = bool(self._outbox)
        self._outbox.extend(tasks)
        while self._outbox and not sending:
            try:
                self._send_one(self._outbox[0])
            finally:
                self._outbox.popleft()

    def _send_one(self, task: Task) -> None:
        if isinstance(task, Wait) and task.seconds and task not in self._timers:
            self._timers[task] = call_later(task.seconds, self._send, [task])
            return
        try:
            if isinstance(task, Fetch):
                request = page_request(task, self._with_entity, errback=self._failed)
            elif isinstance(task, Search):
                backend = self._job.router.backends[task.round.backend]
                self._unsent.add(task)
                request = search_request(
                    task, backend, callback=self._replied, errback=self._failed
                )
            else:
                self._timers.pop(task, None)  # type: ignore[arg-type]
                request = local_request(
                    task, callback=self._local_task_arrived, errback=self._failed
                )
        except Exception as error:  # a result's URL may be malformed, or a user's backend faulty
            self._lose(task, Loss.BAD_URL, f"the call is malformed ({type(error).__name__})")
        else:
            self._crawler.engine.crawl(request)

    async def _local_task_arrived(self, response: Response) -> None:
        task = task_of(response.request)
        if isinstance(task, Judge):
            await self._carry_out([task])
        elif isinstance(task, Wait | Redeliver):
            scraper = self._crawler.engine.scraper
            for item in task.items if isinstance(task, Redeliver) else ():
                await scraper.start_itemproc_async(deepcopy(item), response=None)
            self._send(self._handle(Done(task)))

    async def _replied(self, response: Response) -> None:
        search = task_of(response.request)
        assert isinstance(search, Search)
        try:
            answer = self._job.router.backends[search.round.backend].read(reply_of(response))
        except L2QError as error:
            answer = SearchFailure(Fault.BAD_KEY, str(error))
        if isinstance(answer, SearchFailure):
            if answer.fault is Fault.OUTAGE and (server := at_server(response.request)):
                answer = replace(answer, message=f"{answer.message},{server}")
            event: Event = SearchFailed(search, answer, may_be_billed(response.status))
        else:
            event = SearchAnswered(search, answer)
        await self._carry_out(self._handle(event))

    def _failed(self, failure: Failure) -> None:
        error, request = failure.value, failure.request  # type: ignore[attr-defined]
        sent = not isinstance(error, IgnoreRequest) or "redirect_urls" in request.meta
        if task := task_of(request):
            self._lose(
                task,
                loss := loss_of(error),
                f"no answer from the backend{at_server(request)} ({why_unanswered(error)})",
                lasting=loss is Loss.GONE,
                billable=sent and may_have_arrived(error),
            )

    def _lose(
        self,
        task: Task,
        loss: Lost,
        cause: str = "a component dropped the call",
        lasting: bool = False,
        billable: bool = False,
    ) -> None:
        """Report a task whose request failed or was dropped."""
        event: Event
        if isinstance(task, Fetch):
            event = PageLost(task, loss, lasting)
        elif isinstance(task, Search):
            event = SearchFailed(task, SearchFailure(Fault.OUTAGE, cause), billable)
        elif isinstance(task, Judge):
            event = Judged(task, [loss] * len(task.offers))
        else:
            event = Done(task)
        self._send(self._handle(event))

    def _permits(self, url: str) -> bool:
        try:
            if self._gate and is_web_url(url):
                self._gate.process_request(Request(url))
        except (IgnoreRequest, ValueError):
            return False
        return True

    def _request_scheduled(self, request: Request) -> None:
        if isinstance(fetch := task_of(request), Fetch) and "redirect_urls" in request.meta:
            self._send(self._handle(Redirected(fetch, request.url)))
            if not self._coordinator or fetch not in self._coordinator.pending:
                raise IgnoreRequest

    def _request_sent(self, request: Request) -> None:
        self._unsent.discard(task_of(request))

    def _request_dropped(self, request: Request) -> None:
        if task := task_of(request):
            self._lose(task, Loss.FILTERED)

    def _spider_idle(self) -> None:
        # Nothing is in flight, so whatever is still pending was filtered out without a word.
        for task in list(self._coordinator.pending) if self._coordinator else ():
            if task not in self._timers:
                self._lose(task, Loss.FILTERED)
        if self._coordinator and self._coordinator.pending:
            raise DontCloseSpider
        try:
            self._feeds.check()
        except L2QError as error:
            self._stop(error)
        if self._stopped:
            raise CloseSpider(CloseReason.WRITE_FAILED.value)
        if self._coordinator:
            raise CloseSpider(self._coordinator.finish().value)

    def _spider_closed(self, reason: str) -> None:
        if self._clock.running:
            self._clock.stop()
        for timer in self._timers.values():
            timer.cancel()
        try:
            if self._coordinator:
                self._coordinator.abandon(self._unsent)
            if self._journal:
                self._journal.close(reason)
                if (path := self._job.config.save) and not self._job.filling:
                    self._log.artifact_saved(path, self._journal.save_artifact())
        except L2QError as error:
            if not self._stopped:
                self._log.write_failed(str(error))
