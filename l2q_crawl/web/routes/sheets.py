"""The stored sheets, and the table of one."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from l2q_crawl.store.records import SheetRecord
from l2q_crawl.web.app_state import CurrentApp
from l2q_crawl.web.rendering import render
from l2q_crawl.web.routes.inputs import Id
from l2q_crawl.web.routes.sheet_inputs import RowPage
from l2q_crawl.web.views.sheets import SheetView, TablePage, page_of, sheet_of, stored_sheet

api, pages = APIRouter(tags=["Sheets"]), APIRouter()


@api.get("/sheets")
def list_sheets(app_state: CurrentApp) -> list[SheetView]:
    """The sheets in the store, the latest first."""
    records = sorted(app_state.store.read(SheetRecord), key=lambda record: -record.updated_at)
    return [sheet_of(app_state.store, record) for record in records]


@api.get("/sheets/{sheet_id}")
def read_sheet(app_state: CurrentApp, sheet_id: Id) -> SheetView:
    """Its columns, and how many of their cells are filled."""
    return sheet_of(app_state.store, stored_sheet(app_state.store, sheet_id))


@api.get("/sheets/{sheet_id}/rows")
def read_rows(
    app_state: CurrentApp, sheet_id: Id, wanted: Annotated[RowPage, Query()]
) -> TablePage:
    """A page of its rows. `confidence=0-0.8&sort=confidence` gives the gaps and doubts."""
    record = stored_sheet(app_state.store, sheet_id)
    return page_of(app_state.store, record, wanted.query(record), wanted.page, wanted.size)


@pages.get("/sheets")
def sheet_list(request: Request, app_state: CurrentApp) -> Response:
    return render(request, "sheets.html", sheets=list_sheets(app_state))


@pages.get("/sheets/{sheet_id}")
def table(
    request: Request, app_state: CurrentApp, sheet_id: Id, wanted: Annotated[RowPage, Query()]
) -> Response:
    sheet, rows = read_sheet(app_state, sheet_id), read_rows(app_state, sheet_id, wanted)
    return render(request, "sheet.html", sheet=sheet, table=rows, shown=wanted.parameters())
