"""Building an entity's profile from a store."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import lru_cache

from l2q_crawl.answers.questions import Question
from l2q_crawl.identity.names import Name
from l2q_crawl.profiles.aggregation import merged
from l2q_crawl.profiles.asking import asked, single_fields
from l2q_crawl.profiles.error_reports import ReportedFacts
from l2q_crawl.profiles.events import with_sentences
from l2q_crawl.profiles.facts import Mention, Profile, timeline_of
from l2q_crawl.profiles.kind import kind_of, stated_kind
from l2q_crawl.profiles.metadata import mentions_in
from l2q_crawl.profiles.own_pages import OwnPage, own_pages, relevant_passages, snippet_urls
from l2q_crawl.profiles.passages import PASSAGES, best_passages
from l2q_crawl.profiles.question_sets import QuestionSet, own_set, ready_set
from l2q_crawl.profiles.snapshot import snapshot_of
from l2q_crawl.profiles.sources import consult
from l2q_crawl.store.records import BACKGROUND, EntityRecord, RoundRecord
from l2q_crawl.store.store import Store
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity

_ADDRESSES = "homepage", "social"  # which a structured source may give of any entity


def build_profile(
    store: Store,
    record: EntityRecord,
    *,
    sources: Sequence[str] = (),
    contact: str = "",
    passages: int = PASSAGES,
    kind: str = "",
    questions: Sequence[Question] = (),
) -> Profile:
    """Build an entity's profile from its stored pages, without the facts reported as wrong.

    Parameters
    ----------
    store : Store
        The store that holds its harvests.
    record : EntityRecord
        The entity, as `store.entities()` yields it.
    sources : sequence of str, default=()
        The structured sources to ask, such as `orcid`. Without any, no request is sent.
    contact : str, default=""
        Your e-mail address or web page, which is sent to those sources.
    passages : int, optional
        The most passages to keep for each aspect.
    kind : {"person", "organisation", "place", "product", "none"}, optional
        Whose ready set of questions to ask. By default, that in the entity's column `kind`, or
        else what its pages show.
    questions : sequence of Question, default=()
        Your own questions, in place of a ready set.
    """
    entity = record.as_entity()
    pages = own_pages(store, record.id, entity)
    by_aspect = defaultdict[str, list[Mention]](list)
    for passage in relevant_passages(store, record.id) if passages else ():
        by_aspect[passage.aspect].append(passage)
    by_aspect.pop(BACKGROUND, None)
    if questions:
        asks = own_set(tuple(questions))
    else:
        harvested = {round_.aspect for round_ in store.read(RoundRecord, entity_id=record.id)}
        documents = [page.document for page in pages]
        kind = kind or stated_kind(record.columns)
        asks = ready_set(kind or kind_of(entity, documents, harvested))
    reported = ReportedFacts(store, record.id)
    mentions = _stated(pages, entity, asks, reported)
    failures: list[str] = []
    if sources:
        listed, failures = consult(sources, entity, store, contact)
        may_be_person = asks.kind in ("person", "") and Name(entity).may_be_person
        mentions += (m for m in listed if may_be_person or m.aspect in {*asks.fields, *_ADDRESSES})
    order = {name: number for number, name in enumerate(asks.fields)}
    facts = merged(mentions, reported.hides_field, single_fields(asks) | {"birthday"})
    facts.sort(key=lambda fact: order.get(fact.aspect, len(order)))
    for aspect in sorted(by_aspect):
        shown = (
            replace(passage, value=text, quote=text)
            for passage in by_aspect[aspect]
            for text in reported.rest_of(passage.value)
        )
        facts += best_passages(shown, passages)
    timeline = timeline_of(facts)
    if asks.kind != "person" or not timeline:
        timeline = with_sentences(timeline, facts)
    cited = {source.url for fact in facts for source in fact.sources}
    snippets = sorted(cited & snippet_urls(store, record.id))
    snapshot = [fact.id for fact in snapshot_of(facts, asks)]
    about = entity.name, entity.context, len(pages)
    return Profile(*about, facts, timeline, failures, snippets, asks.kind, snapshot)


def _stated(
    pages: Sequence[OwnPage], entity: Entity, asks: QuestionSet, reported: ReportedFacts
) -> list[Mention]:
    if not asks.fields:
        return []
    documents = tuple((page.url, reported.without_reported_text(page.document)) for page in pages)
    unequal = tuple((page.document.metadata, page.document.origin) for page in pages)
    embedded = (m for page in pages if page.item for m in mentions_in(page.item, entity, page.url))
    return [
        *_asked(asks, entity, documents, unequal),
        *(m for m in embedded if m.aspect in asks.fields),
    ]


@lru_cache(4)  # the web app builds a profile again for each fact that is opened
def _asked(
    asks: QuestionSet, entity: Entity, pages: tuple[tuple[str, Document], ...], _: Hashable
) -> list[Mention]:
    """The last argument has what may differ between documents that count as equal."""
    return asked(asks, entity, dict(pages))
