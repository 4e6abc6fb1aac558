"""All that the routes work with."""

from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from l2q_crawl.store.store import Store
from l2q_crawl.web.access import Access
from l2q_crawl.web.catalogue import Catalogue
from l2q_crawl.web.game.rules import Referee
from l2q_crawl.web.game.training import trained_recipe
from l2q_crawl.web.harvests.desk import Caps, Desk
from l2q_crawl.web.harvests.terms import Terms
from l2q_crawl.web.librarian import Librarian
from l2q_crawl.web.tables import create_tables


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
        self.librarian = Librarian(store, index, partial(trained_recipe, store.database))
        self.referee = Referee(store.database, self.catalogue)

    def catalogue(self) -> Catalogue:
        return self.librarian.catalogue()[0]


async def _site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


ThisSite = Annotated[Site, Depends(_site_of)]
