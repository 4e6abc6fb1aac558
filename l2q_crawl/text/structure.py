"""A document's cells, main content and metadata as plain JSON values, and back."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import starmap
from typing import Any

from l2q_crawl.text.documents import Cell, Document, Paragraph

STRUCTURE = "$structure"  # in a stored page's item


def structure_of(document: Document) -> dict[str, Any]:
    """What the document has besides its text and links. It is empty for plain paragraphs."""
    numbered = list(enumerate(document.paragraphs))
    parts = {
        "cells": [(number, p.cells) for number, p in numbered if p.cells],
        "beside_main": [number for number, p in numbered if not p.main],
        "breaks": [(number, p.breaks) for number, p in numbered if p.breaks],
        "metadata": document.metadata,
    }
    return {name: part for name, part in parts.items() if part}


def with_structure(document: Document, structure: Mapping[str, Any] | None) -> Document:
    """The document with what `structure_of` gave for it."""
    if not structure:
        return document
    cells, beside = dict(structure.get("cells", ())), set(structure.get("beside_main", ()))
    breaks = dict(structure.get("breaks", ()))
    paragraphs = tuple(
        Paragraph(
            p.text,
            p.heading,
            tuple(starmap(Cell, cells.get(n, ()))),
            n not in beside,
            tuple(breaks.get(n, ())),
        )
        for n, p in enumerate(document.paragraphs)
    )
    metadata = tuple(starmap(Cell, structure.get("metadata", ())))
    return replace(document, paragraphs=paragraphs, metadata=metadata)


def with_structure_of(read: Document, document: Document) -> Document:
    """A spider's text of a page, with the structure of those paragraphs that it left as read."""
    paragraphs = read.paragraphs
    if paragraphs != document.paragraphs:
        known = {paragraph: paragraph for paragraph in paragraphs}
        paragraphs = tuple(known.get(paragraph, paragraph) for paragraph in document.paragraphs)
    return replace(document, paragraphs=paragraphs, metadata=read.metadata)
