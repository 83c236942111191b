"""Tells what a framework passes to a tool from what the model does. The first may hold keys and clients."""

import inspect
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import get_type_hints

from ledger.errors import InputError

# By package and name, so that no framework is imported.
_CLASSES = frozenset(
    {
        ("agents", "RunContextWrapper"),
        ("fastmcp", "Context"),
        ("langchain_core", "BaseCallbackManager"),
        ("langgraph", "BaseStore"),
        ("langgraph", "Runtime"),
        ("langgraph", "ToolRuntime"),
        ("mcp", "Context"),
        ("pydantic_ai", "RunContext"),
    }
)
# LangChain passes plain values under these annotations.
_MARKS = re.compile(r"\b(?:RunnableConfig|Injected(?:ToolArg|ToolCallId|State|Store))\b")


def is_context(value: object) -> bool:
    return any((each.__module__.partition(".")[0], each.__name__) in _CLASSES for each in type(value).__mro__)


def left_out(function: Callable[..., object], exclude: Iterable[str] | str) -> frozenset[str]:
    """The parameters that are named in `exclude`, or annotated as a framework's."""
    parameters = inspect.signature(function).parameters
    names = list(exclude) if isinstance(exclude, Iterable) and not isinstance(exclude, str) else [exclude]
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    for name in names:
        if not isinstance(name, str) or not (takes_any or name in parameters):
            raise InputError(
                f"exclude: the tool has no parameter {name!r}. It has {', '.join(parameters) or 'none'}."
            )
    annotations = {name: each.annotation for name, each in parameters.items()}
    # An annotation that is text may name what only a type checker imports. It is then read as it stands.
    with suppress(Exception):
        annotations |= get_type_hints(function, include_extras=True)
    return frozenset([*names, *(name for name in parameters if _MARKS.search(str(annotations[name])))])
