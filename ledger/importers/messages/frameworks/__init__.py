"""The forms in which frameworks and other providers save messages, reshaped into those that `turns` reads.

Each module's `reshaped` takes one message of its own framework, and gives None for any other.
"""

from collections.abc import Callable

from ledger.importers.jsonvalues import Object
from ledger.importers.messages.frameworks import (
    bedrock,
    gemini,
    gemini_stream,
    langchain,
    llamaindex,
    openai_agents,
    pydantic_ai,
    sharegpt,
    vercel,
)

_FRAMEWORKS: dict[str, Callable[[Object], list[Object] | None]] = {
    "langchain": langchain.reshaped,
    "llamaindex": llamaindex.reshaped,
    "pydantic-ai": pydantic_ai.reshaped,
    "gemini": gemini.reshaped,
    "gemini-cli": gemini_stream.reshaped,
    "bedrock-converse": bedrock.reshaped,
    "sharegpt": sharegpt.reshaped,
    "vercel-ai": vercel.reshaped,
    "openai-responses": openai_agents.reshaped,
}


def translated(message: Object) -> tuple[str, list[Object]] | None:
    """The framework's name, and the messages that this one stands for."""
    for name, reshaped in _FRAMEWORKS.items():
        if (messages := reshaped(message)) is not None:
            return name, messages
    return None
