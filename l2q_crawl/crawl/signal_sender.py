"""Sending the public signals, and hearing whether a handler vetoes a query."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from inspect import iscoroutine
from typing import Any

from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from l2q_crawl import signals
from l2q_crawl.backends.backend import SearchFailure
from l2q_crawl.harvest.endings import Ending
from l2q_crawl.harvest.log import HookError, Hooks
from l2q_crawl.harvest.pages import PageVerdict
from l2q_crawl.harvest.state import Round
from l2q_crawl.querying.strategy import Outcome
from l2q_crawl.text.entities import Entity

Send = Callable[..., Sequence[tuple[object, object]]]  # as Scrapy's `send_catch_log`


class SignalSender(Hooks):
    def __init__(self, send: Send) -> None:
        self._send = send
        self._endings: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)  # by entity

    def veto_of(self, round_: Round) -> signals.VetoQuery | None:
        """Raises `HookError` if a handler fails: a query that nobody could check is not sent."""
        answers = self._send(
            signals.query_chosen, **_about(round_), move=round_.move, dont_log=signals.VetoQuery
        )
        veto = None
        for handler, answer in answers:
            name = getattr(handler, "__qualname__", handler)
            if iscoroutine(answer):
                answer.close()
            if iscoroutine(answer) or isinstance(answer, Deferred):
                raise HookError(f"{name} must be a plain function, which answers at once")
            if isinstance(answer, Failure):
                if not isinstance(answer.value, signals.VetoQuery):
                    raise HookError(f"{name} raised {type(answer.value).__name__}")
                veto = answer.value
        return veto

    def call_failed(self, round_: Round, failure: SearchFailure, retry_in: float | None) -> None:
        self._send(signals.call_failed, **_about(round_), failure=failure, retry_in=retry_in)

    def page_judged(self, entity: Entity, url: str, verdict: PageVerdict) -> None:
        self._send(
            signals.page_judged,
            entity=entity,
            url=url,
            aspects=verdict.aspects,
            items=dict(verdict.items),
        )

    def round_finished(self, round_: Round, outcome: Outcome) -> None:
        self._send(signals.round_finished, **_about(round_), outcome=outcome, paid=round_.paid)

    def harvest_ended(
        self, entity: Entity, aspect: str, ending: Ending, reason: str, calls: int
    ) -> None:
        """Its signal waits: the entity's other harvests may yet find pages about this aspect."""
        facts = {"aspect": aspect, "ending": ending, "reason": reason, "calls": calls}
        self._endings[entity.key].append(facts)

    def entity_finished(self, entity: Entity) -> None:
        for facts in self._endings.pop(entity.key, ()):
            self._send(signals.harvest_finished, entity=entity, **facts)


def _about(round_: Round) -> dict[str, Any]:
    harvest = round_.harvest
    return {
        "entity": harvest.entity,
        "aspect": harvest.aspect,
        "round": round_.number,
        "query": round_.query,
    }
