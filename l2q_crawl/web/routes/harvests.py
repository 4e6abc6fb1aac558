"""The query box and the progress tracker."""

import re
import time
from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

from l2q_crawl.errors import L2QError
from l2q_crawl.web.app_state import AppState, CurrentApp
from l2q_crawl.web.harvests.manager import Allowance
from l2q_crawl.web.problems import Conflict, status_of
from l2q_crawl.web.rendering import render, see
from l2q_crawl.web.routes.inputs import Id, Typed, Words, complaint_of
from l2q_crawl.web.routes.sheets import list_sheets
from l2q_crawl.web.views.entities import list_entities
from l2q_crawl.web.views.progress import ProgressView, progress_of

api, pages = APIRouter(tags=["Harvests"]), APIRouter()

_RECENT = 6
_BETWEEN_ASPECTS = re.compile("[,;\N{FULLWIDTH COMMA}\N{IDEOGRAPHIC COMMA}\N{ARABIC COMMA}]")
_Cap = Annotated[int | None, Query(ge=0, description="A lower cap than the calls that are left.")]


class HarvestRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a mistyped cap must not pass for no cap

    name: Words = Field(examples=["Acme Tools"])
    context: Typed = Field("", description="Words that tell it from namesakes.")
    aspects: list[Words] | None = Field(
        None, description="By default, all that the app offers. If it offers none, name your own."
    )
    description: Typed = Field("", description="The words of a single aspect of your own.")
    most_calls: NonNegativeInt | None = Field(
        None, description="A lower cap than the app's. With 0, only stored replies are used."
    )


@api.get("/offer")
def read_offer(app_state: CurrentApp) -> Allowance:
    """The aspects on offer, the most calls that a harvest may spend, and the caps."""
    return app_state.jobs.allowance()


@api.post("/harvests", status_code=HTTPStatus.ACCEPTED)
def start_harvest(app_state: CurrentApp, wanted: HarvestRequest) -> ProgressView:
    """Start a harvest in a process of its own, or carry on one that was left undone."""
    entity = app_state.name_index().as_stored(wanted.name, wanted.context)
    job = app_state.jobs.start(entity, wanted.aspects, wanted.description, wanted.most_calls)
    return progress_of(app_state.store, job)


@api.get("/harvests")
def list_harvests(
    app_state: CurrentApp, count: Annotated[int, Query(ge=1, le=100)] = _RECENT
) -> list[ProgressView]:
    """The latest harvests that were started here."""
    return [progress_of(app_state.store, job) for job in app_state.jobs.recent(count)]


@api.get("/harvests/{harvest_id}")
def read_harvest(app_state: CurrentApp, harvest_id: Id) -> ProgressView:
    """How far each aspect has come, and each query that has been sent."""
    return progress_of(app_state.store, app_state.jobs.get(harvest_id))


@api.post("/harvests/{harvest_id}/stop")
def stop_harvest(app_state: CurrentApp, harvest_id: Id) -> ProgressView:
    """Make no further call, and wait a second at most for a reply. All that was found stays."""
    return progress_of(app_state.store, app_state.jobs.stop(harvest_id))


@api.post("/harvests/{harvest_id}/carry-on", status_code=HTTPStatus.ACCEPTED)
def carry_on_harvest(
    app_state: CurrentApp, harvest_id: Id, most_calls: _Cap = None
) -> ProgressView:
    """Start a harvest that makes the calls which this one left, and tries its lost pages again."""
    job = app_state.jobs.get(harvest_id)
    if job.state.live:
        raise Conflict("this harvest is still under way")
    calls = app_state.jobs.calls_to_carry_on(job)
    wanted = HarvestRequest(
        name=job.name,
        context=job.context,
        aspects=job.aspects,
        description=job.description,
        most_calls=calls if most_calls is None else min(calls, most_calls),
    )
    return start_harvest(app_state, wanted)


@pages.get("/")
def home(
    request: Request,
    app_state: CurrentApp,
    name: Typed = "",
    context: Typed = "",
    aspect: Typed = "",
    description: Typed = "",
) -> Response:
    typed: dict[str, Any] = {"name": name, "context": context}
    if aspect and not read_offer(app_state).aspects:
        typed |= {"aspects": [aspect], "description": description}
    return _query_box(request, app_state, typed)


@pages.post("/harvests")
def submit_query_box(
    request: Request,
    app_state: CurrentApp,
    aspects: Annotated[list[str], Form(default_factory=list)],
    name: Annotated[str, Form()] = "",
    context: Annotated[str, Form()] = "",
    description: Annotated[str, Form()] = "",
    most_calls: Annotated[int | None, Form()] = None,
    is_meant: Annotated[bool, Form()] = False,
) -> Response:
    if not read_offer(app_state).aspects:
        named = (part.strip() for text in aspects for part in _BETWEEN_ASPECTS.split(text))
        aspects = list(filter(None, named))
    typed = {"name": name, "context": context, "aspects": aspects, "description": description}
    try:
        wanted = HarvestRequest.model_validate({**typed, "most_calls": most_calls})
        if not is_meant and (names := app_state.name_index().suggestions(wanted.name)):
            return render(request, "suggestion.html", wanted=wanted, names=names)
        return see(f"/harvests/{start_harvest(app_state, wanted).id}")
    except ValidationError as error:
        complaint = complaint_of(error.errors())
        return _query_box(request, app_state, typed, complaint, HTTPStatus.UNPROCESSABLE_ENTITY)
    except L2QError as error:
        return _query_box(request, app_state, typed, str(error), status_of(error))


@pages.get("/harvests/{harvest_id}")
def tracker(request: Request, app_state: CurrentApp, harvest_id: Id) -> Response:
    job = app_state.jobs.get(harvest_id)
    progress = progress_of(app_state.store, job)
    return render(
        request,
        "harvest.html",
        harvest=progress,
        offer=read_offer(app_state),
        successor=None if job.state.live else app_state.jobs.successor(job),
        unspent=app_state.jobs.calls_to_carry_on(job) if progress.can_carry_on else 0,
        now=time.time(),
    )


@pages.post("/harvests/{harvest_id}/stop")
def press_stop(app_state: CurrentApp, harvest_id: Id) -> Response:
    return see(f"/harvests/{stop_harvest(app_state, harvest_id).id}")


@pages.post("/harvests/{harvest_id}/carry-on")
def press_carry_on(app_state: CurrentApp, harvest_id: Id, most_calls: _Cap = None) -> Response:
    return see(f"/harvests/{carry_on_harvest(app_state, harvest_id, most_calls).id}")


def _query_box(
    request: Request,
    app_state: AppState,
    typed: dict[str, Any],
    error: str = "",
    status: HTTPStatus = HTTPStatus.OK,
) -> Response:
    facts = {"offer": read_offer(app_state), "recent": list_harvests(app_state), "typed": typed}
    stored = list_entities(app_state.store, app_state.name_index().matching(""), size=_RECENT)
    sheets = list_sheets(app_state, count=_RECENT)
    return render(request, "home.html", status, error=error, stored=stored, sheets=sheets, **facts)
