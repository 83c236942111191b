"""A trace as Jaeger exports it."""

from collections.abc import Iterable
from functools import partial

from ledger.importers.format import Format, Found
from ledger.importers.jsonvalues import Object, objects, word, written
from ledger.importers.traces.otlp import whole_number
from ledger.importers.traces.spans import SPAN_BYTES, TRACE_BYTES, each_alone, optional_id, required_id
from projections.events.traces import SpanReceived
from projections.exactjson import Json


def _read(record: Object) -> Iterable[Found]:
    spans = objects(record.get("spans"), '"spans"')
    return each_alone(partial(_span, span, word(record, "traceID")) for span in spans)


def _span(span: Object, trace: str | None) -> SpanReceived:
    tags = _tags(span.get("tags"))
    logs = [_tags(log.get("fields")) for log in objects(span.get("logs"), '"logs"')]
    references = objects(span.get("references"), '"references"')
    parents = [word(each, "spanID") for each in references if each.get("refType") != "FOLLOWS_FROM"]
    failed = tags.get("error") in (True, "true") or tags.get("otel.status_code") == "ERROR"
    start = whole_number(span, "startTime")
    return SpanReceived(
        trace=required_id(word(span, "traceID") or trace, TRACE_BYTES, "traceID"),
        span=required_id(word(span, "spanID"), SPAN_BYTES, "spanID"),
        parent=optional_id(parents[0] if parents else word(span, "parentSpanID"), SPAN_BYTES),
        name=word(span, "operationName") or "",
        start=str(start * 1000),
        end=str((start + whole_number(span, "duration")) * 1000),
        error=word(tags, "otel.status_description") or "" if failed else None,
        attributes=written(tags),
        events=written([{"name": fields.get("event"), "attributes": fields} for fields in logs]),
        truncated=word(tags, "otel.dropped_attributes_count") not in (None, "0"),
    )


def _tags(pairs: Json) -> Object:
    return {word(tag, "key") or "": tag.get("value") for tag in objects(pairs, "tags")}


FORMAT = Format("jaeger", "Jaeger", lambda record: "traceID" in record and "spans" in record, _read)
