"""Which of a table's columns hold the entity's name, whole or in parts."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from l2q_crawl.inputs.tables import heading_key
from l2q_crawl.text.words import words


def _spellings(*headings: str) -> tuple[str, ...]:
    spelled = (heading.replace(" ", gap) for heading in headings for gap in (" ", "_", "-", ""))
    return tuple(dict.fromkeys(spelled))


# Of each kind, the first that is present counts.
ENTITY = ("entity", "entities")
WHOLE = (*ENTITY, "name", "names", *_spellings("full name"))
_FIRST = _spellings(
    *("first name", "first names", "given name", "given names", "fore name", "fore names"),
    *("vorname", "prénom", "voornaam"),
)
_MIDDLE = _spellings("middle name", "middle names", "middle initial")
_LAST = _spellings(
    *("last name", "family name", "sur name"), *("nachname", "familienname", "nom", "achternaam")
)
HEADINGS = frozenset({*WHOLE, *_FIRST, *_LAST})

_KINDS = """
    airline artist author brand business candidate car city client college company competitor
    country customer employee firm hospital hotel institution item manufacturer model organisation
    organization people person place product professor researcher restaurant school scientist shop
    speaker startup store supplier surname team title town university vendor
""".split()
_KIND = "|".join(f"{k}(?:e?s)?" if k[-1] != "y" else f"{k[:-1]}(?:y|ies)" for k in _KINDS)
_KIND_HEADING = re.compile(rf"(?:list of )?(?:{_KIND})(?:[ _-]?(?:names?|list))?|\w+[ _]names?")
# Of the columns that number the rows, and so may stand before the names. "#" has an empty key.
_COUNTER = re.compile(r"|no\.?|nr\.?|number|row|rank|index|code|(?:\w+[ _-])?id|column \d+")


def name_columns(headings: Collection[str]) -> list[str]:
    """The headings whose cells make the name, in its order. Empty if they make none."""
    return [kind] if (kind := kind_column(headings)) else stated_name_columns(headings)


def is_kind(heading: str) -> bool:
    """Whether it says what is listed below it, as "Company" and "Account name" do."""
    return bool(_KIND_HEADING.fullmatch(heading_key(heading)))


def kind_column(headings: Collection[str]) -> str:
    """The first heading, if it is a kind and none of `HEADINGS` is there.

    Further right, "Country" is more likely to be a question.
    """
    first = next((h for h in headings if not _COUNTER.fullmatch(heading_key(h))), "")
    return first if is_kind(first) and HEADINGS.isdisjoint(map(heading_key, headings)) else ""


def kind_notice(path: Path, heading: str) -> str:
    return (
        f"{path}: the names are taken from the column {heading!r}. "
        "If they are in another, give that one the heading 'entity'."
    )


def stated_name_columns(headings: Iterable[str]) -> list[str]:
    """As `name_columns`, but only those among `HEADINGS`."""
    keys = {heading_key(heading): heading for heading in headings}
    whole, first, middle, last = (
        next((keys[key] for key in kind if key in keys), "")
        for kind in (WHOLE, _FIRST, _MIDDLE, _LAST)
    )
    # Beside one part, a column "Name" is the other part.
    if re.fullmatch("names?", heading_key(whole)) and bool(first) != bool(last):
        first, last = first or whole, last or whole
    elif whole:
        return [whole]
    return list(filter(None, [first, middle, last])) if first and last else []


def joined_name(parts: list[str]) -> str:
    """A part that holds the first or last name and more is the whole name already."""
    for part, other in [(parts[0], parts[-1]), (parts[-1], parts[0])]:
        if set() < set(words(other)) < set(words(part)):
            return part
    return " ".join(filter(None, parts))
