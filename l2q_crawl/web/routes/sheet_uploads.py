"""Bringing a sheet: its upload, the choice of its columns, and its start."""

import re
from dataclasses import replace
from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, Response, UploadFile
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.datastructures import FormData

from l2q_crawl.answers.question_files import question_of
from l2q_crawl.answers.questions import TYPES, Question
from l2q_crawl.errors import InputError, L2QError
from l2q_crawl.inputs.entity_lists import tidy
from l2q_crawl.web.app_state import AppState, CurrentApp
from l2q_crawl.web.problems import status_of
from l2q_crawl.web.rendering import render, see
from l2q_crawl.web.routes.inputs import Id, Typed, Words, complaint_of
from l2q_crawl.web.routes.sheet_inputs import FillRequest
from l2q_crawl.web.routes.sheets import fill_page, read_sheet
from l2q_crawl.web.routes.upload_limit import upload_router
from l2q_crawl.web.sheets.preview import UploadView, preview_of
from l2q_crawl.web.sheets.uploads import Upload, read_upload
from l2q_crawl.web.views.sheets import SheetView

api, pages = APIRouter(tags=["Sheets"]), APIRouter()
_large_api, _large_pages = upload_router(), upload_router()

_LONGEST_NAME = 120
_Columns = Annotated[str, Form(max_length=20_000, description="Further columns, between commas.")]


class PastedSheet(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = Field(
        description="A table with a header, or a name on each line.",
        examples=["Acme Tools\nBolt Bakery"],
    )
    columns: list[Words] = Field([], description="Further ones to fill.", examples=[["phone"]])


class ColumnChoice(BaseModel):
    """As an entry of a questions file."""

    model_config = ConfigDict(extra="forbid")

    name: Words = Field(description="Its heading. One that the sheet lacks is added.")
    question: Typed = ""
    type: Typed = Field("", description=f"One of {', '.join(TYPES)}. By default it is inferred.")
    unit: Typed = ""
    choices: list[Typed] = []
    several: bool | None = None
    words: list[Typed] = []

    def as_question(self) -> Question:
        return question_of(self.name, self.model_dump(exclude={"name"}))


class UploadChange(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Typed = Field("", description="A new name for the sheet.")
    columns: list[ColumnChoice] = Field(
        description="All that are to be filled.", examples=[[{"name": "phone", "type": "phone"}]]
    )


@_large_api.post("/uploads", status_code=HTTPStatus.CREATED)
def paste_sheet(app_state: CurrentApp, pasted: PastedSheet) -> UploadView:
    """Read a sheet's text, and tell how it was read and the most that it can cost."""
    return preview_of(_pasted(app_state, pasted), app_state.fills)


@_large_api.post("/uploads/file", status_code=HTTPStatus.CREATED)
def upload_sheet(app_state: CurrentApp, file: UploadFile, columns: _Columns = "") -> UploadView:
    """The same for a file in any format of `l2q fill`, sent as multipart/form-data."""
    return preview_of(_uploaded(app_state, file, _names_in(columns)), app_state.fills)


api.include_router(_large_api)  # here, so that the API page starts with the first step


@api.get("/uploads/{upload_id}")
def read_preview(app_state: CurrentApp, upload_id: Id) -> UploadView:
    """How an upload is read, and the most that it can cost now."""
    return preview_of(app_state.uploads.get(upload_id), app_state.fills)


@api.put("/uploads/{upload_id}")
def change_upload(app_state: CurrentApp, upload_id: Id, change: UploadChange) -> UploadView:
    """Choose the columns to fill, and their wording and types."""
    return preview_of(_changed(app_state, upload_id, change), app_state.fills)


@api.post("/uploads/{upload_id}/start", status_code=HTTPStatus.ACCEPTED)
def start_upload(
    app_state: CurrentApp, upload_id: Id, wanted: FillRequest | None = None
) -> SheetView:
    """Store the sheet, and fill it in a process of its own."""
    sheet_id = app_state.fills.keep(app_state.uploads.get(upload_id))
    app_state.fills.start(sheet_id, wanted.most_calls if wanted else None)
    app_state.uploads.remove(upload_id)
    return read_sheet(app_state, sheet_id)


@_large_pages.post("/uploads")
def submit_sheet(
    request: Request,
    app_state: CurrentApp,
    file: UploadFile | None = None,
    text: Annotated[str, Form()] = "",
    columns: _Columns = "",
) -> Response:
    try:
        pasted = PastedSheet(text=text, columns=_names_in(columns))
        if file and file.filename:
            return see(f"/uploads/{_uploaded(app_state, file, pasted.columns).id}")
        return see(f"/uploads/{_pasted(app_state, pasted).id}")
    except (L2QError, ValidationError) as error:
        status, message = _refusal(error)
        return render(request, "sheet_new.html", status, text=text, columns=columns, error=message)


@pages.get("/uploads/{upload_id}")
def preview(request: Request, app_state: CurrentApp, upload_id: Id) -> Response:
    return _preview_page(request, app_state, upload_id)


async def _form_of(request: Request) -> FormData:
    return await request.form(max_files=0)


@pages.post("/uploads/{upload_id}")
def submit_columns(
    request: Request,
    app_state: CurrentApp,
    upload_id: Id,
    form: Annotated[FormData, Depends(_form_of)],
) -> Response:
    """Each column has the fields `name.N`, `question.N` and `type.N`, and `fill` lists the Ns."""
    fields = "name", "question", "type"
    columns: list[dict[str, Any]] = [
        {field: form.get(f"{field}.{number}", "") for field in fields}
        for number in form.getlist("fill")
    ]
    added = str(form.get("added", ""))
    columns += ({"name": name} for name in _names_in(added))
    try:
        change = UploadChange.model_validate({"name": form.get("name", ""), "columns": columns})
        upload = _changed(app_state, upload_id, change)
        if "start" not in form:
            return see(f"/uploads/{upload_id}")
        wanted = FillRequest.model_validate({"most_calls": form.get("most_calls", 0)})
        sheet_id = app_state.fills.keep(upload)
    except (L2QError, ValidationError) as error:
        return _preview_page(request, app_state, upload_id, *_refusal(error), added)
    app_state.uploads.remove(upload_id)
    try:
        app_state.fills.start(sheet_id, wanted.most_calls)
    except L2QError as error:
        return fill_page(request, app_state, sheet_id, error)
    return see(f"/sheets/{sheet_id}")


pages.include_router(_large_pages)


def _pasted(app_state: AppState, pasted: PastedSheet) -> Upload:
    app_state.jobs.harvest_config()  # without a backend, nothing is read
    if not pasted.text.strip():
        raise InputError("choose a file, or paste a table or a list of names")
    upload = read_upload("the pasted text", pasted.text.encode(errors="replace"), pasted.columns)
    first, *others = upload.cells.entities.values()
    name = first.name[:_LONGEST_NAME] + (f" and {len(others):,} more" if others else "")
    return app_state.uploads.put(replace(upload, name=name))


def _uploaded(app_state: AppState, file: UploadFile, columns: list[str]) -> Upload:
    app_state.jobs.harvest_config()  # without a backend, nothing is read
    name = tidy(re.sub(r".*[/\\]|[\x00-\x1f\x7f-\x9f]", "", file.filename or ""))[-_LONGEST_NAME:]
    return app_state.uploads.put(read_upload(name or "sheet", file.file.read(), columns))


def _changed(app_state: AppState, upload_id: str, change: UploadChange) -> Upload:
    upload = app_state.uploads.get(upload_id).asking([c.as_question() for c in change.columns])
    return app_state.uploads.put(replace(upload, name=change.name or upload.name))


def _names_in(text: str) -> list[str]:
    """They stand between commas, or, so that a question may hold one, between semicolons."""
    between = r"[;\t\n]" if re.search(r"[;\t\n]", text) else ","
    return list(filter(None, map(tidy, re.split(between, text))))


def _refusal(error: L2QError | ValidationError) -> tuple[HTTPStatus, str]:
    if isinstance(error, ValidationError):
        return HTTPStatus.UNPROCESSABLE_ENTITY, complaint_of(error.errors())
    return status_of(error), str(error)


def _preview_page(
    request: Request,
    app_state: AppState,
    upload_id: str,
    status: HTTPStatus = HTTPStatus.OK,
    error: str = "",
    added: str = "",
) -> Response:
    facts = {"upload": read_preview(app_state, upload_id), "error": error, "added": added}
    types = [kind for kind in TYPES if kind != "choice"]  # which needs a list
    return render(request, "sheet_preview.html", status, types=types, **facts)
