"""What a question means: the type of its values, and the words that stand beside them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import mean

import regex
import stopwordsiso

from l2q_crawl.answers.lexicon import Concept, concept_phrases, concepts
from l2q_crawl.answers.questions import Question
from l2q_crawl.answers.tokens import tokens
from l2q_crawl.answers.values import addresses, contacts, dates, names, numbers, phrases, units
from l2q_crawl.answers.values.base import Form, ValueType, size_of
from l2q_crawl.answers.values.titles import Discipline, Title, Venue
from l2q_crawl.text.language import ENGLISH, Language

# Words that make a question of a heading, and say nothing of what is asked.
_FRAME = frozenset(
    """what which who whom whose where when how many much do does did is was are were has have had
    its his her their they he she this that these person people company business organisation
    organization product entity item get got gets obtain receive hold holds use uses offer offers
    name names named number date year years main list any all from current currently now today
    latest present s in made allowed permitted included""".split()
)
_NOW = regex.compile(r"(?i)\b(?:current(?:ly)?|now|today|latest|present)\b")
_YES_OR_NO = regex.compile(r"(?i)^(?:is|are|does|do|did|has|have|can|was|were|will)\b")
_COUNTED = regex.compile(r"(?i)\b(?:how many|number of) (?P<unit>(?:square )?\p{L}+)")
_IN_UNIT = regex.compile(r"(?:[(\[]|\bin )(?:in )?(?P<unit>[^\s()\[\]?]+(?: \p{L}+)?)[)\]]?\??$")
_SEVERAL = regex.compile(
    r"(?i)^list\b|^(?:\w+ )?(?:author|founder|director|actor|owner|award)s$|^cast$"
    r"|^(?:what|who) (?:are|were)\b|^(?:which|what) \w+[^su]s (?!is)"
)
_LAST_VERB = regex.compile(r"\b(?:does|do|did) (?:it|s?he|they|this \w+) (\w+)\??$")
_LIST_SEPARATOR = regex.compile(r" ?[;\n] ?")
# By its wording, in this order.
_TYPES_BY_WORDING = {
    "text": r"\bwhat time\b",
    "year": r"\byear\b(?!s)",
    "date": r"\bdate\b",
    "number": r"\bhow (?:many|old|long|tall|high|wide|big|large|heavy|fast|far)\b|\bnumber of\b",
}
_TYPES_BY_QUESTION_WORD = {"when": "date", "where": "place", "who": "person"}
# The more particular come first, and win a tie.
_TYPES_BY_EXAMPLES = (
    *("yes/no", "email", "url", "year", "date", "money", "phone", "number", "street", "address"),
    *("degree", "role", "award", "school", "organisation", "person", "place", "postcode", "text"),
)
_FORMED: dict[str, Callable[[Form], ValueType]] = {
    "number": numbers.Number,
    "money": numbers.Money,
    "date": dates.Date,
}
_FEWEST_FOR_PRECISION = 3  # examples, as one may be vague by chance
_STARTS = "start", "founding", "birth"  # concepts
_LEAST_FIT = 0.25  # of the examples to the type that the wording gives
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


@dataclass(frozen=True)
class Column:
    """A question with all that was inferred about it."""

    question: Question
    terms: tuple[Term, ...]
    values: ValueType
    form: Form
    is_current: bool  # past values are wrong
    is_start: bool  # of a period, its start is asked for, and not its end

    @property
    def name(self) -> str:
        return self.question.name

    def parts_of(self, given: str) -> list[str]:
        """The values in a cell that the user filled."""
        return _LIST_SEPARATOR.split(given) if self.question.several else [given]


def column_of(
    question: Question, examples: Sequence[str], language: Language, form: Form | None = None
) -> Column:
    """`examples` are the cells that the user has filled. By default they tell the `form`."""
    heading = question.name.replace("_", " ")
    wording = question.text or heading
    several = question.several
    if several is None:
        lists = sum(";" in example for example in examples)
        several = 3 * lists > len(examples) if examples else bool(_SEVERAL.search(wording))
    values = [v for e in examples for v in (_LIST_SEPARATOR.split(e) if several else [e]) if v]
    stated = question.unit or _unit_in(wording) or _unit_in(question.name)
    named = _concepts_in(wording, language) + _concepts_in(heading, language)
    worded = "number" if stated else _type_by_wording(wording, named)
    kind = "choice" if question.choices else question.type
    kind = kind or _type_by(values, worded, language, is_known=bool(named))
    question = replace(question, type=kind, several=several)
    stated = stated if kind == "number" else ""
    if form is None:
        is_count = kind == "number" and bool(_COUNTED.search(wording))
        form = Form(stated, True) if stated or is_count else _form_of(values, kind)
        if form != Form() and kind != "date":
            form = form._replace(sizes=_sizes_of(values))
    finder: ValueType
    if kind == "place":
        levels = (c.name for c in named if c.name in ("city", "region", "country"))
        finder = names.Place(next(levels, ""))
    elif kind == "text":
        finder = phrases.Text(language, several=several)
    elif kind in _FORMED:
        finder = _FORMED[kind](form)
    else:
        finder = value_type(kind, language, question.choices)
    terms = _terms(question, wording, stated, language)
    is_start = any(concept.name in _STARTS for concept in named)
    return Column(question, terms, finder, form, bool(_NOW.search(wording)), is_start)


def is_telling(word: str, language: Language) -> bool:
    """Whether a word of a question says anything of what is asked."""
    return word.lower() not in _FRAME and word.lower() not in language.stop_words


def value_type(kind: str, language: Language, choices: Sequence[str] = ()) -> ValueType:
    if kind == "choice":
        return phrases.Choice(choices, language)
    if kind == "text":
        return phrases.Text(language)
    makers: dict[str, Callable[[], ValueType]] = {
        "date": dates.Date,
        "year": dates.Year,
        "number": numbers.Number,
        "money": numbers.Money,
        "phone": contacts.Phone,
        "email": contacts.Email,
        "url": contacts.Url,
        "address": addresses.Address,
        "street": addresses.Street,
        "postcode": addresses.Postcode,
        "person": names.Person,
        "organisation": names.organisation,
        "school": names.school,
        "department": names.Department,
        "place": names.Place,
        "award": names.Award,
        "title": Title,
        "venue": Venue,
        "discipline": Discipline,
        "role": phrases.Role,
        "degree": phrases.Degree,
        "yes/no": phrases.YesNo,
    }
    return makers[kind]()


def _concepts_in(text: str, language: Language) -> list[Concept]:
    """In another language, a small word may look like an English one."""
    found = concept_phrases().find(list(tokens(text, ENGLISH)))
    small = language.stop_words - ENGLISH.stop_words
    named: list[Concept] = []
    for start, end, meanings in found:
        if (written := text[start:end].lower()) not in small:
            # "Posted" has the stem of "post", and another meaning.
            spellings = {written, written.removesuffix("s")}
            named += [c for c in meanings if not spellings.isdisjoint(c.words)] or meanings
    return named


def _type_by_wording(wording: str, named: Sequence[Concept]) -> str:
    lowered = wording.lower()
    if _YES_OR_NO.match(wording):
        return "yes/no"
    for kind, pattern in _TYPES_BY_WORDING.items():
        if regex.search(pattern, lowered):
            return kind
    for word, kind in _TYPES_BY_QUESTION_WORD.items():
        if regex.search(rf"\b{word}\b", lowered) or (word == "where" and lowered.endswith(" from")):
            return next(filter(None, (getattr(concept, word) for concept in named)), kind)
    # In "birth city", the word that names a type outranks the one that suggests a date.
    typed = [c for c in named if c.type]
    best = max(typed, key=lambda concept: concept.implied > 0, default=None)
    return best.type if best else "money" if "how much" in lowered else "text"


def _type_by(examples: Sequence[str], worded: str, language: Language, *, is_known: bool) -> str:
    """`is_known` says that the lexicon has a word of the question."""
    if not examples:
        return worded

    def fit(kind: str) -> float:
        values = value_type(kind, language)
        return mean(values.fit_of(example) for example in examples[:30])

    # These need their surroundings, or lose their signs in a spreadsheet.
    is_numeric = all(regex.search(r"\d", example) for example in examples)
    if worded in ("postcode", "money", "phone", "street") and is_numeric:
        return worded
    if worded != "text" and fit(worded) >= _LEAST_FIT:
        return worded
    # Any two capitalised words look like a person's name: a team's, or a colour's.
    best = max((k for k in _TYPES_BY_EXAMPLES if k != "person" or not is_known), key=fit)
    unit = _form_of(examples, "number").unit
    is_measured = len(examples) > 1 and unit and all(e.endswith(unit) for e in examples)
    return "number" if best == "text" and is_measured else best


def _unit_in(wording: str) -> str:
    if counted := _COUNTED.search(wording):
        # What the lexicon knows has other words too, as in "employs 250 people".
        is_known = any(c.type == "number" for c in _concepts_in(counted["unit"], ENGLISH))
        return "" if is_known and not units.is_unit(counted["unit"]) else str(counted["unit"])
    found = _IN_UNIT.search(wording)
    return found["unit"] if found and (found["unit"] == "%" or units.is_unit(found["unit"])) else ""


def _form_of(examples: Sequence[str], kind: str) -> Form:
    """That on which the examples agree."""
    if kind == "date" and len(examples) >= _FEWEST_FOR_PRECISION:
        return Form(precision=max(len(dates.Date().key_of(e)) or 3 for e in examples))
    if kind not in ("number", "money") or not examples:
        return Form()
    found = (regex.fullmatch(r"-?[\d.,]+( ?[^\d\s]\D*[23]?)?", example) for example in examples)
    counts = Counter(each[1] or "" for each in found if each and "illion" not in each[0])
    if 2 * counts.total() <= len(examples):
        return Form()
    unit = counts.most_common(1)[0][0]
    return Form(unit if kind == "number" else "", is_bare=not unit)


def _sizes_of(examples: Sequence[str]) -> tuple[int, int] | None:
    found = (size_of(numbers.Money().key_of(example)) for example in examples)
    sizes = [size for size in found if size is not None]
    return (min(sizes), max(sizes)) if len(sizes) >= _FEWEST_FOR_PRECISION else None


def _terms(question: Question, wording: str, unit: str, language: Language) -> tuple[Term, ...]:
    """Those of the question, and with less weight those that only its heading has."""
    terms = list(_terms_in(wording, question.type, unit, language))
    if question.type == "text" and len(terms) > 1 and (verb := _LAST_VERB.search(wording)):
        # In "What cuisine does it serve?", the noun says it all.
        terms = [replace(t, weight=_VAGUE_WEIGHT) if t.words == (verb[1],) else t for t in terms]
    elif language != ENGLISH and wording.endswith("?"):
        small = stopwordsiso.stopwords(language.code)  # with the words that ask
        terms = [term for term in terms if term.words[0] not in small] or terms
    said = {word for term in terms for word in term.words}
    heading = question.name.replace("_", " ") if question.text else ""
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
    found = list(tokens(text, ENGLISH))
    named = {m.start: m for m in concept_phrases().find(found)} if language == ENGLISH else {}
    terms: list[Term] = []
    end, is_alternative = 0, False
    for token in found:
        word = text[token.start : token.end].lower()
        if token.start < end:
            continue
        match = named.get(token.start)
        is_phrase = match is not None and match.end > token.end
        if not is_phrase and (word in _FRAME or word in language.stop_words or len(word) < 2):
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
