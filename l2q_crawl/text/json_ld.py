"""A page's schema.org records in JSON-LD: their values, and the text that they carry."""

from collections.abc import Iterable, Iterator
from html import unescape
from typing import Any

from l2q_crawl.text.documents import Cell
from l2q_crawl.text.loose_json import loose_json

Record = dict[str, Any]

_DEEPEST = 6
_BODIES = ("articleBody", "reviewBody", "text")
# Their descriptions are of the site or of a picture, or sum up what the page says anyway.
_SUMMARISED = ("Article", "Blog", "List", "Object", "Organization", "Page", "Posting", "WebSite")


def records_of(scripts: Iterable[str]) -> list[Record]:
    """The outermost records of the scripts."""
    found: list[Any] = []
    # Some templates escape a script as they would text.
    texts = (script if '"' in script else unescape(script) for script in scripts)
    for value in (value for text in texts for value in loose_json(text)):
        for record in _listed(value):
            if isinstance(record, dict):
                found += [record, *_listed(record.pop("@graph", []))]
    return [record for record in found if isinstance(record, dict)]


def type_of(record: Record) -> str:
    kind = next(iter(_listed(record.get("@type"))), "")
    return kind.rpartition("/")[2] if isinstance(kind, str) else ""


def values_of(record: Record) -> Iterator[Cell]:
    """Each value, with the record's name as its row and a path such as `Product.offers.price`."""
    name = record.get("name") or record.get("headline")
    row = unescape(name) if isinstance(name, str) else ""
    for path, value, _ in _leaves(record, (type_of(record),), record):
        if path[-1] not in _BODIES:
            yield Cell(unescape(str(value)), row, ".".join(filter(None, path)))


def texts_of(record: Record, summaries: bool) -> Iterator[str]:
    """The record's running text, which may hold markup. `summaries` adds every description."""
    for path, value, owner in _leaves(record, (), record):
        kind = type_of(owner)
        if not isinstance(value, str) or kind == "Comment":
            continue
        is_subject = owner is record or path[0] == "mainEntity"
        is_summary = kind != "JobPosting" and kind.endswith(_SUMMARISED)
        if (
            path[-1] in _BODIES
            or (path[-1] == "name" and kind == "Question")
            or (path[-1] == "description" and is_subject and (summaries or not is_summary))
        ):
            yield value


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _leaves(
    value: Any, path: tuple[str, ...], owner: Record
) -> Iterator[tuple[tuple[str, ...], Any, Record]]:
    for each in _listed(value):
        if isinstance(each, dict) and len(path) < _DEEPEST:
            for key, inner in each.items():
                if key == "@value":
                    yield from (
                        _leaves(inner, path, owner)
                        if isinstance(inner, str | int | float) and path
                        else ()
                    )
                elif not key.startswith("@"):
                    yield from _leaves(inner, (*path, key), each)
        elif isinstance(each, str | int | float) and each != "":
            yield path, each, owner
