"""What a convention can say of a span. Tracers mix them, so each thing comes from the first to say it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from ledger.importers.items import Item
from ledger.importers.jsonvalues import Object, word
from ledger.importers.traces.spans import Span
from projections.exactjson import Json

_INDEXED = re.compile(r"([0-9]{1,9})\.(.+)", re.DOTALL)


class Kind(Enum):
    MODEL = auto()
    TOOL = auto()
    RETRIEVAL = auto()
    HANDOFF = auto()
    AGENT = auto()
    # Any other piece of a program, which may or may not have a model in it.
    CHAIN = auto()
    # A guardrail or an evaluator: what a model says within it is no answer.
    CHECK = auto()
    # Known to be nothing of ours, such as an embedding.
    OTHER = auto()


@dataclass(frozen=True)
class Use:
    """A tool at work, or an agent as a whole. None is what was not captured."""

    tool: str | None = None
    id: str | None = None
    given: Json = None
    returned: Json = None


@dataclass(frozen=True)
class Convention:
    kind: Callable[[Span], Kind | None] = lambda span: None
    # What a model was given, and what it gave back. Empty where this convention does not show it.
    given: Callable[[Span], list[Item]] = lambda span: []
    answered: Callable[[Span], list[Item]] = lambda span: []
    use: Callable[[Span], Use] = lambda span: Use()
    # The id of a model's response, and of the one that it goes on from if the provider keeps the history.
    response: Callable[[Span], str | None] = lambda span: None
    previous: Callable[[Span], str | None] = lambda span: None
    # The tools that the model was offered only so that it would answer in their schema.
    output_tools: Callable[[Span], list[str]] = lambda span: []
    # Whether the span leaves out the history, because the earlier spans of its trace show it.
    goes_on: Callable[[Span], bool] = lambda span: False
    # Whether one attribute has all of the model's input, so that it matters not if others were dropped.
    whole: Callable[[Span], bool] = lambda span: False
    # The attributes that hold each label, and the prefix of those that hold the program's own metadata.
    labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    metadata: tuple[str, ...] = ()


def kind_under(key: str, kinds: Mapping[Kind, str]) -> Callable[[Span], Kind | None]:
    """For a convention that names the kind in one attribute. Each kind's names are parted by spaces."""
    named = {name: kind for kind, names in kinds.items() for name in names.split()}
    return lambda span: named.get((word(span.attributes, key) or "").strip('"').lower())


def listed(members: Object, prefix: str) -> list[Object]:
    """Undoes the flattening of a list: `prefix.0.role` becomes the `role` of the first object."""
    return [element for _, element in sorted(indexed(members, prefix).items())]


def indexed(members: Object, prefix: str) -> dict[int, Object]:
    elements: dict[int, Object] = {}
    for key, value in members.items():
        if key.startswith(prefix + ".") and (match := _INDEXED.fullmatch(key, len(prefix) + 1)):
            elements.setdefault(int(match[1]), {})[match[2]] = value
    return elements
