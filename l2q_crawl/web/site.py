"""All that the routes work with."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from l2q_crawl.index import storage
from l2q_crawl.search import recipe
from l2q_crawl.store.store import Store
from l2q_crawl.web.access import Access
from l2q_crawl.web.catalogue import Catalogue
from l2q_crawl.web.directory import Directory
from l2q_crawl.web.game.rules import Referee
from l2q_crawl.web.game.training import trained_recipe
from l2q_crawl.web.harvests.desk import Caps, Desk
from l2q_crawl.web.harvests.terms import Terms
from l2q_crawl.web.problems import NotReady
from l2q_crawl.web.tables import create_tables
from l2q_crawl.web.upkeep import FIGURES, NAMES, SEARCH, Upkeep, state_of
from l2q_crawl.web.views.report import totals_of


class Site:
    """Raises `StoreError` if the store cannot be written to."""

    def __init__(
        self,
        store: Store,
        terms: Terms | None = None,
        index: Path | None = None,
        caps: Caps | None = None,
        access: Access | None = None,
    ) -> None:
        create_tables(store.database)
        self.store, self.access = store, access or Access()
        self.desk = Desk(store, terms, caps or Caps())
        files = [index / storage.FILE_NAME, index / recipe.FILE_NAME] if index else []
        self.documents = Upkeep(
            lambda: Catalogue(store, index, trained_recipe(store.database)),
            partial(state_of, store.database, SEARCH, files),
            "the documents are being indexed",
        )
        self._names = Upkeep(
            partial(Directory, store),
            partial(state_of, store.database, NAMES),
            "the entities are being listed",
        )
        self.totals = Upkeep(
            partial(totals_of, store),
            partial(state_of, store.database, FIGURES),
            "the runs are being added up",
        )
        self.referee = Referee(store.database, self.catalogue)
        with suppress(NotReady):
            self.directory()  # the first page needs it

    def directory(self) -> Directory:
        return self._names.get()[0]

    def catalogue(self) -> Catalogue:
        return self.documents.get()[0]


async def _site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


ThisSite = Annotated[Site, Depends(_site_of)]
