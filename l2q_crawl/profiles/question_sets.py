"""What a profile asks: the ready set of each kind of entity, or the user's own questions.

A file in `kinds/` has `signs`, the words by which pages on such an entity are known; `fields`, in
the order in which they are shown; and a list of `ask`. Each of these has the keys of a sheet's
question, and the attributes of `Ask`. A field that nothing asks for comes from markup alone.
"""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from l2q_crawl.answers.question_files import question_of
from l2q_crawl.answers.questions import Question
from l2q_crawl.answers.values.phrases import WHOLE_FIELD
from l2q_crawl.errors import ConfigError
from l2q_crawl.text.words import words

KINDS = ("person", "organisation", "place", "product")
NO_KIND = "none"


@dataclass(frozen=True)
class Part:
    """A further question about the sentence or entry that states a value."""

    name: str
    question: Question
    joined: tuple[str, ...] = ()  # if any, it follows the value after one of these words
    periods: bool = True  # whether a date may be one; a citation's is a range of pages


@dataclass(frozen=True)
class Ask:
    """A question, each of whose answers is a fact of a field."""

    field: str
    question: Question
    part: str = ""  # the name of the answer among the fact's parts
    parts: tuple[Part, ...] = ()
    current: Question | None = None  # the same, asked of the present
    tags: tuple[str, ...] = ()  # if any, the only forms of a value that count; see `Value.tag`
    labels: tuple[str, ...] = ()  # if any, its label is one of these, and no longer one
    having: tuple[str, ...] = ()  # if any, its entry has one of these words
    unless: tuple[str, ...] = ()  # words that rule an entry out
    follows: tuple[str, ...] = ()  # if any, it stands within a few words after one of these
    needs: tuple[str, ...] = ()  # if any, one of these parts must be found
    ties: tuple[str, ...] = ()  # if any, one of them must hold; see `Ties.holds`


@dataclass(frozen=True)
class Field:
    snapshot: bool = False
    aspects: Sequence[str] = ()  # other names that an aspect or a page's section on it may have


@dataclass(frozen=True, eq=False)
class QuestionSet:
    """Where two asks that have parts could take the same words of a page, the earlier does."""

    kind: str = ""
    fields: Mapping[str, Field] = field(default_factory=dict)
    asks: tuple[Ask, ...] = ()
    signs: frozenset[str] = frozenset()


@cache
def ready_set(kind: str) -> QuestionSet:
    if kind in ("", NO_KIND):
        return QuestionSet()
    if kind not in KINDS:
        raise ConfigError(f"unknown kind {kind!r}: choose {', '.join(KINDS)} or {NO_KIND}")
    data = tomllib.loads((files(__package__) / "kinds" / f"{kind}.toml").read_text("utf-8"))
    fields = {name: Field(**entry) for name, entry in data["fields"].items()}
    asks = tuple(_ask(number, entry) for number, entry in enumerate(data["ask"]))
    return QuestionSet(kind, fields, asks, frozenset(data["signs"].split()))


@cache
def own_set(questions: tuple[Question, ...]) -> QuestionSet:
    fields = {question.name: Field(snapshot=True) for question in questions}
    return QuestionSet("", fields, tuple(Ask(question.name, question) for question in questions))


def field_named(aspect: str) -> str | None:
    """The field that an aspect's name calls for, such as `award` for "Awards"."""
    names = {
        alias: name
        for kind in KINDS
        for name, entry in ready_set(kind).fields.items()
        for alias in (name, *entry.aspects)
    }
    said = (form for word in words(aspect) for form in (word, word.removesuffix("s")))
    return next((names[word] for word in said if word in names), None)


def _ask(number: int, entry: dict[str, Any]) -> Ask:
    name, part, current = entry.pop("field"), entry.pop("part", ""), entry.pop("current", "")
    lists = {
        key: tuple(entry.pop(key, ()))
        for key in ("tags", "labels", "having", "unless", "follows", "needs", "ties")
    }
    parts = tuple(_part(key, each) for key, each in entry.pop("parts", {}).items())
    if lists["labels"]:
        entry = {"words": list(lists["labels"]), "type": "text", **entry}
        lists["tags"] = (WHOLE_FIELD,) if entry["type"] == "text" else lists["tags"]
    question = _unworded(f"{number} {name}", entry)
    now = _unworded(f"{number} now", {**entry, "question": current}) if current else None
    return Ask(name, question, part, parts, now, **lists)


def _part(name: str, entry: dict[str, Any]) -> Part:
    joined, periods = tuple(entry.pop("joined", ())), entry.pop("periods", True)
    return Part(name, _unworded(name, {**entry, "several": True}), joined, periods)


def _unworded(name: str, entry: Mapping[str, Any]) -> Question:
    """In brackets, a name adds no words to its question."""
    return question_of(f"(ask for {name})", {"several": False, **entry})
