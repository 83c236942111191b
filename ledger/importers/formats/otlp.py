"""Spans as OTLP JSON, as Tempo's variant of it, and as Jaeger exports them."""

from ledger.importers.format import Format
from ledger.importers.spans import spans_in, trace_format


def _format(name: str, title: str) -> Format:
    return Format(name, title, lambda record: trace_format(record) == name, spans_in)


OTLP, TEMPO, JAEGER = _format("otlp", "OTLP JSON"), _format("tempo", "Tempo"), _format("jaeger", "Jaeger")
