"""Spans and log records as OTLP JSON, and spans in Tempo's variant of it."""

from collections.abc import Iterable

from ledger.importers.format import Format, Found
from ledger.importers.jsonvalues import Object, as_object
from ledger.importers.traces.otlp import LOG_RESOURCES, RESOURCES, SCOPES, logs_in, spans_in


def _is_tempo(record: Object) -> bool:
    within = as_object(record.get("trace")).keys()
    return "batches" in record or bool(within & {*RESOURCES} or record.keys() & {*SCOPES[2:]})


def _read(record: Object) -> Iterable[Found]:
    return [*spans_in(record), *logs_in(record)]


OTLP = Format(
    "otlp", "OTLP JSON", lambda record: bool(record.keys() & {*RESOURCES, *SCOPES, *LOG_RESOURCES}), _read
)
TEMPO = Format("tempo", "Tempo", _is_tempo, lambda record: spans_in(as_object(record.get("trace")) or record))
