"""The fields of profiles, as rows and cells of an export."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from l2q_crawl.answers.cells import SEPARATOR
from l2q_crawl.answers.questions import Question
from l2q_crawl.profiles.facts import Fact, Profile
from l2q_crawl.profiles.question_sets import NO_KIND
from l2q_crawl.reports.rows import Row
from l2q_crawl.store.records import EntityRecord
from l2q_crawl.store.store import Store

FACT_FIELDS = (
    *("entity", "context", "field", "value", "confidence", "current"),
    *("url", "quote", "snippet", "sources", "conflicts"),
)
FIELD_PREFIX = "profile: "
_MOST_IN_CELL = 10


def fields_of(
    store: Store, entity: EntityRecord, kind: str, questions: Sequence[Question]
) -> Profile:
    """Its profile, without passages."""
    if kind == NO_KIND:
        return Profile(entity.name, entity.context, 0, (), ())
    from l2q_crawl.profiles.building import build_profile  # slow to import, and pages need none

    return build_profile(store, entity, passages=0, kind=kind, questions=questions)


def fact_rows(profile: Profile) -> Iterator[Row]:
    """Each with its clearest source, the number of its sources, and its parts."""
    for fact in profile.facts:
        source, conflicts = fact.sources[0], SEPARATOR.join(fact.conflicts)
        said = (
            profile.entity,
            profile.context,
            fact.aspect,
            fact.value,
            fact.confidence,
            fact.current,
        )
        cited = (
            source.url,
            source.quote,
            source.url in profile.snippets,
            len(fact.sources),
            conflicts,
        )
        yield dict(zip(FACT_FIELDS, (*said, *cited), strict=True)) | dict(fact.parts)


def field_cells(profile: Profile) -> Row:
    """A cell for each field: its facts of the snapshot, or else its surest facts."""
    by_field = defaultdict[str, list[Fact]](list)
    for fact in profile.facts:
        by_field[fact.aspect].append(fact)
    cells: Row = {}
    for name, facts in by_field.items():
        held = [f for f in facts if f.current is not False and (f is facts[0] or not f.conflicts)]
        shown = [f for f in facts if f.id in profile.snapshot] or held[:_MOST_IN_CELL]
        cells[FIELD_PREFIX + name] = SEPARATOR.join(fact.value for fact in shown) or None
    return cells
