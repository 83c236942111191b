"""Python values as JSON text, with every number spelled as its owner spelled it."""

import dataclasses
import json
import numbers
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from operator import itemgetter
from pathlib import PurePath
from uuid import UUID

from ledger.errors import InputError
from ledger.jsonread import Repeating
from projections.exactjson import Json, Number, Unreadable

_FAST = {flag: json.JSONEncoder(ensure_ascii=flag).encode for flag in (False, True)}
_SIMPLE = frozenset({str, Number, dict, list})


def json_text(value: object, *, ascii_only: bool = False, lenient: bool = False) -> str:
    """Write plain values, dataclasses, pydantic models, Decimals, dates and the like.

    An object may give its own JSON form through `__json__()`. Dataclass fields that start with `_` are left
    out. Anything else is an InputError or, when `lenient`, is written as its `repr`.
    """
    try:
        return _FAST[ascii_only](value)
    except (TypeError, ValueError, RecursionError):
        return _written(value, _FAST[ascii_only], " ", sort=False, lenient=lenient)


def compact_json(value: Json, *, sort: bool = False) -> str:
    """What `jsonread` read, with no white space. A repeated key is written each time."""
    return _written(value, _FAST[False], "", sort=sort, lenient=False)


def _written(value: object, write: Callable[[object], str], space: str, *, sort: bool, lenient: bool) -> str:
    pieces: list[str] = []
    # A loop and not recursion, since a result is never refused for its depth.
    pending: list[tuple[Iterator[tuple[str, object]], str, object]] = [(iter([("", value)]), "", None)]
    enclosing: set[int] = set()
    while pending:
        members, closer, owner = pending[-1]
        lead, original = next(members, (None, None))
        if lead is None:
            pieces.append(closer)
            enclosing.discard(id(owner))
            pending.pop()
            continue
        pieces.append(lead)
        if id(original) in enclosing:
            if not lenient:
                raise InputError("The value contains itself, so it cannot be written as JSON.")
            original = "<itself>"
        member = original if type(original) in _SIMPLE else _simplified(original, lenient)
        if isinstance(member, Number | Unreadable):
            pieces.append(member.text)
            continue
        if isinstance(member, list):
            keyed, brackets = [("", each) for each in member], "[]"
        elif isinstance(member, Mapping):
            pairs = member.pairs if isinstance(member, Repeating) else member.items()
            ordered = sorted(pairs, key=itemgetter(0)) if sort else pairs
            keyed, brackets = [(f"{write(_key(key))}:{space}", each) for key, each in ordered], "{}"
        else:
            pieces.append(write(member))
            continue
        pieces.append(brackets[0])
        separated = [(f",{space}{key}" if i else key, each) for i, (key, each) in enumerate(keyed)]
        pending.append((iter(separated), brackets[1], original))
        enclosing.add(id(original))
    return "".join(pieces)


def _key(key: object) -> str:
    simple = key if type(key) is str else _simplified(key, lenient=True)
    if isinstance(simple, str):
        return simple
    return json_text(simple, lenient=True)


def _simplified(value: object, lenient: bool) -> object:
    """One step nearer to JSON: a scalar, a Number, or a mapping or list of anything."""
    if isinstance(value, Enum):
        return _simplified(value.value, lenient)
    if value is None or isinstance(value, str | bool | float | Number | Unreadable | Mapping | list):
        return value
    if isinstance(value, numbers.Integral):
        # `str` refuses an integer of over 4,300 digits, and Decimal does not.
        return Number(str(Decimal(int(value))))
    if isinstance(value, Decimal):
        return Number(str(value)) if value.is_finite() else float("nan") if value.is_nan() else float(value)
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value).decode("utf-8", "surrogateescape")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, UUID | PurePath | timedelta):
        return str(value)
    if isinstance(value, Sequence):
        return list(value)
    if isinstance(value, Set):
        return sorted(value, key=repr)
    if not isinstance(value, type):
        # Our own results, then pydantic models, then NumPy's arrays and scalars.
        for method in ("__json__", "model_dump", "tolist"):
            if callable(getattr(type(value), method, None)):
                return _simplified(getattr(value, method)(), lenient)
        if dataclasses.is_dataclass(value):
            return public_fields(value)
    if lenient:
        return repr(value)
    raise InputError(
        f"This {type(value).__name__} cannot be written as JSON. Pass JSON text or plain values."
    )


def public_fields(instance: object) -> dict[str, object]:
    names = [field.name for field in dataclasses.fields(instance)]  # type: ignore[arg-type]
    return {name: getattr(instance, name) for name in names if not name.startswith("_")}
