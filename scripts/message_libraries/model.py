"""A scripted model on loopback, which speaks each provider's API: it calls `toll` once, and then answers."""

import json
from http.server import BaseHTTPRequestHandler
from typing import Any, ClassVar
from uuid import uuid4

ANSWER = "The toll is $63.40, and a permit is $19."
ARGUMENTS = {"bridge": "Aldermoor"}
OUTPUT = {"toll": 63.4, "permit": 19.75}
OUTPUT_TOOLS = ("final_result", "Quote")


class Model(BaseHTTPRequestHandler):
    # By the last part of the path: each request with its response.
    logs: ClassVar[dict[str, list[Any]]] = {}

    def do_POST(self) -> None:
        sent = self.rfile.read(int(self.headers["Content-Length"])).decode()
        api = self.path.partition("?")[0].replace(":", "/").rpartition("/")[2]
        response = _APIS[api](uuid4().hex, self.call(sent))
        self.logs.setdefault(api, []).append({"request": json.loads(sent), "response": response})
        body = json.dumps(response).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def call(self, sent: str) -> tuple[str, Any] | None:
        output = next((tool for tool in OUTPUT_TOOLS if f'"{tool}"' in sent), None)
        return ("toll", ARGUMENTS) if "63.4" not in sent else (output, OUTPUT) if output else None

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


def _chat(key: str, call: Any) -> Any:
    message: Any = {"role": "assistant", "content": None if call else ANSWER}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        message["tool_calls"] = [{"id": f"call_{key}", "type": "function", "function": function}]
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if call else "stop"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return {
        "id": key,
        "object": "chat.completion",
        "created": 1,
        "model": "m",
        "choices": [choice],
        "usage": usage,
    }


def _responses(key: str, call: Any) -> Any:
    text = {"type": "output_text", "text": ANSWER, "annotations": []}
    item: Any = {"type": "message", "role": "assistant", "content": [text]}
    if call:
        item = {
            "type": "function_call",
            "call_id": f"call_{key}",
            "name": call[0],
            "arguments": json.dumps(call[1]),
        }
    thought = {
        "type": "reasoning",
        "id": f"rs_{key}",
        "summary": [{"type": "summary_text", "text": "Is it $88?"}],
    }
    output = [thought, item | {"id": f"item_{key}", "status": "completed"}]
    return {
        "id": key,
        "object": "response",
        "created_at": 1,
        "model": "m",
        "status": "completed",
        "output": output,
    }


def _anthropic(key: str, call: Any) -> Any:
    block = (
        {"type": "tool_use", "id": key, "name": call[0], "input": call[1]}
        if call
        else {"type": "text", "text": ANSWER}
    )
    content = [{"type": "thinking", "thinking": "Is it $88?", "signature": "s"}, block]
    usage = {"input_tokens": 1, "output_tokens": 1}
    return {
        "id": key,
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": content,
        "usage": usage,
    }


def _gemini(key: str, call: Any) -> Any:
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": ANSWER}
    content = {"role": "model", "parts": [{"text": "Is it $88?", "thought": True}, part]}
    return {"candidates": [{"content": content, "finishReason": "STOP"}]}


def _bedrock(key: str, call: Any) -> Any:
    block = {"toolUse": {"toolUseId": key, "name": call[0], "input": call[1]}} if call else {"text": ANSWER}
    return {"output": {"message": {"role": "assistant", "content": [block]}}, "stopReason": "end_turn"}


_APIS = {
    "completions": _chat,
    "responses": _responses,
    "messages": _anthropic,
    "generateContent": _gemini,
    "converse": _bedrock,
}
