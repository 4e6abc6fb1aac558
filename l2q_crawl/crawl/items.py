"""The item of a harvest. Components read it through `ItemAdapter`, so other types work too."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import chain
from typing import Any

from itemadapter import ItemAdapter
from pydantic import ValidationError

from l2q_crawl.text.documents import Document, Paragraph

_IMMUTABLE = frozenset([str, int, float, bool, type(None)])


@dataclass
class PageItem:
    """A page. The spider reads it, the middleware names its round, and a pipeline judges it."""

    url: str = ""
    entity: str = ""
    aspect: str = ""
    relevance: float = 0.0
    title: str = ""
    # All of them, with `text` and `heading`; once judged, the relevant, with `text` and `relevance`
    paragraphs: list[dict[str, Any]] = field(default_factory=list)
    query: str = ""
    round: int = 0
    content_type: str = ""
    fetched_at: str = ""
    context: str = ""
    linked_from: str = ""
    snippet: bool = False


def item_of(document: Document, content_type: str, fetched_at: float) -> PageItem:
    return PageItem(
        title=document.title,
        paragraphs=[{"text": p.text, "heading": p.heading} for p in document.paragraphs],
        content_type=content_type,
        fetched_at=datetime.fromtimestamp(fetched_at, UTC).isoformat(timespec="seconds"),
    )


def is_plain(item: Any) -> bool:
    """Whether it is the spider's usual item, in which only the paragraphs can change in place."""
    if type(item) is not PageItem or tuple(vars(item)) != PageItem.__match_args__:
        return False
    paragraphs = item.paragraphs
    if type(paragraphs) is not list or set(map(type, paragraphs)) != {dict}:
        return False
    values = [value for value in vars(item).values() if value is not paragraphs]
    values += chain.from_iterable(map(dict.values, paragraphs))
    return _IMMUTABLE.issuperset(map(type, values))


def copy_of(plain: PageItem) -> PageItem:
    return PageItem(**{**vars(plain), "paragraphs": list(map(dict, plain.paragraphs))})


def has_text(item: Any) -> bool:
    paragraphs = _fields(item).get("paragraphs")
    return isinstance(paragraphs, list | tuple) and bool(paragraphs)


def document_of(item: Any) -> Document:
    """The text of an item that has not been judged yet."""
    page = _fields(item)
    return Document(str(page.get("title") or ""), tuple(map(_paragraph, page["paragraphs"])))


def _fields(item: Any) -> Mapping[str, Any]:
    return vars(item) if type(item) is PageItem else ItemAdapter(item)


def _paragraph(given: Any) -> Paragraph:
    if isinstance(given, str):
        return Paragraph(given)
    fields = given if type(given) is dict else ItemAdapter(given)
    if not isinstance(text := fields.get("text"), str):
        raise TypeError(f"a paragraph is a string, or has one as its `text`, unlike {given!r:.80}")
    return Paragraph(text, fields.get("heading") or "")


def fill(item: Any, **values: Any) -> None:
    """Set those of the fields that the item's class has."""
    if type(item) is PageItem and values.keys() <= vars(item).keys():  # an adapter is slow to make
        vars(item).update(values)
        return
    fields = ItemAdapter(item)
    for name, value in values.items():
        try:
            fields[name] = value
        except KeyError:
            continue
        except (AttributeError, ValidationError):  # frozen, but this is the harvest's own copy
            object.__setattr__(item, name, value)
