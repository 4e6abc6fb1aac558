"""Pages that list or quote many entities, and the part of them that is about one."""

import re
from collections.abc import Sequence
from itertools import groupby

import regex

from l2q_crawl.identity.spelling import bare
from l2q_crawl.text.documents import Paragraph
from l2q_crawl.text.language import stop_words
from l2q_crawl.text.words import words

_FEWEST_OTHERS = 2
_CAPITALISED = r"\p{Lu}[\w.'&-]*"
_NAME = rf"{_CAPITALISED}(?: (?:(?:of|the|and|de|van|von) )*{_CAPITALISED}){{0,4}}"
_WHOLE_NAME = regex.compile(_NAME)
_ENTRY = regex.compile(rf"[\W\d]{{0,12}}({_NAME})(:| [-–—(|])?")
_PERSON = r"\p{Lu}\p{Ll}+(?: \p{Lu}[\w.'-]*){1,2}"
_SPEAKER = regex.compile(
    rf"\b(?:said|says) ({_PERSON})|\b({_PERSON})(?:, [^.]{{1,80}},)? (?:said|says)\b"
)
_GOES_ON = re.compile(r"[\"“]|(?:He|She|His|Her)\b")
_SUBTITLE = re.compile(r" [-–—|·] |: ")
# Headings that part one entity's page, and look like names only by their capitals.
_SECTIONS = frozenset(
    "about awards background biography career contact contacts education events experience "
    "history home honors honours interests introduction links news overview products projects "
    "publications references research service services students summary talks teaching".split()
)


def proper_name(headline: str) -> str:
    """The headline up to its subtitle, if that has the shape of a name."""
    lead = _SUBTITLE.split(headline, maxsplit=1)[0].strip()
    return lead if _WHOLE_NAME.fullmatch(lead) and _SECTIONS.isdisjoint(words(lead)) else ""


def entry_of(
    paragraphs: Sequence[Paragraph], in_text: set[int], under_heading: set[int]
) -> list[int] | None:
    """The entity's paragraphs if the page is a list, given those whose text or heading names it."""
    return _section(paragraphs, in_text, under_heading) or _rows(paragraphs, in_text, under_heading)


def quoted_part(paragraphs: Sequence[Paragraph], in_text: set[int], name: str) -> list[int] | None:
    """A person's paragraphs, if the page quotes several others and is mostly not on this one."""
    family = re.compile(rf"\b{re.escape(name.rpartition(' ')[2])}\b")
    kept: list[int] = []
    others: set[str] = set()
    for n, paragraph in enumerate(paragraphs):
        if n in in_text or (kept and family.search(paragraph.text)):
            kept.append(n)
        elif "sa" in paragraph.text and (speakers := _SPEAKER.findall(paragraph.text)):
            others.update(after or before for after, before in speakers)
        elif kept[-1:] == [n - 1] and _GOES_ON.match(paragraph.text):
            kept.append(n)
    return kept if len(others) >= _FEWEST_OTHERS and 0 < 2 * len(kept) <= len(paragraphs) else None


def introduces_others(paragraphs: Sequence[Paragraph], under_heading: set[int]) -> bool:
    """Whether other sections open with their heading's name, as the entries of a list do."""
    firsts = {
        p.heading: p for n, p in reversed(list(enumerate(paragraphs))) if n not in under_heading
    }
    opened = [p for p in firsts.values() if proper_name(p.heading) and p.text.startswith(p.heading)]
    return len(opened) >= max(_FEWEST_OTHERS, len(firsts) / 2)


def _section(
    paragraphs: Sequence[Paragraph], in_text: set[int], under_heading: set[int]
) -> list[int] | None:
    """A list with a heading for each entity."""
    if not under_heading:
        return None
    rest = [n for n in range(len(paragraphs)) if n not in under_heading]
    sections = [(h, set(run)) for h, run in groupby(rest, lambda n: paragraphs[n].heading) if h]
    others = sum(
        bool(proper_name(bare(re.sub(r"^[\W\d]+| \(.*|, .*", "", heading)))) and not in_text & run
        for heading, run in sections
    )
    return (
        sorted(under_heading | in_text)
        if others >= max(_FEWEST_OTHERS, len(sections) / 2)
        else None
    )


def _rows(
    paragraphs: Sequence[Paragraph], in_text: set[int], under_heading: set[int]
) -> list[int] | None:
    """A list with a paragraph for each entity. One that starts with no name continues an entry."""
    if not in_text or len(paragraphs) <= _FEWEST_OTHERS:
        return None
    own = _introduced_rows(paragraphs, in_text)
    leads = ["" if n in own else _lead(paragraph.text) for n, paragraph in enumerate(paragraphs)]
    others = {lead for n, lead in enumerate(leads) if lead and n not in in_text}
    if len(others) < max(_FEWEST_OTHERS, (len(paragraphs) - len(in_text)) / 2, len(in_text)):
        return None
    kept, job_titles = set(under_heading), _job_titles(leads, in_text)
    for n, paragraph in enumerate(paragraphs):
        goes_on = n - 1 in kept and paragraph.heading == paragraphs[n - 1].heading
        if n in in_text or (goes_on and (not leads[n] or n in job_titles)):
            kept.add(n)
    return sorted(kept)


def _job_titles(leads: list[str], in_text: set[int]) -> set[int]:
    """The second lines of entries, if several open with two lines that look like names."""
    shapes = "".join("N" if lead or k in in_text else "-" for k, lead in enumerate(leads))
    seconds = {found.start() + 1 for found in re.finditer("(?<!N)NN-", shapes)}
    return seconds if len(seconds) > _FEWEST_OTHERS else set()


def _introduced_rows(paragraphs: Sequence[Paragraph], in_text: set[int]) -> set[int]:
    """The rows of tables that follow a paragraph on the entity, and do not list it among others."""
    runs = groupby(range(len(paragraphs)), lambda n: " | " in paragraphs[n].text)
    tables = [list(rows) for is_table, rows in runs if is_table]
    return {
        n for rows in tables if rows[0] - 1 in in_text and in_text.isdisjoint(rows) for n in rows
    }


def _lead(text: str) -> str:
    """The name that a paragraph starts with. One capitalised word is a name only as a label."""
    if not (found := _ENTRY.match(text)):
        return ""
    name: str = found[1]
    parts = words(name)
    ordinary = (len(parts[0]) > 1 and parts[0] in stop_words()) or not _SECTIONS.isdisjoint(parts)
    return name if not ordinary and (" " in name or found[2]) else ""
