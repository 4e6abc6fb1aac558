"""What kind of entity a profile is of. A country has an employment rate, but no employer."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from l2q_crawl.answers.lexicon import heads
from l2q_crawl.answers.values import regions
from l2q_crawl.answers.values.base import word_key
from l2q_crawl.identity.attributes import speaks_of_person
from l2q_crawl.identity.names import Name
from l2q_crawl.identity.spelling import has_legal_form, plain
from l2q_crawl.profiles.question_sets import KINDS, field_named, ready_set
from l2q_crawl.text.documents import Document
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.words import words

_SPELLINGS = {"organization": "organisation", "company": "organisation", "country": "place"}
_REACH = 300  # characters on either side of the name, on a page that is not titled with it
_LONGEST = 20_000  # characters of a page
_MOST_REPEATS = 3  # of one sign, that count on a page
_PLACE_WORDS = ("in", "across", "throughout")
_SURE_SIGNS = 4  # with so many, a page casts half of its vote
_SILENT_WEIGHT = 0.35  # of a vote that is not cast
# The pages together have one vote, and these have so many.
_NAME_VOTES, _DOMAIN_VOTES = 0.75, 0.25
_FEWEST_ASPECTS = 3  # that tell a domain; countries are harvested for employment too
_LEAST_SHARE = 0.2


def stated_kind(columns: Mapping[str, object]) -> str:
    """That in the column `kind` of the user's list, if it is one."""
    cells = (str(v).strip().lower() for k, v in columns.items() if k.lower() == "kind")
    return next((kind for cell in cells if (kind := _SPELLINGS.get(cell, cell)) in KINDS), "")


def kind_of(entity: Entity, documents: Sequence[Document], aspects: Iterable[str]) -> str:
    """By a vote of the pages, the name and the harvested aspects. Empty if they are silent."""
    name = Name(entity)
    votes = dict.fromkeys(KINDS, 0.0)
    pages = [_signs(document, name) for document in documents]
    for signs in pages:
        for kind, count in signs.items():
            votes[kind] += count / (signs.total() + _SURE_SIGNS)
    cast = sum(votes.values())
    turnout = cast + _SILENT_WEIGHT * (len(pages) - cast)
    votes = {kind: count and count / turnout for kind, count in votes.items()}
    if has_legal_form(entity.name):
        votes["organisation"] += _NAME_VOTES
    elif word_key(name.core) in regions.countries():
        votes["place"] += _NAME_VOTES
    called = set(filter(None, map(field_named, aspects)))
    for kind in KINDS:
        fitting = called & ready_set(kind).fields.keys()
        votes[kind] += _DOMAIN_VOTES * len(fitting) / max(len(called), _FEWEST_ASPECTS)
    if not name.may_be_person:
        del votes["person"]
    best = max(votes, key=votes.__getitem__)
    return best if votes[best] >= _LEAST_SHARE else ""


def _signs(document: Document, name: Name) -> Counter[str]:
    text = plain(document.text[:_LONGEST])
    mentions = name.find(text)
    if not name.find(plain(document.title)):
        text = " ".join(m.before(_REACH) + m.after(_REACH) for m in mentions[:10]) or text
    said = Counter(words(text))
    signs = Counter(
        {k: sum(min(said[sign], _MOST_REPEATS) for sign in ready_set(k).signs) for k in KINDS}
    )
    # A traveller's blog says "I" too, but nothing happens in a person.
    before = (words(mention.before(20))[-1:] for mention in mentions)
    signs["place"] += _MOST_REPEATS * sum(word in _PLACE_WORDS for each in before for word in each)
    # "Ann Lee, sales manager" is a person, though her firm's page says "we".
    beside = (words(after)[:3] for m in mentions if (after := m.after(40)).startswith(","))
    has_post = any(word in heads("role") for each in beside for word in each)
    if name.may_be_person:
        signs["person"] += 2 * _MOST_REPEATS * (speaks_of_person(mentions) + has_post)
    return signs
