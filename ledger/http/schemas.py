"""The JSON Schemas of requests and replies. Those of replies are of what `json_text` writes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NotRequired

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue
from typing_extensions import TypedDict

from ledger.api.evidence import results
from ledger.explain.entailment import checked
from ledger.explain.entailment.decimals import Bounds
from ledger.explain.entailment.remedies import Remedy
from ledger.explain.entailment.worlds import ResultWorld
from projections.events.base import Body, Verdict
from projections.events.claims import Cause, ClaimVerdict

Schema = dict[str, Any]


@dataclass(frozen=True)
class CheckedClaim:
    """`claim` is as it was submitted. `remedy` is null if it is entailed."""

    verdict: ClaimVerdict
    cause: Cause | None
    wrong_shape: bool
    formula: str
    left: Bounds | None
    right: Bounds | None
    remedy: Remedy | None
    claim: Any


@dataclass(frozen=True)
class Checked:
    """`entailed` says whether every claim is. `world` is all that the result declares."""

    receipt: str
    index: int
    entailed: bool
    claims: tuple[CheckedClaim, ...]
    world: ResultWorld


class Search(TypedDict):
    """`proven` is there only if nothing was found, and is true if the whole source was searched."""

    capture: results.Capture
    found: bool
    proven: NotRequired[bool]
    matches: tuple[results.Match, ...]
    note: str
    verdict: str


# Results that give their own JSON form, and a type of that form.
_WRITTEN_AS: dict[Any, Any] = {checked.Checked: Checked, results.Search: Search}
_ANY_BODY = {"type": "object", "description": "An event's body. docs/schemas/ has the schema of each type."}


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def field_is_present(self, field: Any) -> bool:
        return not field.get("name", "").startswith("_")

    def field_is_required(self, field: Any, total: bool) -> bool:
        always = self.mode == "serialization" and field["type"] != "typed-dict-field"
        return always or super().field_is_required(field, total)

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        written = self.mode == "serialization"
        return self.generate_inner(schema["schema"]) if written else super().default_schema(schema)

    def decimal_schema(self, schema: Any) -> JsonSchemaValue:
        return {"type": "number"}

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        if schema["cls"] in (Body, Verdict):
            return dict(_ANY_BODY)
        generated = super().model_schema(schema)
        if self.mode == "serialization":
            # A later release may add members to a reply.
            generated.pop("additionalProperties", None)
        return generated


def schemas_of(types: Iterable[tuple[Any, JsonSchemaMode]]) -> tuple[dict[Any, Schema], dict[str, Schema]]:
    """The schema of each type, and the components that they refer to."""
    adapters = [(each, mode, TypeAdapter(_WRITTEN_AS.get(each, each))) for each, mode in dict.fromkeys(types)]
    found, shared = TypeAdapter.json_schemas(
        adapters, ref_template="#/components/schemas/{model}", schema_generator=_Generator
    )
    # Generators of clients take a member that has a default for one that must be given.
    for schema in shared["$defs"].values():
        for name, member in schema.get("properties", {}).items():
            if name not in schema.get("required", ()):
                member.pop("default", None)
    return {each: schema for (each, _), schema in found.items()}, _with_plain_text(shared["$defs"])


def _with_plain_text(node: Any) -> Any:
    """Text is always a string here, though a stored body has some as base64."""
    if isinstance(node, list):
        return [_with_plain_text(each) for each in node]
    if not isinstance(node, dict):
        return node
    choices = node.get("anyOf", ())
    kept = [each for each in choices if each.get("required") != ["base64"]]
    if len(kept) < len(choices):
        rest = {key: value for key, value in node.items() if key != "anyOf"}
        node = rest | (kept[0] if len(kept) == 1 else {"anyOf": kept})
    return {key: _with_plain_text(value) for key, value in node.items()}
