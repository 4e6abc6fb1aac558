"""Choosing among the bearers of a name, and removing an entity."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from l2q_crawl.runner.forgetting import StillHarvesting
from l2q_crawl.store import choices
from l2q_crawl.store.records import RowRecord
from l2q_crawl.web.app_state import AppState, CurrentApp
from l2q_crawl.web.forgetting import forget
from l2q_crawl.web.problems import Conflict
from l2q_crawl.web.rendering import render, see
from l2q_crawl.web.reviews import follow_pages
from l2q_crawl.web.routes.inputs import Id
from l2q_crawl.web.views.bearers import Bearers, bearers_of
from l2q_crawl.web.views.entities import entity_with

api, pages = APIRouter(tags=["Entities"]), APIRouter()


class Choice(BaseModel):
    model_config = ConfigDict(extra="forbid")

    numbers: list[int] = Field(
        min_length=1, description="Of the bearers that are the entity.", examples=[[1]]
    )


class PageChoice(BaseModel):
    model_config = ConfigDict(extra="forbid")

    url: str
    rejected: bool = Field(True, description="False takes a rejection back.")


@dataclass(frozen=True, slots=True)
class Outcome:
    changed_cells: int
    now: Bearers


@dataclass(frozen=True, slots=True)
class Removal:
    name: str
    shared_pages: int  # which stay, since other entities have them too


@api.get("/entities/{entity_id}/bearers")
def read_bearers(app_state: CurrentApp, entity_id: Id) -> Bearers:
    """The bearers of an entity's name, each with its pages."""
    return bearers_of(app_state.store, entity_with(app_state.store, entity_id))


@api.put("/entities/{entity_id}/bearers/choice")
def choose_bearers(app_state: CurrentApp, entity_id: Id, choice: Choice) -> Outcome:
    """Say which bearers are the entity. Its cells and its profile follow, with no call."""
    choices.choose(app_state.store, entity_with(app_state.store, entity_id).id, choice.numbers)
    return _follow(app_state, entity_id)


@api.post("/entities/{entity_id}/bearers/pages")
def reject_page(app_state: CurrentApp, entity_id: Id, page: PageChoice) -> Outcome:
    """Say that one page is not about the entity, or take that back."""
    change = choices.reject if page.rejected else choices.restore
    change(app_state.store, entity_with(app_state.store, entity_id).id, [page.url])
    return _follow(app_state, entity_id)


@api.delete("/entities/{entity_id}/bearers/choice")
def reset_choices(app_state: CurrentApp, entity_id: Id) -> Outcome:
    """Take back all choices of bearers and pages."""
    choices.reset(app_state.store, entity_with(app_state.store, entity_id).id)
    return _follow(app_state, entity_id)


@api.delete("/entities/{entity_id}")
def remove_entity(app_state: CurrentApp, entity_id: Id) -> Removal:
    """Remove all that the store holds on an entity, as `l2q forget` does. It cannot be undone."""
    record = entity_with(app_state.store, entity_id)
    try:
        _, shared = forget(app_state.store, lambda _: record)
    except StillHarvesting as error:
        raise Conflict(str(error)) from None
    app_state.rejudging.drop_extractors()
    return Removal(record.name, shared)


@pages.get("/entities/{entity_id}/bearers")
def bearers(
    request: Request,
    app_state: CurrentApp,
    entity_id: Id,
    changed: Annotated[int | None, Query(ge=0)] = None,
) -> Response:
    found = read_bearers(app_state, entity_id)
    app_state.rejudging.prepare({row.sheet_id for row in found.rows})
    return render(request, "bearers.html", found=found, changed=changed)


@pages.post("/entities/{entity_id}/bearers/choice")
def press_choose(app_state: CurrentApp, entity_id: Id, form: Annotated[Choice, Form()]) -> Response:
    return _back(choose_bearers(app_state, entity_id, form))


@pages.post("/entities/{entity_id}/bearers/pages")
def press_reject(
    app_state: CurrentApp, entity_id: Id, form: Annotated[PageChoice, Form()]
) -> Response:
    return _back(reject_page(app_state, entity_id, form))


@pages.post("/entities/{entity_id}/bearers/reset")
def press_reset(app_state: CurrentApp, entity_id: Id) -> Response:
    return _back(reset_choices(app_state, entity_id))


@pages.get("/entities/{entity_id}/remove")
def confirm_removal(request: Request, app_state: CurrentApp, entity_id: Id) -> Response:
    entity = entity_with(app_state.store, entity_id)
    rows = len(app_state.store.read(RowRecord, entity_id=entity_id))
    return render(request, "removal.html", entity=entity, rows=rows, removal=None)


@pages.post("/entities/{entity_id}/remove")
def press_remove(request: Request, app_state: CurrentApp, entity_id: Id) -> Response:
    # No redirect, or the name would stay in the browser's history.
    return render(request, "removal.html", removal=remove_entity(app_state, entity_id))


def _follow(app_state: AppState, entity_id: str) -> Outcome:
    """Judge the entity's rows again, from the pages that it now has."""
    follow_pages(app_state.store, entity_id)
    rows = app_state.store.read(RowRecord, entity_id=entity_id)
    changed = sum(len(app_state.rejudging.judge(row)) for row in rows)
    return Outcome(changed, read_bearers(app_state, entity_id))


def _back(outcome: Outcome) -> Response:
    return see(f"/entities/{outcome.now.entity_id}/bearers?changed={outcome.changed_cells}")
