from l2q_crawl.profiles.chronicle import chronicle_of
from l2q_crawl.profiles.facts import Fact


def test_only_sentences_that_tell_one_date_are_events():
    told = {
        "The mill opened on 5 May 2020.": ("2020-05-05", None),
        "A council ruled from 1901 to 1905.": ("1901", "1905"),
        "The town was founded in 1863.": ("1863", None),
    }
    untold = [
        "It has 2000 houses.",
        "Output is 12 tons (2023 est.).",
        "Floods came in 1910 and again in 1950.",
        "It costs $1999 in town.",
    ]
    text = " ".join([*told, *untold])
    facts = [Fact(aspect, text, 0.9, (), "passage") for aspect in ("history", "economy")]

    events = chronicle_of(facts)

    assert [(e.value, (e.date, e.end)) for e in events] == sorted(told.items(), key=lambda p: p[1])
    assert {event.fact_id for event in events} <= {fact.id for fact in facts}
