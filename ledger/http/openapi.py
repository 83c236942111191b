"""The OpenAPI document. FastAPI gives the paths and their parameters, and the routes' types give the rest."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args, get_origin

from fastapi.openapi.utils import get_openapi
from pydantic.json_schema import JsonSchemaMode
from starlette.responses import Response

from ledger.api.pages import Page
from ledger.http.endpoints import IDEMPOTENCY_KEY, MAX_KEY, LedgerRoute
from ledger.http.problems import STATUSES, Problem
from ledger.http.replies import JSON
from ledger.http.schemas import Schema, schemas_of

_INFO = {
    "title": "claimledger",
    "version": "1",
    "description": "A signed audit ledger for AI agents. What is recorded keeps the spelling of its numbers.",
}
_SCHEMES = {
    "bearer": {"type": "http", "scheme": "bearer", "description": "From `claimledger token make`."},
    "basic": {
        "type": "http",
        "scheme": "basic",
        "description": "Any user name, and the token as the password.",
    },
}
_KEY = {
    "name": IDEMPOTENCY_KEY,
    "in": "header",
    "description": "A request that is repeated under the same key and token is recorded once.",
    "schema": {"type": "string", "minLength": 1, "maxLength": MAX_KEY},
}
_LINK = {
    "description": 'The next page, as `rel="next"`. The last page has none.',
    "schema": {"type": "string"},
}
_MEANINGS = dict(STATUSES.values())


def document(routes: Sequence[LedgerRoute]) -> Schema:
    types: list[tuple[Any, JsonSchemaMode]] = [(Problem, "serialization")]
    for route in routes:
        replies = [each for each in (_returned(route), *_outcomes(route).values()) if each is not Response]
        types += [(each, "serialization") for each in replies]
        types += [(route.body, "validation")] if route.body not in (None, bytes) else []
    schemas, components = schemas_of(types)
    generated = get_openapi(title="claimledger", version="1", routes=routes)["paths"]
    paths: dict[str, Schema] = {}
    for route in routes:
        path, method = route.path_format, route.method.lower()
        paths.setdefault(path, {})[method] = _operation(route, generated[path][method], schemas)
    return {
        "openapi": "3.1.0",
        "info": _INFO,
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": _SCHEMES},
    }


def _returned(route: LedgerRoute) -> Any:
    paged = get_origin(route.returns) is Page
    return list[get_args(route.returns)[0]] if paged else route.returns  # type: ignore[misc]


def _outcomes(route: LedgerRoute) -> dict[int, Any]:
    """The type of each reply that is neither a success nor a plain problem, by status."""
    return {int(status): reply["model"] for status, reply in route.responses.items()}


def _operation(route: LedgerRoute, generated: Schema, schemas: Mapping[Any, Schema]) -> Schema:
    access, parameters = route.access, generated.get("parameters", [])
    summary, _, more = " ".join((route.function.__doc__ or "").split()).partition(". ")
    roles = f"Roles: {', '.join(access.roles)}." if access.roles else "It needs no token."
    public = "Under `--public-tiles` it needs no token." if access.publishable else ""
    success: Schema = {"description": "Done."}
    if route.returns is not Response:
        success["content"] = {JSON: {"schema": schemas[_returned(route)]}}
    if get_origin(route.returns) is Page:
        success["headers"] = {"Link": _LINK}
    failures = dict.fromkeys(_statuses(route, bool(parameters)), Problem) | _outcomes(route)
    operation = {
        "tags": generated["tags"],
        "operationId": route.name,
        "summary": summary.rstrip("."),
        "description": " ".join(filter(None, (more, roles, public))),
        "security": [
            {name: []} for name in _SCHEMES if access.roles and (name == "bearer" or access.browser)
        ],
        "parameters": [*map(_parameter, parameters), *([_KEY] if route.keyed else [])],
        "responses": {"200": success}
        | {
            str(status): {"description": _MEANINGS[status], "content": {JSON: {"schema": schemas[shape]}}}
            for status, shape in sorted(failures.items())
        },
    }
    if route.body is bytes:
        operation["requestBody"] = {"required": True}
    elif route.body:
        required = any(field.is_required() for field in route.body.model_fields.values())
        operation["requestBody"] = {"required": required, "content": {JSON: {"schema": schemas[route.body]}}}
    return _merged(operation, route.openapi_extra or {})


def _statuses(route: LedgerRoute, has_parameters: bool) -> list[int]:
    statuses = [503, *([401, 403] if route.access.roles else [])]
    return statuses + ([400, 404, 409, 413] if has_parameters else [400, 413] if route.body else [])


def _parameter(parameter: Schema) -> Schema:
    schema = {key: value for key, value in parameter["schema"].items() if key not in ("title", "description")}
    return parameter | {"schema": schema}


def _merged(base: Mapping[str, Any], more: Mapping[str, Any]) -> Schema:
    both = {key: _merged(base[key], more[key]) for key in more if isinstance(base.get(key), dict)}
    return {**base, **more, **both}
