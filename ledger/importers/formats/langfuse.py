"""Langfuse's traces and observations, as its pages download them, its API gives them and it exports them."""

from collections.abc import Iterable
from functools import partial

from ledger.importers.format import Format, Found
from ledger.importers.jsonvalues import Object, as_list, as_object, first, word, written
from ledger.importers.traces.conventions.langfuse import INPUT, OUTPUT
from ledger.importers.traces.payloads import decoded
from ledger.importers.traces.spans import (
    SPAN_BYTES,
    TRACE_BYTES,
    each_alone,
    nanoseconds,
    optional_id,
    required_id,
)
from projections.events.traces import SpanReceived

_TRACE, _START, _END = ("traceId", "trace_id"), ("startTime", "start_time"), ("endTime", "end_time")
_TYPES = [
    "SPAN",
    "GENERATION",
    "EVENT",
    "AGENT",
    "TOOL",
    "CHAIN",
    "RETRIEVER",
    "EVALUATOR",
    "EMBEDDING",
    "GUARDRAIL",
]
# Each attribute, and the members that may hold it. The API has camel case, and the SDK and the exports snake.
_MEMBERS = {
    INPUT: ("input",),
    OUTPUT: ("output",),
    "langfuse.observation.model.name": ("model", "providedModelName", "provided_model_name"),
    "langfuse.observation.model.parameters": ("modelParameters", "model_parameters"),
    "langfuse.environment": ("environment",),
    "session.id": ("sessionId", "session_id"),
    "user.id": ("userId", "user_id"),
}
_OF_THE_TRACE = ("session.id", "user.id", "langfuse.environment")


def _is_observation(record: Object) -> bool:
    marked = record.get("type") in _TYPES or ("type" in record and "parent_observation_id" in record)
    return marked and bool(word(record, *_TRACE) and word(record, *_START))


def _is_trace(record: Object) -> bool:
    marks = record.keys() & {"observations", "htmlPath", "html_path", "bookmarked"}
    return bool(marks and word(record, "id") and word(record, "timestamp"))


def _recognises(record: Object) -> bool:
    listed = as_list(record.get("observations"))[:1]
    alone = _is_observation(record) or _is_trace(record) or _is_trace(as_object(record.get("trace")))
    return alone or any(_is_observation(as_object(each)) for each in listed)


def _read(record: Object) -> Iterable[Found]:
    if _is_observation(record):
        return each_alone([partial(_span, record, {})], "observation")
    trace = as_object(record.get("trace")) or record
    # A list of traces has only the ids of their observations.
    listed = as_list(record.get("observations")) or as_list(trace.get("observations"))
    observations = [each for each in listed if isinstance(each, dict)]
    inherited = {key: value for key, value in _attributes(trace).items() if key in _OF_THE_TRACE}
    readers = [partial(_span, each, inherited) for each in observations]
    if word(trace, "id"):
        # The trace's own input and output stand in where no observation shows a model.
        start = word(trace, "timestamp") or min(
            (word(each, *_START) or "" for each in observations), default=""
        )
        end = max((word(each, *_END) or "" for each in observations), default="")
        whole: Object = {
            "traceId": trace["id"],
            "id": "trace",
            "type": "SPAN",
            "startTime": start,
            "endTime": end,
        }
        readers.append(partial(_span, trace | whole, {}))
    return each_alone(readers, "observation")


def _span(observation: Object, inherited: Object) -> SpanReceived:
    trace = word(observation, *_TRACE)
    parent = word(observation, "parentObservationId", "parent_observation_id")
    kind: Object = {"langfuse.observation.type": (word(observation, "type") or "").lower()}
    failed = observation.get("level") == "ERROR"
    return SpanReceived(
        trace=required_id(trace, TRACE_BYTES, "traceId"),
        span=required_id(word(observation, "id"), SPAN_BYTES, "id"),
        parent=None if parent in (trace, f"t-{trace}") else optional_id(parent, SPAN_BYTES),
        name=word(observation, "name") or "",
        start=nanoseconds(observation, *_START),
        end=nanoseconds(observation, *_END),
        error=word(observation, "statusMessage", "status_message") or "" if failed else None,
        attributes=written(inherited | _attributes(observation) | kind),
    )


def _attributes(record: Object) -> Object:
    """Where another tracer made the span, its own attributes are kept in the metadata."""
    metadata = dict(as_object(decoded(record.get("metadata"))))
    original = as_object(decoded(metadata.pop("attributes", None)))
    own = {
        key: value for key, names in _MEMBERS.items() if (value := first(record, *names)) not in (None, "")
    }
    return {"metadata": metadata, **original, **own}


FORMAT = Format("langfuse", "Langfuse", _recognises, _read)
