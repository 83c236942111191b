"""Spans and log records from an OpenTelemetry exporter."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from fastapi import APIRouter
from starlette.responses import Response

from ledger.api.imports.traces import SpansReceived
from ledger.errors import InputError
from ledger.http import otlp
from ledger.http.access import WRITERS
from ledger.http.bodies import members, text_in
from ledger.http.endpoints import LedgerRoute, Visit
from ledger.http.replies import JSON

router = APIRouter(tags=["Traces"], route_class=LedgerRoute)

_RESOURCES = {"type": ["array", "null"], "items": {"type": "object"}}
_BINARY = {"schema": {"type": "string", "format": "binary"}}


def _described(signal: otlp.Signal) -> dict[str, Any]:
    request = {"type": "object", "properties": {signal.resources: _RESOURCES}}
    partly = {signal.rejected: {"type": "string"}, "errorMessage": {"type": "string"}}
    reply = {"type": "object", "properties": {"partialSuccess": {"type": "object", "properties": partly}}}
    failures = {
        status: {"content": {otlp.PROTOBUF: _BINARY}} for status in ("400", "401", "403", "413", "503")
    }
    return {
        "requestBody": {"content": {JSON: {"schema": request}, otlp.PROTOBUF: _BINARY}},
        "responses": {"200": {"content": {JSON: {"schema": reply}, otlp.PROTOBUF: _BINARY}}, **failures},
    }


@router.post(otlp.TRACES.path, dependencies=WRITERS, openapi_extra=_described(otlp.TRACES))
def receive_spans(visit: Visit, body: bytes) -> Response:
    """Receive an OTLP/HTTP export of spans. They are durable when this returns, and are judged later."""
    return _export(visit, body, otlp.TRACES, visit.log.receive_spans)


@router.post(otlp.LOGS.path, dependencies=WRITERS, openapi_extra=_described(otlp.LOGS))
def receive_logs(visit: Visit, body: bytes) -> Response:
    """Receive an OTLP/HTTP export of logs. GenAI events are kept with their spans, and no other record is."""
    return _export(visit, body, otlp.LOGS, visit.log.receive_logs)


def _export(
    visit: Visit, body: bytes, signal: otlp.Signal, receive: Callable[..., SpansReceived]
) -> Response:
    protobuf = otlp.speaks_protobuf(visit.request)
    try:
        received = receive(
            otlp.json_of(signal, body) if protobuf else body, rules=visit.service.settings.rules
        )
    except InputError:
        # OTLP has a receiver ignore unknown fields, so an object with nothing else is an empty request.
        with suppress(ValueError):
            if not protobuf and signal.resources not in members(text_in(body)):
                warning = f'Nothing was recorded: there is no "{signal.resources}".'
                return otlp.export_reply(signal, protobuf, 0, warning)
        raise
    others = [f"log records that are no GenAI events are not kept ({received.skipped})"] * bool(
        received.skipped
    )
    return otlp.export_reply(signal, protobuf, received.rejected, "; ".join([*received.problems, *others]))
