"""The rows of a store. Times are seconds since 1970, and keys are those of `digest`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any
from unicodedata import normalize

from l2q_crawl.text.entities import Entity
from l2q_crawl.urls.canonical import canonical_url

BACKGROUND = "*"  # the harvest of the bare name, which shows what is about no aspect
_ENCODER = json.JSONEncoder(sort_keys=True, default=str)


def digest(*parts: object) -> str:
    """A key that every process computes alike, and that gives away nothing of its parts."""
    return blake2b(_ENCODER.encode(parts).encode(), digest_size=16).hexdigest()


def folded_key(name: str, context: str) -> str:
    """Equal for spellings that differ only in case, spacing or Unicode normal form.

    It is not always the entity's id, which `Store.entity_ids` gives.
    """
    folded = (normalize("NFC", normalize("NFD", text).casefold()) for text in (name, context))
    return digest(*(" ".join(text.split()) for text in folded))


def address_of(url: str) -> str:
    """The key of a page among an entity's findings and items."""
    return digest(canonical_url(url))


def private_prefix(entity_id: str) -> str:
    """The start of the keys of pages whose items were made for this entity alone."""
    return f"{entity_id}|"


def junk_key(key: str) -> str:
    """Junk is stored beside the page that it stands in for, and never over it."""
    owner, bar, _ = key.rpartition("|")  # see `private_prefix`
    return owner + bar + digest(key, "junk")


@dataclass(frozen=True, slots=True)
class RunRecord:
    """One run of a crawl, with its settings and its counts of calls. A killed run has no end."""

    id: str
    command: str  # equal for runs that were asked to do the same
    settings: dict[str, Any]
    started_at: float
    ended_at: float | None = None
    reason: str | None = None
    calls: int = 0  # attempts that a provider may bill
    failed_calls: int = 0  # attempts that failed
    reused: int = 0  # rounds that the store or an identical call answered


@dataclass(frozen=True, slots=True)
class EntityRecord:
    """An entity that a run has listed.

    Attributes
    ----------
    id : str
        The key by which other records refer to it, as `entity_id`.
    name, context : str
        Its name and context, as they were last spelled.
    aliases : list of str
        Its other names.
    website : str
        Its own site.
    columns : dict
        The further columns of the user's list.
    peer : bool
        Whether only `l2q learn` has listed it.
    """

    id: str  # see `Store.entity_ids`
    name: str  # as it was last spelled
    context: str = ""
    aliases: list[str] = field(default_factory=list)
    website: str = ""
    columns: dict[str, Any] = field(default_factory=dict)  # what else the user's list says of it
    peer: bool = False  # only `l2q learn` has listed it

    @property
    def folded(self) -> str:
        return folded_key(self.name, self.context)

    def as_entity(self) -> Entity:
        """Return it as an `Entity`, without its columns."""
        return Entity(self.name, self.context, tuple(self.aliases), self.website)


@dataclass(frozen=True, slots=True)
class HarvestRecord:
    """The latest ending of a harvest, which is one entity and one aspect, and the reason for it."""

    id: str  # of its entity, its aspect and all that steers its queries
    entity_id: str
    aspect: str
    run_id: str
    budget: int
    calls: int
    ending: str
    reason: str
    ended_at: float


@dataclass(frozen=True, slots=True)
class RoundRecord:
    """A call that was answered, or a link that was followed.

    A later call with the same harvest and number supersedes it. A link has the number 0, no query
    and one URL.
    """

    harvest_id: str
    entity_id: str
    aspect: str
    run_id: str
    number: int
    query: str
    words: list[str]
    page: int
    why: str
    expected: float | None
    call: str
    paid: bool  # or else an identical call's reply served
    urls: list[str]
    answered_at: float
    source: str | None = None  # of a link: the page that it is on, or empty
    # Of a call, `exact`, `site` and the `spared` URLs.
    # Of a link, `text`, `heading` and `own_site`. Only if set.
    details: dict[str, Any] | None = None

    @property
    def is_link(self) -> bool:
        return self.source is not None

    @property
    def spared(self) -> list[str]:
        """The results that were not downloaded, since their snippets lack the entity's name."""
        return list((self.details or {}).get("spared", ()))

    @property
    def taken(self) -> list[str]:
        """The URLs that were not spared."""
        spared = self.spared
        return [url for url in self.urls if url not in spared]


@dataclass(frozen=True, slots=True)
class ReplyRecord:
    """The results of one distinct search call. Rounds refer to it by `call`."""

    call: str
    results: list[dict[str, Any]]
    received_at: float


@dataclass(frozen=True, slots=True)
class PageRecord:
    """A page as the spider read it, with all of its paragraphs. Entities share it."""

    key: str
    url: str  # after redirects
    item_type: str
    item: dict[str, Any]
    fetched_at: float


@dataclass(frozen=True, slots=True)
class LossRecord:
    """The reason why a page could not be read. It never replaces a page that was read earlier."""

    key: str
    reason: str
    lasting: bool  # or else the next run tries again
    lost_at: float


@dataclass(frozen=True, slots=True)
class FindingRecord:
    """What became of a page that was listed for an entity."""

    entity_id: str
    address: str  # of its canonical URL
    url: str
    page_key: str
    run_id: str
    status: str  # judged, namesake, stranger, copy or lost
    # The URL that it is a copy of, or why it was lost. With any other status, it is why the page
    # was lost whose snippet was judged in its place.
    detail: str = ""
    # The first verdicts of a classifier that learns.
    scores: dict[str, Any] | None = field(default=None, hash=False)

    @property
    def loss(self) -> str:
        """Why the page itself could not be read, or nothing if it was."""
        return "" if self.status == "copy" else self.detail

    @property
    def is_snippet(self) -> bool:
        return self.status != "lost" and bool(self.loss)


@dataclass(frozen=True, slots=True)
class ItemRecord:
    """A relevant page of an entity and aspect, as it left the last pipeline.

    Attributes
    ----------
    entity_id : str
        The `id` of its `EntityRecord`.
    aspect : str
        The aspect that it is relevant to.
    address : str
        A digest of its canonical URL, as in its `FindingRecord`.
    item : dict
        The item's fields, such as `url`, `relevance` and `paragraphs`.
    first_run_id, run_id : str
        The first and the latest run that delivered it.
    """

    entity_id: str
    aspect: str
    address: str
    item: dict[str, Any]
    first_run_id: str
    run_id: str


@dataclass(frozen=True, slots=True)
class SourceRecord:
    """What a structured source stated about an entity when it last answered well."""

    entity_id: str
    source: str
    mentions: list[dict[str, Any]]
    received_at: float


@dataclass(frozen=True, slots=True)
class ErrorReportRecord:
    """A fact of an entity's profile that a user has called wrong, as it stood then."""

    entity_id: str
    fact_id: str
    aspect: str
    kind: str  # field, passage or event
    value: str
    sources: list[dict[str, str]]  # each with `url` and `quote`
    reported_at: float
    parts: dict[str, str] = field(default_factory=dict)  # to know a field in other words


@dataclass(frozen=True, slots=True)
class CandidatesRecord:
    """The bearers of an entity's name, as its latest harvest grouped its pages."""

    entity_id: str
    # Each has a `description`, whether it was `accepted`, and `pages`: their confidence, by URL.
    candidates: list[dict[str, Any]]


@dataclass(frozen=True, slots=True)
class ChoiceRecord:
    """A user's word on whether a page is about an entity. It overrules the namesake check."""

    entity_id: str
    address: str
    url: str
    own: bool


@dataclass(frozen=True, slots=True)
class SheetRecord:
    """A sheet that was given to be filled."""

    id: str  # of its entities, in their order, and its questions' names
    name: str  # of its latest file
    questions: list[dict[str, Any]]  # the fields of each `Question`
    rows: int
    language: str
    learned: dict[str, Any]  # the content of the artifact that it was given, if any
    created_at: float
    updated_at: float


@dataclass(frozen=True, slots=True)
class SheetFileRecord:
    """The file that a sheet was last read from, for its formatting and its other columns."""

    sheet_id: str
    name: str
    content: bytes


@dataclass(frozen=True, slots=True)
class RowRecord:
    """A sheet's row, with its entity as the sheet has it."""

    sheet_id: str
    position: int  # from 0
    entity_id: str
    name: str
    context: str
    aliases: list[str]
    website: str
    is_complete: bool = False  # no later run would carry its harvests on
    sort_key: str = ""  # of its name and context

    def as_entity(self) -> Entity:
        return Entity(self.name, self.context, tuple(self.aliases), self.website)


@dataclass(frozen=True, slots=True)
class CellRecord:
    """A row's cell for one question."""

    sheet_id: str
    position: int
    question: str
    entity_id: str
    value: str | None = None
    status: str = "incomplete"  # or given, found or not found
    confidence: float = 0.0  # 1 if it is given, and 0 if it is blank
    sources: list[dict[str, str]] = field(default_factory=list)  # each with `url` and `quote`
    alternatives: list[dict[str, Any]] = field(default_factory=list)
    sort_key: str = ""  # of its value
    review: str = ""  # accepted, corrected or cleared; see `store.sheets.review_cell`
    is_correction: bool = False  # its given value overrules what a run made of it
    model: str = ""  # the language model that gave or confirmed its value, if one did


@dataclass(frozen=True, slots=True)
class ModelReplyRecord:
    """What a language model said for one cell."""

    key: str  # of the model, the entity, the question and the text of the pages
    entity_id: str
    claims: Sequence[Sequence[str]] | None  # each a quote and a value; None if it was malformed
    received_at: float


Record = (
    RunRecord
    | EntityRecord
    | HarvestRecord
    | RoundRecord
    | ReplyRecord
    | PageRecord
    | LossRecord
    | FindingRecord
    | ItemRecord
    | SourceRecord
    | ErrorReportRecord
    | CandidatesRecord
    | ChoiceRecord
    | SheetRecord
    | SheetFileRecord
    | RowRecord
    | CellRecord
    | ModelReplyRecord
)
