"""Prints, for each type of block or item that a library lists, a message that holds one."""

import json
import typing

import anthropic.types.beta
import botocore.session
import langchain_core.messages
import openai.types.beta
import openai.types.chat
import openai.types.responses
import pydantic_ai.messages
from google.genai.types import Part
from llama_index.core.base.llms import types as llamaindex


def leaves(union):
    union = getattr(union, "__value__", union)
    origin, arguments = typing.get_origin(union), typing.get_args(union)
    if origin in (None, typing.Literal):
        return [union]
    return [
        leaf for each in (arguments[:1] if origin is typing.Annotated else arguments) for leaf in leaves(each)
    ]


def tags(union, key="type"):
    found = set()
    for member in leaves(union):
        if hasattr(member, "model_fields"):
            hint = member.model_fields[key].annotation
        elif hasattr(member, "__dataclass_fields__"):
            found.add(member.__dataclass_fields__[key].default)
            continue
        else:
            hint = typing.get_type_hints(member).get(key)
        found |= {tag for leaf in leaves(hint) for tag in typing.get_args(leaf)}
    return sorted(found)


def blocks(union):
    return {kind: {"role": "user", "content": [{"type": kind}]} for kind in tags(union)}


def items(union):
    return {kind: {"type": kind} for kind in tags(union) if kind != "message"}


def parts(union, kind):
    return {each: {"kind": kind, "parts": [{"part_kind": each}]} for each in tags(union, "part_kind")}


converse = botocore.session.get_session().get_service_model("bedrock-runtime").shape_for("ContentBlock")
lists = {
    "OpenAI chat": blocks(openai.types.chat.ChatCompletionContentPartParam),
    "OpenAI Responses": items(openai.types.responses.ResponseInputItemParam)
    | items(openai.types.responses.ResponseOutputItem)
    | items(openai.types.beta.BetaResponseInputItemParam)
    | blocks(openai.types.responses.ResponseInputContent),
    "Anthropic": blocks(anthropic.types.beta.BetaContentBlockParam)
    | blocks(anthropic.types.beta.BetaContentBlock),
    "Gemini": {
        key: {"role": "user", "parts": [{key: "x" if key == "text" else {"name": "x"}}]}
        for key in Part.model_fields
    },
    "Bedrock": {key: {"role": "user", "content": [{key: {}}]} for key in converse.members if key != "text"},
    "LangChain": {
        kind: {"type": "ai", "content": [{"type": kind, "value": {"type": "text"}}]}
        for kind in tags(langchain_core.messages.ContentBlock)
    },
    "Pydantic AI": parts(pydantic_ai.messages.ModelRequestPart, "request")
    | parts(pydantic_ai.messages.ModelResponsePart, "response"),
    "LlamaIndex": {
        kind: {"role": "user", "blocks": [{"block_type": kind}]}
        for kind in tags(llamaindex.ContentBlock, "block_type")
    }
    | {role.value: {"role": role.value, "content": "x"} for role in llamaindex.MessageRole},
}
print(json.dumps(lists))
