"""OpenAI's chat endpoint on loopback. A test says what the model replies."""

import itertools
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Calls:
    def __init__(self, tool, said=None, **arguments):
        self.tool, self.said, self.arguments = tool, said, arguments


class ScriptedModel(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.numbers = [], itertools.count(1)
        self.says()

    def says(self, *replies):
        """Each is text or `Calls`."""
        left = list(replies)
        self.reply = lambda request: left.pop(0)

    @property
    def last_told(self):
        return self.requests[-1]["messages"][-1]["content"]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        reply, number = self.server.reply(request), next(self.server.numbers)
        message, end = {"role": "assistant", "content": reply}, "stop"
        if isinstance(reply, Calls):
            function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
            call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
            message, end = {**message, "content": reply.said, "tool_calls": [call]}, "tool_calls"
        head = {"id": f"chat-{number}", "created": 1, "model": request["model"]}
        if request.get("stream"):
            choices = [{"delta": message, "finish_reason": None}, {"delta": {}, "finish_reason": end}]
            chunks = [
                {**head, "object": "chat.completion.chunk", "choices": [{"index": 0, **each}]}
                for each in choices
            ]
            body = "".join(f"data: {each}\n\n" for each in [*map(json.dumps, chunks), "[DONE]"])
        else:
            choice = {"index": 0, "message": message, "finish_reason": end}
            body = json.dumps({**head, "object": "chat.completion", "choices": [choice]})
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if request.get("stream") else "application/json")
        self.send_header("content-length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
