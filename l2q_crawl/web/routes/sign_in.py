"""Trading the token for a cookie, and giving the cookie up."""

import re
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from l2q_crawl.web.app_state import CurrentApp
from l2q_crawl.web.guard import SIGN_IN, SIGN_OUT, cookie_name, is_signed_in
from l2q_crawl.web.rendering import render, see

pages = APIRouter()

_OWN_PATH = re.compile(r"/(?!/)[!-\[\]-~]*")  # browsers read a backslash as a slash
_DOWNLOAD = re.compile(r"/export/|[^?]*(?:/download\b|\.(?:csv|xlsx|jsonl|parquet|html)(?:\?|$))")


@pages.get(SIGN_IN)
def sign_in_page(request: Request, app_state: CurrentApp, back: str = "/") -> Response:
    if is_signed_in(request, app_state.access):
        return _go_on(request, back)
    return _form(request, "")


@pages.post(SIGN_IN)
def sign_in(
    request: Request, app_state: CurrentApp, token: Annotated[str, Form()] = "", back: str = "/"
) -> Response:
    if not app_state.access.admits(token.strip()):
        return _form(request, "that is not this app's token")
    response = _go_on(request, back)
    secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(cookie_name(request), app_state.access.cookie, secure=secure, httponly=True)
    return response


@pages.post(SIGN_OUT)
def sign_out(request: Request) -> Response:
    response = see(SIGN_IN)
    response.delete_cookie(cookie_name(request))
    return response


def _form(request: Request, error: str) -> Response:
    response = render(request, "sign_in.html", HTTPStatus.UNAUTHORIZED, error=error)
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _go_on(request: Request, back: str) -> Response:
    back = back if _OWN_PATH.fullmatch(back) else "/"
    # A redirect to a file would leave the form on the screen.
    return render(request, "download.html", file=back) if _DOWNLOAD.match(back) else see(back)
