"""The stored sheets: the table of one, its fill, its download and its removal."""

import re
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Form, Query, Request, Response

from l2q_crawl.errors import ConfigError, L2QError
from l2q_crawl.filling.sheets import load_sheet
from l2q_crawl.reports.stored_sheets import write_stored
from l2q_crawl.store.sheet_queries import find_rows
from l2q_crawl.web.app_state import AppState, CurrentApp
from l2q_crawl.web.problems import status_of
from l2q_crawl.web.rendering import render, see
from l2q_crawl.web.routes.inputs import Id
from l2q_crawl.web.routes.sheet_inputs import FillRequest, RowFilter, RowPage
from l2q_crawl.web.sheets.fills import FillCost
from l2q_crawl.web.views.sheets import (
    SheetView,
    TablePage,
    latest_sheets,
    page_of,
    stored_sheet,
    view_of,
)

api, pages = APIRouter(tags=["Sheets"]), APIRouter()

_LISTED = 25  # sheets on a page
_SUFFIX = re.compile(r"\.[A-Za-z]{3,5}$")
_Format = Literal["xlsx", "csv"]
_Page = Annotated[int, Query(ge=1, le=1_000_000)]
_Filter = Annotated[RowFilter, Query()]


class _File(Response):
    media_type = "application/octet-stream"


@api.get("/sheets")
def list_sheets(
    app_state: CurrentApp, page: _Page = 1, count: Annotated[int, Query(ge=1, le=100)] = _LISTED
) -> list[SheetView]:
    """The sheets in the store, the latest first. Those of `l2q fill` are among them."""
    records = latest_sheets(app_state.store, (page - 1) * count, count)
    return [view_of(app_state.store, each, app_state.fills.latest(each.id)) for each in records]


@api.get("/sheets/{sheet_id}")
def read_sheet(app_state: CurrentApp, sheet_id: Id) -> SheetView:
    """Its columns, how many of their cells are filled, and the state of its fill."""
    record = stored_sheet(app_state.store, sheet_id)
    # The state is read first, so that a fill that has ended comes with its last cells.
    return view_of(app_state.store, record, app_state.fills.latest(sheet_id))


@api.get("/sheets/{sheet_id}/rows")
def read_rows(
    app_state: CurrentApp, sheet_id: Id, wanted: Annotated[RowPage, Query()]
) -> TablePage:
    """A page of its rows. `confidence=0-0.8&sort=confidence` gives the gaps and doubts."""
    record = stored_sheet(app_state.store, sheet_id)
    return page_of(app_state.store, record, wanted.query(record), wanted.page, wanted.size)


@api.get("/sheets/{sheet_id}/download.{format}", response_class=_File)
def download_sheet(
    app_state: CurrentApp, sheet_id: Id, format: _Format, wanted: _Filter
) -> Response:
    """All rows that match, in their order, with the reviews. It is a file like `l2q fill`'s."""
    record = stored_sheet(app_state.store, sheet_id)
    if not (positions := find_rows(app_state.store, wanted.query(record)).positions):
        raise ConfigError("no row matches, so there is nothing to download")
    with TemporaryDirectory(prefix="l2q-") as folder:
        try:
            write_stored(app_state.store, record, positions, out := Path(folder, f"file.{format}"))
        except ConfigError as error:
            raise ConfigError(str(error).replace(str(out), "this download")) from None
        content = out.read_bytes()
    name = quote(f"{_SUFFIX.sub('', record.name)} filled.{format}", safe="")
    return _File(content, headers={"Content-Disposition": f"attachment; filename*=UTF-8''{name}"})


@api.get("/sheets/{sheet_id}/cost")
def read_cost(app_state: CurrentApp, sheet_id: Id) -> FillCost:
    """The most that carrying its fill on can spend."""
    stored_sheet(app_state.store, sheet_id)
    return app_state.fills.cost(load_sheet(app_state.store, sheet_id))


@api.post("/sheets/{sheet_id}/fill", status_code=HTTPStatus.ACCEPTED)
def start_fill(app_state: CurrentApp, sheet_id: Id, wanted: FillRequest | None = None) -> SheetView:
    """Carry its fill on, in a process of its own. No answered call is paid for again."""
    stored_sheet(app_state.store, sheet_id)
    app_state.fills.start(sheet_id, wanted.most_calls if wanted else None)
    return read_sheet(app_state, sheet_id)


@api.post("/sheets/{sheet_id}/stop")
def stop_fill(app_state: CurrentApp, sheet_id: Id) -> SheetView:
    """Make no further call. The cells that were filled stay."""
    app_state.fills.stop(sheet_id)
    return read_sheet(app_state, sheet_id)


@api.delete("/sheets/{sheet_id}", status_code=HTTPStatus.NO_CONTENT)
def remove_sheet(app_state: CurrentApp, sheet_id: Id) -> None:
    """Remove its cells, reviews and file. Its entities stay, with their pages."""
    app_state.fills.remove(stored_sheet(app_state.store, sheet_id).id)


@pages.get("/sheets")
def sheet_list(request: Request, app_state: CurrentApp, page: _Page = 1) -> Response:
    has_more = bool(latest_sheets(app_state.store, page * _LISTED, 1))
    listed = list_sheets(app_state, page)
    return render(request, "sheets.html", sheets=listed, page=page, has_more=has_more)


@pages.get("/sheets/{sheet_id}")
def table(
    request: Request, app_state: CurrentApp, sheet_id: Id, wanted: Annotated[RowPage, Query()]
) -> Response:
    sheet, rows = read_sheet(app_state, sheet_id), read_rows(app_state, sheet_id, wanted)
    facts = {"shown": wanted.parameters(), "can_fill": app_state.jobs.has_backend}
    return render(request, "sheet.html", sheet=sheet, table=rows, **facts)


@pages.get("/sheets/{sheet_id}/download.{format}")
def press_download(
    app_state: CurrentApp, sheet_id: Id, format: _Format, wanted: _Filter
) -> Response:
    """Here a refusal is a page, and not JSON."""
    return download_sheet(app_state, sheet_id, format, wanted)


@pages.get("/sheets/{sheet_id}/fill")
def offer_fill(request: Request, app_state: CurrentApp, sheet_id: Id) -> Response:
    return fill_page(request, app_state, sheet_id)


@pages.post("/sheets/{sheet_id}/fill")
def press_fill(
    request: Request, app_state: CurrentApp, sheet_id: Id, most_calls: Annotated[int, Form(ge=0)]
) -> Response:
    try:
        start_fill(app_state, sheet_id, FillRequest(most_calls=most_calls))
    except L2QError as error:
        return fill_page(request, app_state, sheet_id, error)
    return see(f"/sheets/{sheet_id}")


@pages.post("/sheets/{sheet_id}/stop")
def press_stop_fill(app_state: CurrentApp, sheet_id: Id) -> Response:
    return see(f"/sheets/{stop_fill(app_state, sheet_id).id}")


@pages.get("/sheets/{sheet_id}/remove")
def confirm_sheet_removal(request: Request, app_state: CurrentApp, sheet_id: Id) -> Response:
    return render(request, "sheet_remove.html", sheet=read_sheet(app_state, sheet_id))


@pages.post("/sheets/{sheet_id}/remove")
def press_remove_sheet(app_state: CurrentApp, sheet_id: Id) -> Response:
    remove_sheet(app_state, sheet_id)
    return see("/sheets")


def fill_page(
    request: Request, app_state: AppState, sheet_id: str, refusal: L2QError | None = None
) -> Response:
    """What a fill can cost, with the button that starts it."""
    facts = {"sheet": read_sheet(app_state, sheet_id), "cost": read_cost(app_state, sheet_id)}
    status = status_of(refusal) if refusal else HTTPStatus.OK
    return render(request, "sheet_fill.html", status, error=str(refusal or ""), **facts)
