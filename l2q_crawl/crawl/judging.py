"""Offering a round's pages to the item pipelines, and collecting their verdicts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response
from twisted.python.failure import Failure

from l2q_crawl.aspects.verdicts import Verdict
from l2q_crawl.crawl.classifying import BatchClassifier
from l2q_crawl.crawl.components import job_of
from l2q_crawl.crawl.feeds import withheld
from l2q_crawl.crawl.item_copies import ItemCopies
from l2q_crawl.crawl.items import fill, item_of
from l2q_crawl.crawl.offers import OfferedPage, on_offer
from l2q_crawl.crawl.screening import Screen
from l2q_crawl.crawl.verdicts import AlreadyJudged, OtherEntity, Undecided, Unusable
from l2q_crawl.harvest.losses import Loss
from l2q_crawl.harvest.own_text import own_text
from l2q_crawl.harvest.pages import Lost, Offer, Page, PageVerdict
from l2q_crawl.harvest.relevance import RelevanceCheck
from l2q_crawl.harvest.relevance_process import PageToClassify
from l2q_crawl.harvest.state import EntityState
from l2q_crawl.harvest.tasks import Judge, Judged
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity


@dataclass
class _Page:
    offer: Offer
    copies: ItemCopies
    refusal: DropItem | None = None  # of the screen


class PipelineJudge:
    """Carries out `Judge` tasks. An item that passes all pipelines goes on to the feed."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        job = job_of(crawler)
        self._relevance = RelevanceCheck(job.model, job.config.precision, job.recipe)
        self._filling = job.filling
        self._screen = Screen(crawler, self)
        self._batches = BatchClassifier(job, self._relevance)
        # A pipeline may replace an item, so a response stands for it in the signals.
        self._answers: dict[Response, Any] = {}
        crawler.signals.connect(self._item_scraped, signals.item_scraped)
        crawler.signals.connect(self._item_dropped, signals.item_dropped)
        crawler.signals.connect(self._item_error, signals.item_error)
        crawler.signals.connect(self._batches.close, signals.spider_closed)

    def start(self) -> None:
        """Once all components are there, and before the first page is."""
        if self._screen.applies():
            self._batches.start()

    async def judge(self, task: Judge) -> Judged:
        state = task.state
        pages = [
            _Page(offer, ItemCopies(_with_item(offer.page), partial(self._classify, state, offer)))
            for offer in task.offers
        ]
        if (screened := self._screen.applies()) and self._batches.is_running:
            await self._screen_together(state, pages)
        return Judged(task, [await self._judge_page(state, page, screened) for page in pages])

    async def _screen_together(self, state: EntityState, pages: Sequence[_Page]) -> None:
        """Check the pages for junk and identity, and have those that pass classified."""
        passed: list[tuple[_Page, Document]] = []
        for page in pages:
            # An error comes again in the pipelines, where Scrapy reports it.
            with suppress(Exception), _offering(state, page, next(iter(state.harvests))) as item:
                page.refusal = self._screen.refusal(item)
                if not page.refusal and page.offer.url not in state.pages.judged:
                    passed.append((page, on_offer.get().document(item)))
        texts = [_to_classify(state, page.offer, text, state.entity) for page, text in passed]
        verdicts = await self._batches.judge(texts) or ()
        for (page, text), found in zip(passed, verdicts, strict=False):
            page.copies.keep(text, found)

    async def _judge_page(
        self, state: EntityState, page: _Page, screened: bool
    ) -> PageVerdict | Lost:
        """A page is judged for every aspect, whichever one found it."""
        items: dict[str, Any] = {}
        offer, failed = page.offer, False
        for aspect in state.harvests:
            if screened and page.copies.is_irrelevant(aspect):
                self._screen.count_dropped()
                continue
            # A sheet's feeds get its rows, and no pages.
            withhold = bool(self._filling) or state.history.is_withheld(offer.url, aspect)
            with _offering(state, page, aspect) as item:
                answer = page.refusal or await self._ask(item, offer, withhold)
            if isinstance(answer, AlreadyJudged):
                return PageVerdict(state.pages.judged[offer.url])
            if isinstance(answer, Unusable) and not items:
                return Lost(answer.reason)
            if isinstance(answer, OtherEntity) and not items:
                undecided = isinstance(answer, Undecided)
                return PageVerdict(other=True, named=answer.named, undecided=undecided)
            if isinstance(answer, Failure):
                failed = True
            elif not isinstance(answer, Exception):
                items[aspect] = answer
        return Loss.ERROR if failed and not items else PageVerdict(frozenset(items), items)

    def _classify(
        self, state: EntityState, offer: Offer, document: Document, entity: Entity
    ) -> dict[str, Verdict]:
        if self._filling:  # cells are read from the template too
            self._filling.learn(document, entity)
        return self._relevance.judge(*_to_classify(state, offer, document, entity))

    async def _ask(self, item: Any, offer: Offer, withhold: bool) -> Any:
        """The item as delivered, the `DropItem` that turned it down, or a pipeline's failure."""
        token, before = Response(offer.page.url), withheld.set(withhold)
        self._answers[token] = None
        await self._crawler.engine.scraper.start_itemproc_async(item, response=token)
        withheld.reset(before)
        return self._answers.pop(token)

    def _item_scraped(self, item: Any, response: Response) -> None:
        if response in self._answers:
            self._answers[response] = item

    def _item_dropped(self, exception: Exception, response: Response) -> None:
        self._item_scraped(exception, response)

    def _item_error(self, failure: Failure, response: Response) -> None:
        self._item_scraped(failure, response)


def _with_item(page: Page) -> Page:
    if not page.is_snippet:
        return page
    item = item_of(page.document, "text/plain", page.fetched_at)
    item.snippet = True
    return replace(page, item=item)


def _to_classify(
    state: EntityState, offer: Offer, document: Document, entity: Entity
) -> PageToClassify:
    scores = state.history.scores_of(offer.url)
    return PageToClassify(own_text(state.pages, offer.url, document, scores), entity, scores)


@contextmanager
def _offering(state: EntityState, page: _Page, aspect: str) -> Iterator[Any]:
    """A new copy of the page's item, while `offered_page()` says what it is."""
    item, offer = page.copies.new(), page.offer
    fill(
        item,
        url=offer.url,
        entity=state.entity.name,
        context=state.entity.context,
        aspect=aspect,
        query=offer.query,
        round=offer.round,
        linked_from=offer.source,
    )
    before = on_offer.set(OfferedPage(state.pages, offer.url, aspect, offer.query, page.copies))
    try:
        yield item
    finally:
        on_offer.reset(before)
