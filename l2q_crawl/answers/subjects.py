"""Whom each part of a page speaks of: the entity, or someone or something else."""

import re
from bisect import bisect_right
from functools import cache, cached_property
from math import exp
from typing import NamedTuple

import regex

from l2q_crawl.answers.lexicon import words_of_others
from l2q_crawl.answers.page_text import PageText, Place, Statement
from l2q_crawl.answers.values.names import Person
from l2q_crawl.identity.names import Name
from l2q_crawl.identity.spelling import plain
from l2q_crawl.text.documents import Origin
from l2q_crawl.text.words import words

_FIRST_PERSON = regex.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur|[Uu]s)\b(?!\.)")
_THIRD_PERSON = regex.compile(r"\b(?:[Hh]e|[Ss]he|[Hh]is|[Hh]er|Its?)\b")
_WE = regex.compile(r"\b(?:[Ww]e|[Oo]ur|[Uu]s)\b")
_HE_OR_SHE = regex.compile(r"\b(?:I|[Hh]e|[Ss]he|[Hh]is|[Hh]er)\b")
_IT = regex.compile(r"\b(?:[Ii]ts|It(?! (?:is|was) \w+ (?:to|that)\b))\b")
_PERSONAL = regex.compile(r"\b(?:I|[Mm]y|[Hh]e|[Ss]he|[Hh]is|[Hh]er|Dr|Prof\w*|Ph\.?D|[Bb]orn)\b")
_TITLE = regex.compile(r"(?:[\W\d]*[:|)–-] |\W*)(?:(?:Prof|Professor|Dr|Mrs?|Ms|Sir)\b\.? ?)*")
_GIVEN_NAME = regex.compile(r"(?r)(?<![.\n] |^)\b(\p{Lu}\p{Ll}+)(?: \p{Lu}\.)? $")
# Not of a post that has ended, since a tense is read only before a value.
_CLAUSE = regex.compile(r"(?!.*\b(?:former|ex|was)\b),? [^,;]{1,40}")
_BODY = r"\p{Lu}[\w&-]*(?: \p{Lu}[\w&-]*){0,4}"
# "CEO of Bolt", "CEO and founder at Bolt"; and "Bolt's new CEO".
_BODY_AFTER = regex.compile(rf"(?: (?i:officer)| (?:and|&) [\w-]+)? (?:of|at) (?:the )?({_BODY})")
_BODY_BEFORE = regex.compile(rf"(?r)\b({_BODY})\.?['’]s (?:\p{{Ll}}+ )?$")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_NO_GIVEN_NAMES = frozenset("professor prof dr mr mrs ms sir president senator lord".split())
_OWNER_SPEAKS = 0.3  # such a page may be the entity's own
_NEAR = 60  # characters
_FADING = 60  # words, over which a mention of the entity fades on another's page


class Subject(NamedTuple):
    """What ties one place of a page to the entity. Each is from 0 to 1."""

    spoken_of: float  # its statement names the entity, or has a pronoun for it
    headed: float  # its heading does
    remote: float  # the page is not devoted to the entity, and last named it far above
    other: float  # its statement or its section is about another


class Subjects:
    def __init__(self, page: PageText, name: Name, url: str, origin: Origin) -> None:
        self._page, self._name = page, name
        self._text = _NOT_ASCII.sub(lambda found: _plain_letter(found[0]), page.text)
        self._named = [list(self._names_in(statement)) for statement in page.statements]
        headings = (n for n, s in enumerate(page.statements[:4]) if s.place is Place.HEADING)
        self.is_devoted = bool(
            origin.own_site
            or name.owns(url)
            or name.is_in_url(url)
            or any(self._named[number] for number in (0, *headings))
        )
        self._is_name: dict[str, bool] = {}
        self._headed: dict[str, tuple[bool, bool]] = {}

    def at(
        self, offset: int, asked: frozenset[str] = frozenset(), *, is_value: bool = False
    ) -> Subject:
        """`asked` has the question's own words, which do not turn a sentence to another.

        With `is_value`, nor does a name that begins the statement.
        """
        number = self._page.number_at(offset)
        statement = self._page.statements[number]
        if (is_own := self._is_own_cell(offset)) is not None:
            return Subject(float(is_own), 0.0, 0.0, float(not is_own))
        places, owners = self._turns
        turn = bisect_right(places, offset) - 1
        is_here = turn >= 0 and places[turn] >= statement.start + is_value
        is_other = is_here and bool(owners[turn]) and owners[turn] not in asked
        spoken_of = not is_other and (is_here or bool(self._named[number]))
        headed, heads_others = self._heading(statement)
        other = 1.0 if is_other else 0.0 if spoken_of else 0.7 * heads_others
        remote = 0.0
        if not (self.is_devoted or spoken_of or headed):
            above = bisect_right(self._own_turns, offset)
            position = self._page.position
            gap = position(offset) - position(self._own_turns[above - 1]) if above else 1e9
            remote = (1 - exp(-gap / _FADING)) * (_OWNER_SPEAKS if self._owner_speaks else 1)
        return Subject(float(spoken_of), float(headed), remote, other)

    def names(self, text: str) -> bool:
        """Whether it has the entity's name."""
        return bool(self._name.find(plain(text)))

    def follows_name(self, offset: int) -> bool:
        """Whether the entity's name stands shortly before this place, in its statement."""
        return any(
            0 <= offset - end <= _NEAR for _, end in self._named[self._page.number_at(offset)]
        )

    def leads_to_name(self, start: int, end: int) -> bool:
        """Whether these words begin a clause that goes on to the entity's name."""
        number = self._page.number_at(start)
        return bool(
            _TITLE.fullmatch(self._text, self._page.statements[number].start, start)
        ) and any(_CLAUSE.fullmatch(self._text, end, named) for named, _ in self._named[number])

    def is_post_elsewhere(self, start: int, end: int, asked: frozenset[str]) -> bool:
        """Whether these words are a post at a body with another name, as in "CEO of Bolt Inc"."""
        statement = self._page.statement_at(start)
        before = max(statement.start, start - _NEAR)
        body = _BODY_BEFORE.search(self._text, before, start)
        body = body or _BODY_AFTER.match(self._text, end, statement.end)
        # A person's advisor may well be at another place.
        if not body or (self._is_person and _PERSONAL.search(self._text)):
            return False
        named = set(words(body[1])) - words_of_others("parts") - asked
        # It may go by its initials, or by a part of its name.
        initials = "".join(word[0] for word in self._name.core.lower().split())
        return bool(named) and named.isdisjoint(self._name.words | {initials})

    def is_name(self, start: int, end: int) -> bool:
        """Whether these words are the entity's own name, or a part of it."""
        text = self._text[start:end]
        if text not in self._is_name:
            is_part = set(words(text)) <= self._name.words
            self._is_name[text] = is_part or (self._name.may_be_person and self.names(text))
        return self._is_name[text]

    def _is_own_cell(self, offset: int) -> bool | None:
        """In a grid that compares the entity with others, whether this cell is the entity's."""
        field = self._page.field_at(offset)
        if not (field and field.row and field.column):
            return None
        if self._page.statement_at(offset).place is Place.METADATA:
            return None
        cells = self._own_cells
        if (field.row, field.column) in cells:
            return True
        return False if ("", field.column) in cells or (field.row, "") in cells else None

    @cached_property
    def _own_cells(self) -> set[tuple[str, str]]:
        """The headers of the entity's cells, also with "" for the one that names it."""
        fields = [field for field in self._page.fields if field.row and field.column]
        own = set(filter(self.names, {h for field in fields for h in (field.row, field.column)}))
        cells = {(f.row, f.column) for f in fields if f.row in own or f.column in own}
        return cells | {("", column) if row in own else (row, "") for row, column in cells}

    @cached_property
    def _is_person(self) -> bool:
        """Many a firm and film has a name like a person's, but its pages call it "it"."""
        if not self._name.may_be_person:
            return False
        return len(_IT.findall(self._text)) <= len(_PERSONAL.findall(self._text))

    @cached_property
    def _own_turns(self) -> list[int]:
        return [place for place, owner in zip(*self._turns, strict=True) if not owner]

    @cached_property
    def _owner_speaks(self) -> bool:
        """Whether the page says "we" more than it speaks of people."""
        return len(_WE.findall(self._text)) > len(_HE_OR_SHE.findall(self._text))

    def _heading(self, statement: Statement) -> tuple[bool, bool]:
        """Whether it names the entity, and whether it announces others."""
        heading = statement.heading
        if heading not in self._headed:
            text = plain(heading)
            named = bool(self._name.find(text))
            others = not words_of_others("headings").isdisjoint(words(text))
            others |= bool(self._name.other_models(text))
            others |= statement.place is Place.METADATA and bool(text)
            self._headed[heading] = named, others and not named
        return self._headed[heading]

    def _names_in(self, statement: Statement) -> list[tuple[int, int]]:
        text = self._text[statement.start : statement.end].replace("\n", " ")
        return [(statement.start + m.start, statement.start + m.end) for m in self._name.find(text)]

    @cached_property
    def _turns(self) -> tuple[list[int], list[str]]:
        """Where the text turns to a subject, and each one's word. The entity's is empty."""
        turns: dict[int, str] = {}
        last = "" if self.is_devoted else "?"
        strangers = self._strangers()
        for statement, named in zip(self._page.statements, self._named, strict=True):
            span = statement.start, statement.end
            here = dict.fromkeys((start for start, _ in named), "")
            for place, owner in self._others_in(statement, strangers):
                if not any(start <= place < end for start, end in named):
                    here[place] = owner
            for found in _FIRST_PERSON.finditer(self._text, *span) if self.is_devoted else ():
                here[found.start()] = ""
            opening = min(here, default=statement.end)
            if pronoun := _THIRD_PERSON.search(self._text, statement.start, opening):
                here[pronoun.start()] = last
            elif here:
                last = here[opening]
            turns |= here
        places = sorted(turns)
        return places, [turns[place] for place in places]

    def _others_in(self, statement: Statement, strangers: set[int]) -> list[tuple[int, str]]:
        text, span = self._text, (statement.start, statement.end)
        if not self._is_person:
            said = text[statement.start : statement.end]
            models = self._name.other_models(said)
            return [(statement.start + said.find(m), "?") for m in models if not self._is_model(m)]
        found = [(m.start(), m[0].lower()) for m in _relatives().finditer(text, *span)]
        title = _TITLE.match(text, *span)
        if title and title.end() in strangers:
            found.append((statement.start, "?"))
        for family in self._family_name.finditer(text, *span):
            given = _GIVEN_NAME.search(text, statement.start, family.start())
            is_own = not given or given[1].lower() in _NO_GIVEN_NAMES | self._name.words
            found.append((family.start(), "" if is_own else "?"))
        return found

    def _is_model(self, code: str) -> bool:
        joined = "".join(words(code))
        return any(word in joined for word in self._name.words if not word.isalpha())

    def _strangers(self) -> set[int]:
        """Where other people's names stand."""
        people = Person().find(self._page) if self._is_person else ()
        return {p.start for p in people if p.fit > 0.5 and self._name.words.isdisjoint(p.key)}

    @cached_property
    def _family_name(self) -> regex.Pattern[str]:
        given, *_, family = self._name.core.split() * 2
        return regex.compile(rf"\b{regex.escape(family)}\b|^{regex.escape(given)}\b(?! \p{{Lu}})")


@cache
def _relatives() -> regex.Pattern[str]:
    return regex.compile(rf"(?i)\b(?:{'|'.join(sorted(words_of_others('words')))})\b(?! of\b)")


@cache
def _plain_letter(letter: str) -> str:
    """So that every place in the text stays where it is."""
    bare = plain(letter)
    return bare if len(bare) == 1 else letter
