"""Spans from an OpenTelemetry exporter."""

from contextlib import suppress

from fastapi import APIRouter
from starlette.responses import Response

from ledger.errors import InputError
from ledger.http import otlp
from ledger.http.access import WRITERS
from ledger.http.bodies import members, text_in
from ledger.http.endpoints import LedgerRoute, Visit
from ledger.http.replies import JSON

router = APIRouter(tags=["Traces"], route_class=LedgerRoute)

_RESOURCES = {"type": ["array", "null"], "items": {"type": "object"}}
_REQUEST = {"type": "object", "properties": {"resourceSpans": _RESOURCES}}
_PARTIAL = {"rejectedSpans": {"type": "string"}, "errorMessage": {"type": "string"}}
_REPLY = {"type": "object", "properties": {"partialSuccess": {"type": "object", "properties": _PARTIAL}}}
_BINARY = {"schema": {"type": "string", "format": "binary"}}
_DESCRIBED = {
    "requestBody": {"content": {JSON: {"schema": _REQUEST}, otlp.PROTOBUF: _BINARY}},
    "responses": {
        "200": {"content": {JSON: {"schema": _REPLY}, otlp.PROTOBUF: _BINARY}},
        **{status: {"content": {otlp.PROTOBUF: _BINARY}} for status in ("400", "401", "403", "413", "503")},
    },
}


@router.post(otlp.TRACES, dependencies=WRITERS, openapi_extra=_DESCRIBED)
def receive_spans(visit: Visit, body: bytes) -> Response:
    """Receive an OTLP/HTTP export of spans. They are durable when this returns, and are judged later."""
    protobuf = otlp.speaks_protobuf(visit.request)
    try:
        received = visit.log.receive_spans(otlp.json_of(body) if protobuf else body)
    except InputError:
        # OTLP has a receiver ignore unknown fields, so an object with nothing else is an empty request.
        with suppress(ValueError):
            if not protobuf and "resourceSpans" not in members(text_in(body)):
                return otlp.export_reply(protobuf, 0, 'Nothing was recorded: there is no "resourceSpans".')
        raise
    return otlp.export_reply(protobuf, received.rejected, "; ".join(received.problems))
