"""What a question means: the type of its values, and the form in which they are written."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import mean

import regex

from l2q_crawl.answers.lexicon import Concept
from l2q_crawl.answers.questions import Question
from l2q_crawl.answers.terms import Term, concepts_in, terms_of
from l2q_crawl.answers.values import addresses, contacts, dates, names, numbers, phrases, units
from l2q_crawl.answers.values.base import Form, Key, ValueType, size_of
from l2q_crawl.answers.values.titles import Discipline, Title, Venue
from l2q_crawl.text.language import ENGLISH, Language

_NOW = regex.compile(r"(?i)\b(?:current(?:ly)?|now|today|latest|present)\b")
_YES_OR_NO = regex.compile(r"(?i)^(?:is|are|does|do|did|has|have|can|was|were|will)\b")
_COUNTED = regex.compile(r"(?i)\b(?:how many|number of) (?P<unit>(?:square )?\p{L}+)")
_IN_UNIT = regex.compile(r"(?:[(\[]|\bin )(?:in )?(?P<unit>[^\s()\[\]?]+(?: \p{L}+)?)[)\]]?\??$")
_SEVERAL = regex.compile(
    r"(?i)^list\b|^(?:\w+ )?(?:author|founder|director|actor|owner|award)s$|^cast$"
    r"|^(?:what|who) (?:are|were)\b|^(?:which|what) \w+[^su]s (?!is)"
)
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
_MOST_EXAMPLES = 100  # that are read to infer the type and form
_FEWEST_FOR_PRECISION = 3  # examples, as one may be vague by chance
_STARTS = "start", "founding", "birth"  # concepts
_UNANNOUNCED = 0.75  # how much a value of its type then says by itself
_LEAST_FIT = 0.25  # of the examples to the type that the wording gives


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

    def keys_in(self, cell: str) -> list[Key]:
        """The keys of the values in a cell's text."""
        parts = _LIST_SEPARATOR.split(cell) if self.question.several else [cell]
        return list(filter(None, map(self.values.key_of, parts))) if cell else []

    def is_among(self, key: Key, keys: Iterable[Key]) -> bool:
        return any(self.values.same(key, other) for other in keys)


def column_of(
    question: Question, examples: Sequence[str], language: Language, form: Form | None = None
) -> Column:
    """Infer what a question leaves unsaid from its wording and from the cells that were given."""
    examples = examples[:_MOST_EXAMPLES]
    heading, wording = question.heading, question.wording
    several = question.several
    if several is None:
        lists = sum(";" in example for example in examples)
        several = 3 * lists > len(examples) if examples else bool(_SEVERAL.search(wording))
    values = [v for e in examples for v in (_LIST_SEPARATOR.split(e) if several else [e]) if v]
    stated = question.unit or _unit_in(wording) or _unit_in(heading)
    named = concepts_in(wording, language) + concepts_in(heading, language)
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
    terms = terms_of(question, stated, language)
    if form.is_unannounced:
        terms = tuple(replace(term, implied=max(term.implied, _UNANNOUNCED)) for term in terms)
    is_start = any(concept.name in _STARTS for concept in named)
    return Column(question, terms, finder, form, bool(_NOW.search(wording)), is_start)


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
        is_known = any(c.type == "number" for c in concepts_in(counted["unit"], ENGLISH))
        return "" if is_known and not units.is_unit(counted["unit"]) else str(counted["unit"])
    found = _IN_UNIT.search(wording)
    return found["unit"] if found and (found["unit"] == "%" or units.is_unit(found["unit"])) else ""


def _form_of(examples: Sequence[str], kind: str) -> Form:
    """The form on which the examples agree."""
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
