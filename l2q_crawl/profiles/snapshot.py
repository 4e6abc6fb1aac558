"""The few facts that head a profile."""

from collections.abc import Iterator, Sequence

from l2q_crawl.profiles.facts import Fact
from l2q_crawl.profiles.question_sets import QuestionSet


def snapshot_of(facts: Sequence[Fact], questions: QuestionSet) -> Iterator[Fact]:
    """Of each short field the surest fact that is not past, and one of each sort of contact."""
    for name in (name for name, field in questions.fields.items() if field.snapshot):
        own = [f for f in facts if (f.kind, f.aspect) == ("field", name) and _holds(f)]
        if not questions.kind:  # the user's own questions, of which each answer matters
            yield from (fact for fact in own if fact is own[0] or not fact.conflicts)
            continue
        sorts: dict[str, Fact] = {}
        for fact in sorted(own, key=_recency, reverse=True):
            sorts.setdefault(sort_of(fact), fact)
        yield from sorts.values()


def sort_of(fact: Fact) -> str:
    """Such as `email` for a contact, or the network of an account."""
    return (
        min(fact.parts, default="") if fact.aspect == "contact" else fact.parts.get("network", "")
    )


def _holds(fact: Fact) -> bool:
    """A post with one date was held then."""
    if fact.current is None:
        return not (fact.aspect == "employment" and "date" in fact.parts)
    return fact.current


def _recency(fact: Fact) -> tuple[bool, bool, float]:
    return bool(fact.current), "organization" in fact.parts, fact.confidence
