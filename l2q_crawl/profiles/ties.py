"""What ties an entry of a page to the entity. A profile lists many values, so each needs a tie."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property

import regex

from l2q_crawl.answers.mentions import Mention, ReadPage
from l2q_crawl.answers.values.base import Value
from l2q_crawl.answers.values.names import Person
from l2q_crawl.answers.values.titles import CITED
from l2q_crawl.identity.names import Name
from l2q_crawl.profiles.entries import Entry
from l2q_crawl.profiles.name_matching import spells
from l2q_crawl.text.words import words

_NEAR = 250  # characters below the name
_MOST_REMOTE = 0.5
_LONGEST_HEADING = 40  # characters
_OWN_TITLE = regex.compile(r"(?i)\b(?:home ?page|home|cv|vitae?|r[eé]sum[eé]|faculty|staff)\b")
_OWN_WORDS = regex.compile(r"\b(?:I am|I['’]m|[Mm]y (?:research|work|CV))\b")
# Between a name and what is said of its bearer, as in "Jon Roe, a teacher".
_APPOSITION = regex.compile(r"(?:,| \(|:| [-–|]|\n| is| was| who is)(?: ?[\p{Ll}-]+){0,3} ?")
_DESCRIBED = regex.compile(r"(?:, (?:an?|the)|,? who) (?:(?!\b(?:I|s?he|and)\b)[^,;()])*")
_PREDICATE = regex.compile(r"(?: (?!and )\p{Ll}+){1,4} ")
_PREPOSITION = regex.compile(r"(?r)\b(?:with|by|under|of|to|at|from|in|and) (?:\w+\.? )?$")
_TITLED = regex.compile(r",? (?:(?:Dr|Prof|Mrs?|Ms)\.? )?")
_PERSON_FIT = 0.7


class Ties:
    """The ties between one page's values and the entity."""

    def __init__(self, page: ReadPage, name: Name) -> None:
        self._page, self._name, self._text = page, name, page.text.text

    def holds(self, tie: str, mention: Mention, entry: Entry, headings: Sequence[str]) -> bool:
        """Whether the mention has this tie, one of the following.

        subject  its sentence speaks of the entity
        name     its entry names the entity, or it is an e-mail address that is plainly its
        site     it is an e-mail address at the page's own site, on a page about the entity
        near     it is a line just below the name
        section  it is a line under one of the `headings`, on a page about the entity
        own      it is a line of the entity's own page
        """
        value = mention.value
        if tie == "subject":
            return bool(mention.evidence.spoken_of)
        if tie == "name":
            return self._names(*entry.span) or self._is_own_address(value.text)
        if tie == "site":
            return (
                value.text.lower().endswith(f"@{self._page.site}")
                and self._page.subjects.is_devoted
            )
        if entry.is_prose:
            return False
        if tie == "near":
            return self._names(max(value.start - _NEAR, 0), value.start)
        if tie == "section":
            return self._page.subjects.is_devoted and self._is_under(value, entry, headings)
        return {"own": self._is_own}[tie]

    def is_strangers(self, mention: Mention, entry: Entry, parts: Iterable[Value]) -> bool:
        """Whether it is said of someone else, which no number of sources outweighs."""
        if mention.evidence.other or mention.evidence.remote > _MOST_REMOTE:
            return True
        value, own = mention.value, [mention.value, *parts]
        if not entry.is_prose and not self._names(*entry.span):
            if self._page.subjects.at(entry.span.start).other:
                return True
        elif value.tag == CITED:
            return False  # the others are its co-authors
        first = bisect_left(self._strangers, (entry.span.start,))
        for person in self._strangers[first : bisect_left(self._strangers, (entry.span.end,))]:
            if any(person.overlaps(each) for each in own):
                continue
            if person.end <= value.start:
                if _APPOSITION.fullmatch(self._text, person.end, value.start):
                    return True
                if entry.is_prose and _DESCRIBED.fullmatch(self._text, person.end, value.start):
                    return True
                is_object = _PREPOSITION.search(self._text, entry.span.start, person.start)
                if not is_object and _PREDICATE.fullmatch(self._text, person.end, value.start):
                    return True
            elif any(
                _TITLED.fullmatch(self._text, e.end, person.start)
                for e in own
                if e.end <= person.start
            ):
                return entry.is_prose or person.fit == 1
        return False

    def _names(self, start: int, end: int) -> bool:
        return self._page.subjects.names(self._text[start:end].replace("\n", " "))

    def _is_own_address(self, text: str) -> bool:
        user, at, host = text.lower().partition("@")
        in_host = any(len(word) > 3 and word in host for word in self._name.words)
        return bool(at) and (in_host or spells(self._name, user))

    def _is_under(self, value: Value, entry: Entry, headings: Sequence[str]) -> bool:
        """A short line of its block may be a heading that the markup does not call one."""
        lines = self._text[entry.block.start : value.start].split("\n")[-8:]
        short = [line for line in lines if len(line) <= _LONGEST_HEADING and len(line.split()) < 4]
        said = words(" ".join([self._page.text.statement_at(value.start).heading, *short]))
        return any(word.removesuffix("s") in headings for word in said)

    @cached_property
    def _is_own(self) -> bool:
        title = self._text.partition("\n")[0]
        return self._name.owns(self._page.url) or (
            self._page.subjects.is_devoted
            and bool(_OWN_TITLE.search(title) or _OWN_WORDS.search(self._text))
        )

    @cached_property
    def _strangers(self) -> list[Value]:
        people = Person().find(self._page.text) if self._name.may_be_person else ()
        return [p for p in people if p.fit >= _PERSON_FIT and self._name.words.isdisjoint(p.key)]
