"""The two encodings of OTLP/HTTP (opentelemetry.io/docs/specs/otlp). A reply has that of its request."""

import json
from base64 import b64decode
from dataclasses import dataclass

from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message import DecodeError, Message
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import (
    ExportLogsServiceRequest,
    ExportLogsServiceResponse,
)
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.proto.trace.v1.trace_pb2 import Status
from starlette.requests import Request
from starlette.responses import Response

from ledger.errors import InputError
from ledger.http.problems import Refusal
from ledger.http.replies import json_reply

PROTOBUF = "application/x-protobuf"


@dataclass(frozen=True)
class Signal:
    path: str
    request: type[Message]
    response: type[Message]
    # The members of a request, from the outermost in, and the one of a reply that counts rejections.
    resources: str
    scopes: str
    records: str
    rejected: str


TRACES = Signal(
    "/v1/traces",
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
    "resourceSpans",
    "scopeSpans",
    "spans",
    "rejectedSpans",
)
LOGS = Signal(
    "/v1/logs",
    ExportLogsServiceRequest,
    ExportLogsServiceResponse,
    "resourceLogs",
    "scopeLogs",
    "logRecords",
    "rejectedLogRecords",
)
PATHS = (TRACES.path, LOGS.path)


def speaks_protobuf(request: Request) -> bool:
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    return media_type in (PROTOBUF, "application/protobuf")


def json_of(signal: Signal, data: bytes) -> str:
    """A binary request in OTLP's JSON, which differs from protobuf's own: ids are hex, and enums numbers."""
    try:
        request = MessageToDict(signal.request.FromString(data), use_integers_for_enums=True)
    except DecodeError:
        raise InputError(f"The body is not an {signal.request.__name__} in binary protobuf.") from None
    for resource in request.get(signal.resources, ()):
        for scope in resource.get(signal.scopes, ()):
            for record in scope.get(signal.records, ()):
                for key in record.keys() & {"traceId", "spanId", "parentSpanId"}:
                    record[key] = b64decode(record[key]).hex()
    return json.dumps(request)


def export_reply(signal: Signal, protobuf: bool, rejected: int = 0, message: str = "") -> Response:
    """`partial_success` is unset on a full success. With a message and none rejected, it is a warning."""
    partly = {signal.rejected: rejected, "errorMessage": _encodable(message)}
    reply = ParseDict({"partialSuccess": partly} if message else {}, signal.response())
    return (
        Response(reply.SerializeToString(), media_type=PROTOBUF)
        if protobuf
        else json_reply(MessageToDict(reply))
    )


def status_reply(refusal: Refusal) -> Response:
    # It must be a google.rpc.Status, whose one field in use is `message = 2`. A span's Status has the same.
    status = Status(message=_encodable(refusal.problem.message))
    return Response(status.SerializeToString(), refusal.status, refusal.headers, PROTOBUF)


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
