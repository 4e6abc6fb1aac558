"""The TOML file that words a sheet's questions."""

import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from l2q_crawl.answers.questions import Question
from l2q_crawl.errors import ConfigError, InputError
from l2q_crawl.inputs.entity_lists import tidy
from l2q_crawl.inputs.tables import heading_key, read_text

_KEYS = ("question", "type", "unit", "choices", "several", "words")
_SPELLINGS = {
    "email": ("e mail", "mail", "email address", "e mail address"),
    "organisation": ("organization", "org", "company"),
    "phone": ("telephone", "tel", "phone number"),
    "url": ("link", "website", "web address"),
    "postcode": ("post code", "postal code", "zip", "zip code", "zipcode"),
    "number": ("integer", "int", "float", "decimal", "numeric"),
    "money": ("currency", "price"),
    "place": ("location",),
    "yes/no": ("yes no", "yesno", "yes or no", "yes / no", "bool", "boolean"),
    "choice": ("choices", "enum", "one of"),
    "text": ("string", "str", "short text"),
}
_TYPES = {spelling: kind for kind, spellings in _SPELLINGS.items() for spelling in spellings}
_EXAMPLE = '"founded" = "In which year was this company founded?"'


def read_questions(path: Path) -> tuple[Question, ...]:
    """The file's questions, in its order. Raises `InputError`."""
    try:
        entries = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path} is not TOML: {error}. Put headings and questions in straight quotation "
            f"marks, as in {_EXAMPLE}"
        ) from None
    questions: dict[str, Question] = {}
    for name, entry in entries.items():
        try:
            question = question_of(tidy(name), entry)
        except ConfigError as error:
            raise InputError(f"{path}: {error}") from None
        if questions.setdefault(heading_key(question.name), question) is not question:
            raise InputError(f"{path}: {name!r} is asked twice; remove one")
    if not questions:
        raise InputError(f"{path} holds no questions; write them as in {_EXAMPLE}")
    return tuple(questions.values())


def question_of(name: str, entry: object) -> Question:
    """From one entry of such a file. Raises `ConfigError`."""
    if not heading_key(name):
        raise ConfigError(f"a question has no heading; write it as in {_EXAMPLE}")
    if isinstance(entry, str):
        entry = {"question": entry}
    if not isinstance(entry, dict):
        raise ConfigError(f"{name!r} must be a question in quotation marks, or a table")
    for key in entry:
        if key.lower() not in _KEYS:
            raise ConfigError(f"{name!r} has the unknown key {key!r}; {_hint(name, key)}")
    entry = {key.lower(): value for key, value in entry.items()}
    if not isinstance(several := entry.get("several"), bool | None):
        raise ConfigError(f"`several` of {name!r} must be true or false, without quotation marks")
    text, kind, unit = (_text(name, entry, key) for key in ("question", "type", "unit"))
    kind = kind.lower().replace("-", " ").replace("_", " ")
    kind = _TYPES.get(kind, kind)
    choices, words = _texts(name, entry, "choices"), _texts(name, entry, "words")
    question = Question(name, text, kind, unit, choices, several, words)
    if unit and (choices or kind not in ("", "number")):
        raise ConfigError(f"{name!r} has a `unit`, which only a number has; remove one of the two")
    if choices and kind not in ("", "choice", "text"):
        raise ConfigError(f"{name!r} has `choices`, so its type is 'choice' and not {kind!r}")
    return question


def _hint(name: str, key: str) -> str:
    if close := get_close_matches(key.lower(), _KEYS, 1):
        return f"did you mean {close[0]!r}?"
    return (
        f"use {', '.join(_KEYS)}. If it is a column, put it above the first [table]; "
        f'if the heading is "{name}.{key}", put that in quotation marks'
    )


def _text(name: str, entry: dict[str, Any], key: str) -> str:
    if not isinstance(value := entry.get(key, ""), str):
        raise ConfigError(f"`{key}` of {name!r} must be text in quotation marks")
    return tidy(value)


def _texts(name: str, entry: dict[str, Any], key: str) -> tuple[str, ...]:
    values = entry.get(key, [])
    if not isinstance(values, list) or any(type(v) not in (str, int, float) for v in values):
        raise ConfigError(f'`{key}` of {name!r} must be a list, such as ["one", "other"]')
    return tuple(dict.fromkeys(filter(None, (tidy(str(value)) for value in values))))
