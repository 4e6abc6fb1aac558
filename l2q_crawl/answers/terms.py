"""The things that a question names, each with the words by which a page may say it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import regex
import stopwordsiso

from l2q_crawl.answers.lexicon import Concept, concept_phrases, concepts
from l2q_crawl.answers.questions import Question
from l2q_crawl.answers.tokens import tokens
from l2q_crawl.text.language import ENGLISH, Language

# Words that make a question of a heading, and say nothing of what is asked.
_FRAME = frozenset(
    """what which who whom whose where when how many much do does did is was are were has have had
    its his her their they he she this that these person people company business organisation
    organization product entity item get got gets obtain receive hold holds use uses offer offers
    name names named number date year years main list any all from current currently now today
    latest present s in made allowed permitted included""".split()
)
_LAST_VERB = regex.compile(r"\b(?:does|do|did) (?:it|s?he|they|this \w+) (\w+)\??$")
_VAGUE_WEIGHT = 0.15
_HEADING_WEIGHT = 0.3  # of a heading's word that the question does not have


@dataclass(frozen=True)
class Term:
    """One thing that a question names. Any of its words says it."""

    words: tuple[str, ...]
    related: tuple[str, ...] = ()
    rivals: tuple[str, ...] = ()  # words for things that it might be taken for
    implied: float = 0.0  # how much a value of the column's type says it by itself
    marks: str = ""  # a type whose values say it, as a post says that someone works somewhere
    weight: float = 1.0
    is_lifespan: bool = False  # a period right after a person's name says it


def is_telling(word: str, language: Language) -> bool:
    """Whether a word of a question says anything of what is asked."""
    return word.lower() not in _FRAME and word.lower() not in language.stop_words


def concepts_in(text: str, language: Language) -> list[Concept]:
    """The concepts that it names, apart from another language's stop words that look English."""
    found = concept_phrases().find(tokens(text, ENGLISH))
    small = language.stop_words - ENGLISH.stop_words
    named: list[Concept] = []
    for start, end, meanings in found:
        if (written := text[start:end].lower()) not in small:
            # "Posted" has the stem of "post", and another meaning.
            spellings = {written, written.removesuffix("s")}
            named += [c for c in meanings if not spellings.isdisjoint(c.words)] or meanings
    return named


def terms_of(question: Question, unit: str, language: Language) -> tuple[Term, ...]:
    """The terms of the question, and with less weight those that only its heading has."""
    wording = question.wording
    terms = list(_terms_in(wording, question.type, unit, language))
    if question.type == "text" and len(terms) > 1 and (verb := _LAST_VERB.search(wording)):
        # In "What cuisine does it serve?", the noun says it all.
        terms = [replace(t, weight=_VAGUE_WEIGHT) if t.words == (verb[1],) else t for t in terms]
    elif language != ENGLISH and wording.endswith("?"):
        small = stopwordsiso.stopwords(language.code)  # with the words that ask
        terms = [term for term in terms if term.words[0] not in small] or terms
    said = {word for term in terms for word in term.words}
    heading = question.heading if question.text else ""
    for term in _terms_in(heading, question.type, unit, language):
        if said.isdisjoint(term.words):
            terms.append(replace(term, weight=_HEADING_WEIGHT))
    if not terms and not unit:  # a heading such as "number" or "name"
        terms = [Term((wording.lower(),))] if question.type == "text" else []
    # Every award is an award, so that word tells none from another.
    terms = [replace(term, weight=0) if term.implied == 1 else term for term in terms]
    return _with_words(terms, question.words)


def _with_words(terms: Sequence[Term], words: tuple[str, ...]) -> tuple[Term, ...]:
    """Each of these further words says all that is asked."""
    if not words:
        return tuple(terms)
    terms = terms if any(term.weight for term in terms) else [*terms, Term(())]
    return tuple(replace(term, words=term.words + words) for term in terms)


def _terms_in(text: str, kind: str, unit: str, language: Language) -> Iterator[Term]:
    text = regex.sub(r"(?i)\bwhat time\b", "", text)
    text = text.replace(unit, " ") if len(unit) > 2 else regex.sub(r"[(\[].*", "", text)
    if not language.spaced:
        yield from (Term((word,)) for word in language.words(text) if is_telling(word, language))
        return
    found = tokens(text, ENGLISH)
    named = {m.start: m for m in concept_phrases().find(found)} if language == ENGLISH else {}
    terms: list[Term] = []
    end, is_alternative = 0, False
    for token in found:
        word = text[token.start : token.end].lower()
        if token.start < end:
            continue
        match = named.get(token.start)
        is_phrase = match is not None and match.end > token.end
        if not is_phrase and (not is_telling(word, language) or len(word) < 2):
            is_alternative |= word == "or"
            continue
        term = _term_of(match.meanings, kind) if match else Term((word,))
        end = match.end if match else token.end
        if terms and (is_alternative or not set(term.words).isdisjoint(terms[-1].words)):
            term = _either(terms.pop(), term)
        terms.append(term)
        is_alternative = False
    yield from terms


def _term_of(meanings: Sequence[Concept], kind: str) -> Term:
    concept = next((concept for concept in meanings if concept.type == kind), meanings[0])
    others = (c for c in concepts().values() if concept.set and c.set == concept.set)
    rivals = tuple(word for c in others if c not in meanings for word in c.words)
    implied = concept.implied if concept.type == kind else 0.0
    # Such a word, as in "e-mail address" or "type of fuel", may go unsaid.
    is_vague = concept.name == "kind" or (concept.implied and concept.type != kind)
    weight = _VAGUE_WEIGHT if is_vague else 1.0
    is_lifespan = concept.set == "life" and concept.type == "date"
    return Term(concept.words, concept.related, rivals, implied, concept.marks, weight, is_lifespan)


def _either(one: Term, other: Term) -> Term:
    return Term(
        tuple(dict.fromkeys(one.words + other.words)),
        one.related if one.marks else one.related + other.related,
        tuple(word for word in one.rivals if word not in other.words),
        max(one.implied, other.implied),
        one.marks or other.marks,
    )
