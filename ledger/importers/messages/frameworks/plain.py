"""The blocks into which frameworks' calls and results are reshaped."""

from ledger.importers.jsonvalues import Object
from projections.exactjson import Json


def call(name: Json, arguments: Json, call_id: Json) -> Object:
    return {"type": "tool_use", "name": name, "input": arguments, "id": call_id}


def result(name: Json, served: Json, call_id: Json, failed: bool = False) -> Object:
    """Of a tool that has finished, so that a null is a result too."""
    served = "" if served is None else served
    return {"type": "tool_call_response", "name": name, "response": served, "id": call_id, "is_error": failed}
