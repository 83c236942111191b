import gzip
import json
import time
from base64 import b64encode

import pytest
from google.protobuf.json_format import ParseDict
from google.rpc.status_pb2 import Status
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor, SpanExportResult
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from ledger import DamageError, StorageError
from ledger.api.imports import traces
from tests.support.http_service import served
from tests.support.transcripts import FARE, bodies, export, fare_chat, model_span, root, story, value_statuses

CHAT = fare_chat()
PROTOBUF = {"Content-Type": "application/x-protobuf"}


def agent_spans():
    """In the order that they end: the model asks, the tool runs, the model answers, and the root."""
    finished, provider = InMemorySpanExporter(), TracerProvider(shutdown_on_exit=False)
    provider.add_span_processor(SimpleSpanProcessor(finished))
    tracer = provider.get_tracer("agent")

    def chat(answered):
        sides = {
            "gen_ai.input.messages": json.dumps(CHAT[:1]),
            "gen_ai.output.messages": json.dumps([answered]),
        }
        tracer.start_span("chat", attributes={"gen_ai.operation.name": "chat", **sides}).end()

    with tracer.start_as_current_span("agent"):
        chat(CHAT[1])
        tool = {"name": "fare", "call.id": "c1", "call.arguments": "{}", "call.result": '{"fare": 412.50}'}
        attributes = {f"gen_ai.tool.{key}": value for key, value in tool.items()}
        tracer.start_span("fare", attributes={"gen_ai.operation.name": "execute_tool", **attributes}).end()
        chat(CHAT[3])
    return finished.get_finished_spans()


def exporter(api, token, compression=Compression.NoCompression):
    headers = {"Authorization": f"Bearer {token}"}
    return OTLPSpanExporter(f"{api.url}/v1/traces", headers=headers, compression=compression, timeout=60)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def binary(request):
    request = json.loads(json.dumps(request))
    for span in request["resourceSpans"][0]["scopeSpans"][0]["spans"]:
        span |= {k: b64encode(bytes.fromhex(span[k])).decode() for k in ("traceId", "spanId", "parentSpanId")}
    return ParseDict(request, ExportTraceServiceRequest()).SerializeToString()


@pytest.mark.parametrize("compression", list(Compression))
def test_the_sdks_spans_may_come_late_out_of_order_twice_and_across_a_restart(log, compression):
    asks, tool, answers, whole = agent_spans()
    for batches, quiet in (([[whole], [answers, answers]], 60), ([[tool], [whole, asks, tool]], 0.3)):
        with served(log, quiet=quiet) as api:
            sender = exporter(api, api.writer.token, compression)
            assert [sender.export(batch) for batch in batches] == [SpanExportResult.SUCCESS] * 2
            sender.shutdown()
            until(lambda quiet=quiet: quiet == 60 or FARE[-1] in story(log))
    assert story(log) == FARE and value_statuses(log) == ["quoted"]
    assert [span.trace for span in bodies(log, "span.received")] == [f"{whole.context.trace_id:032x}"] * 4


def test_the_sdk_gives_up_on_a_bad_token_and_retries_when_storage_fails(log, monkeypatch):
    def failing_once(request, rules):
        monkeypatch.undo()
        raise StorageError("The disk is full.")

    with served(log) as api:
        assert exporter(api, api.auditor.token).export(agent_spans()) is SpanExportResult.FAILURE
        monkeypatch.setattr(log, "receive_spans", failing_once)
        assert exporter(api, api.writer.token).export(agent_spans()) is SpanExportResult.SUCCESS
    assert len(bodies(log, "span.received")) == 4


def test_both_encodings_record_the_same_spans(log):
    numbers = [
        {"key": "i", "value": {"intValue": "9007199254740993"}},
        {"key": "d", "value": {"doubleValue": 7.0}},
        {"key": "l", "value": {"arrayValue": {"values": [{"boolValue": False}, {"stringValue": "é"}]}}},
    ]

    def request(trace):
        failed = root(trace=trace, status={"code": 2, "message": "Broke"}) | {"attributes": numbers}
        return export(failed, model_span(2, CHAT[:3], CHAT[3:], trace=trace))

    with served(log) as api:
        zipped = gzip.compress(json.dumps(request("AB" * 16)).encode())
        as_json = api.writer.post("/v1/traces", content=zipped, headers={"Content-Encoding": "gzip"})
        as_binary = api.writer.post("/v1/traces", content=binary(request("cd" * 16)), headers=PROTOBUF)
    assert (as_json.json(), as_binary.content) == ({}, b"")
    assert as_binary.headers["Content-Type"] == PROTOBUF["Content-Type"]
    spans = [span.model_dump(exclude={"once"}) for span in bodies(log, "span.received")]
    assert [span.pop("trace") for span in spans] == ["ab" * 16] * 2 + ["cd" * 16] * 2 and spans[:2] == spans[
        2:
    ]


def test_a_bad_span_is_a_partial_success(api):
    request = export(root(trace="e1" * 16), root(trace="00" * 16))
    partial = api.writer.tell("/v1/traces", request)["partialSuccess"]
    assert partial == {"rejectedSpans": "1", "errorMessage": 'span 2: "traceId" is missing, or is all zeros'}
    reply = api.writer.post("/v1/traces", content=binary(request), headers=PROTOBUF)
    assert ExportTraceServiceResponse.FromString(reply.content).partial_success.rejected_spans == 1


def test_an_empty_request_succeeds_and_unknown_fields_are_ignored(api):
    assert api.writer.tell("/v1/traces", {}) == api.writer.tell("/v1/traces", export() | {"new": 1}) == {}
    assert list(api.writer.tell("/v1/traces", {"resourceLogs": []})["partialSuccess"]) == ["errorMessage"]
    assert api.writer.post("/v1/traces", headers=PROTOBUF).status_code == 200


def test_a_failure_is_a_status_in_the_requests_encoding(api):
    for client, data, status, said in (
        (api.writer, b"\x0a\xff", 400, "not an ExportTraceServiceRequest"),
        (api.stranger, b"", 401, "needs a token"),
        (api.writer, bytes(2 << 20), 413, "over this server's limit"),
    ):
        reply = client.post("/v1/traces", content=data, headers=PROTOBUF)
        assert reply.status_code == status and said in Status.FromString(reply.content).message
    refused = api.writer.tell("/v1/traces", {"resourceSpans": 3}, status=400)
    assert "must be a list" in ParseDict(refused, Status(), ignore_unknown_fields=True).message


def test_a_trace_that_cannot_be_settled_holds_up_no_other(log, monkeypatch, caplog):
    for trace in ("01" * 16, "02" * 16):
        log.receive_spans(json.dumps(export(model_span(2, CHAT[:3], CHAT[3:], trace=trace))))
    (damaged, sound), settle, tries = [run.id for run in log.runs()], traces.settle, []

    def failing(connection, run, *rest):
        if run == damaged:
            tries.append(run)
            raise DamageError("Entry 3 is damaged.")
        return settle(connection, run, *rest)

    monkeypatch.setattr(traces, "settle", failing)
    with served(log, quiet=0, patience=0):
        until(lambda: len(tries) > 2)
    assert FARE[-1] in story(log, sound) and caplog.text.count("Entry 3 is damaged") == 1


@pytest.mark.parametrize(
    "ids",
    [
        {"traceId": "abc"},
        {"traceId": "z" * 32},
        {"spanId": "ab" * 9},
        {"spanId": 7},
        {"parentSpanId": "root"},
    ],
)
def test_a_malformed_id_is_rejected(api, ids):
    partial = api.writer.tell("/v1/traces", export(root(trace="e2" * 16) | ids))["partialSuccess"]
    assert partial["rejectedSpans"] == "1" and f'"{next(iter(ids))}" is not' in partial["errorMessage"]


def test_an_id_of_the_wrong_length_is_rejected_in_protobuf(api):
    reply = api.writer.post("/v1/traces", content=binary(export(root(trace="e3" * 4))), headers=PROTOBUF)
    assert ExportTraceServiceResponse.FromString(reply.content).partial_success.rejected_spans == 1
