"""The words by which a query or a link asks for a column."""

from collections.abc import Iterable

import regex

from l2q_crawl.answers.columns import Column
from l2q_crawl.answers.terms import is_telling
from l2q_crawl.text.language import Language

MOST_WORDS = 4  # that follow the name and context in a query
# The pages of a site that state facts of any kind about its owner.
_ABOUT = "about contact bio biography cv resume profile imprint impressum specifications specs"
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}-]*")

Words = tuple[str, ...]


def phrasings(column: Column, language: Language) -> list[Words]:
    """What a person might type for a column: its heading's words, and its question's if others."""
    heading = _WORD.findall(regex.sub(r"[(\[].*", "", column.question.heading))
    text = _WORD.findall(column.question.text)
    terms = [word for term in column.terms if term.weight == 1 for word in term.words]
    headed, told = (
        distinct((word for word in words if is_telling(word, language)), language)
        for words in (heading, text)
    )
    asked = tuple(word for word in told if not distinct([word], language, terms)) or told
    # A heading such as "Q3" has nothing in common with its question.
    if asked and distinct(headed, language, [*text, *terms]) == headed:
        headed = ()
    is_other = distinct(asked, language, headed) == asked
    found = [words for words in (headed, asked if is_other else ()) if words] or [tuple(heading)]
    return [words[:MOST_WORDS] for words in found]


def link_terms(column: Column, language: Language) -> set[str]:
    """The stems by which a link may promise a column's value."""
    words = (word for term in column.terms for word in term.words + term.related)
    single = [word for word in words if len(word) > 2 and " " not in word]
    kept = (word for word in single if word.lower() not in language.stop_words)
    return set(stems_of([*kept, *_ABOUT.split()], language))


def distinct(words: Iterable[str], language: Language, known: Iterable[str] = ()) -> Words:
    """Without those that repeat an earlier word, or a known one."""
    seen, kept = set(stems_of(known, language)), []
    for word in words:
        if not seen.issuperset(stems := stems_of([word], language)):
            seen.update(stems)
            kept.append(word)
    return tuple(kept)


def stems_of(words: Iterable[str], language: Language) -> list[str]:
    return language.stems(language.words(" ".join(words)))
