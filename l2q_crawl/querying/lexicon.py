"""Types: the sets of words that templates abstract over (Definition 1 of the paper)."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from l2q_crawl.errors import InputError
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import ENGLISH, Language
from l2q_crawl.text.named_entities import Recogniser
from l2q_crawl.text.tokens import Tokenizer, pattern_type
from l2q_crawl.text.words import words

# A word that the peers do not share is most likely the entity's own, which is worth knowing.
RARE = "<rare>"
_REMEMBERED_NAMES = 200_000


@dataclass(frozen=True)
class Lexicon:
    """A domain's types, each with its words and phrases. A word may have several types."""

    types: dict[str, list[str]] = field(default_factory=dict)
    language: Language = ENGLISH
    recogniser: Recogniser | None = None  # for the names that the peers' pages did not hold

    def sentences(self, document: Document, entity: Entity) -> list[list[str]]:
        """A page's tokens, without the name's words, which every query holds anyway."""
        tokenizer = self._tokenizer
        if self.recogniser:
            names = dict(self.recogniser.names(document.blocks(), self.language))
            if len(self._names) >= _REMEMBERED_NAMES:
                self._names.clear()
            for name, kind in names.items():
                self._names.setdefault(name, [f"<{kind}>"])
            tokenizer = tokenizer.knowing(names)
        return tokenizer.sentences(document.text, self.language.name_words(entity))

    def types_of(self, token: str) -> list[str]:
        """The token's types, each written `<name>`."""
        if pattern := pattern_type(token):
            return [f"<{pattern}>"]
        return self._types_by_token.get(token) or self._names.get(token) or [RARE]

    @cached_property
    def _types_by_token(self) -> dict[str, list[str]]:
        found: defaultdict[str, list[str]] = defaultdict(list)
        for name, members in self.types.items():
            unit = f"<{name}>"
            for member in members:
                found[member].append(unit)
        return dict(found)

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        """The recognised names, each with the type that it had when it was first met."""
        return {}

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer(self._types_by_token, self.language)


def read_word_lists(folder: Path) -> dict[str, list[str]]:
    """Types from a folder: `topic.txt` holds the type `topic`, a word or phrase a line."""
    if not folder.is_dir():
        raise InputError(f"the types folder {folder} does not exist")
    if not (lists := word_list_files(folder)):
        raise InputError(f"{folder} holds no word lists: expected one .txt file for each type")
    return {path.stem: _members(path) for path in lists}


def word_list_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() == ".txt")


def _members(path: Path) -> list[str]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if not (members := {" ".join(words(line)) for line in lines} - {""}):
        raise InputError(f"the word list {path} holds no words")
    return sorted(members)
