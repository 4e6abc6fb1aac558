"""Putting the routes, the guard and the error pages together."""

from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from l2q_crawl.errors import L2QError
from l2q_crawl.version import VERSION
from l2q_crawl.web.app_state import AppState
from l2q_crawl.web.guard import AccessMiddleware
from l2q_crawl.web.problems import NotFound, NotReady, OverCap, Problem, status_of
from l2q_crawl.web.rendering import AsciiJSONResponse, is_for_api, problem, render
from l2q_crawl.web.routes import (
    about,
    bearers,
    cells,
    entities,
    game,
    harvests,
    reports,
    search,
    sheet_uploads,
    sheets,
    sign_in,
    suggestions,
)
from l2q_crawl.web.routes.inputs import complaint_of

_MOST_BYTES = 65_536  # of a request's body
_RETRY_SECONDS = "2"
_NOTHING = "there is nothing at this address"


def create_app(app_state: AppState) -> FastAPI:
    app = FastAPI(
        title="l2q-crawl",
        summary="Fill sheets, harvest entities' pages, and read, search and correct the results.",
        version=VERSION,
        docs_url=None,  # FastAPI's own pages load scripts from other hosts
        redoc_url=None,
        lifespan=app_state.lifespan,
        default_response_class=AsciiJSONResponse,
        generate_unique_id_function=lambda route: route.name,
        max_body_size=_MOST_BYTES,
        exception_handlers={
            L2QError: _refused,
            OverCap: _over_cap,
            NotReady: _not_ready,
            RequestValidationError: _malformed,
            HTTPException: _unrouted,
            Exception: _crashed,
        },
    )
    app.state.app_state = app_state
    problems: dict[int | str, dict[str, Any]] = {
        "4XX": {"model": Problem},
        "503": {"model": Problem},
    }
    for feature in (
        sheet_uploads,
        sheets,
        cells,
        harvests,
        entities,
        bearers,
        search,
        game,
        reports,
    ):
        app.include_router(feature.api, prefix="/api", responses=problems)
        app.include_router(feature.pages, include_in_schema=False)
    app.include_router(suggestions.api, prefix="/api", responses=problems)
    for feature in (about, sign_in):
        app.include_router(feature.pages, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[("l2q_crawl.web", "static")]))
    app.add_middleware(AccessMiddleware, access=app_state.access)
    if app_state.access.token:
        bearer = {"token": {"type": "http", "scheme": "bearer"}}
        app.openapi()["components"]["securitySchemes"] = bearer
        app.openapi()["security"] = [{"token": []}]
    return app


async def _refused(request: Request, error: L2QError) -> Response:
    meant = await suggestions.meant_by(request) if isinstance(error, NotFound) else []
    return problem(request, status_of(error), str(error), meant)


async def _over_cap(request: Request, error: OverCap) -> Response:
    response = await _refused(request, error)
    response.headers["Retry-After"] = str(error.retry_after)
    return response


async def _not_ready(request: Request, error: NotReady) -> Response:
    status = status_of(error)
    waits = request.method == "GET" and not is_for_api(request)
    response = (
        render(request, "loading.html", status, doing=str(error))
        if waits
        else problem(request, status, f"{error}; try again in a moment")
    )
    response.headers["Retry-After"] = _RETRY_SECONDS
    return response


async def _malformed(request: Request, error: RequestValidationError) -> Response:
    in_body = error.errors()[0]["loc"][0] == "body"
    if in_body and isinstance(error.body, bytes):  # FastAPI has not read it as JSON
        message = "send the body as JSON, with the header Content-Type: application/json"
        return problem(request, HTTPStatus.UNSUPPORTED_MEDIA_TYPE, message)
    if error.errors()[0]["loc"][0] == "path" and (meant := await suggestions.meant_by(request)):
        return problem(request, HTTPStatus.NOT_FOUND, _NOTHING, meant)
    return problem(request, HTTPStatus.UNPROCESSABLE_ENTITY, complaint_of(error.errors()))


async def _unrouted(request: Request, error: HTTPException) -> Response:
    status = HTTPStatus(error.status_code)
    missing = status is HTTPStatus.NOT_FOUND
    meant = await suggestions.meant_by(request) if missing else []
    response = problem(request, status, _NOTHING if missing else error.detail, meant)
    response.headers.update(error.headers or {})
    return response


async def _crashed(request: Request, error: Exception) -> Response:
    message = "the app met an error of its own; the output of `l2q serve` has the details"
    return problem(request, HTTPStatus.INTERNAL_SERVER_ERROR, message)
