"""Offering a round's pages to the item pipelines, and collecting their verdicts."""

from dataclasses import replace
from functools import partial
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from l2q_crawl.aspects.verdicts import Verdict
from l2q_crawl.crawl.components import job_of
from l2q_crawl.crawl.feeds import withheld
from l2q_crawl.crawl.idle import IdleQueue
from l2q_crawl.crawl.item_copies import ItemCopies
from l2q_crawl.crawl.items import fill, item_of
from l2q_crawl.crawl.offers import OfferedPage, on_offer
from l2q_crawl.crawl.unseen_drops import UnseenDrops
from l2q_crawl.crawl.verdicts import AlreadyJudged, OtherEntity, Undecided, Unusable
from l2q_crawl.harvest.losses import Loss
from l2q_crawl.harvest.own_text import own_text
from l2q_crawl.harvest.pages import Lost, Offer, Page, PageVerdict
from l2q_crawl.harvest.relevance import RelevanceCheck
from l2q_crawl.harvest.state import EntityState
from l2q_crawl.harvest.tasks import Judge, Judged
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity


class PipelineJudge:
    """Carries out `Judge` tasks. An item that passes all pipelines goes on to the feed."""

    def __init__(self, crawler: Crawler, idle: IdleQueue) -> None:
        self._idle = idle
        self._crawler = crawler
        job = job_of(crawler)
        self._relevance = RelevanceCheck(job.model, job.config.precision, job.recipe)
        self._feeds_get_rows = bool(job.filling)
        self._unseen = UnseenDrops(crawler, self)
        # A pipeline may replace an item, so a response stands for it in the signals.
        self._answers: dict[Response, Any] = {}
        crawler.signals.connect(self._item_scraped, signals.item_scraped)
        crawler.signals.connect(self._item_dropped, signals.item_dropped)
        crawler.signals.connect(self._item_error, signals.item_error)

    async def judge(self, task: Judge) -> Judged:
        return Judged(task, [await self._judge_page(task.state, offer) for offer in task.offers])

    async def _judge_page(self, state: EntityState, offer: Offer) -> PageVerdict | Lost:
        """A page is judged for every aspect, whichever one found it."""
        await self._idle.wait()
        items: dict[str, Any] = {}
        failed, may_skip = False, self._unseen.may_skip()
        copies = ItemCopies(_with_item(offer.page), partial(self._classify, state, offer.url))
        skipped = 0
        for aspect in state.harvests:
            if may_skip and copies.is_irrelevant(aspect):
                skipped += 1
                continue
            item = _named(copies.new(), offer, state.entity, aspect)
            page = OfferedPage(state.pages, offer.url, aspect, offer.query, copies)
            before = on_offer.set(page)
            withhold = self._feeds_get_rows or state.history.is_withheld(offer.url, aspect)
            answer = await self._ask(item, offer, withhold)
            on_offer.reset(before)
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
        self._unseen.count(skipped)
        return Loss.ERROR if failed and not items else PageVerdict(frozenset(items), items)

    def _classify(
        self, state: EntityState, url: str, document: Document, entity: Entity
    ) -> dict[str, Verdict]:
        scores = state.history.scores_of(url)
        return self._relevance.judge(own_text(state.pages, url, document, scores), entity, scores)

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


def _named(item: Any, offer: Offer, entity: Entity, aspect: str) -> Any:
    fill(
        item,
        url=offer.url,
        entity=entity.name,
        context=entity.context,
        aspect=aspect,
        query=offer.query,
        round=offer.round,
        linked_from=offer.source,
    )
    return item
