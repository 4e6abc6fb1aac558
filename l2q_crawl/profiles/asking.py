"""Asking a set of questions of an entity's pages, with the extractor."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice

import regex

from l2q_crawl.answers.columns import column_of
from l2q_crawl.answers.cues import CueWords
from l2q_crawl.answers.extractor import Extractor
from l2q_crawl.answers.mentions import Mention as Candidate
from l2q_crawl.answers.mentions import ReadPage
from l2q_crawl.answers.questions import LEAST_CONFIDENCE, Question
from l2q_crawl.answers.values.base import Value
from l2q_crawl.answers.values.dates import RANGE_END, RANGE_START
from l2q_crawl.answers.values.periods import PERIOD, dated
from l2q_crawl.answers.values.titles import CITED
from l2q_crawl.answers.voting import Vote, votes_of
from l2q_crawl.identity.names import Name
from l2q_crawl.profiles.entries import Entries, Entry
from l2q_crawl.profiles.facts import Mention
from l2q_crawl.profiles.question_sets import Ask, Part, QuestionSet
from l2q_crawl.profiles.ties import Ties
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import ENGLISH
from l2q_crawl.text.words import words

_LEAST_ODDS = -2.5  # of a statement that counts towards a fact
# What each part adds, and a needed one further: a post with an employer is no stray word.
_PART_ODDS, _NEEDED_ODDS = 0.5, 1.0
_LABELLED_ODDS = 1.0  # at least, of a value with exactly the label that is asked for
_MOST_RIVALS = 2
_PEER_FIT, _CLEAR_FIT, _MOST_MISFIT = 0.4, 0.8, 0.5
_LONGEST_QUOTE, _FURTHEST_PART = 400, 700  # characters
_AROUND = 70  # characters on either side of a value, in which a word may rule it out
_FILLERS = r"(?: (?!(?:by|to|with|not|and) )[\w-]+){0,3} $"


@dataclass(frozen=True, slots=True)
class _Statement:
    """A candidate with what its entry adds to it."""

    candidate: Candidate
    parts: Mapping[str, str]
    wording: str  # what follows the value in the fact's line
    current: bool | None


def asked(questions: QuestionSet, entity: Entity, pages: Mapping[str, Document]) -> list[Mention]:
    """What the pages state, without the answers that are too unsure."""
    extractor, name = _extractor(questions), Name(entity)
    found = defaultdict[Ask, list[_Statement]](list)
    for url, document in pages.items() if questions.asks else ():
        page = _AskedPage(ReadPage(url, document, name, ENGLISH), name, extractor)
        for ask in questions.asks:
            found[ask] += page.statements(ask, (ask.field, *questions.fields[ask.field].aspects))
    single = single_fields(questions)
    return [m for a, each in found.items() for m in _voted(a, each, extractor, a.field in single)]


def single_fields(questions: QuestionSet) -> set[str]:
    """Those of which an entity has one value, so that two are a conflict."""
    parts = defaultdict[str, set[str]](set)
    for ask in questions.asks:
        parts[ask.field].add(ask.part)
    columns = _extractor(questions).columns
    several = {ask.field for ask in questions.asks if columns[ask.question.name].question.several}
    return {field for field, names in parts.items() if len(names) == 1} - several


@lru_cache(16)
def _extractor(questions: QuestionSet) -> Extractor:
    return Extractor([q for ask in questions.asks for q in (ask.question, ask.current) if q])


@lru_cache(64)
def _cue_words(question: Question) -> CueWords:
    return CueWords(column_of(question, (), ENGLISH), ENGLISH)


class _AskedPage:
    def __init__(self, page: ReadPage, name: Name, extractor: Extractor) -> None:
        self._page, self._ties, self._extractor = page, Ties(page, name), extractor
        self._text = page.text.text
        self._taken: list[Value] = []
        self._values: dict[Question, list[Value]] = {}
        self._tenses: dict[Question, dict[int, bool]] = {}

    def statements(self, ask: Ask, headings: Sequence[str]) -> Iterator[_Statement]:
        candidates = self._extractor.mentions_on(self._page, ask.question.name)
        candidates = [c for c in candidates if not ask.tags or c.value.tag in ask.tags]
        if ask.parts:
            candidates = [c for c in candidates if not self._is_taken(c.value)]
        peers = [c.value for c in candidates if c.value.fit >= _PEER_FIT]
        taken: list[Value] = []
        for candidate in (c for c in candidates if c.odds >= _LEAST_ODDS or ask.labels):
            if candidate.evidence.misfit > _MOST_MISFIT and not (ask.parts or ask.labels):
                continue
            entry = self._entries.at(candidate.value)
            ties = (self._ties.holds(tie, candidate, entry, headings) for tie in ask.ties)
            if not self._is_worded(ask, candidate.value, entry) or (ask.ties and not any(ties)):
                continue
            parts = self._parts(ask, candidate.value, peers)
            is_lacking = bool(ask.needs) and parts.keys().isdisjoint(ask.needs)
            if is_lacking or self._ties.is_strangers(candidate, entry, parts.values()):
                continue
            statement = self._statement(ask, candidate, parts)
            if ask.part and statement.candidate.odds >= 0:
                taken += [candidate.value, *(v for key, v in parts.items() if key != "date")]
                if candidate.value.tag == CITED:  # all of a citation is about its work
                    taken.append(Value(*entry.span, "", ()))
            yield statement
        self._taken += taken

    @cached_property
    def _entries(self) -> Entries:
        return Entries(self._page.text)

    def _is_taken(self, value: Value) -> bool:
        return any(value.overlaps(other) for other in self._taken)

    def _is_worded(self, ask: Ask, value: Value, entry: Entry) -> bool:
        start, end = entry.span
        if entry.is_prose:
            start, end = max(start, value.start - _AROUND), min(end, value.end + _AROUND // 2)
        said = set(words(self._text[start:end]))
        if said.intersection(ask.unless) or (ask.having and said.isdisjoint(ask.having)):
            return False
        if ask.labels:
            # A label may have one of its own below it, as in "Area: total: 12 km²".
            label = rf"(?i)(?:^|[\n|;:] ?)(?:{'|'.join(ask.labels)})s? ?[:|][ |\n]*(?:\w+[:.] )?$"
            before = self._text[max(value.start - _AROUND, 0) : value.start]
            is_headed = self._page.text.label_at(value.start).lower().rstrip(": ") in ask.labels
            return ": " not in value.text and (is_headed or bool(regex.search(label, before)))
        lead = rf"(?i)\b(?:{'|'.join(ask.follows)})\b{_FILLERS}"
        return not ask.follows or bool(regex.search(lead, self._text[start : value.start]))

    def _parts(self, ask: Ask, value: Value, peers: Sequence[Value]) -> dict[str, Value]:
        parts: dict[str, Value] = {}
        for part in ask.parts:
            near = (v for v in self._answers(part) if abs(v.start - value.start) < _FURTHEST_PART)
            free = [
                v for v in near if not any(v.overlaps(p) for p in (*parts.values(), *self._taken))
            ]
            if part.joined:
                link = regex.compile(rf"(?: degree)? (?:{'|'.join(part.joined)}) ")
                after = (v for v in free if v.start > value.end)
                found = next(
                    (v for v in after if link.fullmatch(self._text, value.end, v.start)), None
                )
            else:
                found = self._entries.part_of(value, peers, free)
            if found:
                parts[part.name] = found
        # A bare word beside a bare name, as in "Bishop, Tavwick", may be any list.
        is_bare = " " not in value.text and len(parts) == 1
        return {key: part for key, part in parts.items() if not is_bare or part.fit >= _PEER_FIT}

    def _answers(self, part: Part) -> list[Value]:
        """Each with a fit that also says how surely the question's words are said of it."""
        if part.question not in self._values:
            self._values[part.question] = [
                value._replace(fit=min(value.fit, evidence.cued))
                for value, evidence in self._page.candidates(_cue_words(part.question))
                if value.tag != RANGE_END
            ]
        return [v for v in self._values[part.question] if part.periods or v.tag != RANGE_START]

    def _statement(self, ask: Ask, candidate: Candidate, found: Mapping[str, Value]) -> _Statement:
        value, parts, wording = candidate.value, dict[str, str](), ""
        for part in sorted(ask.parts, key=lambda part: not part.joined):
            if not (answer := found.get(part.name)):
                continue
            if part.question.type == "date":
                parts |= (when := self._period(answer))
                wording += f", {_worded(when)}"
            else:
                parts[part.name] = answer.text
                link = self._text[value.end : answer.start] if part.joined else ", "
                wording += link + answer.text
        odds = candidate.odds + _PART_ODDS * len(found) + _NEEDED_ODDS * bool(ask.needs)
        if ask.labels and value.fit >= _CLEAR_FIT:
            odds = max(odds, _LABELLED_ODDS)
        quote = self._quote(candidate, [*found.values()])
        current = self._is_current(ask.current, value) if ask.current else None
        return _Statement(replace(candidate, odds=odds, quote=quote), parts, wording, current)

    def _period(self, date: Value) -> dict[str, str]:
        around = PERIOD.finditer(self._text, max(date.start - 10, 0), date.end + 30)
        return next((dated(p[0]) for p in around if p.end() >= date.end), {"date": date.text})

    def _quote(self, candidate: Candidate, parts: Sequence[Value]) -> str:
        """With the lines that hold its parts."""
        if all(self._text[part.start : part.end] in candidate.quote for part in parts):
            return candidate.quote
        spans = [self._entries.at(value).span for value in (candidate.value, *parts)]
        start, end = min(span.start for span in spans), max(span.end for span in spans)
        if end - start > _LONGEST_QUOTE:
            start = min(value.start for value in (candidate.value, *parts))
            end = max(value.end for value in (candidate.value, *parts))
        return self._text[start:end]

    def _is_current(self, now: Question, value: Value) -> bool | None:
        if now not in self._tenses:
            self._tenses[now] = {
                each.value.start: bool(each.evidence.present)
                for each in self._extractor.mentions_on(self._page, now.name)
                if each.evidence.present or each.evidence.past
            }
        return self._tenses[now].get(value.start)


def _voted(
    ask: Ask, statements: Sequence[_Statement], extractor: Extractor, is_single: bool
) -> Iterator[Mention]:
    """Statements of one value vote together, if they also agree on its parts."""
    column = extractor.columns[ask.question.name]
    by_candidate = {statement.candidate: statement for statement in statements}
    votes = votes_of(by_candidate, column)
    if votes and not column.question.several:
        # What other pages say instead is a disagreement. On one page it is something else.
        urls = {mention.url for mention in votes[0].mentions}
        rivals = (v for v in votes[1:] if urls.isdisjoint(m.url for m in v.mentions))
        votes = [votes[0], *islice(rivals, _MOST_RIVALS if is_single else 0)]
    for vote in votes:
        alike = defaultdict[tuple[str, ...], list[Candidate]](list)
        for candidate in vote.mentions:
            alike[tuple(words(by_candidate[candidate].wording))].append(candidate)
        for group in alike.values():
            own = votes_of(group, column)[0] if len(alike) > 1 else vote
            if own.answer.confidence >= LEAST_CONFIDENCE:
                yield from _mentions(ask, vote.answer.value, own, by_candidate)


def _mentions(
    ask: Ask, value: str, vote: Vote, statements: Mapping[Candidate, _Statement]
) -> Iterator[Mention]:
    """One for each source. The first has the vote's confidence, so that none is counted twice."""
    first = statements[vote.mentions[0]]
    parts = {ask.part: value, **first.parts} if ask.part else {}
    tenses = (statements[candidate].current for candidate in vote.mentions)
    current = next((tense for tense in tenses if tense is not None), None)
    for number, source in enumerate(vote.answer.sources):
        confidence = 0.0 if number else vote.answer.confidence
        line = value + first.wording
        yield Mention(ask.field, line, source.url, source.quote, parts, confidence, current)


def _worded(when: Mapping[str, str]) -> str:
    if "end" in when:
        return f"{when['start']} to {when['end']}"
    return f"from {when['start']}" if "start" in when else when["date"]
