"""The two encodings of OTLP/HTTP (opentelemetry.io/docs/specs/otlp). A reply has that of its request."""

import json
from base64 import b64decode

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import DecodeError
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

TRACES = "/v1/traces"
PROTOBUF = "application/x-protobuf"


def speaks_protobuf(request: Request) -> bool:
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    return media_type in (PROTOBUF, "application/protobuf")


def json_of(data: bytes) -> str:
    """A binary request in OTLP's JSON, which differs from protobuf's own: ids are hex, and enums numbers."""
    try:
        request = MessageToDict(ExportTraceServiceRequest.FromString(data), use_integers_for_enums=True)
    except DecodeError:
        raise InputError("The body is not an ExportTraceServiceRequest in binary protobuf.") from None
    for resource in request.get("resourceSpans", ()):
        for scope in resource.get("scopeSpans", ()):
            for span in scope.get("spans", ()):
                for key in span.keys() & {"traceId", "spanId", "parentSpanId"}:
                    span[key] = b64decode(span[key]).hex()
    return json.dumps(request)


def export_reply(protobuf: bool, rejected: int = 0, message: str = "") -> Response:
    """`partial_success` is unset on a full success. With a message and none rejected, it is a warning."""
    reply = ExportTraceServiceResponse()
    if message:
        reply.partial_success.rejected_spans = rejected
        reply.partial_success.error_message = _encodable(message)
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
