"""Turns what a caller passes into the text that is recorded, within the limits."""

from collections.abc import Callable

from ledger.errors import InputError, LimitError
from ledger.files import MAX_CONTENT
from ledger.jsonwrite import json_text
from projections import exactjson
from projections.events.encoding import bytes_of, text_of

MAX_NAME = 1000

_BYTES = (bytes, bytearray, memoryview)


def as_text(value: object, what: str) -> str:
    """Text or bytes, unchanged."""
    if isinstance(value, str):
        return within_limit(value, what)
    if isinstance(value, _BYTES):
        return within_limit(text_of(bytes(value)), what)
    raise InputError(f"The {what} must be text, not {type(value).__name__}.")


def as_content(value: object, what: str, *, lenient: bool = False) -> str:
    """Text and bytes unchanged, whether or not they are JSON. Any other value is written as JSON."""
    if isinstance(value, (str, _BYTES)):
        return as_text(value, what)
    return within_limit(json_text(value, lenient=lenient), what)


def as_json(value: object, what: str) -> tuple[str, exactjson.Json]:
    """JSON text or a Python value, as the text to record and what it says."""
    text = as_content(value, what)
    try:
        return text, exactjson.loads(text)
    except exactjson.NotJson as error:
        raise InputError(f"The {what}, {error}. Give valid JSON.") from None


def as_parsed(value: object, what: str, parse: Callable[[exactjson.Json], object]) -> str:
    """The text to record, once `parse` has raised no ValueError at what it says."""
    text, said = as_json(value, what)
    try:
        parse(said)
    except ValueError as error:
        raise InputError(f"The {what}: {error}") from None
    return text


def as_name(value: object, what: str) -> str:
    name = as_text(value, what)
    if not name or name.isspace():
        raise InputError(f"The {what} is empty. Give one.")
    if len(name) > MAX_NAME:
        raise LimitError(f"The {what} is over the limit of {MAX_NAME:,} characters. Shorten it.")
    return name


def within_limit(text: str, what: str) -> str:
    if len(text) > MAX_CONTENT // 4 and (len(text) > MAX_CONTENT or len(bytes_of(text)) > MAX_CONTENT):
        raise LimitError(f"The {what} is over the limit of {MAX_CONTENT >> 20} MiB. Split it.")
    return text
