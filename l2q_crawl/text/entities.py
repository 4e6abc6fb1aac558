"""The things that pages are harvested about."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from l2q_crawl.text.words import unaccented, words


@dataclass(frozen=True, slots=True)
class Entity:
    """Something that pages are harvested about, such as a person, a country or a product.

    Parameters
    ----------
    name : str
        The name, as the user spelled it. Every query starts with it.
    context : str, default=""
        Words that tell the entity from its namesakes, such as an employer. They follow the name in
        every query.
    aliases : tuple of str, default=()
        Other names by which a page may refer to it.
    website : str, default=""
        Its own site. Pages there are always taken to be about it.
    columns : mapping, default={}
        The further columns of the user's list. They are copied to its items, and play no part in a
        harvest or in comparing entities.
    """

    name: str
    context: str = ""
    aliases: tuple[str, ...] = ()
    website: str = ""
    # What else the user's list says of it. This plays no part in a harvest.
    columns: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @property
    def key(self) -> str:
        """The name and context, which together identify the entity within a list."""
        return f"{self.name}\t{self.context}" if self.context else self.name

    @property
    def seed(self) -> str:
        """The seed query, with which every query for this entity starts."""
        return f"{self.name} {self.context}".strip()

    @property
    def seed_words(self) -> frozenset[str]:
        """The seed's words, with and without accents. They add nothing to a query."""
        return _spellings(self.seed)

    @property
    def name_words(self) -> frozenset[str]:
        """The name's words, with and without accents."""
        return _spellings(self.name)


@lru_cache(1024)  # kept on each entity, they would stay in memory for all of a long list
def _spellings(text: str) -> frozenset[str]:
    return frozenset(words(text)) | frozenset(words(unaccented(text)))
