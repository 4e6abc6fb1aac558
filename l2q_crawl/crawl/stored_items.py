"""A spider's item as JSON and back, so that pipelines get a stored page as they got the fresh one.

Nothing is imported, and nothing but items and plain values is made, on a database's word.
"""

import inspect
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from itertools import starmap
from pathlib import PurePath
from typing import Any
from uuid import UUID

from itemadapter import ItemAdapter
from pydantic import AnyUrl, BaseModel

from l2q_crawl.crawl.items import PageItem, copy_of, document_of, has_text, is_plain
from l2q_crawl.crawl.requests import takes_entity
from l2q_crawl.harvest.class_names import SPIDER, class_name, class_named, type_name
from l2q_crawl.harvest.pages import Page
from l2q_crawl.store.records import PageRecord, digest
from l2q_crawl.text.documents import Link
from l2q_crawl.text.embedded import STORED_AS
from l2q_crawl.text.structure import STRUCTURE, structure_of, with_structure

_TYPE, _OWN, _FURTHER, _REUSABLE = "$type", "$item", "$further", "$reusable"
_LINKS, _REQUESTED = "$links", "$requested"
_PLAIN = (str, int, float, bool, type(None))
_AS_TEXT = (Decimal, UUID, PurePath, AnyUrl)
_MOMENTS = (datetime, date, time)
_COLLECTIONS = (tuple, set, frozenset)


class SpiderItems:
    """The `ItemCodec` of a spider. After an edit to a user's spider, its pages are read anew."""

    def __init__(self, spider: object) -> None:
        sources = []
        for kind in type(spider).__mro__:
            if kind.__module__.partition(".")[0] not in ("l2q_crawl", "scrapy", "builtins"):
                with suppress(OSError, TypeError):  # typed at a prompt
                    sources.append(inspect.getsource(kind))
        self.key = digest(type_name(spider), sources)
        self.per_entity = takes_entity(spider)
        self._is_built_in = type_name(spider) == SPIDER

    def encode(self, page: Page) -> PageRecord:
        return PageRecord("", page.url, type_name(page.item), stored_fields(page), page.fetched_at)

    def decode(self, record: PageRecord) -> Page | None:
        page = restored(record)
        # Format 1 did not keep the items that a user's spider yielded after the page.
        whole = self._is_built_in or _FURTHER in record.item
        return page if whole or page is None else replace(page, reusable=False)

    def fields(self, item: Any) -> dict[str, Any]:
        """A pipeline that forgets to return its item passes on None."""
        if is_plain(item):  # an adapter is slow to make, and so is each check of a value's type
            return vars(copy_of(item))
        return ItemAdapter(item).asdict() if ItemAdapter.is_item(item) else {}


def stored_fields(page: Page) -> dict[str, Any]:
    """They always have `title` and `paragraphs`, for readers of the store that lack the class."""
    fields = _packed_fields(page.item)
    extras: dict[str, Any] = {_FURTHER: _packed(list(page.further))}
    if page.fragments:
        extras[STORED_AS] = page.fragments
    if page.document.links:
        extras[_LINKS] = page.document.links
    if structure := structure_of(page.document):
        extras[STRUCTURE] = structure
    if page.requested:
        extras[_REQUESTED] = page.requested
    if not page.reusable:
        extras[_REUSABLE] = False
    if (
        has_text(page.item)
        and type(fields.get("title", "")) is str
        and all(type(p) is dict and "text" in p for p in fields["paragraphs"])
    ):
        return fields | extras
    text = [{"text": p.text, "heading": p.heading} for p in page.document.paragraphs]
    return {"title": page.document.title, "paragraphs": text, _OWN: fields, **extras}


def restored(page: PageRecord) -> Page | None:
    """None if a class is gone or has changed, or a value was not kept."""
    fields = dict(page.item)
    reusable, fragments = fields.pop(_REUSABLE, True), fields.pop(STORED_AS, {})
    links, requested = fields.pop(_LINKS, ()), tuple(fields.pop(_REQUESTED, ()))
    structure = fields.pop(STRUCTURE, None)
    try:
        further = tuple(_unpacked(fields.pop(_FURTHER, [])))
        usual = page.item_type == class_name(PageItem)  # the search for a moved class is slow
        item = _item(PageItem if usual else class_named(page.item_type), fields.get(_OWN, fields))
    except (AttributeError, TypeError, KeyError, ValueError):
        return None
    document = replace(document_of(page.item), links=tuple(starmap(Link, links)))
    document = with_structure(document, structure)
    return Page(item, document, page.url, page.fetched_at, fragments, further, reusable, requested)


def _packed_fields(item: Any) -> dict[str, Any]:
    if is_plain(item) and all(p.keys() <= {"text", "heading"} for p in item.paragraphs):
        return vars(copy_of(item))
    return {name: _packed(value) for name, value in ItemAdapter(item).items()}


def _packed(value: Any) -> Any:
    kind = type(value)
    if kind in _PLAIN:
        return value
    if kind is list:
        return [_packed(each) for each in value]
    if kind is dict and _TYPE not in value and all(type(key) is str for key in value):
        return {key: _packed(each) for key, each in value.items()}
    content: Any
    if kind is dict:
        content = [[_packed(key), _packed(each)] for key, each in value.items()]
    elif kind in _COLLECTIONS:
        content = _packed(list(value))
    elif kind is bytes:
        content = value.hex()
    elif isinstance(value, Enum):
        content = _packed(value.value)
    elif ItemAdapter.is_item(value):
        content = _packed_fields(value)
    else:
        content = str(value)
    return {_TYPE: type_name(value), "value": content}


def _unpacked(value: Any) -> Any:
    if type(value) is list:
        return [_unpacked(each) for each in value]
    if type(value) is not dict:
        return value
    if _TYPE not in value:
        return {key: _unpacked(each) for key, each in value.items()}
    kind: Any = class_named(value[_TYPE])
    content = value["value"]
    if kind is dict or kind in _COLLECTIONS or issubclass(kind, (Enum, *_AS_TEXT)):
        return kind(_unpacked(content))
    if kind in _MOMENTS:
        return kind.fromisoformat(content)
    return bytes.fromhex(content) if kind is bytes else _item(kind, content)


def _item(kind: Any, packed: Mapping[str, Any]) -> Any:
    if not ItemAdapter.is_item_class(kind):
        raise TypeError(f"{kind} is no item class")
    fields = {name: _unpacked(value) for name, value in packed.items()}
    if issubclass(kind, MutableMapping):
        return kind(fields)
    if issubclass(kind, PageItem):  # format 1 had neither
        fields = {"linked_from": "", "snippet": False} | fields
        fields = {
            name: fields[name] for name in (*PageItem.__match_args__, *fields) if name in fields
        }
    if set(fields) != set(ItemAdapter.get_field_names_from_class(kind) or ()):
        raise ValueError(f"{kind} has other fields now")
    # Converters and validators have had their turn, and a second could change the values.
    if issubclass(kind, BaseModel):
        return kind.model_construct(**fields)
    item = object.__new__(kind)
    for name, value in fields.items():
        object.__setattr__(item, name, value)
    return item
