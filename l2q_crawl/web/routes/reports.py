"""The run report, and export."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from os import SEEK_END
from tempfile import TemporaryFile
from typing import IO, Literal

from fastapi import APIRouter, Request, Response
from starlette.background import BackgroundTask
from starlette.responses import StreamingResponse

from l2q_crawl.reports.export import export
from l2q_crawl.reports.page import write_report
from l2q_crawl.web.app_state import CurrentApp
from l2q_crawl.web.rendering import render
from l2q_crawl.web.routes.inputs import Id, PageNumber, Typed
from l2q_crawl.web.views.report import ReportView, report_of
from l2q_crawl.web.views.runs import RunView, run_with

api, pages = APIRouter(tags=["Report and export"]), APIRouter()

_Format = Literal["jsonl", "csv", "xlsx", "parquet"]
_CHUNK = 1 << 16


class _File(StreamingResponse):
    media_type = "application/octet-stream"


@api.get("/report")
def read_report(app_state: CurrentApp) -> ReportView:
    """What the runs in the store have spent and found."""
    return report_of(*app_state.totals.get())


@api.get("/report/runs/{run_id}")
def read_run(app_state: CurrentApp, run_id: Id, page: PageNumber = 1) -> RunView:
    """A run's queries and what each found, for 25 entities a page."""
    return run_with(app_state.store, app_state.totals.get()[0], run_id, page)


@api.get("/report.html", response_class=_File)
def download_report(app_state: CurrentApp) -> Response:
    """The file of `l2q report`, which also has every entity's queries and pages."""
    return _download("report.html", partial(write_report, app_state.store))


@api.get("/export.{format}", response_class=_File)
def download_export(
    app_state: CurrentApp, format: _Format, name: Typed = "", spreadsheet: bool = False
) -> Response:
    """The file of `l2q export`. `name` filters as in the list of entities.

    With `spreadsheet`, a CSV file has a byte-order mark, and a row for an entity without pages.
    """
    only = set(app_state.name_index().matching(name)) if name else None
    write = partial(export, app_state.store, format, only=only, spreadsheet=spreadsheet)
    return _download(f"harvest.{format}", write)


@pages.get("/report")
def report(request: Request, app_state: CurrentApp) -> Response:
    totals, up_to_date = app_state.totals.get()
    return render(request, "runs.html", totals=totals, up_to_date=up_to_date)


@pages.get("/report/runs/{run_id}")
def run(request: Request, app_state: CurrentApp, run_id: Id, page: PageNumber = 1) -> Response:
    return render(request, "run.html", shown=read_run(app_state, run_id, page))


@pages.get("/export/{format}")
def press_export(app_state: CurrentApp, format: _Format, name: Typed = "") -> Response:
    """Here a refusal is a page, and not JSON."""
    return download_export(app_state, format, name, spreadsheet=True)


def _download(name: str, write: Callable[[IO[bytes]], object]) -> Response:
    """Written whole before it is sent, so that a failure cannot pass for a shorter file."""
    with ExitStack() as stack:
        write(file := stack.enter_context(TemporaryFile()))
        closing = BackgroundTask(stack.pop_all().close)
    size = str(file.seek(0, SEEK_END))
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Content-Length": size}
    file.seek(0)
    return _File(iter(partial(file.read, _CHUNK), b""), headers=headers, background=closing)
