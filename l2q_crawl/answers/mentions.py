"""A page's candidates for a column, each with the features by which it is judged."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache
from itertools import islice
from math import exp, log
from typing import NamedTuple
from urllib.parse import urlsplit

import regex

from l2q_crawl.answers.cues import Closeness, CueWords, PageCues
from l2q_crawl.answers.lexicon import concept_phrases
from l2q_crawl.answers.page_text import Field, PageText, Place
from l2q_crawl.answers.subjects import Subjects
from l2q_crawl.answers.tokens import Token, stems, tokens
from l2q_crawl.answers.values import dates, names, phrases
from l2q_crawl.answers.values.base import Key, Value
from l2q_crawl.answers.values.periods import dated
from l2q_crawl.identity.names import Name, site_of
from l2q_crawl.inputs.placeholders import is_placeholder
from l2q_crawl.text.documents import Document
from l2q_crawl.text.language import ENGLISH, Language

_TENSE = regex.compile(
    r"(?i)\b(?:(?P<past>was|were|previous(?:ly)?|former(?:ly)?|prior|before|worked|served|spent"
    r"|received|earned|obtained|completed|graduated|recent|alumn\w+|held|did|until|past|retired|will)"
    r"|am|is|are|current(?:ly)?|now|present(?:ly)?|since|works|serves|holds)\b|['’]m\b"
)
_DIGIT, _LOWER, _UPPER = map(regex.compile, (r"\d", r"\p{Ll}+", r"\p{Lu}+"))
_UNREAL = regex.compile(
    r"\b(?:(?:should|might|could) (?:get|win|receive|become|have)|(?:hopes?|plans?|wants?) to"
    r"|(?:nominat|shortlist)\w+ for|finalist for)\b[^,;.\n]*$"
)
_OPENING = 150  # words
_WORDS_AROUND = 60  # characters on either side of a value whose words are its features
_WELL_CUED, _SAID = 0.6, 0.7
_VOUCHED, _LIFESPAN = 0.95, 0.9
_LONGEST_ITEM = 4  # words
_SHORTEST_LIFE = 18  # years
_MOST_VALUES = 3000  # of one page
_WORDY = names.Name, phrases.Text  # the types whose values may be labels or names too


class Evidence(NamedTuple):
    """The features that mean the same in every column. Most are from 0 to 1."""

    bias: float
    cued: float  # how surely the question's words are said of the value, on average
    weakest: float  # and the least sure of them
    rival: float  # words for something else are nearer
    misfit: float  # it may not be of the type
    exact_label: float  # its label has only the question's words, and none of them is missing
    longer_label: float  # or ends in another
    other_label: float  # or none of them
    spoken_of: float  # see `Subject`
    headed: float
    remote: float
    other: float
    in_title: float
    in_metadata: float
    aside: float
    early: float
    later: float  # the log of the number of well-cued other values above it
    unreal: float  # it is only wished or proposed
    past: float  # where the present is asked for
    present: float
    wrong_end: float  # of a period
    is_label: float  # a colon follows it, or it has the question's own words


@dataclass(slots=True, eq=False)
class Mention:
    """A value at one place of one page, as a candidate for one column."""

    value: Value
    url: str
    quote: str
    paragraph: int | None  # its number in the document
    label: str  # or the short line above it
    evidence: Evidence
    features: tuple[str, ...]  # whose weights each column learns for itself
    layout: str  # equal for values at the same place of a site's template
    odds: float = 0.0  # the log odds that it is the answer


class _Surroundings(NamedTuple):
    """The parts of a `Mention` that its place decides, whatever the column."""

    quote: str
    paragraph: int | None
    label: str
    features: frozenset[str]
    layout: str


class ReadPage:
    """One of an entity's pages, with all that its columns share."""

    def __init__(self, url: str, document: Document, name: Name, language: Language) -> None:
        self.url, self.site, self.language = url, site_of(url), language
        self.text = PageText(document, language)
        self.subjects = Subjects(self.text, name, url, document.origin)
        self._surroundings: dict[tuple[int, int, bool], _Surroundings] = {}

    @cached_property
    def tokens(self) -> list[Token]:
        return tokens(self.text.text, self.language)

    def candidates(self, words: CueWords) -> Iterator[tuple[Value, Evidence]]:
        column = words.column
        values, asked = self._values(words)
        asks_who = isinstance(column.values, names.Person)

        def is_anothers(start: int, end: int) -> bool:
            return asks_who and self.subjects.is_post_elsewhere(start, end, words.words)

        cues = PageCues(words, self.text, self.tokens, values, is_anothers)
        is_wordy = isinstance(column.values, _WORDY)
        above: set[Key] = set()
        for value in values:
            label = asked.get(value.start) or self._label(value, words)
            close = cues.of(value, label)
            if is_wordy and not close.in_label and self.subjects.is_name(value.start, value.end):
                continue
            rivals = 0 if column.question.several else len(above) - (value.key in above)
            yield value, (evidence := self._evidence(value, label, close, words, rivals))
            if min(evidence.cued, 1 - evidence.misfit) >= _WELL_CUED and not close.rival:
                above.add(value.key)

    def _values(self, words: CueWords) -> tuple[list[Value], dict[int, str]]:
        """In order. By their starts, also the labels of those whose label is what was asked."""
        page, kind = self.text, words.column.values
        found = sorted(islice(kind.find(page), 10 * _MOST_VALUES))
        starts = [value.start for value in found]
        values, asked, done = list[Value](), dict[int, str](), 0
        for field in page.labelled:
            first, last = bisect_left(starts, field.start), bisect_left(starts, field.end)
            if first >= done and words.is_asked(label := self._own_label(field)):
                text = page.text_of(field)
                is_missing = is_placeholder(text) and not isinstance(kind, phrases.YesNo)
                within = () if is_missing else kind.under_label(page, field, found[first:last])
                # Of a single value, what follows the first is a remark on it.
                named = within if words.column.question.several else within[:1]
                asked |= {value.start: label for value in named}
                label_start = field.start - len(field.label) - 2
                values += [*(v for v in found[done:first] if v.start < label_start), *within]
                done = last
        values += found[done:]
        kept = [v for n, v in enumerate(values) if n < _MOST_VALUES or v.start in asked]
        return kept[: 2 * _MOST_VALUES], asked

    def _own_label(self, field: Field) -> str:
        """In a grid, one header may name the entity, and then the other is the label."""
        if field.row and field.column and self.subjects.names(field.column):
            return field.row
        is_in_row = field.row and field.column and self.subjects.names(field.row)
        return field.column if is_in_row else field.label

    def _label(self, value: Value, words: CueWords) -> str:
        if label := self.text.label_at(value.start):
            return label
        line = self.text.line_above(value.start)
        if any(words.strengths(line)):
            return line
        # A heading labels each short item of the list below it.
        heading = self.text.statement_at(value.start).heading
        is_item = value.tag == phrases.WHOLE_LINE and len(value.key) <= _LONGEST_ITEM
        is_listed = is_item and words.column.question.several and words.is_asked(heading)
        return heading if is_listed else ""

    def _evidence(
        self, value: Value, label: str, close: Closeness, words: CueWords, values_above: int
    ) -> Evidence:
        column, page = words.column, self.text
        place = page.statement_at(value.start).place
        total, weighed, essential = 0.0, 0.0, []
        for term, near in zip(column.terms, close.terms, strict=True):
            closeness = _LIFESPAN if term.is_lifespan and self._is_lifespan(value) else near
            total, weighed = total + term.weight, weighed + term.weight * closeness
            if term.weight == 1:
                essential.append(closeness)
        cued = weighed / total if total else value.fit
        weakest = min(essential) if essential else cued
        is_exact = close.in_label == 1 and weakest >= _SAID
        # A label that says what is asked for vouches for the type of what stands under it.
        is_called = close.in_label >= 0.5 or (close.heads_label and place is Place.METADATA)
        # Any capitalised word may be a name, so "Work samples" must not vouch for an employer.
        is_meant = close.heads_label or not isinstance(column.values, names.Name)
        is_vouched = is_meant and is_called and page.is_whole(value.start, value.end)
        fit = max(value.fit, _VOUCHED) if is_vouched else value.fit
        is_labelled = bool(total) and len(label.split()) <= 4 and label[1:2].isalpha()
        tense = self._tense(value) if column.is_current else 0
        is_text = isinstance(column.values, phrases.Text)
        is_wordy = isinstance(column.values, _WORDY)
        # A name under the label that was asked for is the value, and no new subject.
        # So is a person who is asked for, in "Jon Roe founded Acme Tools".
        is_value = (is_exact and is_wordy) or (
            isinstance(column.values, names.Person)
            and self.subjects.leads_to_name(value.start, value.end)
        )
        subject = self.subjects.at(value.start, words.words, is_value=is_value)
        return Evidence(
            bias=1.0,
            cued=cued,
            weakest=weakest,
            rival=1.0 if is_text and _names_another(label, close) else close.rival,
            misfit=min(1 - fit + column.form.oddness(value.key), 1),
            exact_label=is_exact,
            longer_label=bool(close.in_label) and not close.heads_label,
            other_label=is_labelled and not close.in_label,
            spoken_of=subject.spoken_of,
            headed=subject.headed,
            remote=subject.remote,
            other=subject.other,
            in_title=place is Place.TITLE,
            in_metadata=place is Place.METADATA,
            aside=place is Place.ASIDE,
            early=exp(-page.position(value.start) / _OPENING),
            later=log(1 + values_above),
            unreal=self._is_unreal(value),
            past=tense < 0,
            present=tense > 0 and not subject.other,
            wrong_end=value.tag == (dates.RANGE_END if column.is_start else dates.RANGE_START),
            is_label=is_wordy and self._is_label(value, words, is_exact=is_exact),
        )

    def _is_label(self, value: Value, words: CueWords, *, is_exact: bool) -> bool:
        said, is_text = (
            stems(value.text, self.language),
            isinstance(words.column.values, phrases.Text),
        )
        is_echo = not words.stems.isdisjoint(said) if is_text else words.stems.issuperset(said)
        has_colon = self.text.text[value.end : value.end + 2].strip(" #")[:1] == ":"
        return has_colon or (is_echo and not is_exact)

    def _is_lifespan(self, value: Value) -> bool:
        if value.tag not in (dates.RANGE_START, dates.RANGE_END):
            return False
        statement = self.text.statement_at(value.start)
        when = dated(self.text.text[statement.start : value.end + _WORDS_AROUND])
        years = [when.get(side, "")[:4] for side in ("start", "end")]
        is_long = all(map(str.isdigit, years)) and int(years[1]) - int(years[0]) >= _SHORTEST_LIFE
        return is_long and value.key[0] in years and self.subjects.follows_name(value.start)

    def mention(self, value: Value, evidence: Evidence) -> Mention:
        span = value.start, value.end, bool(evidence.headed)
        if span not in self._surroundings:
            self._surroundings[span] = self._around(*span)
        quote, paragraph, label, shared, layout = self._surroundings[span]
        own = [f"word:{word}" for word in self._stems(value.text)[:6] if word != "0"]
        own += f"shape:{_shape(value.text)}", f"tag:{value.tag}"
        features = tuple(sorted(shared.union(own)))
        return Mention(value, self.url, quote, paragraph, label, evidence, features, layout)

    def _around(self, start: int, end: int, is_headed: bool) -> _Surroundings:
        page, statement = self.text, self.text.statement_at(start)
        own_label = page.label_at(start)
        label = " ".join(self._stems(own_label))
        first, last = statement.start, statement.end
        before = self._stems(page.text[max(first, start - _WORDS_AROUND) : start])
        after = self._stems(page.text[end : min(last, end + _WORDS_AROUND)])
        heading = "NAME" if is_headed else " ".join(self._stems(statement.heading)[:4])
        number = page.number_at(start)
        above = (
            "" if before else " ".join(self._stems(page.text_of(page.statements[number - 1]))[-3:])
        )
        edges = f"{' '.join(before[-1:])}_{' '.join(after[:1])}"
        layout = f"{self.site} {statement.place} {label or edges}"
        features = [
            f"label:{label}" if label else "",
            f"heading:{heading}" if heading else "",
            f"above:{above}" if above else "",
            f"before:{' '.join(before[-1:])}",
            f"before two:{' '.join(before[-2:])}",
            f"after:{' '.join(after[:1])}",
            f"after two:{' '.join(after[:2])}",
            f"layout:{layout}",
            f"section:{self.site} {heading} {above}",
            f"path:{urlsplit(self.url).path.rpartition('/')[2][:20]}",
            *(f"near:{word}" for word in {*before, *after[:4]} if len(word) > 1),
        ]
        called, named = own_label or page.line_above(start), frozenset(filter(None, features))
        return _Surroundings(page.quote(start, end), statement.paragraph, called, named, layout)

    def _stems(self, text: str) -> list[str]:
        return ["0" if stem.isdigit() else stem for stem in stems(text, self.language)]

    def _is_unreal(self, value: Value) -> bool:
        """Whether its clause only wishes, supposes or proposes it."""
        start = max(self.text.statement_at(value.start).start, value.start - _WORDS_AROUND)
        return bool(_UNREAL.search(self.text.text, start, value.start))

    def _tense(self, value: Value) -> int:
        """1 for the present, -1 for another time, and 0 if the page does not say."""
        page, statement = self.text, self.text.statement_at(value.start)
        start = max(statement.start, page.text.rfind("\n", 0, value.start))
        when = dated(page.text[start : min(statement.end, value.end + 120)])
        verbs = list(_TENSE.finditer(page.text, statement.start, value.start))
        if verbs:
            return -1 if verbs[-1]["past"] else 1
        if "start" in when:
            return 1 if when.get("end", "present")[:4] > str(date.today().year - 1) else -1
        heading = _TENSE.search(statement.heading)
        return -1 if when or (heading and heading["past"]) else 0


def _names_another(label: str, close: Closeness) -> bool:
    """Whether the question's words only qualify something else, as in "office hours"."""
    if not close.in_label or close.heads_label:
        return False
    last = concept_phrases().find(tokens(label.partition("(")[0], ENGLISH)[-1:])
    return any(concept.type for match in last for concept in match.meanings)


@lru_cache(1000)
def _shape(text: str) -> str:
    shape = _DIGIT.sub("9", _LOWER.sub("a", _UPPER.sub("A", text)))
    return str(shape[:16])
