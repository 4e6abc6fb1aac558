"""What a store holds that is about one entity, and about no namesake."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from l2q_crawl.identity.check import NamesakeCheck
from l2q_crawl.identity.names import Name
from l2q_crawl.identity.spelling import plain
from l2q_crawl.profiles.facts import Mention
from l2q_crawl.store.denied_sites import allowed_pages
from l2q_crawl.store.pages import document_of, link_origins, pages_of, vouched_urls
from l2q_crawl.store.records import FindingRecord, RoundRecord
from l2q_crawl.store.store import Store
from l2q_crawl.text.documents import Document, Origin
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.words import unspaced

_UNSCORED = 0.5


@dataclass(frozen=True, slots=True)
class OwnPage:
    url: str
    document: Document  # of a page that lists many entities, only this one's part
    item: Mapping[str, Any] | None  # None for such a page, whose metadata is about others too


def own_pages(store: Store, entity_id: str, entity: Entity) -> list[OwnPage]:
    rounds = store.read(RoundRecord, entity_id=entity_id)
    return pages_found(store, entity, accepted_findings(store, entity_id), rounds)


def accepted_findings(store: Store, entity_id: str) -> list[FindingRecord]:
    return [f for f in allowed_pages(store, entity_id)[0] if f.status == "judged"]


def pages_found(
    store: Store, entity: Entity, findings: Sequence[FindingRecord], rounds: Sequence[RoundRecord]
) -> list[OwnPage]:
    """`own_pages`, for a caller that has read the entity's accepted findings and its rounds."""
    items = {url: page.item for url, page in pages_of(store, findings).items()}
    origins = link_origins(rounds)
    documents = {
        url: replace(document_of(item), origin=origins.get(url, Origin(url)))
        for url, item in items.items()
    }
    # A page with the name in its title is wholly the entity's, and needs no closer look.
    name, check = Name(entity), NamesakeCheck(entity)
    untitled = {url: page for url, page in documents.items() if not name.find(plain(page.title))}
    check.read(untitled, vouched_urls(store, rounds) if untitled else ())
    return [
        OwnPage(url, part, None)
        if url in untitled and (part := check.excerpt(url))
        else OwnPage(url, whole, items[url])
        for url, whole in sorted(documents.items())
    ]


def snippet_urls(store: Store, entity_id: str) -> set[str]:
    """The pages of which only a search result's snippet is known."""
    return {f.url for f in store.read(FindingRecord, entity_id=entity_id) if f.is_snippet}


def relevant_passages(store: Store, entity_id: str) -> Iterator[Mention]:
    """The paragraphs that the harvests delivered. A user's pipeline may have changed any field."""
    listed, items = allowed_pages(store, entity_id)
    findings = {finding.address: finding for finding in listed}
    pages = pages_of(store, listed)
    for record in items:
        finding = findings.get(record.address)
        # A later run on another aspect may have found that the page is a namesake's.
        if not finding or finding.status not in ("judged", "copy"):
            continue
        page = pages.get(finding.url)
        read = document_of(page.item).paragraphs if page else ()
        said = _comparable("".join(p.text for p in read))
        paragraphs = record.item.get("paragraphs")
        for given in paragraphs if isinstance(paragraphs, list) else [paragraphs]:
            paragraph = given if isinstance(given, dict) else {"text": given}
            text = paragraph.get("text")
            score = paragraph.get("relevance", record.item.get("relevance"))
            if not isinstance(text, str) or not text.strip():
                continue
            if page and _comparable(text) not in said:  # reworded, and so no quote
                continue
            relevance = score if isinstance(score, int | float) and score >= 0 else _UNSCORED
            yield Mention(record.aspect, text, finding.url, text, confidence=relevance)


def _comparable(text: str) -> str:
    """A lone surrogate becomes a question mark, as it does in a stored page's document."""
    return unspaced(text).encode(errors="replace").decode()
