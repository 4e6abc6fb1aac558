"""A sheet's cell: its evidence, the user's review of it, and judging the other rows again."""

from http import HTTPStatus
from typing import Annotated, Literal, Self

from fastapi import APIRouter, Form, Path, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field, model_validator

from l2q_crawl.text.words import unspaced
from l2q_crawl.web import reviews
from l2q_crawl.web.app_state import CurrentApp
from l2q_crawl.web.problems import Conflict, NotFound
from l2q_crawl.web.rejudging import Judging
from l2q_crawl.web.rendering import render, see
from l2q_crawl.web.routes.inputs import Id, Typed
from l2q_crawl.web.views.cell import CellView, cell_at, view_of
from l2q_crawl.web.views.sheets import stored_sheet

api, pages = APIRouter(tags=["Cells"]), APIRouter()

_CELL = "/sheets/{sheet_id}/cells/{position}/{column}"
_Number = Annotated[int, Path(ge=0, lt=2**31, description="From 0.")]
_Source = Annotated[int, Query(ge=0, description="Whose page to show, from 0.")]
_Whole = Annotated[bool, Query(description="All of the page, and not the lines around the quote.")]


class ReviewRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    review: Literal["accepted", "corrected", "cleared"]
    value: Typed = Field("", description="Of a correction.")
    alternative: int | None = Field(
        None, ge=0, description="The alternative to correct it to, from 0, in place of a value."
    )
    expected: str | None = Field(
        None, description="The value that you mean to accept or take. A run may have changed it."
    )

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        if bool(self.value) + (self.alternative is not None) != (self.review == "corrected"):
            raise ValueError("a correction needs a value or an alternative, and no other review")
        return self


@api.get(_CELL)
def read_cell(
    app_state: CurrentApp,
    sheet_id: Id,
    position: _Number,
    column: _Number,
    source: _Source = 0,
    whole: _Whole = False,
) -> CellView:
    """A cell with its sources and alternatives, and a stored page with its quote marked."""
    stored = cell_at(app_state.store, sheet_id, position, column)
    return view_of(app_state.store, stored, source, whole)


@api.put(f"{_CELL}/review")
def review_cell(
    app_state: CurrentApp, sheet_id: Id, position: _Number, column: _Number, wanted: ReviewRequest
) -> CellView:
    """Accept, correct or clear a cell. No run overrules that, or spends a call on the cell."""
    cell, value = cell_at(app_state.store, sheet_id, position, column).cell, wanted.value
    if wanted.alternative is not None:
        if wanted.alternative >= len(cell.alternatives):
            raise NotFound("this cell has no such alternative")
        value = cell.alternatives[wanted.alternative]["value"]
    if wanted.expected and unspaced(wanted.expected) != unspaced(value or cell.value or ""):
        raise Conflict("this cell has changed since it was shown; look at it again")
    reviews.review(app_state.store, cell, wanted.review, value)
    return read_cell(app_state, sheet_id, position, column)


@api.delete(f"{_CELL}/review")
def undo_review(
    app_state: CurrentApp, sheet_id: Id, position: _Number, column: _Number
) -> CellView:
    """Undo a cell's latest review."""
    stored = cell_at(app_state.store, sheet_id, position, column)
    if reviews.undo(app_state.store, stored.cell):
        app_state.rejudging.judge(stored.row, [stored.cell.question])
    return read_cell(app_state, sheet_id, position, column)


@api.post("/sheets/{sheet_id}/judging", status_code=HTTPStatus.ACCEPTED)
def judge_again(app_state: CurrentApp, sheet_id: Id) -> Judging:
    """Learn from the reviews, and judge the other cells again from stored pages, with no call."""
    return app_state.rejudging.start(stored_sheet(app_state.store, sheet_id))


@api.get("/sheets/{sheet_id}/judging")
def read_judging(app_state: CurrentApp, sheet_id: Id) -> Judging:
    """How far that has come, and how many cells have changed. The first 100 are listed."""
    if not (judging := app_state.rejudging.latest(stored_sheet(app_state.store, sheet_id).id)):
        raise NotFound("this sheet has not been judged again since the app started")
    return judging


@pages.get(_CELL)
def cell(
    request: Request,
    app_state: CurrentApp,
    sheet_id: Id,
    position: _Number,
    column: _Number,
    source: _Source = 0,
    whole: _Whole = False,
) -> Response:
    stored = cell_at(app_state.store, sheet_id, position, column)
    view = view_of(app_state.store, stored, source, whole)
    return render(request, "cell.html", view=view, stored=stored)


@pages.post(f"{_CELL}/review")
def press_review(
    app_state: CurrentApp,
    sheet_id: Id,
    position: _Number,
    column: _Number,
    form: Annotated[ReviewRequest, Form()],
) -> Response:
    return _back(review_cell(app_state, sheet_id, position, column, form))


@pages.post(f"{_CELL}/undo")
def press_undo(app_state: CurrentApp, sheet_id: Id, position: _Number, column: _Number) -> Response:
    return _back(undo_review(app_state, sheet_id, position, column))


@pages.post("/sheets/{sheet_id}/judging")
def press_judge(app_state: CurrentApp, sheet_id: Id) -> Response:
    judge_again(app_state, sheet_id)
    return see(f"/sheets/{sheet_id}/judging")


@pages.get("/sheets/{sheet_id}/judging")
def judging(request: Request, app_state: CurrentApp, sheet_id: Id) -> Response:
    progress, sheet = read_judging(app_state, sheet_id), stored_sheet(app_state.store, sheet_id)
    return render(request, "cell_judging.html", judging=progress, sheet=sheet)


def _back(view: CellView) -> Response:
    return see(f"/sheets/{view.sheet_id}/cells/{view.position}/{view.column}#marked")
