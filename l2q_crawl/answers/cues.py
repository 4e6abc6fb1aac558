"""Where a page says a question's words, and which values those words belong to."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from math import exp
from typing import NamedTuple

from l2q_crawl.answers.columns import Column, value_type
from l2q_crawl.answers.lexicon import Phrases
from l2q_crawl.answers.page_text import PageText
from l2q_crawl.answers.terms import Term
from l2q_crawl.answers.tokens import Token, spelled, stems, tokens
from l2q_crawl.answers.values.base import Value
from l2q_crawl.answers.values.names import HeadedName
from l2q_crawl.answers.values.proper_names import continues_name
from l2q_crawl.text.language import Language
from l2q_crawl.text.words import words as words_of

_RELATED, _RIVAL = 0.7, -1.0  # in place of a word's strength
_AFTER = 2.0  # a word after a value is so many times as far as one before it
_IN_HEADING = 0.55
_PER_VALUE_BETWEEN = 0.5
_OUTRANKED = 0.25  # for a word that is further from the value than a rival's
_IN_COMPOUND = 0.7  # for a word that only qualifies the next, as in "price guarantee"
_NEIGHBOURS = 3  # on either side of a value, the words that are looked at
_CLEAR_FIT = 0.7
_REMEMBERED_LABELS = 2000
_EMPTY = frozenset("s of the number no name date year degree".split())  # in a label
_NEXT_WORD = re.compile(r"\.? ([^\W\d]+)")
_AND = re.compile(r"\.?(?: and | ?[/&] ?)")


class Cue(NamedTuple):
    start: int
    end: int
    strength: float


class Closeness(NamedTuple):
    terms: list[float]  # for each term, how surely it is said of the value
    rival: float  # how surely something else is
    in_label: float  # the share of the label's words that are the question's
    heads_label: bool  # its last word is, as in "item weight" but not in "weight limit"


class CueWords:
    """A column's words, ready to be looked for."""

    def __init__(self, column: Column, language: Language) -> None:
        self.column, self.language = column, language
        self.phrases = [_phrases_of(term, language) for term in column.terms]
        self.words = frozenset(word for term in column.terms for word in term.words)
        self.stems = frozenset(stem for word in self.words for stem in stems(word, language))
        known = (p for term in column.terms for p in (*term.words, *term.related, *term.rivals))
        self._listed = frozenset("".join(words_of(phrase)) for phrase in known)
        # Most labels recur on a site's pages.
        self.strengths = lru_cache(_REMEMBERED_LABELS)(self._strengths)
        self.share_of = lru_cache(_REMEMBERED_LABELS)(self._share_of)
        self.is_asked = lru_cache(_REMEMBERED_LABELS)(self._is_asked)
        self.is_neutral = lru_cache(_REMEMBERED_LABELS)(self._is_neutral)

    def lists(self, written: str) -> bool:
        """Whether a term has this very phrase, but for case, punctuation and a last "s"."""
        letters = "".join(words_of(written))
        return letters in self._listed or letters.removesuffix("s") in self._listed

    def _is_neutral(self, word: str) -> bool:
        """Whether it leaves the meaning of one of the column's words before it as it is."""
        plain, said = word.lower(), stems(word, self.language)
        is_small = plain in self.language.stop_words or plain in _EMPTY
        return is_small or plain in ("from", "under") or self.stems.issuperset(said)

    def _share_of(self, label: str) -> tuple[float, bool]:
        """How many of its words are the column's, from 0 to 1, and whether its last one is."""
        written = spelled(label.partition("(")[0])
        words = [word for word in written if not self._is_empty(word)]
        said = [stem in self.stems for stem in stems(" ".join(words), self.language)]
        is_rate = "per" in written and said[:1] != [True]  # as in "cars per inhabitant"
        return (sum(said) / len(said), said[-1] and not is_rate) if said else (0.0, False)

    def _is_asked(self, label: str) -> bool:
        """Whether a label says all that is asked, and no more."""
        strengths = zip(self.column.terms, self.strengths(label), strict=True)
        is_said = all(s == 1 or (s == 0 and (t.weight < 1 or t.implied)) for t, s in strengths)
        return is_said and self.share_of(label)[0] == 1

    def _is_empty(self, word: str) -> bool:
        plain = word.lower()
        is_small = word.islower() and plain in self.language.stop_words
        is_own = plain in self.words  # where a question has only such words
        is_small |= not word[0].isalpha()
        return not is_own and (is_small or plain in _EMPTY or plain.removesuffix("s") in _EMPTY)

    def _strengths(self, text: str) -> list[float]:
        """For each term, how surely a label or a heading says it. A rival's word is negative."""
        if len(text) == 1:
            return [_of_initial(text.lower(), term) for term in self.column.terms]
        said = tokens(text, self.language)
        found = ([max(match.meanings) for match in phrases.find(said)] for phrases in self.phrases)
        return [min(each) if min(each, default=0) < 0 else max(each, default=0) for each in found]


class PageCues:
    """Where one page has one column's words.

    `values` are all of its candidates, in order. `is_anothers` says whether the words at a place
    are said of another entity, which makes them a rival's.
    """

    def __init__(
        self,
        words: CueWords,
        page: PageText,
        said: Sequence[Token],
        values: Sequence[Value],
        is_anothers: Callable[[int, int], bool],
    ) -> None:
        self._words, self._page, self._column = words, page, words.column
        self._cues: list[list[Cue]] = []
        for term, phrases in zip(self._column.terms, words.phrases, strict=True):
            cues = [
                Cue(start, end, _RIVAL if is_anothers(start, end) else max(meanings))
                for start, end, meanings in phrases.find(said)
                if not self._is_of_a_name(start, end)
            ]
            if term.marks:
                marks = value_type(term.marks, words.language).find(page)
                cues += (Cue(mark.start, mark.end, mark.fit) for mark in marks)
            self._cues.append(list(_uncoordinated(sorted(cues), page.text)))
        self._starts = [[cue.start for cue in cues] for cues in self._cues]
        self._clear = [value for value in values if value.fit >= _CLEAR_FIT]
        self._clear_starts = [value.start for value in self._clear]

    def _is_of_a_name(self, start: int, end: int) -> bool:
        """Whether it only shares its stem with a term, as "Polar Studies" does with "study"."""
        text = self._page.text
        return (
            isinstance(self._column.values, HeadedName)
            and continues_name(text, start)
            and not self._words.lists(text[start:end])
        )

    def of(self, value: Value, label: str) -> Closeness:
        heading = self._page.statement_at(value.start).heading
        in_label, in_heading = self._words.strengths(label), self._words.strengths(heading)
        span = self._page.position(value.start), self._page.position(value.end)
        terms, rival = [], 0.0
        for number, term in enumerate(self._column.terms):
            if in_label[number]:
                own, other = max(in_label[number], 0), float(in_label[number] < 0)
            else:
                own, other = self._nearest(number, value, span)
            own = max(own * (_OUTRANKED if other > own else 1), _IN_HEADING * in_heading[number])
            rival = max(rival, other if other > own else 0)
            terms.append(1 - (1 - own) * (1 - term.implied))
        return Closeness(terms, rival, *self._words.share_of(label))

    def _nearest(self, term: int, value: Value, span: tuple[float, float]) -> tuple[float, float]:
        """How close the term's own words are to the value, and how close its rivals' are."""
        middle, own, other = bisect_left(self._starts[term], value.start), 0.0, 0.0
        for cue in self._cues[term][max(middle - _NEIGHBOURS, 0) : middle + _NEIGHBOURS]:
            closeness = self._closeness(cue, value, span)
            if cue.strength == _RIVAL:
                other = max(other, closeness)
            else:
                own = max(own, cue.strength * closeness)
        return own, other

    def _closeness(self, cue: Cue, value: Value, span: tuple[float, float]) -> float:
        """`span` has the positions of the value's start and end."""
        position, text = self._page.position, self._page.text
        if cue.end <= value.start:
            first, last, distance = cue.end, value.start, span[0] - position(cue.end)
        elif cue.start >= value.end:
            if text[cue.end : cue.end + 1] == ":":
                return 0.0  # it is the label of what follows
            first, last, distance = value.end, cue.start, _AFTER * (position(cue.start) - span[1])
        else:
            return 1.0
        if distance > 5 * self._column.values.reach:
            return 0.0
        within = self._clear[
            bisect_left(self._clear_starts, first) : bisect_right(self._clear_starts, last - 1)
        ]
        between = {v.key for v in within if v.end <= last and not v.tag.startswith("range")} - {
            value.key
        }
        penalty = 1 if self._column.question.several else _PER_VALUE_BETWEEN ** len(between)
        word = _NEXT_WORD.match(text, cue.end) if cue.strength != _RIVAL else None
        if word and cue.end + 1 != value.start:
            penalty *= 1 if self._words.is_neutral(word[1]) else _IN_COMPOUND
        return penalty * exp(-distance / self._column.values.reach / 2)


def _of_initial(letter: str, term: Term) -> float:
    if not term.rivals:
        return 0.0
    if any(word[0] == letter for word in term.words[:2]):
        return 1.0
    return _RIVAL if any(word[0] == letter for word in term.rivals) else 0.0


def _uncoordinated(cues: Sequence[Cue], text: str) -> Iterator[Cue]:
    """In "phone and fax", the one is no rival of the other."""
    for number, cue in enumerate(cues):
        pairs = pairwise(cues[max(number - 1, 0) : number + 2]) if cue.strength == _RIVAL else ()
        if not any(
            max(a.strength, b.strength) > _RIVAL and _AND.fullmatch(text, a.end, b.start)
            for a, b in pairs
        ):
            yield cue


def _phrases_of(term: Term, language: Language) -> Phrases[float]:
    strengths = (term.words, 1.0), (term.related, _RELATED), (term.rivals, _RIVAL)
    return Phrases(((word, strength) for words, strength in strengths for word in words), language)
