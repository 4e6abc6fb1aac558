"""The list of entities, their profiles, and error reports."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from l2q_crawl.profiles.error_reports import report_error, withdraw_report
from l2q_crawl.profiles.passages import PASSAGES
from l2q_crawl.store.choices import stored_candidates
from l2q_crawl.store.records import ErrorReportRecord
from l2q_crawl.web.app_state import CurrentApp
from l2q_crawl.web.guard import POLICY
from l2q_crawl.web.rendering import render, see
from l2q_crawl.web.routes.inputs import Id, PageNumber, Typed
from l2q_crawl.web.views import entities
from l2q_crawl.web.views.evidence import Evidence, evidence_of
from l2q_crawl.web.views.profile import MOST_PASSAGES, ProfileView, fact_with, profile_of

api, pages = APIRouter(tags=["Entities"]), APIRouter()

_Passages = Annotated[int, Query(ge=0, le=MOST_PASSAGES, description="The most of an aspect.")]
_SourceNumber = Annotated[int, Query(ge=0, description="Which of the fact's sources, from 0.")]
_PLACE = r"^[\w-]{0,40}$"  # the section of the profile that the visitor came from
_Place = Annotated[str, Query(pattern=_PLACE)]


@api.get("/entities")
def list_entities(
    app_state: CurrentApp, name: Typed = "", page: PageNumber = 1
) -> entities.EntityList:
    """Entities with their coverage of each aspect, by name, 25 a page."""
    return entities.list_entities(app_state.store, app_state.name_index().matching(name), page)


@api.get("/entities/{entity_id}")
def read_profile(
    app_state: CurrentApp, entity_id: Id, passages: _Passages = PASSAGES
) -> ProfileView:
    """An entity's snapshot, facts, timeline, sources and error reports."""
    return profile_of(app_state.store, entities.entity_with(app_state.store, entity_id), passages)


@api.get("/entities/{entity_id}/facts/{fact_id}")
def read_evidence(
    app_state: CurrentApp, entity_id: Id, fact_id: Id, source: _SourceNumber = 0
) -> Evidence:
    """The stored page that states a fact, with its words marked."""
    return evidence_of(
        app_state.store, entities.entity_with(app_state.store, entity_id), fact_id, source
    )


@api.put("/entities/{entity_id}/error-reports/{fact_id}")
def report_fact(app_state: CurrentApp, entity_id: Id, fact_id: Id) -> ErrorReportRecord:
    """Report a fact or passage as wrong. It is hidden, and `l2q learn` takes it as a label."""
    record = entities.entity_with(app_state.store, entity_id)
    # Once it is reported, the profile no longer has it.
    if earlier := app_state.store.read(ErrorReportRecord, entity_id=entity_id, fact_id=fact_id):
        return earlier[0]
    return report_error(app_state.store, entity_id, fact_with(app_state.store, record, fact_id))


@api.delete("/entities/{entity_id}/error-reports/{fact_id}", status_code=HTTPStatus.NO_CONTENT)
def restore_fact(app_state: CurrentApp, entity_id: Id, fact_id: Id) -> None:
    """Withdraw a report, if there is one."""
    withdraw_report(app_state.store, entities.entity_with(app_state.store, entity_id).id, fact_id)


@pages.get("/entities")
def entity_list(
    request: Request,
    app_state: CurrentApp,
    name: Typed = "",
    page: PageNumber = 1,
) -> Response:
    listed = list_entities(app_state, name, page)
    meant = [] if listed.total else app_state.name_index().closest(name)
    return render(request, "entities.html", listed=listed, name=name, meant=meant)


@pages.get("/entities/{entity_id}")
def profile(
    request: Request,
    app_state: CurrentApp,
    entity_id: Id,
    passages: _Passages = PASSAGES,
    reported: str = "",
    place: _Place = "",
    portrait: bool = False,
) -> Response:
    response = render(
        request,
        "profile.html",
        profile=read_profile(app_state, entity_id, passages),
        harvests=app_state.jobs.recent(1, entity_id),
        bearers=len(stored_candidates(app_state.store, entity_id)),
        passages=passages,
        most_passages=MOST_PASSAGES,
        reported=reported,
        reported_at=place,
        portrait=portrait,
    )
    if portrait:  # the visitor has asked for an image from another host
        response.headers["Content-Security-Policy"] = f"{POLICY} http: https:"
    return response


@pages.get("/entities/{entity_id}/facts/{fact_id}")
def evidence(
    request: Request,
    app_state: CurrentApp,
    entity_id: Id,
    fact_id: Id,
    source: _SourceNumber = 0,
    passages: _Passages = PASSAGES,
    place: _Place = "",
) -> Response:
    found = read_evidence(app_state, entity_id, fact_id, source)
    anchor = (place or "reports") if found.reported else _anchor(fact_id, found.fact.kind, place)
    return render(
        request, "evidence.html", evidence=found, passages=passages, place=place, anchor=anchor
    )


@pages.post("/entities/{entity_id}/error-reports/{fact_id}")
def press_report(
    app_state: CurrentApp,
    entity_id: Id,
    fact_id: Id,
    passages: _Passages = PASSAGES,
    place: Annotated[str, Form(pattern=_PLACE)] = "",
) -> Response:
    report_fact(app_state, entity_id, fact_id)
    return see(
        f"/entities/{entity_id}?passages={passages}&reported={fact_id}&place={place}#{place}"
    )


@pages.post("/entities/{entity_id}/error-reports/{fact_id}/withdraw")
def press_restore(
    app_state: CurrentApp,
    entity_id: Id,
    fact_id: Id,
    passages: _Passages = PASSAGES,
    place: _Place = "",
) -> Response:
    restore_fact(app_state, entity_id, fact_id)
    for most in (passages, MOST_PASSAGES):  # it may have been reported among more passages
        shown = read_profile(app_state, entity_id, most)
        kinds = {event.fact_id: "event" for event in shown.timeline}
        kinds |= {fact.id: fact.kind for fact in shown.facts}
        if kind := kinds.get(fact_id):
            return see(f"/entities/{entity_id}?passages={most}#{_anchor(fact_id, kind, place)}")
    # Another report still hides it, or its page has changed.
    anchor = "#reports" if shown.error_reports else ""
    return see(f"/entities/{entity_id}?passages={passages}{anchor}")


def _anchor(fact_id: str, kind: str, place: str) -> str:
    """Where a fact stands in that section of the profile."""
    if place == "timeline" or kind == "event":
        return f"event-{fact_id}"
    return place if place in ("snapshot", "sources") else f"fact-{fact_id}"
