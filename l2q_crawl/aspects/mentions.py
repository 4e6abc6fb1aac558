"""How a text speaks of an entity: not at all, by name, or to say who or what it is."""

import re
from enum import IntEnum

from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import Language

_NEAR = 20  # words on either side of the name
_DEFINES = re.compile(r"[^.]{0,20}?(?: \([^)]{0,30}\d{4}| (?:is|was) (?:an?|the)\b)")


class Mention(IntEnum):
    NONE = 0
    NAME = 1
    INTRODUCTION = 2  # the name near most of the context, or before "is a" or a year in brackets


class Mentions:
    """For one entity. Two words of a longer name stand for it."""

    def __init__(self, entity: Entity, language: Language) -> None:
        self._language, stop_words = language, language.stop_words
        self._name = language.name_words(entity) - stop_words
        self._fewest = min(len(set(language.words(entity.name)) - stop_words), 2)
        context = set(language.words(entity.context)) - stop_words - self._name
        self._context = set(language.stems(list(context)))
        self._word = re.compile(rf"\b(?:{'|'.join(map(re.escape, self._name))})\b", re.IGNORECASE)

    def within(self, text: str) -> Mention:
        words = self._language.words(text)
        if len(self._name.intersection(words)) < max(self._fewest, 1):
            return Mention.NONE
        places = [n for n, word in enumerate(words) if word in self._name]
        near = {word for n in places for word in words[max(n - _NEAR, 0) : n + _NEAR]}
        held = self._context.intersection(self._language.stems(list(near)))
        defines = (_DEFINES.match(text, found.end()) for found in self._word.finditer(text))
        introduces = 2 * len(held) > len(self._context) or any(defines)
        return Mention.INTRODUCTION if introduces else Mention.NAME
