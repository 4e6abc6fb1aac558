"""The pages that a row's answers are read from."""

from dataclasses import replace

from l2q_crawl.profiles.own_pages import accepted_findings, pages_found
from l2q_crawl.store.pages import link_origins, snippets_of
from l2q_crawl.store.records import ErrorReportRecord, RoundRecord
from l2q_crawl.store.statements import ReportedStatements
from l2q_crawl.store.store import Store
from l2q_crawl.text.documents import Document, Origin
from l2q_crawl.text.entities import Entity


def pages_of_row(store: Store, entity_id: str, entity: Entity) -> dict[str, Document]:
    """The pages accepted as the entity's, and the snippets of those that could not be read.

    Statements that a user has reported as wrong are left out.
    """
    if not (accepted := accepted_findings(store, entity_id)):
        return {}
    rounds = store.read(RoundRecord, entity_id=entity_id)
    pages = {page.url: page.document for page in pages_found(store, entity, accepted, rounds)}
    pages |= snippets_of(store, accepted)
    if reported := ReportedStatements(store.read(ErrorReportRecord, entity_id=entity_id)):
        pages = {
            url: reported.removed_from(page) if any(map(reported.held_by, page.blocks())) else page
            for url, page in pages.items()
        }
    origins = link_origins(rounds)
    return {url: replace(pages[url], origin=origins.get(url, Origin(url))) for url in sorted(pages)}
