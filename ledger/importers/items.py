"""What a conversation is made of, whichever format it came in. Times are as the source wrote them."""

import ast
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from ledger.importers.jsonvalues import parsed, written
from projections.events.conversation import Missing, Role

UNKNOWN_TOOL = "unknown"
# How Pydantic AI tells the model that its structured output was taken, or was not.
OUTPUT_TAKEN, OUTPUT_REFUSED = "Final result processed.", "Output tool not used"

_LONGEST_LITERAL = 20_000
_ERROR = re.compile(
    r"""\s*+(?:
        [\[<(*]{0,2}(?:tool[ _](?:use_)?|mcp\ |fatal\ |internal\ (?:server\ )?)?(?:error|exception|fatal)
            (?:\ ?[:!\]>)*(\n]|\ -|\.?\Z|\ \(?-?[0-9]{3}|\ code\b
              |\ (?:occurred|while|when|from|in|[a-z]+ing)\b)
      | (?-i:[A-Za-z_.]{0,80}[a-zA-Z](?:Error|Exception))[:(]
      | traceback\ \(most\ recent | an?\ (?:unexpected\ )?(?:error|exception)\ (?:has\ )?occurred
      | failed\ to\b | (?:failed|failure):\ *+(?![0-9])
      | \{\s*+["']error["']\s*+:\s*+(?!null|none|false|0\s*[,}]|""|''|\[\s*\]|\{\s*\}|-?[0-9]*\.[0-9])
    )""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)


@dataclass(frozen=True)
class Said:
    role: Role
    text: str
    time: str | None = None
    # The sub-agent whose work this is, as in `projections.events.conversation.Scope`.
    scope: str | None = None


@dataclass(frozen=True)
class Answer:
    text: str
    time: str | None = None
    scope: str | None = None


@dataclass(frozen=True)
class Call:
    tool: str
    # None where they were not captured.
    arguments: str | None
    id: str | None = None
    time: str | None = None
    scope: str | None = None

    @cached_property
    def request(self) -> tuple[str, str | None]:
        """The same for every copy of the call, though clients space, order and quote its arguments anew."""
        return self.tool, None if self.arguments is None else canonical(self.arguments)


@dataclass(frozen=True)
class Result:
    # None where it was not captured.
    text: str | None
    call_id: str | None = None
    tool: str | None = None
    # Whether the source flags it as an error.
    failed: bool = False
    time: str | None = None
    # The position of its call among the conversation's items, once a `Thread` has found it.
    call: int | None = None
    scope: str | None = None
    # It is the reply of the sub-agent in this scope: a model's words, and so no evidence.
    from_scope: str | None = None
    # Those of its call, where another run holds that.
    arguments: str | None = None


@dataclass(frozen=True)
class Gap:
    """The model saw or said something that the source does not hold."""

    missing: Missing
    detail: str
    tool: str | None = None
    time: str | None = None


@dataclass(frozen=True)
class Omitted:
    """Something in the source that is no message, call or result. It is counted, and not recorded."""

    what: str


Item: TypeAlias = Said | Answer | Call | Result | Gap | Omitted

# These two stand only if the conversation lacks what they speak of, which `authorship.attributed` decides.
COMPACTED = Gap(Missing.MESSAGE, "earlier turns, of which there is only a summary")
CITED = Gap(Missing.RESULT, "the pages that an answer cites")

EARLIER = Gap(Missing.MESSAGE, "earlier turns that are not in these files")
UNPROMPTED = Gap(Missing.MESSAGE, "the user's prompt, which the program does not print")
ABANDONED = Omitted("message of an abandoned branch")

_WORKING = "Working directory: "


def working_in(directory: str, branch: str | None = None) -> str:
    """What a coding agent's system prompt tells it, and its log keeps beside the messages."""
    return _WORKING + directory + (f"\nGit branch: {branch}" if branch else "")


def is_setting(item: Item) -> bool:
    return isinstance(item, Said) and item.role is Role.SYSTEM and item.text.startswith(_WORKING)


def timed(items: Iterable[Item], time: str | None) -> list[Item]:
    """With this time on each item that has none of its own."""
    return [
        item if not time or isinstance(item, Omitted) or item.time else replace(item, time=time)
        for item in items
    ]


def scoped(items: Iterable[Item], scope: str) -> list[Item]:
    """As the work of a sub-agent. Scopes that they have already come to lie within this one."""

    def within(inner: str | None) -> str:
        return f"{scope}/{inner}" if inner else scope

    def moved(item: Item) -> Item:
        if isinstance(item, Result) and item.from_scope:
            item = replace(item, from_scope=within(item.from_scope))
        return item if isinstance(item, Gap | Omitted) else replace(item, scope=within(item.scope))

    return [moved(item) for item in items]


def opens_as_error(text: str) -> bool:
    """True of "Error: no such flight", and not of "Error rate: 2%"."""
    return _ERROR.match(text) is not None


def canonical(arguments: str) -> str:
    value = parsed(arguments.strip() or "{}")
    if isinstance(value, str) and value.startswith("{'") and len(value) < _LONGEST_LITERAL:
        # Some tracers write Python's repr of the arguments.
        try:
            value = parsed(json.dumps(ast.literal_eval(value)))
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return arguments
    return written(value, sort=True)
