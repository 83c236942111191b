"""What a tool of ours is: its description for the model, and a function of its arguments."""

import json
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ledger.errors import InputError, LedgerError
from ledger.jsonread import RawObject
from ledger.jsonwrite import json_text
from ledger.mcp.session import Warn

Schema = Mapping[str, object]


class Arguments:
    """A call's arguments as the client spelled them. One that is null counts as left out."""

    def __init__(self, members: RawObject) -> None:
        self._members = members

    def __contains__(self, name: str) -> bool:
        return name in self._members

    def optional(self, name: str) -> str | None:
        if name in self._members and self._members.string(name) is None:
            raise InputError(f'"{name}" must be a string.')
        return self._members.string(name)

    def text(self, name: str) -> str:
        return self.optional(name) or ""

    def texts(self, name: str) -> list[str]:
        raws = self._members.array(name)
        if raws is None or not all(raw.startswith('"') for raw in raws):
            raise InputError(f'"{name}" must be a list of strings.')
        return [json.loads(raw) for raw in raws]

    def count(self, name: str, default: int = 0) -> int:
        digits = (self._members.raw(name) or str(default)).removesuffix(".0")
        if not digits.isdigit() or len(digits) > 18:
            raise InputError(f'"{name}" must be a whole number, 0 or more.')
        return int(digits)

    def flag(self, name: str) -> bool:
        if (raw := self._members.raw(name)) not in (None, "true", "false"):
            raise InputError(f'"{name}" must be true or false.')
        return raw == "true"

    def json(self, name: str) -> str | None:
        """The value's own text. A string is taken to hold that, as no client respells the numbers in one."""
        held = self._members.string(name)
        return self._members.raw(name) if held is None else held


@dataclass(frozen=True)
class Outcome:
    # A JSON object or, if the call failed, what went wrong. A refusal is a verdict, and not a failure.
    text: str
    failed: bool = False


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    function: Callable[[Arguments], object]
    required: Mapping[str, Schema]
    optional: Mapping[str, Schema]
    records: bool = True
    fetches: bool = False

    def listing(self) -> dict[str, object]:
        return {
            "name": self.name,
            "description": self.description,
            "inputSchema": {
                "type": "object",
                "properties": {**self.required, **self.optional},
                "required": list(self.required),
                "additionalProperties": False,
            },
            "annotations": {
                "readOnlyHint": not self.records,
                "destructiveHint": False,
                "openWorldHint": self.fetches,
            },
        }

    def call(self, arguments: str | None, warn: Warn) -> Outcome:
        try:
            return Outcome(_unicode(json_text(self.function(self._arguments(arguments or "{}")))))
        except Exception as error:
            return Outcome(_unicode(cause_of(error, warn)), failed=True)

    def _arguments(self, text: str) -> Arguments:
        if not text.startswith("{"):
            raise InputError("The arguments must be a JSON object.")
        members, known = RawObject(text), [*self.required, *self.optional]
        for name in members.keys:
            if name not in known:
                raise InputError(f"There is no argument {name[:80]!r}. Use {', '.join(known)}.")
            if members.keys.count(name) > 1:
                raise InputError(f'"{name}" is given twice. Give it once.')
        if missing := [name for name in self.required if name not in members]:
            raise InputError(f'"{missing[0]}" is missing. Give {" and ".join(self.required)}.')
        return Arguments(members)


def string(description: str) -> Schema:
    return {"type": "string", "description": description}


def cause_of(error: Exception, warn: Warn) -> str:
    """What to tell the model. One call's failure must not end the session, even if the fault is ours."""
    if isinstance(error, LedgerError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.strerror or error}."
    warn("".join(traceback.format_exception(error)).rstrip())
    return f"claimledger failed with {type(error).__name__}. Its standard error has the details."


def _unicode(text: str) -> str:
    """Strict readers refuse a whole message for half a surrogate pair, so one is shown as a question mark."""
    return text.encode(errors="replace").decode()
