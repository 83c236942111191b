"""Declaring a route, and what happens around each: admit, read the body, do the work, reply.

A route is a function. Its first parameter is the `Visit`; `body`, if it has one, is a `RequestBody` or bytes;
the rest are FastAPI's path and query parameters. Its return type is what the OpenAPI document promises.
"""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar, get_type_hints
from urllib.parse import unquote

from fastapi import Depends, Path, Query, Request
from pydantic import AfterValidator
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import URL
from starlette.responses import Response

from ledger.api.ledger import Ledger
from ledger.api.pages import Page
from ledger.api.run import Run
from ledger.errors import InputError
from ledger.http.access import Access, admit
from ledger.http.bodies import MAX_INDEX
from ledger.http.payload import read_payload
from ledger.http.replies import json_reply, page_reply
from ledger.http.service import Service
from ledger.http.tokens import Token

F = TypeVar("F", bound=Callable[..., Any])

IDEMPOTENCY_KEY = "Idempotency-Key"
MAX_KEY = 255

# Paths are matched before they are unescaped, so that a name can hold a slash.
Unescaped = AfterValidator(lambda text: unquote(text, errors="surrogateescape"))
RunName = Annotated[str, Path(description="The run's name, or its id. Write a slash as %2F."), Unescaped]
After = Annotated[
    int, Query(ge=0, le=MAX_INDEX, description="Where to go on from. The Link header gives it.")
]
Limit = Annotated[int, Query(ge=1, le=1000, description="The most to give.")]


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

    def run(self, reference: str) -> Run:
        """By name or by id. A new name opens a run, with its first event."""
        return self.log.run(reference)

    def existing_run(self, reference: str) -> Run:
        return self.log.run(reference, create=False)

    async def is_over(self) -> bool:
        """Whether a request that waits should stop: the caller has gone, or the server is going."""
        return self.service.stopping.is_set() or await self.request.is_disconnected()


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    access: Access
    function: Callable[..., Any]
    # Whether it takes an idempotency key.
    keyed: bool
    # What the OpenAPI document says that the function's types do not.
    described: Mapping[str, Any]
    # The type of each reply that is neither a success nor a plain problem, by status.
    outcomes: Mapping[int, type]

    @property
    def body(self) -> Any:
        return get_type_hints(self.function).get("body")

    @property
    def returns(self) -> Any:
        return get_type_hints(self.function)["return"]

    def endpoint(self, service: Service) -> Callable[..., Awaitable[Response]]:
        """The function as FastAPI calls it. FastAPI is not told of the body, so it reads none of it."""
        model = self.body

        async def let_in(request: Request) -> Visit:
            token = admit(service, self.access, request.headers.get("authorization", ""))
            _refuse_unknown_parameters(request)
            return Visit(service, request, token)

        def work(visit: Visit, key: str | None, data: bytes, parameters: dict[str, Any]) -> Response:
            if model:
                parameters["body"] = data if model is bytes else model.parse(data)
            scope = visit.request.scope
            request = b"%b\n%b" % (scope["path"].encode(), data) if key else b""
            with service.log.idempotent(key, request) if key else nullcontext():
                return _reply(self.function(visit, **parameters), visit)

        async def respond(visit: Visit, **parameters: Any) -> Response:
            if inspect.iscoroutinefunction(self.function):
                return _reply(await self.function(visit, **parameters), visit)
            key = _key(visit) if self.keyed else None
            data = await read_payload(visit.request, service.settings.max_bytes) if model else b""
            return await run_in_threadpool(work, visit, key, data, parameters)

        first, *rest = inspect.signature(self.function).parameters.values()
        first = first.replace(name="visit", annotation=Annotated[Visit, Depends(let_in)])
        respond.__signature__ = inspect.Signature([first, *(p for p in rest if p.name != "body")])  # type: ignore[attr-defined]
        return respond


class Routes(list[Route]):
    """Those of one topic."""

    def __init__(self, topic: str) -> None:
        self.topic = topic

    def get(self, path: str, access: Access, described: Mapping[str, Any] | None = None) -> Callable[[F], F]:
        return self._adder(lambda function: Route("GET", path, access, function, False, described or {}, {}))

    def post(
        self,
        path: str,
        access: Access,
        described: Mapping[str, Any] | None = None,
        *,
        keyed: bool = True,
        outcomes: Mapping[int, type] | None = None,
    ) -> Callable[[F], F]:
        return self._adder(
            lambda function: Route("POST", path, access, function, keyed, described or {}, outcomes or {})
        )

    def _adder(self, route: Callable[[Callable[..., Any]], Route]) -> Callable[[F], F]:
        def add(function: F) -> F:
            self.append(route(function))
            return function

        return add


def _refuse_unknown_parameters(request: Request) -> None:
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
