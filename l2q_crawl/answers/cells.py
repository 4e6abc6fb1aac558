"""A sheet's cell, as `l2q fill` gives it back."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any

from l2q_crawl.answers.questions import LEAST_CONFIDENCE, Answer, Source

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


def cell_of(answers: Sequence[Answer], *, is_complete: bool = True) -> FilledCell:
    """From what the extractor gives for one question. Several values are as sure as the least."""
    if sure := [answer for answer in answers if answer.confidence >= LEAST_CONFIDENCE]:
        return FilledCell(
            SEPARATOR.join(answer.value for answer in sure),
            Status.FOUND,
            min(answer.confidence for answer in sure),
            [source for answer in sure for source in answer.sources],
            sure[0].alternatives,
            max(answer.model for answer in sure),
        )
    guesses = [replace(a, alternatives=()) for a in answers[:1] if a.confidence >= 0.25]
    return FilledCell(
        None, Status.NOT_FOUND if is_complete else Status.INCOMPLETE, None, (), guesses
    )
