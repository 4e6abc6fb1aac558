"""One copy of a page's item for each aspect. The copies share their text and its verdicts."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from typing import Any

from l2q_crawl.aspects.verdicts import Verdict
from l2q_crawl.crawl.items import PageItem, copy_of, document_of, has_text, is_plain
from l2q_crawl.harvest.pages import Page
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity

Classify = Callable[[Document, Entity], dict[str, Verdict]]


class ItemCopies:
    """Most pipelines leave a copy's text alone, so it is read and classified once."""

    def __init__(self, page: Page, classify: Classify) -> None:
        self._page, self._classify = page, classify
        self._plain = is_plain(page.item)
        self._classified: tuple[Document, dict[str, Verdict]] | None = None

    def new(self) -> Any:
        return copy_of(self._page.item) if self._plain else deepcopy(self._page.item)

    def document(self, item: Any) -> Document | None:
        """The text that a copy has now, if any."""
        first = self._page.item
        if (
            self._plain
            and type(item) is PageItem
            and (item.title, item.paragraphs) == (first.title, first.paragraphs)
        ):
            return self._page.document
        if not has_text(item):
            return None
        text = document_of(item)
        return replace(self._page.document, title=text.title, paragraphs=text.paragraphs)

    def classify(self, document: Document, entity: Entity) -> dict[str, Verdict]:
        if not self._classified or self._classified[0] != document:
            self._classified = document, self._classify(document, entity)
        return self._classified[1]

    def keep(self, document: Document, verdicts: dict[str, Verdict]) -> None:
        """The verdicts on a text that was classified elsewhere."""
        self._classified = document, verdicts

    def is_irrelevant(self, aspect: str) -> bool:
        """Whether a copy has been classified, and its text is not about the aspect."""
        return self._classified is not None and not self._classified[1][aspect].relevant
