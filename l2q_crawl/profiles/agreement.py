"""Whether two sources state the same fact, or contradict each other."""

from collections.abc import Mapping
from functools import lru_cache

from l2q_crawl.answers.values.base import word_key
from l2q_crawl.answers.values.contacts import Phone
from l2q_crawl.answers.values.names import Name
from l2q_crawl.profiles.facts import Mention
from l2q_crawl.text.words import unaccented, words

_DATES = frozenset(["start", "end", "date"])
_PLACES = frozenset(["organization", "institution", "venue"])
_FILLERS = frozenset(["the", "of", "at", "in", "and", "for"])
_ADDRESSES = frozenset(["homepage", "portrait", "social"])
# Two mentions are one fact if they both state all parts of one of these sets, and differ in none.
_IDENTIFYING = {
    "employment": [{"organization", "title"}, {"organization", "start"}],
    "education": [{"degree", "institution"}, {"degree", "date"}, {"degree", "end"}],
    **{aspect: [{"title"}] for aspect in ("award", "course", "publication", "book")},
}
_LEVELS = "bachelor", "master"  # each stands for the degrees that begin with its letter
_DEGREES = {
    spelling: spellings[0]
    for spellings in [
        ("phd", "dphil", "doctorphilosophy", "doctorate"),
        ("ms", "msc", "sm", "masterscience"),
        ("bs", "bsc", "sb", "bachelorscience"),
        ("ma", "masterarts"),
        ("ba", "ab", "bachelorarts"),
        ("bachelor", "bachelors"),
        ("master", "masters"),
    ]
    for spelling in spellings
}

Parts = Mapping[str, str]


def same_fact(one: Mention, other: Mention) -> bool:
    if one.aspect in _ADDRESSES:
        return _address(one.value) == _address(other.value)
    shared = one.parts.keys() & other.parts.keys()
    identified = (
        _terms(one.value) == _terms(other.value)
        or any(keys <= shared for keys in _IDENTIFYING.get(one.aspect, ()))
        or (len(shared) == 1 and one.parts.keys() == other.parts.keys())
    )
    return identified and not differences(one.aspect, one.parts, other.parts)


def contradict(aspect: str, one: Parts, other: Parts) -> bool:
    """An award won twice, two posts at once or degrees in two fields are no contradiction."""
    differing = differences(aspect, one, other)
    agreeing = (one.keys() & other.keys()) - differing
    if not differing:
        return False
    if aspect == "employment":
        return {"title", "organization"} <= agreeing and not _apart(one, other)
    if aspect == "education" and "degree" in agreeing:
        one_degree = "institution" in agreeing or _degree(one["degree"]) == "phd"
        return one_degree and "field" not in differing
    return False


def differences(aspect: str, one: Parts, other: Parts) -> set[str]:
    """The parts that both state, and not alike."""
    if aspect == "education":  # a degree's date is the end of its studies
        one, other = (
            {**p, "end": p["date"]} if "date" in p and "end" not in p else p for p in (one, other)
        )
    return {key for key in one.keys() & other.keys() if not _alike(key, one[key], other[key])}


def _alike(part: str, one: str, other: str) -> bool:
    if part in _DATES:
        # A page may leave out the year of a birthday: --05-17.
        if one.startswith("--") != other.startswith("--"):
            return one[-5:] == other[-5:]
        return one.startswith(other) or other.startswith(one)
    if part == "degree":
        vague, exact = sorted(map(_degree, (one, other)), key=lambda degree: degree not in _LEVELS)
        return vague == exact or (vague in _LEVELS and exact.startswith(vague[0]) and exact != "md")
    if part == "email":
        return one.casefold() == other.casefold()
    if part == "phone":
        return Phone().same(*(("".join(filter(str.isdigit, n)).lstrip("0"),) for n in (one, other)))
    short, long = sorted([_terms(one), _terms(other)], key=len)
    if part in _PLACES and Name().same(word_key(one), word_key(other)):
        return True
    if part in _PLACES and len(short) == 1 < len(long):
        return short[0] == "".join(term[0] for term in long)
    if part in _PLACES and short:
        return short in (long[: len(short)], long[-len(short) :])
    return short == long


def _apart(one: Parts, other: Parts) -> bool:
    return any(
        "end" in first and "start" in second and first["end"] <= second["start"]
        for first, second in [(one, other), (other, one)]
    )


@lru_cache(8192)
def _terms(text: str) -> tuple[str, ...]:
    return tuple(word for word in words(unaccented(text)) if word not in _FILLERS)


def _degree(text: str) -> str:
    letters = "".join(_terms(text)).removesuffix("degree")
    return _DEGREES.get(letters, letters)


def _address(url: str) -> str:
    return url.rpartition("://")[2].removeprefix("www.").rstrip("/")
