import json
import re

import pytest
from support.dossiers import profile_of, report, store_page

from l2q_crawl.cli.main import main
from l2q_crawl.profiles.aggregation import merged
from l2q_crawl.profiles.error_reports import ReportedFacts, report_error, withdraw_report
from l2q_crawl.profiles.facts import Mention
from l2q_crawl.store.records import ErrorReportRecord
from l2q_crawl.store.store import Store

ADA, HOME, OTHER = "Ada Quill", "https://one.example/quill", "https://two.example/quill"
INTRODUCTION = "Ada Quill is a professor at Northfield University."
HISTORY = (
    "Today the national police has its headquarters in Cusco, from where it directs patrols "
    "along every major road and answers calls by tourists who were robbed on their way."
)
THEFT = "Thieves take bags from parked cars near the old harbour of the capital at night."


def values(store, name, aspect, **options):
    return [f.value for f in profile_of(store, name, **options).facts if f.aspect == aspect]


def test_ids_are_unique_and_depend_on_neither_other_facts_nor_sources(store, capsys):
    texts = [INTRODUCTION, "She received her PhD from Southgate University in 2004.", "\ud800 x"]
    store_page(store, ADA, HOME, texts, ["education", "career"])
    assert main(["profile", ADA, "--store", store.name, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    ids = [fact["id"] for fact in printed["facts"]]
    assert len(set(ids)) == len(ids) == 8 and all(re.fullmatch(r"\w{16}", id_) for id_ in ids)
    assert [event["fact_id"] for event in printed["timeline"]] == ids[1:2]

    store_page(store, ADA, OTHER, texts, ["education"])
    assert {fact.id for fact in profile_of(store, ADA, passages=1).facts} < set(ids)


def test_vague_mentions_that_fit_several_facts_add_none():
    parts = [{"title": "Prize", "date": "2001"}, {"title": "Prize", "date": "2002"}]
    parts += [{"title": "Prize"}] * 2
    facts = merged(Mention("award", "Prize", HOME, "", each) for each in parts)
    assert len({fact.id for fact in facts}) == len(facts) == 2


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_report_is_kept_once_until_it_is_withdrawn_or_forgotten(database, tmp_path, request):
    location = tmp_path / "a.db" if database == "sqlite" else request.getfixturevalue("postgres")
    with Store(location, create=True) as store:
        for name in ("Peru", "Chile"):
            store_page(store, name, f"{HOME}/{name}", [THEFT], ["crime"])
        (fact,) = profile_of(store, "Peru").facts
        first = report_error(store, "Peru", fact)
        assert first.sources == [{"url": f"{HOME}/Peru", "quote": THEFT}]
        assert [report_error(store, "Peru", fact)] == store.read(ErrorReportRecord) == [first]
        assert (values(store, "Peru", "crime"), values(store, "Chile", "crime")) == ([], [THEFT])

        assert not withdraw_report(store, "Chile", fact.id)
        assert not withdraw_report(store, "Peru", "\0\ud800")
        assert withdraw_report(store, "Peru", fact.id)
        assert profile_of(store, "Peru").facts == [fact]
        for name in ("Peru", "Chile"):
            report_error(store, name, fact)
    assert main(["forget", "Peru", "--store", str(location)]) == 0
    with Store(location) as store:
        assert [each.entity_id for each in store.read(ErrorReportRecord)] == ["Chile"]


def test_the_next_passage_takes_the_place_and_other_aspects_lose_it_too(store):
    scams = "Taxi drivers at the airport often overcharge visitors."
    store_page(store, "Peru", HOME, [THEFT], ["crime", "driving"])
    store_page(store, "Peru", OTHER, [scams], ["crime"], relevance=0.6)
    assert values(store, "Peru", "crime", passages=1) == [THEFT]
    report(store, "Peru", "Thieves", aspect="crime")
    assert values(store, "Peru", "crime", passages=1) == [scams]
    assert values(store, "Peru", "driving") == []
    store_page(store, "Peru", f"{OTHER}/later", [THEFT], ["safety"])
    assert values(store, "Peru", "safety") == []


@pytest.mark.parametrize(
    ("reported", "later", "hidden"),
    [
        (THEFT, THEFT.upper(), True),
        (THEFT, f"Take care. {THEFT} Do not leave more than 20 dollars in them.", True),
        (THEFT, THEFT.replace("take", "often take").replace("night", "night in summer"), True),
        (THEFT, THEFT.replace("take", "never take"), False),
        (THEFT, THEFT.replace("old harbour", "new stadium"), False),
        (HISTORY, HISTORY.replace("Today the", "The"), True),
        (HISTORY, HISTORY.replace("Cusco", "Lima"), False),
        ("Crime", "Crime is rare in the north of the country.", False),
    ],
)
def test_a_passage_stays_hidden_on_a_later_page(store, reported, later, hidden):
    store_page(store, "Peru", HOME, [reported], ["crime"])
    report(store, "Peru", reported)
    store_page(store, "Peru", OTHER, [later], ["crime"], relevance=0.95)
    assert values(store, "Peru", "crime") == ([] if hidden else [later])


def test_a_field_stays_hidden_when_worded_more_fully_and_its_sentence_keeps_other_facts(store):
    degrees = "She received her PhD from Southgate University and her BS from Eastwick College."
    store_page(store, ADA, HOME, [INTRODUCTION, degrees])
    phd = report(store, ADA, "Southgate", "field")
    (other,) = values(store, ADA, "education")
    assert "Eastwick" in other

    fuller = "Ada Quill received her Ph.D. in Physics from Southgate University in 2004."
    store_page(store, ADA, OTHER, [fuller])
    assert values(store, ADA, "education") == [other] and not profile_of(store, ADA).timeline
    withdraw_report(store, ADA, phd.fact_id)
    assert [event.date for event in profile_of(store, ADA).timeline] == ["2004"]


def test_a_reported_fact_conflicts_with_nothing(store):
    for url, year in [(HOME, 2004), (OTHER, 2006)]:
        degree = f"She received her PhD from Southgate University in {year}."
        store_page(store, ADA, url, [INTRODUCTION, degree])
    assert sum(bool(fact.conflicts) for fact in profile_of(store, ADA).facts) == 2
    report(store, ADA, "2006", "field")
    profile = profile_of(store, ADA)
    assert not any(fact.conflicts for fact in profile.facts)
    assert [event.date for event in profile.timeline] == ["2004"]


def test_a_wrong_year_spares_the_other_years_and_a_vaguer_statement(store):
    years = [{"date": "2001"}, {"date": "2002"}, {}]
    mentions = [
        Mention("award", f"Prize {n}", f"{HOME}/{n}", "", {"title": "Prize", **year})
        for n, year in enumerate(years)
    ]
    report_error(store, ADA, merged(mentions)[0])
    shown = merged(mentions, ReportedFacts(store, ADA).hides_field)
    assert [fact.value for fact in shown] == ["Prize 1"]
    report_error(store, ADA, shown[0])
    shown = merged(mentions, ReportedFacts(store, ADA).hides_field)
    assert [fact.value for fact in shown] == ["Prize 2"]


DEGREE = "She received her PhD from Southgate University in 2004."
HOBBY = "She keeps bees on the roof of the library."


def test_a_reported_field_takes_its_sentence_from_passages_in_any_words(store):
    store_page(store, ADA, HOME, [INTRODUCTION, f"{DEGREE} {HOBBY}"], ["life"])
    before = profile_of(store, ADA)
    phd = report(store, ADA, "Southgate", "field")
    assert sorted(values(store, ADA, "life")) == [INTRODUCTION, HOBBY]
    assert not profile_of(store, ADA).timeline
    withdraw_report(store, ADA, phd.fact_id)
    assert profile_of(store, ADA) == before

    report(store, ADA, "Southgate", "field")
    fuller = "Ada Quill earned a Ph.D. in Physics from Southgate University in 2004."
    corrected = DEGREE.replace("2004", "2006")
    store_page(store, ADA, OTHER, [fuller, corrected], ["life"])
    assert sorted(values(store, ADA, "life")) == [INTRODUCTION, HOBBY, corrected]


def test_a_reported_passage_takes_its_fields_and_its_sentences_elsewhere(store):
    store_page(store, ADA, HOME, [INTRODUCTION, f"{DEGREE} {HOBBY}"], ["life"])
    store_page(store, ADA, OTHER, [DEGREE], ["studies"])
    assert values(store, ADA, "education")
    report(store, ADA, "bees")
    assert values(store, ADA, "education") == values(store, ADA, "studies") == []
    assert values(store, ADA, "employment")


def test_an_index_of_a_store_and_its_older_feed_follows_the_reports(store, tmp_path, capsys):
    def holders():
        assert main(["index", store.name, str(feed), "-o", str(tmp_path / "index")]) == 0
        capsys.readouterr()
        assert main(["search", str(tmp_path / "index"), "thieves", "--json"]) == 0
        return sorted(hit["entity"] for hit in json.loads(capsys.readouterr().out))

    store_page(store, "Peru", HOME, [THEFT, HISTORY], ["crime"])
    store_page(store, "Chile", OTHER, [THEFT], ["crime"])
    paragraphs = [{"text": THEFT}, {"text": HISTORY}]
    feed = tmp_path / "feed.jsonl"
    feed.write_text(json.dumps({"url": HOME, "entity": "Peru", "paragraphs": paragraphs}))
    theft = report(store, "Peru", "Thieves")
    assert holders() == ["Chile"]
    withdraw_report(store, "Peru", theft.fact_id)
    assert holders() == ["Chile", "Peru"]
