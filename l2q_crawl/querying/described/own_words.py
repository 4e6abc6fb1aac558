"""Queries for an entity with namesakes, made of the proper names on its own pages.

Many of its pages lack its context, so that the namesakes' pages rank as high. They do name the
places, works and colleagues that its other pages name.
"""

from collections import Counter

import regex

from l2q_crawl.querying.candidates import Query
from l2q_crawl.querying.described.pages import is_own
from l2q_crawl.querying.strategy import Move, Outcome
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import Language

WHY = "proper names from the entity's own pages"
WORDS = 8
EXPECTED = 1.0  # new relevant pages
FEWEST_NAMESAKE_PAGES = 2
_USUAL_LENGTH = 300  # words
_PROPER = regex.compile(r"(?<=[\p{Ll},] )\p{Lu}\p{Ll}{2,}\b")  # not at a sentence's start


class OwnWords:
    """One for an entity. Such a query serves all aspects, so one harvest at a time fires it."""

    def __init__(self, entity: Entity, language: Language) -> None:
        self._language = language
        self._said = {*entity.seed_words, *language.stop_words}
        self._weights: dict[str, float] = {}
        self._unread: list[Document] = []  # most entities have no namesakes, and need no words
        self._own: set[str] = set()
        self._namesakes: set[str] = set()
        self._fired: set[Query] = set()
        self._asker: str | None = None
        self._is_spent = False

    def propose(self, aspect: str, room: int, page_size: int) -> Move | None:
        """The known pages have these words too, so they must leave places in the reply."""
        if self._is_spent or self._asker not in (None, aspect) or len(self._own) >= page_size:
            return None
        if len(self._namesakes - self._own) < FEWEST_NAMESAKE_PAGES:
            return None
        while self._unread:
            self._read(self._unread.pop(0).text)
        unsaid = [word for word in self._weights if word not in self._said]
        words = sorted(unsaid, key=lambda word: (-self._weights[word], word))[: min(WORDS, room)]
        if not words:
            return None
        self._asker = aspect
        return Move(tuple(words), 1, WHY, EXPECTED)

    def note(self, outcome: Outcome) -> None:
        """Take in a reply to any query. Each of the entity's harvests may pass on the same one."""
        new = [page for page in outcome.pages if is_own(page) and page.url not in self._own]
        self._own.update(page.url for page in new)
        self._namesakes.update(p.url for p in outcome.pages if p.about_entity and not is_own(p))
        self._unread += (page.document for page in new)
        if outcome.move.why == WHY and outcome.move.words not in self._fired:
            self._fired.add(outcome.move.words)
            self._said.update(outcome.move.words)
            self._asker, self._is_spent = None, not new

    def forgo(self, move: Move) -> None:
        self._is_spent |= move.why == WHY

    def _read(self, text: str) -> None:
        counts = Counter(self._language.words(text))
        damping = 1 + counts.total() / _USUAL_LENGTH  # as in BM25
        for word in set(self._language.words(" ".join(_PROPER.findall(text)))):
            weight = counts[word] / (counts[word] + damping)
            self._weights[word] = self._weights.get(word, 0) + weight
