"""The prose in the data that a framework sends for its scripts to show. No script is run."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any
from urllib.parse import unquote

_ASSIGNMENT = re.compile(
    r"(?:[\s{;]++|//[^\n]*+|/\*.{0,200}?\*/){0,8}+(?:(?:window|self|globalThis)[.\[]|__|"
    r"(?:var|let|const) +(?:__|(?i:app|article|initial|page|post|preloaded)?_?"
    r"(?i:content|data|props|state)\b))"
)
_CHUNK = re.compile(r"\s*self\.__next_f\.push\(")
_NEXT_VALUE = re.compile(r"""[{\["]|(?<=[:=(,\[ ])['`]""")
_NEXT_STRING = re.compile(r"""["]|(?<=[:=(,\[ ])['`]""")
_STRING = re.compile(r"""(["'`])((?:(?!\1)[^\\]|\\.)*+)\1""", re.DOTALL)
_NOT_JSON = re.compile(r"""\\(?:x([0-9a-fA-F]{2})|(["\\/bfnrtu])|(.))|["]""", re.DOTALL)
_ANGULAR_ESCAPES = {"&q;": '"', "&s;": "'", "&l;": "<", "&g;": ">", "&a;": "&"}
_MARKDOWN = re.compile(
    r"^#{1,6} |!\[[^\[\]]*+\]\([^()\s]++\)|\[([^\[\]]++)\]\([^()\s]++\)|\*\*([^*\n]++)\*\*",
    re.MULTILINE,
)
_INLINE_TAGS = ("a", "abbr", "b", "code", "em", "i", "mark", "span", "strong", "time", "u")
_TEXT_ROW = re.compile(r"\b[0-9a-f]+:T([0-9a-f]{1,6}),")
_REFERENCE = re.compile(r"\$[A-Za-z@]?[0-9a-f]+")  # to another row of the stream
_NESTED_DATA = re.compile(r'\s*[{\[]+"')
_CODE = re.compile(r"[{}]|=>|\bfunction ?\(|%[sd]\b")
_SENTENCE_END = re.compile(r"(?:[^\W\d]|\d{4}|\))[.!?][\"'”’)]?(?:\s|<|$)|[。！？।؟]")
_INTERFACE_KEY = re.compile(
    r"i18n|intl|locale|translation|messages|dictionar|cookie|consent|gdpr|error|notfound|footer|"
    r"menu|^nav|newsletter|related|recommend|comments|config|settings",
    re.IGNORECASE,
)
_FEWEST_WORDS = 6
_FEWEST_UNSPACED_CHARACTERS = 15
_MOST_FAILURES = 20
_DEEPEST = 60
_DEEPEST_RUN = 2
_DECODER = json.JSONDecoder(strict=False)


def prose_in(scripts: Iterable[tuple[str, str]]) -> Iterator[str]:
    """The strings that read as sentences, from scripts given by type and text. They may be HTML."""
    chunks: list[str] = []
    for kind, script in scripts:
        if _CHUNK.match(script):  # Next.js cuts one stream into scripts, even inside a word
            for value in _values(script):
                chunks += [c for c in value if isinstance(c, str)] if type(value) is list else []
        elif kind.endswith("/json") or _ASSIGNMENT.match(script):
            yield from _prose(list(_values(_without_angular_escapes(script))), 0)
    yield from _prose(list(_rows("".join(chunks))), 0)


def _without_angular_escapes(script: str) -> str:
    if script.startswith("{&q;"):
        for escape, character in _ANGULAR_ESCAPES.items():
            script = script.replace(escape, character)
    return script


def _rows(stream: str) -> Iterator[Any]:
    """The values of a React Server Components stream. A long text follows its size in bytes."""
    position = 0
    while found := _TEXT_ROW.search(stream, position):
        yield from _values(stream[position : found.start()])
        size = int(found[1], 16)
        text = stream[found.end() : found.end() + size].encode(errors="replace")[:size]
        yield (decoded := text.decode(errors="ignore"))
        position = found.end() + len(decoded)
    yield from _values(stream[position:])


def _values(script: str) -> Iterator[Any]:
    """The JSON values in a script. Of an object that is not JSON, the values inside it."""
    position = failures = 0
    while failures < _MOST_FAILURES and (found := _NEXT_VALUE.search(script, position)):
        try:
            value, position = _value_at(script, found.start())
            yield value
        except (ValueError, RecursionError):
            position, failures = found.end(), failures + 1
    # A failure may cost a pass over the script, so after a few only strings are looked for.
    while (start := _NEXT_STRING.search(script, position)) and (
        found := _STRING.match(script, start.start())
    ):
        position = found.end()
        with suppress(ValueError):
            yield _unescaped(found[2])


def _value_at(script: str, start: int) -> tuple[Any, int]:
    """A JSON value or a JavaScript string, and where it ends. Raises `ValueError`."""
    if script[start] in "'`" and (found := _STRING.match(script, start)):
        return _unescaped(found[2]), found.end()
    return _DECODER.raw_decode(script, start)


def _unescaped(string: str) -> Any:
    """The value of what stands between the quotes of a JavaScript string."""

    def as_json(found: re.Match[str]) -> str:
        code, same, needless = found.groups()
        return rf"\u00{code}" if code else found[0] if same else needless or r"\""

    return _DECODER.decode(f'"{_NOT_JSON.sub(as_json, string)}"')


def _prose(value: Any, depth: int) -> Iterator[str]:
    if depth > _DEEPEST:
        return
    if isinstance(value, str):
        value = unquote(value) if value.startswith(("%7B%22", "%5B%22", "%5B%7B")) else value
        if _NESTED_DATA.match(value):
            yield from _prose(list(_values(value)), depth + 1)
        elif _is_prose(value):
            yield _MARKDOWN.sub(r"\1\2", value)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if not _INTERFACE_KEY.search(key):
                joined = _joined(inner) if key in ("children", "content") else None
                yield from _prose(joined or inner, depth + 1)
    elif isinstance(value, list):
        for inner in value:
            yield from _prose(inner, depth + 1)


def _joined(runs: Any) -> str | None:
    """Rich text keeps a paragraph as a list of runs, one for each change of style."""
    if not isinstance(runs, list):
        return None
    pieces = [text for run in runs if (text := _text_of(run)) is not None]
    if len(pieces) < len(runs) or all(_SENTENCE_END.search(text[-6:]) for text in pieces):
        return None
    # Blocks are listed in the same way, but a capital then follows without a space.
    seams = ((left[-1], right[0]) for left, right in pairwise(filter(None, pieces)))
    are_blocks = any(last not in " \xa0([\"“'‘-/" and first.isupper() for last, first in seams)
    return None if are_blocks else "".join(pieces)


def _text_of(run: Any, depth: int = 0) -> str | None:
    """The text of a run, which may be a link or a React element around others, or else None."""
    match run:
        case str():
            return None if _REFERENCE.fullmatch(run) else run
        case {"text": str(text)} | {"value": str(text)}:
            return text
        case ["$", str(tag), _, dict(props)] if tag in _INLINE_TAGS or "href" in props:
            inner = _inner(props)
        case dict():
            inner = _inner(run)
        case _:
            return None
    if not inner or depth >= _DEEPEST_RUN:
        return None
    runs = inner if isinstance(inner, list) and inner[0] != "$" else [inner]
    pieces = [piece for each in runs if (piece := _text_of(each, depth + 1)) is not None]
    return "".join(pieces) if len(pieces) == len(runs) else None


def _inner(run: dict[str, Any]) -> Any:
    return run.get("children") or run.get("content")


def _is_prose(text: str) -> bool:
    is_long = text.count(" ") >= _FEWEST_WORDS - 1 or (
        "。" in text and len(text) >= _FEWEST_UNSPACED_CHARACTERS
    )
    return is_long and bool(
        "</p>" in text or (_SENTENCE_END.search(text) and not _CODE.search(text))
    )
