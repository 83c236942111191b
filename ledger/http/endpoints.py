"""The class of every route, and what happens around each: admit, read the body, do the work, reply.

A route is a function. Its first parameter is the `Visit`; `body`, if it has one, is a `RequestBody` or bytes;
the rest are FastAPI's path and query parameters. Its return type is what the OpenAPI document promises.
Its first dependency is its `Access`.
"""

import inspect
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Annotated, Any, get_type_hints
from urllib.parse import unquote

from fastapi import Depends, Path, Query, Request
from fastapi.routing import APIRoute
from pydantic import AfterValidator
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import URL
from starlette.responses import Response

from ledger.api.ledger import Ledger
from ledger.api.pages import Page
from ledger.api.reviewer import Reviewer
from ledger.api.run import Run
from ledger.errors import InputError
from ledger.explain.periods import Dates
from ledger.http.access import Access
from ledger.http.bodies import MAX_INDEX, read_payload
from ledger.http.otlp import PATHS as OTLP_PATHS
from ledger.http.replies import json_reply, page_reply
from ledger.http.service import Service
from ledger.http.tokens import Token

IDEMPOTENCY_KEY = "Idempotency-Key"
MAX_KEY = 255

# Paths are matched before they are unescaped, so that a name can hold a slash.
Unescaped = AfterValidator(lambda text: unquote(text, errors="surrogateescape"))
RunName = Annotated[str, Path(description="The run's name, or its id. Write a slash as %2F."), Unescaped]
After = Annotated[
    int, Query(ge=0, le=MAX_INDEX, description="Where to go on from. The Link header gives it.")
]
Limit = Annotated[int, Query(ge=1, le=1000, description="The most to give.")]
Labelled = Annotated[tuple[str, ...], Query(description="Only runs with these labels, as in subject=4417.")]
FromDay = Annotated[str, Query(alias="from", description="The first day, as in 2031-03-01.")]
ToDay = Annotated[str, Query(alias="to", description="The last day.")]
Dated = Annotated[Dates, Query(description="Go by when a run happened, was recorded, or either.")]


@dataclass(frozen=True)
class Visit:
    """One request that has been let in."""

    service: Service
    request: Request
    token: Token | None

    @property
    def log(self) -> Ledger:
        return self.service.log

    @property
    def name(self) -> str:
        """The agent or the person whom the token was made for."""
        assert self.token
        return self.token.name

    def reviewer(self, signed: str | None) -> Reviewer:
        return Reviewer(self.name, _signed=signed, _token=True)

    def run(self, reference: str, scope: str | None = None) -> Run:
        """By name or by id. A new name opens a run, with its first event."""
        run = self.log.run(reference)
        return run if scope is None else run.scope(scope)

    def existing_run(self, reference: str) -> Run:
        return self.log.run(reference, create=False)

    async def is_over(self) -> bool:
        """Whether a request that waits should stop: the caller has gone, or the server is going."""
        return self.service.stopping.is_set() or await self.request.is_disconnected()


class LedgerRoute(APIRoute):
    """FastAPI is not told of the body or the result. It would read the one whole and respell both."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        hints = get_type_hints(endpoint)
        self.function, self.body, self.returns = endpoint, hints.get("body"), hints["return"]
        (self.method,) = options["methods"]
        # A route that does not say who may use it fails here, as it is declared.
        self.access: Access = options["dependencies"][0].dependency
        # Whether it takes an idempotency key. A span's own id makes a retry safe.
        self.keyed = self.method == "POST" and path not in OTLP_PATHS

        async def respond(request: Request, **parameters: Any) -> Response:
            visit = Visit(request.app.state.service, request, request.state.token)
            if inspect.iscoroutinefunction(endpoint):
                return _reply(await endpoint(visit, **parameters), visit)
            key = _key(visit) if self.keyed else None
            data = await read_payload(request, visit.service.settings.max_bytes) if self.body else b""
            return await run_in_threadpool(self._work, visit, key, data, parameters)

        first, *rest = inspect.signature(endpoint).parameters.values()
        seen = [first.replace(name="request", annotation=Request), *(p for p in rest if p.name != "body")]
        respond.__signature__ = inspect.Signature(seen)  # type: ignore[attr-defined]
        checks = [*options["dependencies"], Depends(_refuse_unknown_parameters)]
        options.update(name=endpoint.__name__, dependencies=checks)
        super().__init__(path, respond, **options)

    def _work(self, visit: Visit, key: str | None, data: bytes, parameters: dict[str, Any]) -> Response:
        if self.body:
            parameters["body"] = data if self.body is bytes else self.body.parse(data)
        request = b"%b\n%b" % (visit.request.scope["path"].encode(), data) if key else b""
        with visit.log.idempotent(key, request) if key else nullcontext():
            return _reply(self.function(visit, **parameters), visit)


async def _refuse_unknown_parameters(request: Request) -> None:
    """A misspelt filter must not pass for no filter."""
    known = [parameter.alias for parameter in request.scope["route"].dependant.query_params]
    for name in request.query_params if known else ():
        if name not in known:
            raise InputError(f"The query has the unknown parameter {name[:80]!r}. Use {', '.join(known)}.")


def _key(visit: Visit) -> str | None:
    """Each token has keys of its own, so that one caller can neither block nor read back another's write."""
    keys = visit.request.headers.getlist(IDEMPOTENCY_KEY)
    if not keys:
        return None
    if len(keys) > 1 or not 0 < len(keys[0]) <= MAX_KEY:
        raise InputError(f"Give one {IDEMPOTENCY_KEY}, of 1 to {MAX_KEY} characters.")
    assert visit.token
    return f"http {visit.token.id} {keys[0]}"


def _reply(result: object, visit: Visit) -> Response:
    if isinstance(result, Page):
        return page_reply(result, URL(query=visit.request.scope["query_string"].decode("latin-1")))
    return result if isinstance(result, Response) else json_reply(result)
