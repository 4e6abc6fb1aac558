"""What an entity's earlier pages tell of its next one: the site's name in titles, and its links."""

from collections import OrderedDict
from collections.abc import Iterable
from zlib import crc32

from l2q_crawl.aspects.descriptions import Strengths
from l2q_crawl.text.documents import Link, Origin
from l2q_crawl.text.entities import Entity

MOST_ENTITIES = 200  # the latest ones, as an entity's pages come close together
MOST_ENTRIES = 1000  # of each kind, for one entity


def text_hash(text: str) -> int:
    """Unlike `hash`, it is the same in the process to which a taught classifier is copied."""
    return crc32(text.encode(errors="surrogatepass"))


class SiteMemory:
    """It holds hashes only. A page's key is a hash that tells it from the entity's others."""

    def __init__(self) -> None:
        self._pages: set[int] = set()
        self._title_parts: dict[int, int] = {}  # the key of the first page with each
        self._links: dict[int, Strengths] = {}

    def is_new(self, page: int) -> bool:
        return page not in self._pages

    def recurs(self, part: str, page: int) -> bool:
        """Whether another page had this part in its title."""
        return self._title_parts.get(text_hash(part), page) != page

    def subject_around(self, origin: Origin) -> Strengths | None:
        """The subject of the page in whose text the followed link stood. None if in a menu."""
        return self._links.get(text_hash(f"{origin.link_text}\n{origin.link_heading}"))

    def note(
        self, page: int, title_parts: Iterable[str], links: Iterable[Link], subject: Strengths
    ) -> None:
        if len(self._pages) < MOST_ENTRIES:
            self._pages.add(page)
        for part in title_parts:
            if len(self._title_parts) < MOST_ENTRIES:
                self._title_parts.setdefault(text_hash(part), page)
        for link in links:
            if not link.in_menu and len(self._links) < MOST_ENTRIES:
                self._links.setdefault(text_hash(f"{link.text}\n{link.heading}"), subject)


class SiteMemories:
    def __init__(self) -> None:
        self._memories: OrderedDict[Entity, SiteMemory] = OrderedDict()

    def of(self, entity: Entity) -> SiteMemory:
        if entity not in self._memories:
            self._memories[entity] = SiteMemory()
            if len(self._memories) > MOST_ENTITIES:
                self._memories.popitem(last=False)
        self._memories.move_to_end(entity)
        return self._memories[entity]
