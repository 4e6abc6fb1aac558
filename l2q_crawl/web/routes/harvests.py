"""The query box and the progress tracker."""

from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError

from l2q_crawl.errors import L2QError
from l2q_crawl.web.harvests.desk import Offer
from l2q_crawl.web.problems import status_of
from l2q_crawl.web.rendering import render, see
from l2q_crawl.web.routes.inputs import Id, Typed, Words, complaint_of
from l2q_crawl.web.site import Site, ThisSite
from l2q_crawl.web.views.entities import list_entities
from l2q_crawl.web.views.progress import Progress, progress_of

api, pages = APIRouter(tags=["Harvests"]), APIRouter()

_RECENT = 6


class HarvestRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a mistyped cap must not pass for no cap

    name: Words
    context: Typed = Field("", description="Words that tell it from namesakes.")
    aspects: list[Words] | None = Field(None, description="By default, all that the app offers.")
    description: Typed = Field("", description="Of the one aspect, if the app offers none.")
    most_calls: PositiveInt | None = Field(None, description="A lower cap than the app's.")


@api.get("/offer")
def read_offer(site: ThisSite) -> Offer:
    """The aspects on offer, the most calls that a harvest may spend, and the caps."""
    return site.desk.offer()


@api.post("/harvests", status_code=HTTPStatus.ACCEPTED)
def start_harvest(site: ThisSite, wanted: HarvestRequest) -> Progress:
    """Start a harvest in a process of its own, or carry on one that was left undone."""
    entity = site.directory().as_stored(wanted.name, wanted.context)
    order = site.desk.start(entity, wanted.aspects, wanted.description, wanted.most_calls)
    return progress_of(site.store, order)


@api.get("/harvests")
def list_harvests(
    site: ThisSite, count: Annotated[int, Query(ge=1, le=100)] = _RECENT
) -> list[Progress]:
    """The latest harvests that were started here."""
    return [progress_of(site.store, order) for order in site.desk.recent(count)]


@api.get("/harvests/{harvest_id}")
def read_harvest(site: ThisSite, harvest_id: Id) -> Progress:
    """How far each aspect has come, and each query that has been fired."""
    return progress_of(site.store, site.desk.order(harvest_id))


@api.post("/harvests/{harvest_id}/stop")
def stop_harvest(site: ThisSite, harvest_id: Id) -> Progress:
    """Make no further call. All that was found stays."""
    return progress_of(site.store, site.desk.stop(harvest_id))


@pages.get("/")
def home(
    request: Request,
    site: ThisSite,
    name: Typed = "",
    context: Typed = "",
    aspect: Typed = "",
    description: Typed = "",
) -> Response:
    typed: dict[str, Any] = {"name": name, "context": context}
    if aspect and not read_offer(site).aspects:
        typed |= {"aspects": [aspect], "description": description}
    return _query_box(request, site, typed)


@pages.post("/harvests")
def submit_query_box(
    request: Request,
    site: ThisSite,
    aspects: Annotated[list[str], Form(default_factory=list)],
    name: Annotated[str, Form()] = "",
    context: Annotated[str, Form()] = "",
    description: Annotated[str, Form()] = "",
    most_calls: Annotated[int | None, Form()] = None,
) -> Response:
    typed = {"name": name, "context": context, "aspects": aspects, "description": description}
    try:
        wanted = HarvestRequest.model_validate({**typed, "most_calls": most_calls})
        return see(f"/harvests/{start_harvest(site, wanted).id}")
    except ValidationError as error:
        complaint = complaint_of(error.errors())
        return _query_box(request, site, typed, complaint, HTTPStatus.UNPROCESSABLE_ENTITY)
    except L2QError as error:
        return _query_box(request, site, typed, str(error), status_of(error))


@pages.get("/harvests/{harvest_id}")
def tracker(request: Request, site: ThisSite, harvest_id: Id) -> Response:
    progress = read_harvest(site, harvest_id)
    return render(request, "harvest.html", harvest=progress, offer=read_offer(site))


@pages.post("/harvests/{harvest_id}/stop")
def press_stop(site: ThisSite, harvest_id: Id) -> Response:
    return see(f"/harvests/{stop_harvest(site, harvest_id).id}")


def _query_box(
    request: Request,
    site: Site,
    typed: dict[str, Any],
    error: str = "",
    status: HTTPStatus = HTTPStatus.OK,
) -> Response:
    facts = {"offer": read_offer(site), "recent": list_harvests(site), "typed": typed}
    stored = list_entities(site.store, site.directory().matching(""), size=_RECENT)
    return render(request, "home.html", status, error=error, stored=stored, **facts)
