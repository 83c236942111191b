"""A scripted model on loopback, which speaks Anthropic's, OpenAI's and Gemini's APIs."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import Any

# Words for the user, or a tool with its arguments.
Move = str | tuple[str, dict[str, Any]]
Events = list[dict[str, Any]]

_NUMBERS = count(1)


@contextmanager
def serving(script: Callable[[dict[str, Any]], list[Move]]) -> Iterator[str]:
    """Gives its address. `script` turns a request's body into the model's turn."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            path = self.path.partition("?")[0]
            api = next((api for end, api in _APIS.items() if path.endswith(end)), None)
            if api is None:
                self.send_error(404)
                return
            events = api(script(request))
            whole = path.endswith(":generateContent")
            stream = "".join(
                (f"event: {each['type']}\n" if "type" in each else "") + f"data: {json.dumps(each)}\n\n"
                for each in events
            )
            self.send_response(200)
            self.send_header("Content-Type", "application/json" if whole else "text/event-stream")
            self.end_headers()
            self.wfile.write((json.dumps(events[0]) if whole else stream).encode())

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _anthropic(moves: list[Move]) -> Events:
    usage = {"input_tokens": 10, "output_tokens": 10}
    message = {"id": f"msg_{next(_NUMBERS)}", "type": "message", "role": "assistant", "model": "scripted"}
    events: Events = [{"type": "message_start", "message": message | {"content": [], "usage": usage}}]
    for index, move in enumerate(moves):
        block: dict[str, Any]
        if isinstance(move, str):
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": move}
        else:
            block = {"type": "tool_use", "id": f"toolu_{next(_NUMBERS)}", "name": move[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(move[1])}
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    stop = {"stop_reason": "end_turn" if isinstance(moves[-1], str) else "tool_use"}
    return [*events, {"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]


def _responses(moves: list[Move]) -> Events:
    def item(move: Move, number: int) -> dict[str, Any]:
        if isinstance(move, str):
            content = [{"type": "output_text", "text": move}]
            return {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}
        namespace, _, name = move[0].rpartition(".")
        call = {"type": "function_call", "call_id": f"call_{number}", "name": name}
        return call | {"arguments": json.dumps(move[1])} | ({"namespace": namespace} if namespace else {})

    response = {"id": f"resp_{next(_NUMBERS)}"}
    usage = {"input_tokens": 1000, "output_tokens": 10, "total_tokens": 1010}
    return [
        {"type": "response.created", "response": response},
        *({"type": "response.output_item.done", "item": item(move, next(_NUMBERS))} for move in moves),
        {"type": "response.completed", "response": response | {"usage": usage}},
    ]


def _gemini(moves: list[Move]) -> Events:
    parts = [
        {"text": move} if isinstance(move, str) else {"functionCall": {"name": move[0], "args": move[1]}}
        for move in moves
    ]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "modelVersion": "scripted", "responseId": f"r{next(_NUMBERS)}"}]


_APIS = {"/messages": _anthropic, "/responses": _responses, "enerateContent": _gemini}
