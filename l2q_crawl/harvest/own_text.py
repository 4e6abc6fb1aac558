"""The part of a page that is judged for relevance: all but its site's template.

Only one entity's pages are compared, so text that a site repeats for many entities counts for
each, and nothing is remembered once the entity is done.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile
from typing import Any

from l2q_crawl.aspects.outline import address_steps
from l2q_crawl.harvest.pages import EntityPages, canonical
from l2q_crawl.store.records import digest
from l2q_crawl.text.documents import Document
from l2q_crawl.text.page_template import template_of

_MOST_COMPARED = 8  # pages of the site
_CONTACT = re.compile(r"\b[ck]onta[ckt]", re.IGNORECASE)  # in many European languages


def own_text(pages: EntityPages, url: str, document: Document, scores: dict[str, Any]) -> Document:
    """The document without what the entity's earlier pages show to be the site's template.

    The site's first page stays whole, so the template is always judged once. What is left out
    goes into `scores`, which the store keeps, and stands when a run resumes.
    """
    # A file, or a text that a backend supplies, has no links and no site around it.
    if not document.links or _speaks_for_site(document):
        return document
    paragraphs = document.paragraphs
    if (key := digest("template", [paragraph.text for paragraph in paragraphs])) not in scores:
        earlier = _earlier_on_site(pages, url, _site(document))
        scores[key] = template_of(document, islice(earlier, _MOST_COMPARED))
    if not (template := set(scores[key])):
        return document
    own = tuple(paragraph for n, paragraph in enumerate(paragraphs) if n not in template)
    return replace(document, paragraphs=own)


def _speaks_for_site(page: Document) -> bool:
    """Whether it is a home or contact page, whose subject is what the template says."""
    steps = address_steps(page.origin.url)
    return not steps or any(map(_CONTACT.search, (page.title, steps[-1])))


def _earlier_on_site(pages: EntityPages, url: str, site: str) -> Iterator[Document]:
    for earlier in takewhile(url.__ne__, pages.pages):
        page = pages.pages[earlier]
        if page.links and _site(page) == site and not pages.is_others(earlier):
            yield page


def _site(page: Document) -> str:
    return canonical(page.origin.url).removeprefix("https://").partition("/")[0]
