"""The routes that take a whole sheet, and so a larger body than the others."""

import sys
from collections.abc import Callable, Coroutine
from http import HTTPStatus
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException
from starlette.types import Message

from l2q_crawl.store.sheets import LARGEST_FILE

MEGABYTES = LARGEST_FILE >> 20
TOO_LARGE = f"an upload has at most {MEGABYTES} MB; split the sheet, or use `l2q fill`"
_MOST_BYTES = LARGEST_FILE + 65_536  # with the form's other fields


class _UploadRoute(APIRoute):
    """Refuses a body by its stated length, before it is read, or else as soon as it is too long."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_within_limit(request: Request) -> Response:
            received = 0

            async def receive() -> Message:
                nonlocal received
                message = await request.receive()
                _check(received := received + len(message.get("body", b"")))
                return message

            _check(int(request.headers.get("content-length", 0)))
            limited = Request(request.scope, receive)
            await limited.form(max_part_size=_MOST_BYTES)  # by default, pasted text has 1 MB
            return await handle(limited)

        return handle_within_limit


def upload_router(**options: Any) -> APIRouter:
    """FastAPI's own limit is lifted, since its refusal names neither the limit nor a remedy."""
    return APIRouter(route_class=_UploadRoute, max_body_size=sys.maxsize, **options)


def _check(size: int) -> None:
    if size > _MOST_BYTES:
        raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, TOO_LARGE)
