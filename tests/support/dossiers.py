"""An entity's harvest, written straight into a store."""

from l2q_crawl.profiles.building import build_profile
from l2q_crawl.profiles.error_reports import report_error
from l2q_crawl.store.records import EntityRecord, FindingRecord, ItemRecord, PageRecord, address_of


def store_page(store, name, url, texts, aspects=(), relevance=0.9):
    """A page whose paragraphs were all delivered for these aspects. The name is the entity's id."""
    page = {"title": name, "paragraphs": [{"text": text} for text in texts]}
    item = {"paragraphs": [{"text": text, "relevance": relevance} for text in texts]}
    store.write(
        [
            EntityRecord(name, name),
            PageRecord(url, url, "builtins:dict", page, 0),
            FindingRecord(name, address_of(url), url, url, "run", "judged"),
            *(ItemRecord(name, aspect, address_of(url), item, "run", "run") for aspect in aspects),
        ]
    )


def profile_of(store, name, **options):
    return build_profile(store, EntityRecord(name, name), **options)


def report(store, name, words, kind="passage", aspect=None):
    """Report the one fact that holds these words."""
    (fact,) = (
        fact
        for fact in profile_of(store, name, passages=100).facts
        if fact.kind == kind and words in fact.value and aspect in (None, fact.aspect)
    )
    return report_error(store, name, fact)
