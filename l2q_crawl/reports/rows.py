"""The rows of an export, and a table on disk that learns its columns from them."""

import json
from collections.abc import Iterable, Iterator, Mapping
from tempfile import TemporaryFile
from typing import Any, Self

from l2q_crawl.inputs.columns import columns_beside
from l2q_crawl.profiles.stored_items import passages_of, relevance_of
from l2q_crawl.reports.results import EntityResult, Status
from l2q_crawl.store.records import EntityRecord

Row = dict[str, Any]

PAGE_FIELDS = (
    *("entity", "context", "aspect", "url", "title", "relevance"),
    *("paragraphs", "query", "round", "content_type", "fetched_at", "linked_from", "snippet"),
)
ENTITY_FIELDS = ("entity", "context", "status", "relevant pages", "paid calls", "losses")
ASPECT_ENDINGS = (": pages", ": best passage", ": best page")


def page_rows(entity: EntityRecord, items: Iterable[tuple[str, Row]]) -> Iterator[Row]:
    """For each aspect and item, its fields, then the entity's columns."""
    for aspect, item in items:
        # An item holds the columns as they were in its run, and the entity's are newer. Where
        # one was renamed there, a pipeline's field has its name.
        displaced = (n for n in entity.columns if f"entity_{n}" in item.keys() - entity.columns)
        columns = columns_beside({*PAGE_FIELDS, *displaced}, entity.columns)
        # Where a pipeline had removed a field, the column took its name. It must not stand twice.
        moved = {
            name
            for (name, value), key in zip(entity.columns.items(), columns, strict=True)
            if key not in item and item.get(name) == value
        }
        fields = {name: value for name, value in item.items() if name not in moved}
        yield (
            {"entity": entity.name, "context": entity.context, "aspect": aspect} | fields | columns
        )


def entity_row(result: EntityResult, fields: Row) -> Row:
    """`fields` has the cells of its profile."""
    entity = result.entity
    losses = ", ".join(f"{cause} {pages}" for cause, pages in result.losses.most_common())
    own = entity.name, entity.context, result.status.value, result.pages, result.paid_calls, losses
    row: Row = dict(zip(ENTITY_FIELDS, own, strict=True))
    found = dict(fields)
    for name, aspect in result.aspects.items():
        best = min(aspect.items, key=_is_snippet, default={})  # the first, since they are sorted
        # Empty, and not 0, where nobody has looked yet or could.
        pages = len(aspect.items) or (0 if aspect.status is Status.NOTHING_FOUND else None)
        passage = max(passages_of(best), key=relevance_of, default={})
        text = passage.get("text")
        cells = (pages, text and f"{'[snippet] ' * _is_snippet(best)}{text}", best.get("url"))
        found |= {name + end: cell for end, cell in zip(ASPECT_ENDINGS, cells, strict=True)}
    return row | columns_beside({*row, *found}, entity.columns) | found


def _is_snippet(item: Row) -> bool:
    return item.get("snippet") is True  # a user's column may have that name


def flat(name: str, value: Any) -> Any:
    """The value as one cell: paragraphs as their text, and other structures as JSON."""
    if name == "paragraphs" and isinstance(value, list):
        return "\n\n".join(passage["text"] for passage in passages_of({name: value}))
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


class Table:
    """Rows in a temporary file, for formats that name all columns before the first row."""

    def __init__(self, first_fields: Iterable[str]) -> None:
        self.fields = dict.fromkeys(first_fields)  # an ordered set
        self.rows = 0
        self._file = TemporaryFile()  # noqa: SIM115

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def extend(self, rows: Iterable[Mapping[str, Any]]) -> None:
        for row in rows:
            self.fields.update(dict.fromkeys(row))
            self._file.write(json_line(row))
            self.rows += 1

    def __iter__(self) -> Iterator[Row]:
        self._file.seek(0)
        return map(json.loads, self._file)


def json_line(row: Mapping[str, Any]) -> bytes:
    """A lone surrogate, which no format takes, becomes a question mark."""
    return json.dumps(row, ensure_ascii=False).encode(errors="replace") + b"\n"
