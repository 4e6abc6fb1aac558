"""The middleware that refuses other sites' requests and those without the token.

It also restricts the app's pages to their own origin.
"""

import re
from http import HTTPStatus
from urllib.parse import quote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from l2q_crawl.web.access import Access
from l2q_crawl.web.rendering import AsciiJSONResponse, problem, see

SIGN_IN, SIGN_OUT = "/sign-in", "/sign-out"
POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'; img-src 'self'"
)
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With no-referrer, a browser would not tell us the origin of our own forms.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-store",
}
_READING = ("GET", "HEAD")
_ORIGIN = re.compile(r"^https?://[^/]*")


class AccessMiddleware:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        if not self._access.answers_to(request.headers.get("host", "")):
            return PlainTextResponse(
                "This app does not answer to that name. `l2q serve --allow-host NAME` adds one.",
                HTTPStatus.FORBIDDEN,
            )
        if _is_from_another_site(request):
            return problem(request, HTTPStatus.FORBIDDEN, "another site cannot use this app")
        path: str = request.scope["path"]
        if (
            path in (SIGN_IN, SIGN_OUT)
            or path.startswith("/static/")
            or is_signed_in(request, self._access)
        ):
            return None
        if "text/html" in request.headers.get("accept", ""):
            # A browser carries the address's fragment through redirects, but never sends it.
            return see(f"{SIGN_IN}?{urlencode({'back': _destination(request)})}")
        message = "send the app's token in the header Authorization: Bearer TOKEN"
        refusal = AsciiJSONResponse({"detail": message}, HTTPStatus.UNAUTHORIZED)
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal


def is_signed_in(request: Request, access: Access) -> bool:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    token = token.strip(" \t") if scheme.lower() == "bearer" else ""
    cookie = request.cookies.get(cookie_name(request), "")
    # Headers are read as Latin-1, which some clients send. Others, such as curl, send UTF-8.
    as_utf8 = token.encode("latin-1").decode(errors="replace")
    return access.admits(token, cookie) or access.admits(as_utf8)


def _destination(request: Request) -> str:
    """The address that was asked for, or for a form, that of its page."""
    if request.method in _READING:
        path, query = quote(request.scope["path"]), request.scope["query_string"].decode("latin-1")
    else:
        path, _, query = _ORIGIN.sub("", request.headers.get("referer", "/")).partition("?")
    return f"{path}?{query}" if query else path


def cookie_name(request: Request) -> str:
    """Browsers share cookies between a host's ports, which two apps may have."""
    return f"l2q_{request.scope['server'][1]}"


def _is_from_another_site(request: Request) -> bool:
    """A link from elsewhere may be followed: that changes nothing, and shows that site nothing."""
    headers = request.headers
    origin, host = headers.get("origin"), headers["host"].lower()
    if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
        return True
    if headers.get("sec-fetch-site", "none") in ("none", "same-origin"):
        return False
    return request.method not in _READING or headers.get("sec-fetch-dest") != "document"
