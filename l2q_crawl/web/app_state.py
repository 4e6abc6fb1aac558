"""The state that the routes share: the store, the indexes, the harvests and the games."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Event, Thread
from typing import Annotated

from fastapi import Depends, Request

from l2q_crawl.errors import ArtifactError
from l2q_crawl.index import storage
from l2q_crawl.index.collection import Collection
from l2q_crawl.search import parameters
from l2q_crawl.store.store import Store
from l2q_crawl.web.access import Access
from l2q_crawl.web.background_cache import FIGURES, NAMES, SEARCH, BackgroundCache, state_of
from l2q_crawl.web.document_index import DocumentIndex
from l2q_crawl.web.game.rules import Games
from l2q_crawl.web.game.training import trained_parameters
from l2q_crawl.web.harvests.manager import Caps, JobManager
from l2q_crawl.web.harvests.server_config import ServerConfig
from l2q_crawl.web.name_index import NameIndex
from l2q_crawl.web.problems import NotReady
from l2q_crawl.web.rejudging import Rejudging
from l2q_crawl.web.sheets.fills import Fills
from l2q_crawl.web.sheets.uploads import Uploads
from l2q_crawl.web.tables import create_tables
from l2q_crawl.web.views.report import totals_of


class AppState:
    """What the routes work with. Raises `StoreError` if the store cannot be written to."""

    def __init__(
        self,
        store: Store,
        server_config: ServerConfig | None = None,
        index: Path | None = None,
        caps: Caps | None = None,
        access: Access | None = None,
    ) -> None:
        create_tables(store.database)
        self.store, self.access = store, access or Access()
        self.jobs = JobManager(store, server_config, caps or Caps())
        self.uploads, self.fills = Uploads(), Fills(store, self.jobs)
        files = [index / storage.FILE_NAME, index / parameters.FILE_NAME] if index else []
        self.documents = BackgroundCache(
            lambda: DocumentIndex(store, index, trained_parameters(store.database)),
            partial(state_of, store.database, SEARCH, files),
            "the documents are being indexed",
        )
        self._names = BackgroundCache(
            lambda: NameIndex(store, _indexed_names(index, server_config)),
            partial(state_of, store.database, NAMES),
            "the entities are being listed",
        )
        self.totals = BackgroundCache(
            partial(totals_of, store),
            partial(state_of, store.database, FIGURES),
            "the runs are being added up",
        )
        self.rejudging = Rejudging(store)
        self.games = Games(store.database, self.document_index)
        with suppress(NotReady):
            self.name_index()  # the first page needs it

    @asynccontextmanager
    async def lifespan(self, _: object) -> AsyncIterator[None]:
        """While the app serves, the search index follows the store."""
        ended = Event()
        Thread(target=self.documents.follow, args=(ended,), daemon=True).start()
        try:
            yield
        finally:
            ended.set()

    def name_index(self) -> NameIndex:
        return self._names.get()[0]

    def document_index(self) -> DocumentIndex:
        return self.documents.get()[0]


def _indexed_names(index: Path | None, server_config: ServerConfig | None) -> list[str]:
    """The entities of the index that the app searches, and of one that is its backend."""
    folders = filter(None, [index, server_config.index if server_config else None])
    with suppress(ArtifactError):  # the pages that need the index say what is wrong with it
        return [name for folder in folders for name in Collection.open(folder).entities if name]
    return []


async def _state_of_app(request: Request) -> AppState:
    app_state: AppState = request.app.state.app_state
    return app_state


CurrentApp = Annotated[AppState, Depends(_state_of_app)]
