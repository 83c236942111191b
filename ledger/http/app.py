"""The ASGI application."""

from functools import cache
from http import HTTPStatus
from urllib.parse import quote, unquote_to_bytes

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from ledger.errors import LedgerError
from ledger.http import otlp
from ledger.http.endpoints import LedgerRoute
from ledger.http.openapi import document
from ledger.http.problems import ErrorCode, Refusal, invalid, refusal_for
from ledger.http.replies import json_reply
from ledger.http.routes import (
    claims,
    desk,
    history,
    oversight,
    pages,
    proofs,
    records,
    sources,
    standing,
    traces,
)
from ledger.http.service import Service
from ledger.report.desk import problem_page

_TOPICS = (records, standing, sources, claims, traces, history, oversight, proofs, pages, desk)
ROUTES = [route for topic in _TOPICS for route in topic.router.routes if isinstance(route, LedgerRoute)]

# Replies hold recorded text. Unless one says otherwise, it is neither kept nor run.
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def application(service: Service) -> "Edge":
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.service = service
    app.router.routes.extend(ROUTES)
    # The handler of Exception is called last, and the error then goes on to the server's log.
    for kind in (
        Refusal,
        LedgerError,
        OSError,
        MemoryError,
        RequestValidationError,
        HTTPException,
        Exception,
    ):
        app.add_exception_handler(kind, _failed)
    app.openapi = cache(lambda: document(ROUTES))  # type: ignore[method-assign]
    return Edge(app)


class Edge:
    """Around all else: spells each path one way, with any slash in a name still escaped, and sets headers."""

    def __init__(self, app: FastAPI) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "http":
            segments = scope["raw_path"].split(b"/")
            scope = {**scope, "path": "/".join(quote(unquote_to_bytes(each), safe="") for each in segments)}
            # Health probes often use HEAD. The server itself leaves the body out.
            scope["method"] = "GET" if scope["method"] == "HEAD" else scope["method"]
        await self.app(scope, receive, send_guarded)


async def _failed(request: Request, error: Exception) -> Response:
    path = request.scope["path"]
    if isinstance(error, RequestValidationError):
        error = invalid(error.errors())
    refusal = _unrouted(path) if isinstance(error, HTTPException) else refusal_for(error)
    if path in otlp.PATHS and otlp.speaks_protobuf(request):
        return otlp.status_reply(refusal)
    if path.split("/")[1:2] == ["desk"] or (
        path == "/report" and "text/html" in request.headers.get("accept", "")
    ):
        page = problem_page(HTTPStatus(refusal.status).phrase, refusal.problem.message)
        return desk.page_reply(page, refusal.status, refusal.headers)
    return json_reply(refusal.problem, refusal.status, refusal.headers)


def _unrouted(path: str) -> Refusal:
    allowed = ", ".join(sorted({each.method for each in ROUTES if each.path_regex.match(path)}))
    if allowed:
        return Refusal(ErrorCode.METHOD_NOT_ALLOWED, f"This path takes {allowed}.", {"Allow": allowed})
    return Refusal(
        ErrorCode.NOT_FOUND, "There is no such route. /openapi.json lists them, and reviewers go to /desk."
    )
