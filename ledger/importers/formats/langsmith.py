"""LangSmith's runs: as its API and exports give them, nested or not, and as its SDK sends them."""

from collections.abc import Iterable, Iterator
from functools import partial

from ledger.importers.format import Format, Found
from ledger.importers.jsonvalues import Object, as_list, as_object, parsed, word, written
from ledger.importers.traces.conventions.langsmith import INPUTS, OUTPUTS
from ledger.importers.traces.spans import (
    SPAN_BYTES,
    TRACE_BYTES,
    each_alone,
    nanoseconds,
    optional_id,
    required_id,
    supplement,
)
from projections.events.traces import SpanReceived


def _recognises(record: Object) -> bool:
    marked = "dotted_order" in record or ("run_type" in record and "start_time" in record)
    return marked and bool(word(record, "id", "run_id"))


def _read(record: Object) -> Iterable[Found]:
    return each_alone((partial(_span, run) for run in _runs(record)), "run")


def _runs(root: Object) -> Iterator[Object]:
    pending = [root]
    while pending:
        yield (run := pending.pop())
        own = word(run, "id", "run_id")
        placed: Object = {"trace_id": word(run, "trace_id") or own, "parent_run_id": own}
        for child in map(as_object, as_list(run.get("child_runs"))):
            pending.append(child | {key: child.get(key) or value for key, value in placed.items()})


def _span(run: Object) -> SpanReceived:
    """A run's `session_id` is its project's. A thread's id is in the metadata."""
    own, parent = word(run, "id", "run_id"), word(run, "parent_run_id")
    metadata = as_object(as_object(parsed(run.get("extra"))).get("metadata"))
    metadata = metadata or as_object(run.get("metadata")) or as_object(run.get("custom_metadata"))
    attributes: Object = {
        "langsmith.span.kind": run.get("run_type"),
        "langsmith.metadata.ls_model_name": metadata.get("ls_model_name"),
        "metadata": metadata or None,
        INPUTS: run.get("inputs"),
        OUTPUTS: run.get("outputs") or None,
    }
    span = SpanReceived(
        trace=required_id(word(run, "trace_id") or (None if parent else own), TRACE_BYTES, "trace_id"),
        span=required_id(own, SPAN_BYTES, "id"),
        parent=optional_id(parent, SPAN_BYTES),
        name=word(run, "name") or "",
        start=nanoseconds(run, "start_time"),
        end=nanoseconds(run, "end_time"),
        error=word(run, "error"),
        attributes=written({key: value for key, value in attributes.items() if value is not None}),
    )
    # A run is posted when it starts, and is patched, without its inputs, when it ends.
    patch = run.get("operation") == "patch" or (word(run, "end_time") and "inputs" not in run)
    return supplement(span, "end") if patch else span


FORMAT = Format("langsmith", "LangSmith", _recognises, _read)
