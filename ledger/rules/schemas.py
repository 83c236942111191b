"""Applies JSON Schemas. What the library says is recorded as an input, and replay never asks it again."""

import json
from collections.abc import Collection
from decimal import Decimal, DecimalException, localcontext
from functools import cache, lru_cache
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from jsonschema.protocols import Validator
from jsonschema_specifications import REGISTRY  # type: ignore[import-untyped]
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012, specification_with

from ledger.explain.entailment.decimals import plain
from ledger.explain.entailment.notation import spell
from projections import exactjson
from projections.events.standing import SchemaOutcome
from projections.exactjson import Json, Unreadable
from projections.standing.v1 import Schema

MAX_ERRORS = 10
_MAX_MESSAGE = 200


class _Exact(Decimal):
    """A number with a point, so that 19.99 is a multiple of 0.01. Messages show it as it was written."""

    def __repr__(self) -> str:
        return str(self)


def python_value(value: Json) -> Any:
    return plain(value, _Exact)


def check_schema(schema: Schema) -> None:
    """Raises ValueError if it is not a JSON Schema, or refers to one that it does not hold."""
    document = json.loads(schema.text)
    try:
        _dialect(document).check_schema(document)
        dialect = document.get("$schema", "") if isinstance(document, dict) else ""
        root = specification_with(dialect, default=DRAFT202012).create_resource(document)
        pending = [(REGISTRY.resolver_with_root(root), root)]
        while pending:
            resolver, resource = pending.pop()
            if isinstance(resource.contents, dict) and "$ref" in resource.contents:
                resolver.lookup(resource.contents["$ref"])
            pending += [(resolver.in_subresource(inner), inner) for inner in resource.subresources()]
    except SchemaError as error:
        raise ValueError(f"is not a JSON Schema: {_message(error)}.") from None
    except Unresolvable as error:
        raise ValueError(
            f"refers to {error.ref!r}, which it does not hold. Nothing is fetched: copy it into $defs."
        ) from None
    except (RecursionError, AttributeError, TypeError):
        raise ValueError("is not a JSON Schema that can be applied. Simplify it.") from None


def outcome_of(schema: Schema, value: Json, *, awaited: Collection[str] = ()) -> SchemaOutcome:
    """`awaited` names the required members that may be missing, because a person will be asked for them."""
    if any(isinstance(node, Unreadable) for _, node in exactjson.walk(value)):
        problem = "$: it has a repeated key, too deep a nest, or a number that is not finite or is too long"
        return SchemaOutcome(digest=schema.digest, errors=(problem,))
    instance = python_value(value)
    if awaited:
        instance = {name: member for name, member in instance.items() if name not in awaited}
    excused = {f"{name!r} is a required property" for name in awaited}
    try:
        with localcontext(prec=4 * exactjson.MAX_DIGITS):
            found = _validator(schema.text).iter_errors(instance)
            errors = list(islice((e for e in found if e.path or e.message not in excused), MAX_ERRORS))
    except (Unresolvable, RecursionError, DecimalException):
        return SchemaOutcome(digest=schema.digest, unreachable=True)
    return SchemaOutcome(digest=schema.digest, errors=tuple(map(_message, errors)))


def _message(error: ValidationError | SchemaError) -> str:
    message, half = error.message, _MAX_MESSAGE // 2
    message = message if len(message) <= _MAX_MESSAGE else f"{message[:half]} … {message[-half:]}"
    return f"{spell(error.absolute_path)}: {message}"


def _dialect(document: Any) -> type[Validator]:
    return validators.validator_for(document, default=Draft202012Validator)


@cache
def _with_decimals(dialect: type[Validator]) -> type[Validator]:
    def is_integer(_: object, instance: object) -> bool:
        return type(instance) is int or (isinstance(instance, Decimal) and instance == int(instance))

    checker = dialect.TYPE_CHECKER.redefine("integer", is_integer)
    extended: type[Validator] = validators.extend(dialect, type_checker=checker)  # type: ignore[no-untyped-call]
    return extended


@lru_cache(maxsize=256)
def _validator(text: str) -> Validator:
    document = python_value(exactjson.loads(text))
    # This registry holds the dialects' own schemas, and has no way to retrieve any other.
    return _with_decimals(_dialect(document))(document, registry=REGISTRY)
