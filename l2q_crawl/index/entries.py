"""What the index holds of one document."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby

from l2q_crawl.text.documents import Document, Paragraph


@dataclass(frozen=True, slots=True)
class Entry:
    """A document of some type, such as `pdf` or `email`, with its text by field."""

    url: str
    type: str
    fields: Mapping[str, str]
    entity: str = ""
    aspects: frozenset[str] = frozenset()
    # The text in reading order, if the fields were taken from it by `of_document`.
    source: Document | None = field(default=None, compare=False, repr=False)

    @classmethod
    def of_document(
        cls,
        url: str,
        type: str,
        document: Document,
        details: Mapping[str, str] | None = None,
        entity: str = "",
        aspects: Iterable[str] = (),
    ) -> Entry:
        """`details` are further fields. A subject among them stands for the title."""
        details = details or {}
        fields = {
            "title": "" if "subject" in details else document.title,
            "headings": "\n".join(
                h for h, _ in groupby(p.heading for p in document.paragraphs) if h
            ),
            "body": "\n".join(paragraph.in_lines for paragraph in document.paragraphs),
            **details,
        }
        filled = {name: text for name, text in fields.items() if text}
        return cls(url, type, filled, entity, frozenset(aspects), document)

    @property
    def title(self) -> str:
        return self.fields.get("title") or self.fields.get("subject", "")

    @property
    def document(self) -> Document:
        if self.source is not None:
            return self.source
        lines = self.fields.get("body", "").splitlines()
        return Document(self.title, tuple(Paragraph(line) for line in lines if line))

    def to_json(self) -> str:
        fields, paragraphs = dict(self.fields), None
        if self.source is not None:
            paragraphs = [(p.text, p.heading, *p.breaks) for p in self.source.paragraphs]
            for name in ("title", "headings", "body"):
                fields.pop(name, None)
        title = self.source.title if self.source else ""
        parts = [self.url, self.type, self.entity, sorted(self.aspects), fields, title, paragraphs]
        return json.dumps(parts, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Entry:
        url, type, entity, aspects, fields, title, paragraphs = json.loads(text)
        if paragraphs is None:
            return cls(url, type, fields, entity, frozenset(aspects))
        document = Document(
            title, tuple(Paragraph(p[0], p[1], breaks=tuple(p[2:])) for p in paragraphs)
        )
        return cls.of_document(url, type, document, fields, entity, aspects)
