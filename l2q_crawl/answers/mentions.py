"""A page's candidates for a column, each with the features by which it is judged."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from math import exp, log
from typing import NamedTuple
from urllib.parse import urlsplit

import regex

from l2q_crawl.answers.cues import CueWords, PageCues
from l2q_crawl.answers.page_text import PageText, Place
from l2q_crawl.answers.subjects import Subjects
from l2q_crawl.answers.tokens import Token, stems, tokens
from l2q_crawl.answers.values import dates, names, phrases
from l2q_crawl.answers.values.base import Value
from l2q_crawl.answers.values.periods import dated
from l2q_crawl.identity.names import Name, site_of
from l2q_crawl.text.documents import Document
from l2q_crawl.text.language import Language

_TENSE = regex.compile(
    r"(?i)\b(?:(?P<past>was|were|previous(?:ly)?|former(?:ly)?|prior|before|worked|served|spent"
    r"|received|earned|obtained|completed|graduated|held|did|until|past|retired|will)"
    r"|am|is|are|current(?:ly)?|now|present(?:ly)?|since|works|serves|holds)\b|['’]m\b"
)
_OPENING = 150  # words
_WORDS_AROUND = 60  # characters on either side of a value whose words are its features
_WELL_CUED = 0.6
_MOST_VALUES = 3000  # of one page


class Evidence(NamedTuple):
    """The features that mean the same in every column. Most are from 0 to 1."""

    bias: float
    cued: float  # how surely the question's words are said of the value, on average
    weakest: float  # and the least sure of them
    rival: float  # words for something else are nearer
    misfit: float  # it may not be of the type
    exact_label: float  # its label has only the question's words
    longer_label: float  # or others too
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
    past: float  # where the present is asked for
    present: float
    wrong_end: float  # of a period
    echo: float  # it has the question's words in it, and so may be a label


@dataclass(slots=True, eq=False)
class Mention:
    """A value at one place of one page, as a candidate for one column."""

    value: Value
    url: str
    quote: str
    paragraph: int | None  # its number in the document
    evidence: Evidence
    features: tuple[str, ...]  # whose weights each column learns for itself
    layout: str  # equal for values at the same place of a site's template
    odds: float = 0.0  # the log odds that it is the answer


class ReadPage:
    """One of an entity's pages, with all that its columns share."""

    def __init__(self, url: str, document: Document, name: Name, language: Language) -> None:
        self.url, self.site, self.language = url, site_of(url), language
        self.text = PageText(document)
        self.subjects = Subjects(self.text, name, url, document.origin)

    @cached_property
    def tokens(self) -> list[Token]:
        return list(tokens(self.text.text, self.language))

    def candidates(self, words: CueWords) -> Iterator[tuple[Value, Evidence]]:
        column, page = words.column, self.text
        values = sorted(column.values.find(page))[:_MOST_VALUES]
        if isinstance(column.values, names.Name | phrases.Text):
            is_own = self.subjects.is_name
            values = [
                v for v in values if v.tag == phrases.WHOLE_FIELD or not is_own(v.start, v.end)
            ]
        cues = PageCues(words, page, self.tokens, values)
        weights = [term.weight for term in column.terms]
        above: set[tuple[str, ...]] = set()
        for value in values:
            label, place = page.label_at(value.start), page.statement_at(value.start).place
            if not label and cues.is_said_in(above_it := page.line_above(value.start)):
                label = above_it
            close = cues.of(value, label)
            pairs = list(zip(weights, close.terms, strict=True))
            cued = sum(w * c for w, c in pairs) / sum(weights) if pairs else value.fit
            weakest = min((c for w, c in pairs if w == 1), default=cued)
            is_labelled = bool(label) and len(label.split()) <= 4 and label[1:2].isalpha()
            tense = self._tense(value) if column.is_current else 0
            is_text = isinstance(column.values, phrases.Text)
            yield (
                value,
                Evidence(
                    1.0,
                    cued,
                    weakest,
                    close.rival,
                    1 - value.fit,
                    float(close.in_label == 1),
                    float(0 < close.in_label < 1),
                    float(is_labelled and not close.in_label and bool(pairs)),
                    *self.subjects.at(value.start, words.words),
                    float(place is Place.TITLE),
                    float(place is Place.METADATA),
                    float(place is Place.ASIDE),
                    exp(-page.position(value.start) / _OPENING),
                    0.0 if column.question.several else log(1 + len(above - {value.key})),
                    float(tense < 0),
                    float(tense > 0),
                    float(value.tag == (dates.RANGE_END if column.is_start else dates.RANGE_START)),
                    float(is_text and not words.stems.isdisjoint(stems(value.text, self.language))),
                ),
            )
            if cued >= _WELL_CUED and value.fit >= _WELL_CUED and not close.rival:
                above.add(value.key)

    def mention(self, value: Value, evidence: Evidence) -> Mention:
        page, statement = self.text, self.text.statement_at(value.start)
        label = " ".join(self._stems(page.label_at(value.start)))
        first, last = statement.start, statement.end
        before = self._stems(page.text[max(first, value.start - _WORDS_AROUND) : value.start])
        after = self._stems(page.text[value.end : min(last, value.end + _WORDS_AROUND)])
        heading = " ".join(self._stems(statement.heading)[:4]) if not evidence.headed else "NAME"
        number = page.number_at(value.start)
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
            f"shape:{_shape(value.text)}",
            f"tag:{value.tag}",
            f"layout:{layout}",
            f"section:{self.site} {heading} {above}",
            f"path:{urlsplit(self.url).path.rpartition('/')[2][:20]}",
            *(f"word:{word}" for word in self._stems(value.text)[:6] if word != "0"),
            *(f"near:{word}" for word in {*before, *after[:4]} if len(word) > 1),
        ]
        quote = page.quote(value.start, value.end)
        named = tuple(sorted(set(filter(None, features))))
        return Mention(value, self.url, quote, statement.paragraph, evidence, named, layout)

    def _stems(self, text: str) -> list[str]:
        return ["0" if stem.isdigit() else stem for stem in stems(text, self.language)]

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


def _shape(text: str) -> str:
    shape = regex.sub(r"\d", "9", regex.sub(r"\p{Ll}+", "a", regex.sub(r"\p{Lu}+", "A", text)))
    return str(shape[:16])
