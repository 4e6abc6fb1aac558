"""The checks that every driver makes of a page: junk, then identity, then relevance.

A crawl runs them as item pipelines, so that a user can move them or add others.
"""

from collections.abc import Callable, Collection
from dataclasses import replace

from l2q_crawl.harvest.own_text import own_text
from l2q_crawl.harvest.pages import EntityPages, Lost, Offer, PageVerdict
from l2q_crawl.identity.candidates import Candidate
from l2q_crawl.identity.check import Attribution, NamesakeCheck
from l2q_crawl.text.documents import Document
from l2q_crawl.text.junk import junk_in

Relevance = Callable[[str, Document], Collection[str]]  # a page's aspects, given its URL and text


def judge_page(
    pages: EntityPages, offer: Offer, listed: Collection[str], relevance: Relevance
) -> PageVerdict | Lost:
    document = offer.page.document
    if junk := junk_in(document, pages.entity.name, offer.query):
        return junk.value
    if other := check_identity(pages, offer.url, listed):
        return other
    document = own_text(pages, offer.url, pages.excerpts.get(offer.url, document), {})
    return PageVerdict(frozenset(relevance(offer.url, document)))


def check_identity(pages: EntityPages, url: str, listed: Collection[str]) -> PageVerdict | None:
    """The verdict on a page that is not the entity's, or None for one that is.

    If only a part of it is, that goes into `pages.excerpts`. `listed` holds the `subject_key` of
    each entity of the run.
    """
    if NamesakeCheck not in pages.notes:
        pages.notes[NamesakeCheck] = NamesakeCheck(pages.entity, listed, pages.rivals, pages.choice)
    check: NamesakeCheck = pages.notes[NamesakeCheck]
    if not check.has_judged(url):  # it is asked again for each aspect
        check.read(pages.pages, pages.vouched)
    verdict = check.judge(url, final=pages.final)
    if verdict is not Attribution.OWN:
        named, undecided = verdict is not Attribution.STRANGER, verdict is Attribution.UNDECIDED
        return PageVerdict(other=True, named=named, undecided=undecided)
    if excerpt := check.excerpt(url):
        pages.excerpts[url] = replace(
            pages.pages[url], title=excerpt.title, paragraphs=excerpt.paragraphs
        )
    return None


def candidates_of(pages: EntityPages) -> list[Candidate]:
    """The bearers of the entity's name, as far as its pages were checked."""
    check: NamesakeCheck | None = pages.notes.get(NamesakeCheck)
    return check.candidates() if check else []
