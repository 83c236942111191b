"""MLflow's traces: `Trace.to_json`, the rows of `search_traces`, and the `traces.json` of its artifacts."""

from collections.abc import Iterable
from functools import partial

from ledger.importers.format import Format, Found
from ledger.importers.formats.span_dump import dumped
from ledger.importers.jsonvalues import Object, as_list, as_object, first, objects, parsed
from ledger.importers.traces.spans import each_alone

_LABELS = ("mlflow.trace.session", "mlflow.trace.user")


def _trace(record: Object) -> Object:
    """A row has the whole trace as text."""
    return as_object(parsed(record.get("trace"))) if "trace_metadata" in record else {}


def _recognises(record: Object) -> bool:
    whole = _trace(record) or record
    spans = as_list((as_object(whole.get("data")) or whole).get("spans"))
    return any("mlflow.spanType" in as_object(as_object(span).get("attributes")) for span in spans)


def _read(record: Object) -> Iterable[Found]:
    whole = _trace(record) or record
    metadata = as_object(first(as_object(whole.get("info")) or whole, "trace_metadata", "request_metadata"))
    labels = {key: metadata[key] for key in _LABELS if key in metadata}
    spans = objects((as_object(whole.get("data")) or whole).get("spans"), '"spans"')
    return each_alone(partial(dumped, span, labels) for span in spans)


FORMAT = Format("mlflow", "MLflow", _recognises, _read)
