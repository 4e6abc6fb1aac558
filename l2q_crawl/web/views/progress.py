"""A job as the progress tracker shows it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from l2q_crawl.harvest.losses import cause_of
from l2q_crawl.reports.results import AspectResult, Status, results_of
from l2q_crawl.store.store import Store
from l2q_crawl.web.harvests.advice import advice_on_loss
from l2q_crawl.web.harvests.jobs import JobState, SentQuery, WebJob
from l2q_crawl.web.views.entities import users_entity


@dataclass(frozen=True, slots=True)
class AspectProgress:
    """An aspect is `undone` if its harvest has ended and left work for Carry on."""

    aspect: str
    state: Literal["waiting", "searching", "done", "undone"]
    pages: int  # that are relevant, so far
    queries: Sequence[SentQuery]
    unreadable: bool = False  # it is done, and none of its pages could be read
    linked: int = 0  # of its pages, those that a link led to


@dataclass(frozen=True, slots=True)
class UnreadPages:
    """The pages that could not be read for one cause."""

    pages: int
    cause: str
    advice: str


@dataclass(frozen=True, slots=True)
class ProgressView:
    """A harvest. Ask again while it is under way. `reason` says why it did not finish."""

    id: str
    entity_id: str
    name: str
    context: str
    description: str
    state: JobState
    reason: str  # why it did not finish
    calls: int
    most_calls: int
    started_at: float
    has_profile: bool
    pages: int
    aspects: Sequence[AspectProgress]
    losses: Mapping[str, int]  # the entity's pages that could not be read, by cause
    links: int  # that this job has followed
    status: Status  # of the entity, as its profile has it
    pages_read: int  # that are about the entity, relevant or not
    unread: Sequence[UnreadPages]  # `losses` in plain words

    @property
    def outcome(self) -> str:
        """Its state, unless it has finished without being able to read a page."""
        lost = self.state is JobState.FINISHED and all(a.unreadable for a in self.aspects)
        return Status.UNREADABLE if lost else self.state

    @property
    def can_carry_on(self) -> bool:
        return not self.state.live and any(a.state != "done" or a.unreadable for a in self.aspects)


def progress_of(store: Store, job: WebJob) -> ProgressView:
    record = users_entity(store, job.entity_id)
    result = results_of(store, record) if record else None
    found = result.aspects if result else {}
    links = sum(link.record.answered_at >= job.started_at for link in result.links) if result else 0
    losses = result.loss_codes.most_common() if result else []
    return ProgressView(
        job.id,
        job.entity_id,
        job.name,
        job.context,
        job.description,
        job.state,
        job.reason,
        job.calls,
        job.most_calls,
        job.started_at,
        record is not None,
        result.pages if result else 0,
        [_aspect(job, name, found.get(name) or AspectResult(), links) for name in job.aspects],
        dict(result.losses.most_common()) if result else {},
        links,
        result.status if result else Status.NOT_STARTED,
        result.pages + result.left_out["irrelevant"] if result else 0,
        [UnreadPages(pages, cause_of(loss).what, advice_on_loss(loss)) for loss, pages in losses],
    )


def _aspect(job: WebJob, name: str, result: AspectResult, links: int) -> AspectProgress:
    queries = [query for query in job.queries if query.aspect == name]
    pages = len(result.items)
    ended = result.complete and _counts_for(job, result.harvests[-1].updated_at)
    found = AspectProgress(name, "undone", pages, queries, linked=result.linked)
    if ended or job.state is JobState.FINISHED:
        return replace(found, state="done", unreadable=result.status is Status.UNREADABLE)
    if not job.state.live:
        return found
    # A link serves all aspects, so one may be under way without a query of its own.
    return replace(found, state="searching" if queries or links else "waiting")


def _counts_for(job: WebJob, ended_at: float) -> bool:
    """An earlier ending may turn out to have expired, and a later one is another job's."""
    return ended_at >= job.started_at if job.state.live else ended_at <= job.heard_at
