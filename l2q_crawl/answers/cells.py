"""A sheet's cell, as `l2q fill` gives it back."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any

from l2q_crawl.answers.questions import LEAST_ALTERNATIVE, LEAST_CONFIDENCE, Answer, Source

SEPARATOR = "; "  # between the values of a cell that has several


class Status(StrEnum):
    GIVEN = "given"
    FOUND = "found"
    NOT_FOUND = "not found"
    INCOMPLETE = "incomplete"  # nothing was found, but a later run can carry on


@dataclass(frozen=True, slots=True)
class FilledCell:
    value: str | None
    status: Status
    confidence: float | None = None
    sources: Sequence[Source] = ()
    alternatives: Sequence[Answer] = ()  # of a blank cell, the guesses that were too unsure
    model: str = ""  # the language model that gave or confirmed a value, if one did

    def as_json(self) -> dict[str, Any]:
        """`model` is left out where it is empty."""
        plain = asdict(
            self, dict_factory=lambda pairs: dict(p for p in pairs if p != ("model", ""))
        )
        return plain | {"status": self.status.value}


def row_as_json(name: str, context: str, cells: Mapping[str, FilledCell]) -> dict[str, Any]:
    """A row as a line of `l2q fill`'s JSON, or as an item of the `fill` spider."""
    return {"entity": name, "context": context, "cells": {q: c.as_json() for q, c in cells.items()}}


def cell_of(answers: Sequence[Answer], *, is_complete: bool = True) -> FilledCell:
    """The cell for one question's answers. With several values, it has the lowest confidence."""
    if sure := [answer for answer in answers if answer.confidence >= LEAST_CONFIDENCE]:
        return FilledCell(
            SEPARATOR.join(answer.value for answer in sure),
            Status.FOUND,
            min(answer.confidence for answer in sure),
            [source for answer in sure for source in answer.sources],
            sure[0].alternatives,
            max(answer.model for answer in sure),
        )
    guesses = [
        replace(a, alternatives=()) for a in answers[:1] if a.confidence >= LEAST_ALTERNATIVE
    ]
    return FilledCell(
        None, Status.NOT_FOUND if is_complete else Status.INCOMPLETE, None, (), guesses
    )
