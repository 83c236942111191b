"""What an agent was told and was served."""

import re
from enum import StrEnum
from hashlib import sha256
from typing import ClassVar

from projections.events.base import Input, JsonText, Text

_RECEIPT = re.compile(r"r(0|[1-9][0-9]{0,17})-[0-9a-f]{4}")

# The name of a sub-agent's work within a run, with "/" between an agent and its own sub-agents. None is the
# agent that talks to the user. In a scope the `user` is the model that delegated, so that message starts no
# turn and is no evidence.
Scope = Text | None


class Role(StrEnum):
    SYSTEM = "system"
    USER = "user"
    # Words of the model that are not an answer. They are never evidence, and get no standing.
    ASSISTANT = "assistant"


class MessageRecorded(Input):
    TYPE = "message.recorded"
    ADDED: ClassVar = {"scope": "standing/2"}

    role: Role
    text: Text
    # The time that an imported source gave, as it wrote it.
    source_time: Text | None = None
    scope: Scope = None


class ResultServed(Input):
    """A tool's result, exactly as the model was given it."""

    TYPE = "result.served"
    JUDGED_BY = "standing"
    ADDED: ClassVar = dict.fromkeys(("scope", "from_scope", "read_only"), "standing/2")

    tool: Text
    arguments: JsonText
    result: Text
    failed: bool = False
    # What the tool says of its figures: precision, labels, segments, cases, relations.
    declare: JsonText | None = None
    # What the tool says of its findings: facts, absent, coverage, period.
    marks: JsonText | None = None
    # The index of the `call.requested` that this answers.
    call: int | None = None
    source_time: Text | None = None
    scope: Scope = None
    # The result is the reply of the sub-agent in this scope: a model's words, and so no evidence.
    from_scope: Scope = None
    # The tool's own word on whether it changes nothing, such as MCP's `readOnlyHint`.
    read_only: bool | None = None


class Missing(StrEnum):
    MESSAGE = "message"
    ARGUMENTS = "arguments"
    RESULT = "result"
    ANSWER = "answer"
    SPAN = "span"


class GapNoted(Input):
    """Something happened here whose content was not captured, so checks that need it cannot run."""

    TYPE = "gap.noted"

    missing: Missing
    detail: Text = ""
    tool: Text | None = None
    # The index of the `call.requested` whose arguments or result are missing.
    call: int | None = None
    source_time: Text | None = None


def receipt_id(run: str, index: int) -> str:
    """The event's index, and four check digits that catch a slip or an id from another ledger."""
    return f"r{index}-{sha256(f'{run} {index}'.encode()).hexdigest()[:4]}"


def receipt_index(receipt: str) -> int | None:
    """The index that a receipt id names. Compare with `receipt_id` to check the rest."""
    match = _RECEIPT.fullmatch(receipt)
    return int(match[1]) if match else None
