"""An argument that every tool is given, in which the model says what it has found so far."""

from collections.abc import Mapping
from typing import Any

from projections import exactjson

NAME = "_findings"
INSTRUCTION = (
    "What the results so far have shown that bears on the task, in a sentence or two. Empty if nothing."
)


def with_argument(schema: Mapping[str, Any]) -> dict[str, Any]:
    """It is required, since a strict schema can have no optional member."""
    properties = {**schema.get("properties", {}), NAME: {"type": "string", "description": INSTRUCTION}}
    required = list(dict.fromkeys([*schema.get("required", ()), NAME]))
    return {**schema, "properties": properties, "required": required}


def split(arguments: str) -> tuple[str, str]:
    """The tool's own arguments, and what the model wrote."""
    given = exactjson.read(arguments) if NAME in arguments else None
    if not isinstance(given, dict) or NAME not in given:
        return arguments, ""
    found = given.pop(NAME)
    return exactjson.dumps(given), found.strip() if isinstance(found, str) else ""
