"""Names that a visitor may have meant."""

import re
from contextlib import suppress

from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool

from l2q_crawl.errors import L2QError
from l2q_crawl.web.app_state import AppState, CurrentApp
from l2q_crawl.web.name_index import Suggestion
from l2q_crawl.web.routes.inputs import LONGEST, Words

api = APIRouter(tags=["Entities"])

# No static file's address fits, for which no token is asked.
_NAMED = re.compile(rf"(?:/api)?(?:/entities)?/([^/]{{1,{LONGEST}}})")


@api.get("/suggestions")
def suggest_names(app_state: CurrentApp, name: Words) -> list[Suggestion]:
    """The stored or listed names for which this may be a typing error. None if it is one itself."""
    return app_state.name_index().suggestions(name)


async def meant_by(request: Request) -> list[Suggestion]:
    """The entities that an address such as /entities/Germny may be meant to name."""
    if request.method == "GET" and (named := _NAMED.fullmatch(request.scope["path"])):
        with suppress(L2QError):  # the error at hand says more
            app_state: AppState = request.app.state.app_state
            return await run_in_threadpool(lambda: app_state.name_index().closest(named[1]))
    return []
