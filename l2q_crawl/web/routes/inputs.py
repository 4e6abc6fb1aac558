"""What visitors type, and its limits."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from fastapi import Path, Query
from pydantic import AfterValidator, Field

from l2q_crawl.inputs.entity_lists import tidy
from l2q_crawl.text.words import words

LONGEST = 500  # characters
LAST_PAGE = 100  # of search results


def _typed(text: str) -> str:
    text = tidy(text)
    if any(unicodedata.category(letter) == "Cc" for letter in text):
        raise ValueError("it holds a control character")
    return text


def _with_a_word(text: str) -> str:
    if not words(text):
        raise ValueError("type at least one word")
    return text


Typed = Annotated[str, Field(max_length=LONGEST), AfterValidator(_typed)]
Words = Annotated[Typed, AfterValidator(_with_a_word)]
Id = Annotated[str, Path(pattern="^[0-9a-zA-Z]{1,64}$")]
PageNumber = Annotated[int, Query(ge=1)]
ResultPage = Annotated[int, Query(ge=1, le=LAST_PAGE)]


def complaint_of(errors: Sequence[Mapping[str, Any]]) -> str:
    """Of pydantic's errors, the first in one line."""
    first = errors[0]
    if first["type"] == "json_invalid":
        return f"the body is not valid JSON, at character {first['loc'][-1]}"
    names = [part for part in first["loc"] if isinstance(part, str)]
    message = first["msg"].removeprefix("Value error, ")
    return f"{names[-1] if names else 'the request'}: {message[:1].lower()}{message[1:]}"
