"""Finding an entity's name in text and in addresses."""

import re
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote, urlsplit

import regex

from l2q_crawl.identity import spelling
from l2q_crawl.identity.spelling import plain
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.words import words
from l2q_crawl.urls.websites import addresses_in, owner_parameters

_QUALIFIED = re.compile(r"(.+?) *(?:\((.+)\)|, +(.+))")
_DIGIT = re.compile(r"\d")
_FLAGS = regex.VERSION1 | regex.IGNORECASE
_MOST_MENTIONS = 50  # in one block; more of them tell nothing new
_SHORTEST_SLUG = 8  # letters; a shorter name turns up inside other words by chance


@dataclass(frozen=True, slots=True)
class NameMention:
    """A place where the name stands, in a block of `plain` text."""

    block: str
    start: int
    end: int
    middle: str = ""  # the initials of middle names
    turned: bool = False  # the family name comes first
    variant: bool = False  # a letter follows the model code

    @property
    def text(self) -> str:
        return self.block[self.start : self.end]

    def before(self, length: int) -> str:
        return self.block[max(0, self.start - length) : self.start]

    def after(self, length: int) -> str:
        return self.block[self.end : self.end + length]


class Name:
    """An entity's name and aliases, in all the forms that pages give them."""

    def __init__(self, entity: Entity) -> None:
        self.core, self.qualifier, self.reordered = _parts(plain(entity.name))
        is_company = spelling.has_legal_form(entity.name)
        forms = [
            form
            for name in (entity.name, *entity.aliases)
            for spelled in spelling.spellings(name)
            for part in _parts(spelled)[::2]
            if part
            for form in (part, part if is_company else spelling.untitled(part))
        ]
        self._forms = list(dict.fromkeys(forms))
        self._personal = [f for f in self._forms if not is_company and spelling.is_personal(f)]
        self.may_be_person = bool(self._personal)
        given = spelling.name_parts(spelling.untitled(self.reordered or self.core))
        self.middle = _initials(" ".join(given[1:-1])) if self.may_be_person else ""
        self.words = frozenset(word for form in self._forms for word in words(form))
        self._keys = {_key(form) for form in self._forms}
        self.websites = addresses_in(entity.website)

    def find(self, block: str, *, inflected: bool = False) -> list[NameMention]:
        """The mentions in `plain` text. With `inflected`, Latin words may change their endings."""
        if not self._has_key(block):
            return []
        mentions = []
        for found in (self._inflected if inflected else self._pattern).finditer(block):
            groups = found.groupdict()
            middle = _initials(groups.get("middle") or "")
            turned, variant = bool(groups.get("turned")), bool(groups.get("variant"))
            mentions.append(NameMention(block, found.start(), found.end(), middle, turned, variant))
            if len(mentions) == _MOST_MENTIONS:
                break
        return mentions

    def is_all_of(self, text: str) -> bool:
        """Whether the text is the name, with at most titles and qualifiers."""
        if not self._has_key(text):
            return False
        core = _parts(text)[0]
        return any(mention.text == core for mention in self.find(core))

    def other_models(self, headline: str) -> list[str]:
        """If the name has a number, the model codes and the names with other numbers in a text."""
        pattern = self._other_model
        return pattern.findall(headline) if pattern and _DIGIT.search(headline) else []

    def is_in_url(self, url: str) -> bool:
        """Whether the host or path spells the name. A query string only asks for it."""
        parts = words(plain(unquote("/".join(_address(url)))))
        spaced, joined = f" {' '.join(parts)} ", "".join(parts)
        if self._other_model and any(_is_variant(slug, spaced) for _, slug, _ in self._slugs):
            return False
        return any(
            f" {apart} " in spaced or slug in parts or (is_long and slug in joined)
            for apart, slug, is_long in self._slugs
        )

    def owns(self, url: str) -> bool:
        """Whether the page is on the entity's website, which may be one folder of a host."""
        return any(_is_on(website, url) for website in self.websites)

    def is_label(self, label: str) -> bool:
        """Whether a folder, or one part of a host, is the whole name and nothing else."""
        return "".join(words(plain(unquote(label)))) in (slug for _, slug, _ in self._slugs)

    def _has_key(self, text: str) -> bool:
        return any(map(text.lower().__contains__, self._keys))

    @cached_property
    def _slugs(self) -> list[tuple[str, str, bool]]:
        split = [parts for parts in map(words, self._forms) if len("".join(parts)) > 2]
        return [
            (" ".join(p), "".join(p), len(p) > 1 and len("".join(p)) >= _SHORTEST_SLUG)
            for p in split
        ]

    @cached_property
    def _pattern(self) -> regex.Pattern:
        people = [spelling.personal(spelling.name_parts(form)) for form in self._personal]
        phrases = map(spelling.phrase, sorted(self._forms, key=len, reverse=True))
        models = filter(None, map(spelling.model, self._forms))
        domains = filter(None, map(spelling.spaced_domain, self._forms))
        return regex.compile("|".join([*people, *phrases, *models, *domains]), _FLAGS)

    @cached_property
    def _other_model(self) -> regex.Pattern | None:
        if not re.search(r"\d", self.core):
            return None
        patterns = [re.sub(r"\d+", r"\\d+", regex.escape(self.core))]
        if spelling.model(self.core):
            # The look back is slow, so a look ahead first rules out most words.
            after_a_name = r"(?=[a-z-]{1,8}+\d)(?<=(?-i:\p{Lu})[\w-]+ )"
            patterns.append(after_a_name + r"[a-z]{1,4}-?[a-z]{0,3}\d\w*")
        return regex.compile(rf"\b(?:{'|'.join(patterns)})", _FLAGS)

    @cached_property
    def _inflected(self) -> regex.Pattern:
        phrases = (spelling.phrase(form, inflected=True) for form in self._forms)
        return regex.compile("|".join(phrases), _FLAGS)


def subject_key(name: str) -> str:
    """What the headline of an entity's page has in common with its name."""
    return " ".join(words(_parts(plain(name))[0]))


def site_of(url: str) -> str:
    return _address(url)[0]


def _parts(name: str) -> tuple[str, str, str]:
    """The name proper, its qualifier, and "Jane Smith" if it may be written "Smith, Jane"."""
    name = spelling.bare(" ".join(name.split()))
    if qualified := _QUALIFIED.fullmatch(name):
        core, bracketed, tail = qualified.groups("")
        return spelling.bare(core), bracketed or tail, f"{tail} {core}" if tail else ""
    return name, "", ""


def _is_variant(slug: str, path: str) -> bool:
    """Whether a path's words name only other models: "pixel 80" or "pixel 8 pro" for "pixel8"."""
    name = " ?".join(map(re.escape, slug))
    other = rf"\d| ?(?i:{spelling.VARIANT}) "
    return bool(re.search(name, path)) and not re.search(rf"{name}(?!{other})", path)


def _initials(names: str) -> str:
    return "".join(word[0] for word in words(names))


def _key(form: str) -> str:
    """Letters that every mention holds, so that most text is never matched against a pattern."""
    if spelling.spaced_domain(form):  # a space may stand between any two letters
        return ""
    parts = [part for part in spelling.tokens(form) if not spelling.has_synonym(part)]
    if spelling.model(form):  # "QS460" is also written "QS 460"
        parts = re.findall(r"\d+", form)
    return spelling.root(parts[-1]) if parts else ""


def _is_on(website: str, url: str) -> bool:
    (host, path), (own_host, own_path) = _address(url), _address(website)
    folder = re.sub(r"/(?:index|home|default)\.\w+$", "", own_path).rstrip("/")
    is_below = f".{host}".endswith(f".{own_host}") and f"{path}/".startswith(f"{folder}/")
    return is_below and owner_parameters(website) <= owner_parameters(url)


def _address(url: str) -> tuple[str, str]:
    try:
        parts = urlsplit(url.strip() if "//" in url else f"//{url.strip()}")
    except ValueError:
        return "", url
    return (parts.hostname or "").removeprefix("www."), parts.path
