"""Joining what several sources state into facts."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date

from l2q_crawl.profiles.agreement import Parts, contradict, differences, same_fact
from l2q_crawl.profiles.facts import Fact, Mention, confidence_of, sources_of


def merged(
    mentions: Iterable[Mention],
    hidden: Callable[[Fact], bool] = lambda _: False,
    single: Container[str] = ("birthday",),
) -> list[Fact]:
    """Merge mentions into facts, by aspect and the surest first, worded as the fullest mention.

    `single` has the fields of which an entity has one value.
    """
    by_aspect = defaultdict[str, list[Mention]](list)
    for mention in sorted(mentions, key=_fullest_first):
        by_aspect[mention.aspect].append(mention)
    facts: list[Fact] = []
    for aspect in sorted(by_aspect):
        shown = (fact for fact in _distinct(_groups(by_aspect[aspect])) if not hidden(fact))
        own = sorted(_fullest(list(shown)), key=lambda fact: -fact.confidence)
        facts += (replace(fact, conflicts=_conflicts(fact, own, aspect in single)) for fact in own)
    return facts


def _fullest_first(mention: Mention) -> tuple[int, int, float, str, str]:
    detail = sum(map(len, mention.parts.values()))
    return -len(mention.parts), -detail, -mention.confidence, mention.value, mention.url


def _groups(mentions: Sequence[Mention]) -> list[list[Mention]]:
    groups: list[list[Mention]] = []
    for mention in mentions:
        fitting = [group for group in groups if _fits(mention, group)]
        # A vague mention that fits several facts bears out none of them.
        own = [group for group in fitting if group[0].value == mention.value] or fitting
        if len(own) == 1:
            own[0].append(mention)
        else:
            groups.append([mention])
    return groups


def _fits(mention: Mention, group: Sequence[Mention]) -> bool:
    return any(same_fact(mention, member) for member in group) and not any(
        differences(mention.aspect, mention.parts, member.parts) for member in group
    )


def _distinct(groups: Iterable[list[Mention]]) -> list[Fact]:
    """Equal vague mentions may each have stayed alone, and no two facts may share an id."""
    by_id = defaultdict[str, list[Mention]](list)
    for group in groups:
        by_id[_fact(group).id] += group
    return list(map(_fact, by_id.values()))


def _fact(group: Sequence[Mention]) -> Fact:
    parts = {key: part for mention in reversed(group) for key, part in mention.parts.items()}
    first = group[0]
    sources, current = sources_of(group), _is_current(group, parts)
    return Fact(
        first.aspect, first.value, confidence_of(group), sources, parts=parts, current=current
    )


def _is_current(group: Sequence[Mention], parts: Parts) -> bool | None:
    """An end outweighs any "is", since pages grow old."""
    if group[0].aspect == "employment" and "end" in parts:
        return parts["end"] == "present" or parts["end"] > date.today().isoformat()
    return max((m.current for m in group if m.current is not None), default=None)


def _fullest(facts: Sequence[Fact]) -> Iterator[Fact]:
    """Without those that say only a part of what another does."""
    for fact in facts:
        fuller = (other for other in facts if fact.parts and fact.parts.keys() < other.parts.keys())
        if all(differences(fact.aspect, fact.parts, other.parts) for other in fuller):
            yield fact


def _conflicts(fact: Fact, facts: Sequence[Fact], is_single: bool) -> tuple[str, ...]:
    return tuple(
        other.value
        for other in facts
        if other is not fact and (is_single or contradict(fact.aspect, fact.parts, other.parts))
    )
