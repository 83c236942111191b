import json
from pathlib import Path

import pytest

from ledger.rules.schemas import MAX_ERRORS, outcome_of
from projections.exactjson import loads
from projections.standing.v1.rulebook import Schema


def outcome(schema, text, **options):
    return outcome_of(Schema(json.dumps(schema), "digest"), loads(text), **options)


@pytest.mark.parametrize(
    ("schema", "text", "fits"),
    [
        ({"multipleOf": 0.01}, "19.99", True),
        ({"multipleOf": 0.01}, "19.995", False),
        ({"maximum": 100}, "100.00000000000000001", False),
        ({"type": "integer"}, "7.0", True),
        ({"type": "integer"}, "true", False),
        ({"$defs": {"n": {"type": "number"}}, "items": {"$ref": "#/$defs/n"}}, '[1, "2"]', False),
        (
            {"$schema": "http://json-schema.org/draft-07/schema#", "items": [{"type": "string"}]},
            '["a", 1]',
            True,
        ),
        ({}, '{"a": 1, "a": 2}', False),
    ],
)
def test_numbers_are_exact_and_the_named_dialect_is_used(schema, text, fits):
    assert (outcome(schema, text).errors == ()) is fits


def test_a_reference_outside_the_schema_is_never_read():
    Path("other.json").write_text("true")
    assert outcome({"$ref": Path("other.json").absolute().as_uri()}, "1").unreachable


def test_a_schema_that_never_ends_is_unreachable():
    assert outcome({"$ref": "#"}, "1").unreachable


def test_an_argument_that_will_be_asked_for_may_be_missing():
    schema = {"required": ["a", "b"], "properties": {"a": {"type": "string"}}}
    assert outcome(schema, '{"a": null}', awaited=["a"]).errors == ("$: 'b' is a required property",)


def test_errors_are_few_and_short():
    errors = outcome({"items": {"type": "number"}}, json.dumps(["x" * 1000] * 50)).errors
    assert len(errors) == MAX_ERRORS
    assert all(len(error) < 250 and error.endswith("'number'") for error in errors)
