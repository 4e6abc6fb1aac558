"""The names by which a store knows classes. A built-in one keeps its name wherever it lives."""

import sys
from functools import cache

from l2q_crawl.backends.registry import BACKENDS
from l2q_crawl.querying.strategies import STRATEGIES

# Users' keys are digests of these strings. They are never imported, and must never be edited:
# a change would make users pay for their calls again.
SPIDER = "l2q_crawl.spiders.harvest:HarvestSpider"
_PUBLIC = {
    "HarvestSpider": SPIDER,
    "FillSpider": SPIDER,  # it reads a page alike, so the two share their stored pages
    "PageItem": "l2q_crawl.crawl.items:PageItem",
}
_BACKENDS = {
    "index": "l2q_crawl.backends.index:IndexBackend",
    "searxng": "l2q_crawl.backends.searxng:SearxngBackend",
    "brave": "l2q_crawl.backends.brave:BraveBackend",
    "serper": "l2q_crawl.backends.serper:SerperBackend",
    "serpapi": "l2q_crawl.backends.serpapi:SerpApiBackend",
    "tavily": "l2q_crawl.backends.tavily:TavilyBackend",
    "mediawiki": "l2q_crawl.backends.mediawiki:MediaWikiBackend",
    "opensearch": "l2q_crawl.backends.opensearch:OpenSearchBackend",
    "meilisearch": "l2q_crawl.backends.meilisearch:MeilisearchBackend",
}
_STRATEGIES = {
    "rehearsed": "l2q_crawl.querying.strategies.rehearsed:Rehearsed",
    "described": "l2q_crawl.querying.strategies.described:Described",
    "l2q-bal": "l2q_crawl.querying.strategies.l2q:Balanced",
    "l2q-p": "l2q_crawl.querying.strategies.l2q:CollectivePrecision",
    "l2q-r": "l2q_crawl.querying.strategies.l2q:CollectiveRecall",
    "p+t": "l2q_crawl.querying.strategies.context_free:TemplatePrecision",
    "r+t": "l2q_crawl.querying.strategies.context_free:TemplateRecall",
    "p+q": "l2q_crawl.querying.strategies.fixed:DomainPrecision",
    "r+q": "l2q_crawl.querying.strategies.fixed:DomainRecall",
    "p": "l2q_crawl.querying.strategies.context_free:Precision",
    "r": "l2q_crawl.querying.strategies.context_free:Recall",
    "random": "l2q_crawl.querying.strategies.random:Random",
    "lm": "l2q_crawl.querying.strategies.language_model:LanguageModel",
    "aq": "l2q_crawl.querying.strategies.adaptive:Adaptive",
    "hr": "l2q_crawl.querying.strategies.harvest_rate:HarvestRate",
    "keywords": "l2q_crawl.querying.strategies.fixed:Keywords",
    "keywords-paged": "l2q_crawl.querying.strategies.fixed:PagedKeywords",
}


def class_name(kind: type) -> str:
    """For a class from outside this package, its import path."""
    if not _is_built_in(kind.__module__):
        return f"{kind.__module__}:{kind.__qualname__}"
    return _frozen_names().get(kind.__qualname__, f"l2q_crawl:{kind.__qualname__}")


def type_name(instance: object) -> str:
    return class_name(type(instance))


def class_named(name: str) -> type:
    """The loaded class at that path, or else the only one of its name. Raises `KeyError`."""
    module, _, path = name.partition(":")
    if found := _class_in(sys.modules.get(module), path):
        return found
    namesakes = {_class_in(each, path) for each in list(sys.modules.values())}
    moved = [k for k in namesakes if k and _is_built_in(k.__module__) == _is_built_in(module)]
    if len(moved) != 1:
        raise KeyError(name)
    return moved[0]


def _class_in(module: object, path: str) -> type | None:
    found = module
    for name in path.split("."):
        found = getattr(found, "__dict__", {}).get(name)  # a module's `__getattr__` may import
    return found if isinstance(found, type) else None


def _is_built_in(module: str) -> bool:
    return module.partition(".")[0] == "l2q_crawl"


@cache
def _frozen_names() -> dict[str, str]:
    """By the name that each class has today."""
    registered = {
        registry[name].rpartition(".")[2]: frozen
        for registry, names in [(BACKENDS, _BACKENDS), (STRATEGIES, _STRATEGIES)]
        for name, frozen in names.items()
    }
    return registered | _PUBLIC
