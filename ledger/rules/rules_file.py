"""Reads rules from a file, from text or from Python, into the exact JSON text that is recorded."""

import os
import re
import tomllib
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache

from ledger.errors import InputError
from ledger.files import name_of, read_text
from ledger.jsonwrite import json_text
from projections import exactjson
from projections.standing.v1 import Rulebook, parse_rules

MAX_RULES = 4 * 1024 * 1024

_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")


def rules_text(rules: object) -> str:
    """Validate rules: the path of a JSON or TOML file, JSON text, or a mapping.

    The same rules give the same text however they were laid out. An InputError names the file and the place.
    """
    name = "The rules"
    if isinstance(rules, Mapping):
        text = json_text(rules)
    elif isinstance(rules, str) and _opens_as_json(rules):
        text = rules
    elif isinstance(rules, str | os.PathLike):
        name, text = name_of(rules), read_text(rules, limit=MAX_RULES)
        if not text.strip():
            raise InputError(f"{name} is empty. Write the rules in it, as JSON or TOML.")
        if not (_opens_as_json(text) or name.lower().endswith((".json", ".json.gz"))):
            text = _from_toml(text, name)
    else:
        raise InputError(f"The rules must be a path, JSON text or a dict, not {type(rules).__name__}.")
    if len(text) > MAX_RULES:
        raise InputError(f"{name}: over the limit of {MAX_RULES >> 20} MiB. Shorten them.")
    try:
        _check_schemas(parse_rules(text))
    except exactjson.NotJson as error:
        raise InputError(f"{name}, {error}. Give valid JSON.") from None
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
    return exactjson.dumps(exactjson.loads(text))


@lru_cache(maxsize=32)
def rulebook(text: str) -> Rulebook:
    """What `rules_text` gave, read."""
    return parse_rules(text)


def _opens_as_json(text: str) -> bool:
    return text.lstrip("\ufeff \t\r\n").startswith("{")


def _from_toml(text: str, name: str) -> str:
    try:
        return json_text(tomllib.loads(text, parse_float=_spelled))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: {error}. Give valid TOML or JSON.") from None


def _spelled(token: str) -> object:
    text = token.replace("_", "").removeprefix("+")
    return exactjson.number(text) if _JSON_NUMBER.fullmatch(text) else Decimal(text)


def _check_schemas(book: Rulebook) -> None:
    schemas = {f"tools.{name}.schema": tool.schema for name, tool in book.tools.items()}
    for place, schema in (schemas | {"answer.schema": book.schema}).items():
        if schema:
            from ledger.rules.schemas import check_schema

            try:
                check_schema(schema)
            except ValueError as error:
                raise ValueError(f"{place} {error}") from None
