"""Phoenix's spans: the rows of `get_spans_dataframe`, and the records of its REST API."""

import ast
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ledger.importers.format import Format, Found
from ledger.importers.formats.span_dump import dumped, is_span
from ledger.importers.jsonvalues import Object, as_object, first, parsed
from ledger.importers.traces.spans import within_limit
from projections.exactjson import Json

# Phoenix nests OpenInference's flat attributes, and these are the ones whose values were whole.
_WHOLE = ("metadata", ".value", "_parameters", ".arguments", ".content", ".json_schema", ".messages")
_DEEPEST = 12
# A table's headings come with "_" for each dot, so the columns that are read are given their names back.
_READ = """openinference.span.kind input.value output.value llm.input_messages llm.output_messages llm.prompts
    llm.invocation_parameters llm.model_name tool.name tool.id tool_call.id retrieval.documents agent.name
    session.id user.id"""
_NAMES = {name.replace(".", "_"): name for name in _READ.split()}


def _recognises(record: Object) -> bool:
    return "span_kind" in record and (
        bool(record.keys() & {"context.trace_id", "context_trace_id"}) or is_span(record)
    )


def _read(record: Object) -> Iterable[Found]:
    row: Object = {key: value for key, value in record.items() if value not in (None, "")}
    nested = dict(as_object(row.get("attributes")))
    for column, value in row.items():
        if column.startswith(("attributes.", "attributes_")):
            name = column[len("attributes.") :]
            nested[_NAMES.get(name, name)] = _cell(_NAMES.get(name, name), value)
    attributes = {"openinference.span.kind": row.get("span_kind"), **dict(_flattened("", nested, 0))}
    ids = {key: first(row, f"context.{key}", f"context_{key}") for key in ("trace_id", "span_id")}
    yield within_limit(dumped({"context": ids, **row, "attributes": attributes}))


def _cell(column: str, value: Json) -> Json:
    """In CSV, a list or an object is written as Python prints it."""
    text = column.endswith(_WHOLE) and not column.endswith("metadata")
    if isinstance(value, str) and value.startswith(("[{'", "{'")) and not text:
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return parsed(json.dumps(ast.literal_eval(value)))
    return value


def _flattened(key: str, value: Json, depth: int) -> Iterator[tuple[str, Json]]:
    objects = isinstance(value, list) and all(isinstance(each, dict) for each in value)
    if key.endswith(_WHOLE) or depth > _DEEPEST or not (objects or isinstance(value, dict)):
        yield from [] if value is None else [(key, value)]
        return
    for name, inner in enumerate(value) if isinstance(value, list) else as_object(value).items():
        yield from _flattened(f"{key}.{name}" if key else str(name), inner, depth + 1)


FORMAT = Format("phoenix", "Phoenix", _recognises, _read)
