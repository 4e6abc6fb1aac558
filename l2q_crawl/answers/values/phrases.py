"""Values that are ordinary words: roles, degrees, one of a list, yes or no, and any short text."""

from collections.abc import Iterator, Sequence
from functools import cache

import regex

from l2q_crawl.answers.lexicon import Phrases, heads
from l2q_crawl.answers.page_text import Field, PageText, Place
from l2q_crawl.answers.tokens import stems, tokens
from l2q_crawl.answers.values.base import Key, Value, ValueType, Wording, holds, word_key
from l2q_crawl.answers.values.proper_names import runs_in
from l2q_crawl.text.language import ENGLISH, Language

WHOLE_FIELD, WHOLE_LINE = "whole field", "whole line"
_LONGEST_TEXT = 120  # characters
_PUNCTUATION = " \n,;:*|-–\u200e\u200f"  # with the marks of writing direction
_LINE = regex.compile(r"[^\n|•·]+")
# One of several in a line, as in "name: Lima; time zone: PET".
_AMONG_LABELLED = regex.compile(r"(?<=\p{L}: )(?:(?!: )[^\n|]){1,120}?(?=; [^\n|;:]{1,50}: )")
_TITLE_PART = regex.compile(r"(?:(?! [-–—|·] |: ).)+")
# "And" parts only the last two items of a list.
_ITEM = regex.compile(r" ?(?:and )?\K(?:\([^()]*\)|,\d|(?! and (?<=, [^,]{1,60}))[^,;\n])+")
_QUOTED = regex.compile(r"[\"“]([^\"“”\n]{3,120}?)[,.]?[\"”]")
_PREDICATE = regex.compile(
    r"\b(?:is|are|was|includes?|lies? in|entitled|titled) (?:an? |the |in )?(?!\w+ed\b)"
    r"((?:[^.;:(\n|]|\.(?=\w)){2,120}+)(?=[.;(\n])"
)
_CODE = regex.compile(r"(?<![\w.-])(?=[\w-]*\d)[\p{Lu}\d][\w-]{2,}(?![\w-]|\.\d)")
_WORDS = regex.compile(r"\p{L}[\p{L}'’-]*(?: \p{L}[\p{L}'’-]*)*")
_NAME_AFTER = regex.compile(r"\.? \p{Lu}\p{Ll}+(?: \p{Lu}\.)? \p{Lu}")
# What stands before a post that someone holds: a verb, or the start of an entry.
_HELD = regex.compile(
    r"(?r)(?:(?:\b(?:am|is|was|been|as|became|appointed|and)|['’]m|,)(?: \w+ly| now| also)?"
    r"(?: (?:an?|the)(?: [\w.-]+){0,3})? |[\n|:;,(·•–-] ?(?:\p{Lu}[\w-]* ){0,2}(?=\p{Lu}|$)|\d )$"
)
_NOUN_AFTER = regex.compile(
    r" (?!(?:at|in|of|and|with|for|from|on|to|by|who|since|\w+(?:ing|ed))\b)\p{Ll}"
)
_WORKPLACE = regex.compile(r"(?: \S+){0,6}? (?:at|in|of|with|for|from|by) (?:the )?\p{Lu}")
_FIELD_OF_DEGREE = regex.compile(
    r"(?:['’]?s)?(?: of (?:\p{Lu}\p{Ll}+(?: (?!University|College)\p{Lu}\p{Ll}+)?|arts|science))?"
    r"(?: degree)?"
)
_UNMISTAKABLE = frozenset("PhD DPhil MBA BSc MSc BEng MEng MPhil LLB".split())
_YES = frozenset(
    "yes y true ✓ ✔ included available supported standard free allowed ja oui sí si".split()
)
_NO = frozenset("no not n false ✗ ✘ none unavailable nein non".split())
_DENIAL = regex.compile(
    r"(?i)\b(?:no|not|non(?=-)|never|without|lacks?|cannot|prohibited)\b|n['’]t\b"
)
_CLAUSE = regex.compile(r"(?:(?!\bbut\b)[^\n;.!])+")


class Role(Wording):
    """A post or a profession, with the words that rank it."""

    def find(self, page: PageText) -> Iterator[Value]:
        for found in _role().finditer(page.text):
            fit = self._fit(page.text, found)
            yield Value(found.start(), found.end(), found[0], word_key(found[0]), fit)

    def _fit(self, text: str, found: regex.Match[str]) -> float:
        start, end, role = found.start(), found.end(), found[0]
        # In "Professor Ann Lee" it is another's title, and an "assistant" is seldom all.
        is_title = _NAME_AFTER.match(text, end) or text[end : end + 1] in ":("
        is_title = is_title or text.startswith("Doctor of ", start)
        if is_title or role.lower() in heads("rank") | {"head", "chair", "fellow"}:
            return 0.2
        is_held = _HELD.search(text, max(start - 60, 0), start)
        is_held = is_held and (role[0].isupper() or not _NOUN_AFTER.match(text, end))
        is_post = role[0].isupper() or _WORKPLACE.match(text, end)
        return 1 - 0.1 * (" " not in role) - 0.35 * (not is_held) - 0.2 * (not is_post)

    def key_of(self, text: str) -> Key:
        return super().key_of(text) or word_key(text)


class Degree(ValueType):
    def find(self, page: PageText) -> Iterator[Value]:
        text = page.text
        for found in _degrees().find(tokens(text, ENGLISH)):
            rest = _FIELD_OF_DEGREE.match(text, found.end)
            end = rest.end() if rest else found.end
            end += "." in text[found.start : end] and text[end : end + 1] == "."
            written = text[found.start : end]
            # "MA" is a state too, and "master" a word of many senses.
            is_doubtful = written.isalpha() and written not in _UNMISTAKABLE
            is_borne_out = regex.match(r" (?:in|from|degree)\b", text[end : end + 8])
            if written.lower().startswith("doctor") and not written.lower().startswith("doctorate"):
                continue
            is_sought = regex.match(
                r"(?i) (?:student|candidate|pro(?:gram|ject)|position|bursar)", text, pos=end
            )
            fit = 0.45 if is_sought or (is_doubtful and not is_borne_out) else 1.0
            yield Value(
                found.start, end, written, stems(written.removesuffix(" degree"), ENGLISH), fit
            )


class Choice(ValueType):
    """Its text is the user's spelling of the choice."""

    def __init__(self, choices: Sequence[str], language: Language) -> None:
        self._language = language
        self._choices = Phrases(((choice, choice) for choice in choices), language)

    def find(self, page: PageText) -> Iterator[Value]:
        for start, end, [choice, *_] in self._choices.find(tokens(page.text, self._language)):
            is_denied = _DENIAL.search(page.text, max(start - 12, 0), start)
            yield Value(start, end, choice, word_key(choice), 0.2 if is_denied else 1.0, "known")


class YesNo(ValueType):
    """Every clause says yes to what it speaks of, unless it has a denial."""

    reach = 0.7

    def find(self, page: PageText) -> Iterator[Value]:
        for statement in page.statements:
            text = page.text_of(statement)
            field = page.field_at(statement.end - 1)
            if field and (key := self.key_of(page.text_of(field))):
                yield Value(statement.start, statement.end, key[0], key)
            elif not text.endswith(("?", ":")) and statement.place is not Place.HEADING:
                for clause in _CLAUSE.finditer(page.text, statement.start, statement.end):
                    said = "no" if _DENIAL.search(clause[0]) else "yes"
                    yield Value(clause.start(), clause.end(), said, (said,), 0.85)

    def under_label(self, page: PageText, field: Field, found: Sequence[Value]) -> Sequence[Value]:
        key = self.key_of(page.text_of(field))
        if not key and page.text.endswith(f"{field.label}\n", 0, field.start):
            # It is an item of a list of features, and the next line is another.
            start = field.start - len(field.label) - 1
            return [Value(start, field.start - 1, "yes", ("yes",), 0.85)]
        return [Value(field.start, field.end, key[0], key)] if key else found

    def key_of(self, text: str) -> Key:
        first, *rest = regex.split(r"[,.;(–]| -", text[:80].lower())[0].split() or [""]
        if rest and rest[0] not in _YES:
            return ()  # "no pets" may answer another question
        return ("yes",) if first in _YES else ("no",) if first in _NO else ()

    def fit_of(self, text: str) -> float:
        return float(" " not in text and bool(self.key_of(text)))


class Text(ValueType):
    """Whatever the page sets apart: a labelled value, a line, a name, a code, a quotation."""

    reach = 4.0

    def __init__(self, language: Language, *, several: bool = False) -> None:
        self._language, self._several = language, several

    def find(self, page: PageText) -> Iterator[Value]:
        seen: set[tuple[int, int]] = set()
        for start, end, fit, tag in self._spans(page):
            if (start, end) not in seen:
                for value in self._values(page.text, start, end, fit, tag):
                    if value[:2] not in seen:
                        seen.add(value[:2])
                        yield value

    def under_label(self, page: PageText, field: Field, found: Sequence[Value]) -> Sequence[Value]:
        return list(self._values(page.text, field.start, field.end, 1.0, WHOLE_FIELD)) or found

    def key_of(self, text: str) -> Key:
        return word_key(text)

    def fit_of(self, text: str) -> float:
        return 0.6

    def same(self, one: Key, other: Key) -> bool:
        short, long = sorted((one, other), key=len)
        return "".join(one) == "".join(other) or (
            holds(long, short) and 3 * len(short) > 2 * len(long)
        )

    def _values(self, text: str, start: int, end: int, fit: float, tag: str) -> Iterator[Value]:
        """The stretch without its punctuation, or each of its items if several are wanted."""
        is_list = self._several and tag in (WHOLE_FIELD, "predicate")
        items = (m.span() for m in _ITEM.finditer(text, start, end)) if is_list else [(start, end)]
        for first, last in items:
            written = text[first:last]
            bare = written.strip(_PUNCTUATION).removesuffix("." if written.count(".") == 1 else "")
            place = first + written.find(bare)
            if len(bare) <= _LONGEST_TEXT and (key := word_key(bare)):
                yield Value(place, place + len(bare), bare.replace("\n", " "), key, fit, tag)

    def _spans(self, page: PageText) -> Iterator[tuple[int, int, float, str]]:
        text = page.text
        for field in page.fields:
            yield field.start, field.end, 1.0, WHOLE_FIELD
        for statement in page.statements:
            is_title = statement.place is Place.TITLE
            for line in (_TITLE_PART if is_title else _LINE).finditer(
                text, statement.start, statement.end
            ):
                label, colon, _ = line[0].partition(": ")
                if colon and len(label.split()) <= 5:
                    yield line.start() + len(label) + 2, line.end(), 0.9, WHOLE_FIELD
                elif not line[0].rstrip().endswith(":"):
                    yield line.start(), line.end(), 0.7, WHOLE_LINE
        for labelled in _AMONG_LABELLED.finditer(text):
            yield labelled.start(), labelled.end(), 0.9, WHOLE_FIELD
        for quoted in _QUOTED.finditer(text):
            yield quoted.start(1), quoted.end(1), 0.7, "quoted"
        for predicate in _PREDICATE.finditer(text):
            yield predicate.start(1), predicate.end(1), 0.8, "predicate"
        for run in runs_in(text):
            yield run.start, run.end, 0.55, "name"
        for code in _CODE.finditer(text):
            yield code.start(), code.end(), 0.6, "code"
        for words in _WORDS.finditer(text):
            yield from ((*span, 0.4, "words") for span in self._between_stop_words(words))

    def _between_stop_words(self, found: regex.Match[str]) -> Iterator[tuple[int, int]]:
        start = place = found.start()
        for word in [*found[0].split(" "), ""]:
            if not word or word.lower() in self._language.stop_words:
                if 0 < place - start <= 40:
                    yield start, place - 1
                start = place + len(word) + 1
            place += len(word) + 1


@cache
def _degrees() -> Phrases[str]:
    return Phrases(((degree, degree) for degree in heads("degree")), ENGLISH)


@cache
def _role() -> regex.Pattern[str]:
    rank, head = ("|".join(sorted(heads(kind))) for kind in ("rank", "role"))
    return regex.compile(
        r"(?i)\b(?:(?<=(?:\b(?:am|is)|['’]m) an? )[\w-]++ )?"
        rf"(?:(?:{rank}|ph\.? ?d\.?|co)[ -]){{0,4}}"
        rf"(?:{head}|post-doc|\p{{L}}{{3,}}(?:logist|ician|icist|therapist))\b"
        r"(?: emerit\w+)?(?!['’]s)"
    )
