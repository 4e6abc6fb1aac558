"""What the extractor is asked, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from l2q_crawl.errors import ConfigError
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity

TYPES = (
    *("date", "year", "number", "money", "phone", "email", "url", "address", "street", "postcode"),
    *("person", "organisation", "school", "place", "role", "degree", "award", "title", "venue"),
    *("discipline", "department"),
    *("yes/no", "choice", "text"),
)
LEAST_CONFIDENCE = 0.5  # below which a cell stays blank
LEAST_ALTERNATIVE = 0.25  # below which a value is not even listed as an alternative
SURE = 0.8  # from which no further call is made for a cell
# East Asian keyboards type full-width brackets. NFKC would also take the power from "m²".
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}


@dataclass(frozen=True)
class Question:
    """What one column of a sheet, or one field of a profile, asks of each entity.

    Parameters
    ----------
    name : str
        The column's heading.
    text : str, default=""
        The question in words. By default, the heading is the question.
    type : str, default=""
        The type of its values. By default it is inferred from the examples and the wording.
    unit : str, default=""
        For a number, the unit to give it in, such as `kg`.
    choices : tuple of str, default=()
        The values that it can have, if they are a closed list.
    several : bool, optional
        Whether an entity has several values. By default it is inferred.
    words : tuple of str, default=()
        Further words that pages use for what is asked.
    """

    name: str
    text: str = ""
    type: str = ""
    unit: str = ""
    choices: tuple[str, ...] = ()
    several: bool | None = None
    words: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.type and self.type not in TYPES:
            close = get_close_matches(self.type.lower(), TYPES, 1)
            hint = f"did you mean {close[0]!r}?" if close else f"use one of {', '.join(TYPES)}"
            raise ConfigError(f"{self.name!r} has the unknown type {self.type!r}; {hint}")
        if self.type == "choice" and not self.choices:
            raise ConfigError(f"{self.name!r} is a choice, and so needs a list of `choices`")

    @property
    def heading(self) -> str:
        """The name as words."""
        return self.name.translate(_NARROW).replace("_", " ")

    @property
    def wording(self) -> str:
        """The text, or without one the heading."""
        return self.text.translate(_NARROW) or self.heading


@dataclass(frozen=True, slots=True)
class Row:
    """An entity with its own pages, by URL, and the values that the user gave, by question."""

    entity: Entity
    pages: Mapping[str, Document]
    given: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Source:
    """A page that states a value, and one unbroken stretch of its text that does."""

    url: str
    quote: str


@dataclass(frozen=True, slots=True)
class Answer:
    """A value, the chance that it is right, and its sources, the clearest first."""

    value: str
    confidence: float
    sources: Sequence[Source]
    alternatives: Sequence["Answer"] = ()  # what other sources say instead
    model: str = ""  # the language model that gave or confirmed it, if one did
