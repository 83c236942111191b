"""`/v1/logs`, fed by OpenTelemetry's own instrumentation of OpenAI's client."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.claim_servers import standing_in
from tests.support.http_service import served
from tests.support.transcripts import (
    FARE,
    bodies,
    export,
    fare_chat,
    flagged,
    model_span,
    root,
    save,
    send,
    settle,
    story,
)

# It patches the client, so it has a process of its own. Nothing is sent until a provider is flushed.
AGENT = """
import json, sys, openai
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

model, messages, *order = sys.argv[1:]
providers = {"spans": TracerProvider(), "logs": LoggerProvider()}
providers["spans"].add_span_processor(BatchSpanProcessor(OTLPSpanExporter(), schedule_delay_millis=10**6))
batches = BatchLogRecordProcessor(OTLPLogExporter(), schedule_delay_millis=10**6)
providers["logs"].add_log_record_processor(batches)
OpenAIInstrumentor().instrument(tracer_provider=providers["spans"], logger_provider=providers["logs"])
client = openai.OpenAI(base_url=model, api_key="none")
client.chat.completions.create(model="m", messages=json.loads(messages))
for name in order:
    providers[name].shutdown()
"""
CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
EVENTS = {CAPTURE: "true"}
DETAILS = {CAPTURE: "event_only", "OTEL_SEMCONV_STABILITY_OPT_IN": "gen_ai_latest_experimental"}


@pytest.mark.parametrize(
    ("capture", "order"),
    [(EVENTS, ["logs", "spans"]), (EVENTS, ["spans", "logs"]), (DETAILS, ["spans", "logs"])],
)
def test_the_messages_come_from_the_logs(log, capture, order):
    with standing_in() as model, served(log, quiet=600, patience=600) as api:
        model.replies.append("The fare is $412.50, and the levy $73.19.")
        exporting = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": api.url,
            "OTEL_EXPORTER_OTLP_HEADERS": f"Authorization=Bearer%20{api.writer.token}",
            "OTEL_EXPORTER_OTLP_TIMEOUT": "120",
        }
        command = [sys.executable, "-c", AGENT, model.url, json.dumps(fare_chat()[:3]), *order]
        subprocess.run(command, env=os.environ | exporting | capture, check=True)
    settle(log)
    assert story(log) == [*FARE[:3], "answer: The fare is $412.50, and the levy $73.19."]
    assert [verdict.outcome for verdict in log.verdicts() if verdict.kind == "answer"] == ["not-sure"]


def event(name, body, **more):
    ids = {"traceId": "ab" * 16, "spanId": f"{2:016x}"}
    return {"eventName": name, "timeUnixNano": "21", "body": {"stringValue": json.dumps(body)}, **ids, **more}


def logs(*records):
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": list(records)}]}]}


YES = event("gen_ai.user.message", {"content": "Yes"})
SAID = logs(
    YES,
    event("gen_ai.assistant.message", {"content": "Sure?"}),
    YES,
    event("gen_ai.choice", {"message": {"content": "It is $73.19."}}),
)
TOLD = ["user: Yes", "assistant: Sure?", "user: Yes", "answer: It is $73.19."]


def test_a_span_without_content_waits_for_its_logs_which_may_come_twice(log):
    send(log, root(), model_span(2))
    log.settle_traces(quiet=0)
    first, second = (log.receive_logs(json.dumps(SAID)) for _ in range(2))
    assert (first.accepted, second.accepted, second.duplicate) == (4, 0, 4)
    assert (flagged(settle(log)), story(log)) == (["$73.19"], TOLD)


def test_logs_wait_for_their_span_and_are_read_without_it_in_the_end(log):
    log.receive_logs(json.dumps(SAID))
    assert log.settle_traces(quiet=0).answers == 0
    settle(log)
    assert story(log) == [*TOLD[:3], "gap span", TOLD[3]]


def test_a_collectors_files_of_logs_and_spans_are_imported_together(log):
    log.import_files(save(SAID, name="logs"), save(export(root(), model_span(2)), name="spans"))
    assert story(log) == TOLD


def test_other_logs_are_not_kept_and_an_event_needs_its_span(log):
    with served(log) as api:
        request = logs({"body": {"stringValue": "Started"}}, YES | {"spanId": ""}, YES | {"traceId": "ab"})
        partly = api.writer.tell("/v1/logs", request)["partialSuccess"]
        api.auditor.tell("/v1/logs", SAID, status=403)
    assert (
        partly["rejectedLogRecords"] == "2" and "no GenAI events are not kept (1)" in partly["errorMessage"]
    )
    assert not bodies(log, "span.received")
