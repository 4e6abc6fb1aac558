"""The file that lists entities: plain text, a table or JSON Lines."""

import json
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from l2q_crawl.errors import InputError
from l2q_crawl.inputs import tables
from l2q_crawl.inputs.name_columns import (
    HEADINGS,
    WHOLE,
    joined_name,
    kind_column,
    kind_notice,
    name_columns,
    stated_name_columns,
)
from l2q_crawl.inputs.plain_lists import names_in
from l2q_crawl.inputs.tables import Row, Table, heading_key, is_filled
from l2q_crawl.text.entities import Entity

logger = logging.getLogger(__name__)

_TABLES = frozenset({".csv", ".tsv", ".tab", *tables.WORKBOOKS})
_JSON = frozenset({".jsonl", ".ndjson", ".jl", ".json"})
ROLES = {"context": "context", "aliases": "aliases", "alias": "aliases", "website": "website"}
_DELIMITER = "[,;\t|]"
_BLANK_CELL = re.compile(f"{_DELIMITER} *(?:{_DELIMITER}|$)")
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\ufeff\u200b\u200e\u200f\u2060\xad\x00-\x08\x0e-\x1b]")
FORMULA_ERROR = re.compile(r"#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL)!)")

_Records = Iterator[tuple[str, dict[str, Any]]]  # each with its place, such as "row 3"


def read_entities(path: Path) -> list[Entity]:
    """A file's entities, each once, in order and with the same columns. Raises `InputError`."""
    found: dict[str, Entity] = {}
    for place, record in read_records(path):
        try:
            entity = entity_of(record)
            key = entity.key.casefold()
            found[key] = merged(found[key], entity, f"{path}, {place}") if key in found else entity
        except ValueError as error:
            raise InputError(f"{path}, {place}: {error}") from None
    if not found:
        raise InputError(f"{path} holds no names")
    # A CSV feed takes its header from the first item.
    blank = dict.fromkeys(name for entity in found.values() for name in entity.columns)
    return [
        e if len(e.columns) == len(blank) else replace(e, columns={**blank, **e.columns})
        for e in found.values()
    ]


def read_records(path: Path) -> _Records:
    """Each entry of a list, with its cells by heading."""
    suffix = path.suffix.lower()
    read = _json_records if suffix in _JSON else _table_records if suffix in _TABLES else _lines
    return tables.within_limit(read(path), path)


def is_table(path: Path) -> bool:
    """Whether a list has its cells in rows under a header, and not in JSON or as bare names."""
    if (suffix := path.suffix.lower()) in _TABLES | _JSON:
        return suffix in _TABLES
    head = _head(lines := tables.read_text(path).split("\n"))
    rows = (re.split(_DELIMITER, line) for line in head if not line.startswith('{"'))
    return any(len(row) > 1 and stated_name_columns(row) for row in rows) or _has_kind_header(lines)


def _has_kind_header(lines: list[str]) -> bool:
    """Whether a text starts like "Company,phone", and not with a name like "Brand, Russell"."""
    first = next(iter(_head(lines)), "")
    if len(cells := re.split(_DELIMITER, first)) < 2 or not kind_column(cells):
        return False
    may_be_name = all(cell[:1] == " " and cell[1:2].isupper() for cell in cells[1:])
    return not may_be_name or any(map(_BLANK_CELL.search, lines))


def _head(lines: list[str]) -> list[str]:
    return list(islice(filter(None, map(str.strip, lines)), tables.TITLE_ROWS + 1))


def _lines(path: Path) -> _Records:
    lines = [line.strip() for line in tables.read_text(path).split("\n")]
    head = _head(lines)
    if head and head[0].startswith('{"'):
        yield from _json_records(path)
    elif _has_kind_header(lines) or any(stated_name_columns(re.split(_DELIMITER, x)) for x in head):
        records = list(_table_records(path))  # spreadsheets save tab-separated tables as .txt
        if all(len(record) == 1 for _, record in records):
            cells = [(place, cell) for place, record in records for cell in record.values()]
            records = [(at, {"entity": name}) for at, name in names_in(cells, path, headed=True)]
        yield from records
    else:
        filled = [(f"line {n}", line) for n, line in enumerate(lines, 1) if _is_entry(line)]
        for place, name in names_in([(at, _INVISIBLE.sub("", line)) for at, line in filled], path):
            if "\t" in name:
                raise InputError(
                    f"{path}, {place}: {name!r} has a tab; if this is a table, "
                    "give it a header with a column 'entity'"
                )
            yield place, {"entity": name}


def _is_entry(line: str) -> bool:
    return bool(tidy(line)) and not re.match(r"#(\s|$)", line)


def _table_records(path: Path) -> _Records:
    rows = read_list_table(path).rows
    start, header = find_header(rows, path)
    if kind := kind_column(header):
        logger.warning("%s", kind_notice(path, kind))
    for number, row in enumerate(rows[start + 1 :], start + 2):
        cells = [cell.strip() if _INVISIBLE.sub("", cell) else "" for cell in row]
        if not any(cells) or row == rows[start]:  # joined files repeat their header
            continue
        check_width(cells, header, f"{path}, row {number}")
        cells += [""] * (len(header) - len(cells))
        pairs = enumerate(zip(header, cells, strict=False), 1)
        yield f"row {number}", {h or f"column {n}": cell for n, (h, cell) in pairs if h or cell}


def read_list_table(path: Path) -> Table:
    table = tables.read_table(path, HEADINGS)
    if table.worksheet or tables.header_index(table.rows, HEADINGS) is not None:
        return table
    if (start := _kind_header_index(table.rows)) is None:
        return table
    # The heading settles the delimiter: under "Company" alone, "Acme, Inc." is one cell.
    return tables.read_table(path, [heading_key(kind_column(table.rows[start]))])


def _kind_header_index(rows: list[Row]) -> int | None:
    """The first row of several cells, as those above it are a title; or else the very first."""
    head = list(islice((n for n, row in enumerate(rows) if is_filled(row)), tables.TITLE_ROWS + 1))
    wide = [n for n in head if sum(bool(cell.strip()) for cell in rows[n]) > 1]
    return next((n for n in wide[:1] + head[:1] if kind_column(rows[n])), None)


def find_header(rows: list[Row], path: Path) -> tuple[int, Row]:
    """The header's place among the rows, and its headings."""
    if not (first := next(filter(is_filled, rows), None)):
        raise InputError(f"{path} holds no names")
    if (start := tables.header_index(rows, HEADINGS)) is None:
        start = _kind_header_index(rows)
    if start is None or not name_columns(rows[start]):
        raise InputError(
            f"{path} has no column 'entity' or 'name'; its first row is {', '.join(first)[:200]!r}"
            ". Give the column of names that header, or save a list without one as .txt"
        )
    return start, _header(rows[start], f"{path}, row {start + 1}")


def check_width(row: Row, header: Row, place: str) -> None:
    if beyond := next(filter(None, map(tidy, row[len(header) :])), None):
        raise InputError(
            f"{place}: {beyond!r} stands beyond the last heading; give its column "
            "one, or put a cell that holds the delimiter in quotation marks"
        )


def _header(row: Row, place: str) -> Row:
    header = list(map(tidy, row))
    while not header[-1]:
        header.pop()
    keys = Counter(heading_key(heading) or heading for heading in header if heading)
    if twice := next((key for key, count in keys.items() if count > 1), None):
        raise InputError(f"{place}: two columns are headed {twice!r}; rename one")
    return header


def _json_records(path: Path) -> _Records:
    text = tables.read_text(path)
    decode, line, end = json.JSONDecoder(parse_constant=lambda _: None).raw_decode, 1, 0
    start, filled = 0, re.compile(r"[^\s\ufeff]")
    while following := filled.search(text, end):
        line += text.count("\n", start, start := following.start())
        try:
            value, end = decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno}: not JSON ({error.msg})") from None
        many = isinstance(value, list)
        for number, record in enumerate(value if many else [value], 1):
            place = f"line {line}, entry {number}" if many else f"line {line}"
            if isinstance(record, dict) and not stated_name_columns(record):
                raise InputError(
                    f"{path}, {place}: there is no 'entity' or 'name' among {list(record)}"
                )
            yield place, record if isinstance(record, dict) else {"entity": record}


def entity_of(record: dict[str, Any]) -> Entity:
    keys = {heading_key(heading): heading for heading in record}
    if not (named := name_columns(record)):
        raise ValueError(f"there is no 'entity' or 'name' among {list(record)}")
    name = joined_name([_text(record[heading], "name") for heading in named])
    whole = [h for h in named if len(named) == 1 or heading_key(h) in WHOLE]
    columns = {h: cell for h, cell in record.items() if h not in whole}
    if not name:
        raise ValueError("the name is empty; fill it in, or remove the rest of the row")
    own = {role: columns.pop(keys[key]) for key, role in ROLES.items() if key in keys}
    aliases = own.get("aliases")
    if not isinstance(aliases, list):
        aliases = re.split("[;|\n]", aliases) if isinstance(aliases, str) else [aliases]
    return Entity(
        name,
        _text(own.get("context"), "context"),
        tuple(dict.fromkeys(filter(None, (_text(alias, "alias") for alias in aliases)))),
        _text(own.get("website"), "website"),
        columns,
    )


def _text(value: object, role: str) -> str:
    if isinstance(value, list | dict | bool):
        raise ValueError(f"the {role} {json.dumps(value)[:200]} is not text")
    text = "" if value is None else tidy(str(value))
    if FORMULA_ERROR.fullmatch(text):
        raise ValueError(f"the {role} is {text}, a formula's error")
    return text


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def merged(first: Entity, again: Entity, place: str) -> Entity:
    """A repeated entity keeps its first spelling and values, and gains what it lacked."""
    if first.website and again.website and _site(first.website) != _site(again.website):
        raise ValueError(
            f"{again.name!r} is listed with two websites, {first.website} and {again.website}; "
            "keep one, or tell the two apart in a column 'context'"
        )
    columns, dropped = dict(first.columns), []
    for name, value in again.columns.items():
        if columns.get(name) in (None, ""):
            columns[name] = value
        elif value not in (None, "", columns[name]):
            dropped.append(f"another {name}, {value!r} ({columns[name]!r} is kept)")
    if again != first or again.columns != first.columns:
        logger.warning(
            "%s: %r is listed again with %s, and is merged with the first, %r. "
            "If these are two entities, tell them apart in a column 'context'.",
            *(place, again.name, " and ".join(dropped) or "other details", first.name),
        )
    aliases = tuple(dict.fromkeys(first.aliases + again.aliases))
    return replace(first, aliases=aliases, website=first.website or again.website, columns=columns)


def _site(website: str) -> str:
    return re.sub(r"^(https?://)?(www\.)?|/$", "", website.lower())
