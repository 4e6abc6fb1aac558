"""The query engine as plain Python: it chooses the queries, and the caller does the searching."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike

from l2q_crawl.aspects.verdicts import Verdict
from l2q_crawl.backends.backend import SearchQuery
from l2q_crawl.errors import ConfigError
from l2q_crawl.harvest.config import Config
from l2q_crawl.harvest.domain_model import load_domain_model
from l2q_crawl.harvest.inline import InlineDriver
from l2q_crawl.harvest.pages import PageVerdict
from l2q_crawl.harvest.relevance import RelevanceCheck
from l2q_crawl.harvest.saved_runs import teach
from l2q_crawl.identity.names import subject_key
from l2q_crawl.index.traits import EngineTraits
from l2q_crawl.querying.strategies import load_strategy
from l2q_crawl.querying.strategy import Setup, Strategy
from l2q_crawl.text.documents import Document, Paragraph
from l2q_crawl.text.entities import Entity

# By URL, in the engine's order: a document, text with a paragraph a line, or None for a lost page.
Pages = Mapping[str, Document | str | None]


@dataclass(frozen=True, slots=True)
class FoundPage:
    """A page that a harvest has judged.

    Attributes:
        url: Its address.
        document: Its text.
        verdict: What the classifier says of it for the harvest's aspect.
        relevant: The final word, which the strategy learns. It is false for another entity's page.
    """

    url: str
    document: Document
    verdict: Verdict
    relevant: bool


class QueryEngine:
    """Chooses queries and judges pages as a crawl does, while the caller does the searching.

    Use one for all entities, since its harvests learn from each other.

    Args:
        domain: The path of an artifact.
        description: Without an artifact, words that describe each aspect.
        strategy: A strategy's name or import path. By default, that of a crawl.
        classifier: The import path of a `ParagraphClassifier`.
        keywords: Fixed queries by aspect, for the strategies that take them.
        queries: The most queries of one harvest.
        precision: The weight of precision against recall, between 0 and 1.
        results: How many results the caller's search gives for one query.
        language: The pages' language, as a two-letter code.
        traits: What is known of the caller's search engine.
        fetch: Gives the page behind a link, or None. Without it, no link is followed.

    Raises:
        L2QError: An argument is wrong.
    """

    def __init__(
        self,
        domain: str | PathLike[str] | None = None,
        *,
        description: Mapping[str, str] | None = None,
        strategy: str = "",
        classifier: str = "",
        keywords: Mapping[str, Sequence[str]] | None = None,
        queries: int = 4,
        precision: float = 0.5,
        results: int = 10,
        language: str = "",
        traits: EngineTraits = EngineTraits(),  # noqa: B008 (frozen)
        fetch: Callable[[str], Document | None] | None = None,
    ) -> None:
        if domain is None and not description:
            raise ConfigError("pass an artifact as domain, or a description of each aspect")
        config = Config.checked(
            {
                "domain": domain,
                "description": description,
                "classifier": classifier,
                "queries": queries,
                "precision": precision,
                "L2Q_RESULTS": results,
                "L2Q_LANGUAGE": language,
                "L2Q_MAX_LINKS": None if fetch else 0,
            }
        )
        model = load_domain_model(config)
        self.aspects = model.aspects
        self._relevance = RelevanceCheck(model, config.precision)
        self._setup = model.setup(config, traits, keywords or {})
        self._strategy = load_strategy(strategy or model.default_strategy)(self._setup)
        teach(model, [self._strategy], self._setup)
        self._fetch = fetch
        self._names: set[str] = set()  # of the entities so far, whose pages are not each other's

    def start(self, entity: Entity | str, aspect: str) -> "ManualHarvest":
        """Begin a harvest, which the caller takes from query to query."""
        if aspect not in self.aspects:
            raise ConfigError(f"unknown aspect {aspect!r}; choose {', '.join(self.aspects)}")
        whose = Entity(entity) if isinstance(entity, str) else entity
        if not whose.name.strip():
            raise ConfigError("an entity needs a name")
        self._names.add(subject_key(whose.name))
        return ManualHarvest(
            self._strategy,
            self._setup,
            whose,
            aspect,
            lambda document: self._relevance.judge(document, whose, {})[aspect],
            self._names,
            self._fetch,
        )

    def harvest(
        self, entity: Entity | str, aspect: str, search: Callable[[SearchQuery], Pages]
    ) -> list[FoundPage]:
        """Run a harvest to its end, and return its relevant pages."""
        harvest = self.start(entity, aspect)
        while query := harvest.next_query():
            harvest.report(search(query))
        return [page for page in harvest.pages.values() if page.relevant]


class ManualHarvest:
    """One entity and one aspect. Answer each `next_query` with `report` or `veto`.

    Attributes:
        entity: The entity.
        pages: The pages so far, by URL, without junk and copies. One that may be a namesake's
            can still become relevant when the harvest ends.
    """

    def __init__(
        self,
        strategy: Strategy,
        setup: Setup,
        entity: Entity,
        aspect: str,
        judge: Callable[[Document], Verdict],
        names: Collection[str],
        fetch: Callable[[str], Document | None] | None,
    ) -> None:
        self.entity = entity
        self.pages: dict[str, FoundPage] = {}
        self._aspect, self._judge = aspect, judge
        self._verdicts: dict[str, tuple[Document, Verdict]] = {}
        self._driver = InlineDriver(
            strategy, setup, entity, [aspect], self._relevance, names, fetch
        )

    @property
    def stop_reason(self) -> str:
        """Why the harvest is over, once it is."""
        return self._driver.reasons.get(self._aspect, "")

    def next_query(self) -> SearchQuery | None:
        """The same query until it is answered, and None once the harvest is over."""
        query = self._driver.next_query()
        self._collect({})
        return query

    def report(self, pages: Pages, relevant: Collection[str] | None = None) -> list[FoundPage]:
        """Take in a query's results, and return them as judged, without junk and copies.

        Args:
            pages: By URL, in rank order: a `Document`, text with a paragraph a line, or None for
                a page that could not be read.
            relevant: The URLs of the relevant pages, in place of the checks' verdicts.
        """
        documents = {url: None if text is None else _document(text) for url, text in pages.items()}
        read = [url for url, document in documents.items() if document is not None]
        given = {url: [self._aspect] if url in (relevant or ()) else [] for url in read}
        self._driver.answer(documents, None if relevant is None else given)
        self._collect(documents)
        return [self.pages[url] for url in read if url in self.pages]

    def veto(self) -> None:
        """Turn the query down. That takes none of the harvest's calls."""
        self._driver.veto()

    def _relevance(self, url: str, document: Document) -> list[str]:
        self._verdicts[url] = self._driver.text_of(url), self._judge(document)
        return [self._aspect] if self._verdicts[url][1].relevant else []

    def _collect(self, documents: Mapping[str, Document | None]) -> None:
        for url, final in self._driver.verdicts.items():
            if isinstance(final, PageVerdict):
                if url not in self._verdicts:  # the classifier was not asked
                    text = documents.get(url) or Document("", ())
                    self._verdicts[url] = text, self._judge(text)
                self.pages[url] = FoundPage(url, *self._verdicts[url], bool(final.aspects))


def _document(content: Document | str) -> Document:
    if isinstance(content, Document):
        return content
    lines = (line.strip() for line in content.splitlines())
    return Document("", tuple(Paragraph(line) for line in lines if line))
