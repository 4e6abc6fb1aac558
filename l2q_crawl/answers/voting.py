"""From a row's mentions to its answers: spellings are joined, and independent sources add up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import exp, log1p

from l2q_crawl.answers.columns import Column
from l2q_crawl.answers.mentions import Mention
from l2q_crawl.answers.questions import LEAST_ALTERNATIVE, Answer, Source
from l2q_crawl.answers.values.base import Key
from l2q_crawl.identity.names import site_of
from l2q_crawl.text.words import words

# Log odds, for the log of the summed chances of the other statements of a value.
OTHER_SITES, SAME_SITE = 1.5, 0.5
RIVALRY = 0.5  # how much the odds of a row's other values count against one
_LEAST_ODDS = -4.0
_MOST_CONFIDENCE = 0.99
_MOST_SOURCES, _MOST_ALTERNATIVES = 5, 3
_COPIED_WORDS = 8  # a shorter statement is the same on two sites by chance


@dataclass(frozen=True, slots=True)
class Vote:
    """An answer with the mentions that state it, the clearest first."""

    answer: Answer
    mentions: Sequence[Mention]


def votes_of(mentions: Iterable[Mention], column: Column) -> list[Vote]:
    """Each value, the likeliest first."""
    groups = groups_of((m for m in mentions if m.odds > _LEAST_ODDS), column)
    odds = [exp(_odds(group)) for group in groups]
    votes = []
    for group, own in zip(groups, odds, strict=True):
        rivals = (o for g, o in zip(groups, odds, strict=True) if not _overlap(g[0], group[0]))
        against = 0 if column.question.several else RIVALRY * max(rivals, default=0)
        confidence = round(min(own / (1 + own + against), _MOST_CONFIDENCE), 2)
        votes.append((own, Vote(_answer(group, confidence), group)))
    ranked: list[Vote] = []
    for _, vote in sorted(votes, key=lambda each: -each[0]):
        if not any(_overlap(vote.mentions[0], better.mentions[0]) for better in ranked):
            ranked.append(vote)
    return ranked


def answers_of(mentions: Iterable[Mention], column: Column) -> list[Answer]:
    """If the column has one value a row, the likeliest, with the others as its alternatives."""
    answers = [vote.answer for vote in votes_of(mentions, column)]
    if column.question.several or not answers:
        return answers
    others = [answer for answer in answers[1:] if answer.confidence >= LEAST_ALTERNATIVE]
    return [replace(answers[0], alternatives=others[:_MOST_ALTERNATIVES])]


def groups_of(mentions: Iterable[Mention], column: Column) -> list[list[Mention]]:
    """By value. A vague mention, such as a year, goes to the likeliest value that it fits."""
    groups: list[list[Mention]] = []
    fullest: list[Key] = []
    known: dict[Key, int] = {}
    for mention in sorted(mentions, key=lambda m: (-m.odds, m.url, m.value.start)):
        if (key := mention.value.key) not in known:
            fitting = (n for n, other in enumerate(fullest) if column.values.same(key, other))
            known[key] = number = next(fitting, len(groups))
            if number == len(groups):
                groups.append([])
                fullest.append(key)
            fullest[number] = max(fullest[number], key, key=len)
        groups[known[key]].append(mention)
    return groups


def _odds(group: Sequence[Mention]) -> float:
    best, *others = _independent(group)
    by_site = {site_of(best.url): 0.0}
    repeated = 0.0
    for mention in others:
        chance, site = 1 / (1 + exp(-mention.odds)), site_of(mention.url)
        repeated += chance * (site in by_site)
        by_site.setdefault(site, chance)
    return best.odds + OTHER_SITES * log1p(sum(by_site.values())) + SAME_SITE * log1p(repeated)


def _independent(group: Sequence[Mention]) -> list[Mention]:
    """Without those that repeat another's words."""
    first: dict[object, Mention] = {}
    for mention in group:
        said = tuple(words(mention.quote))
        first.setdefault(
            said if len(said) >= _COPIED_WORDS else (site_of(mention.url), said), mention
        )
    return list(first.values())


def _overlap(one: Mention, other: Mention) -> bool:
    """Whether they are two readings of one place, and no rivals."""
    return one.url == other.url and one.value.overlaps(other.value)


def _answer(group: Sequence[Mention], confidence: float) -> Answer:
    clear = [mention for mention in group if mention.odds >= min(group[0].odds - 2, 0)]
    # A user who follows the link finds the words on the page, but not those in its markup.
    clear = [mention for mention in clear if not mention.evidence.in_metadata] or clear
    fullest = max(
        clear, key=lambda m: (len(m.value.key), len(m.value.key[-1]), not m.value.text.isupper())
    )
    quotes: dict[str, str] = {}
    for mention in (fullest, *clear):
        quotes.setdefault(mention.url, mention.quote)
    sources = [Source(url, quote) for url, quote in quotes.items()]
    return Answer(fullest.value.text, confidence, sources[:_MOST_SOURCES])
