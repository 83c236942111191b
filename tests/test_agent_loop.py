"""The program of docs/reference/agent-loop.md, with the real `openai` client and a scripted server."""

import json
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import ledger

PAGE = Path(__file__).parent.parent / "docs/reference/agent-loop.md"


def calling(arguments):
    function = {"name": "get_order", "arguments": json.dumps(arguments)}
    return {"content": None, "tool_calls": [{"id": "call", "type": "function", "function": function}]}


@pytest.fixture
def agent(monkeypatch, capsys):
    """Runs the program against these replies. Gives what it printed, and the last messages that it sent."""
    replies, requests = [], []

    class StandIn(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **replies.pop(0)}}
            body = json.dumps({"id": "1", "object": "chat.completion", "choices": [choice]}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    def run(*script):
        replies.extend(script)
        program = re.search(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1]
        exec(compile(program, PAGE.name, "exec"), {"__name__": "__main__"})
        assert replies == []
        assert ledger.replay(".claimledger").ok
        return capsys.readouterr().out, [message.get("content") for message in requests[-1]["messages"]]

    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        monkeypatch.setenv("OPENAI_MODEL", "stand-in")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(sys, "argv", ["agent.py", "What did order B-2041 cost?"])
        yield run
        server.shutdown()


def test_a_bad_call_and_an_invented_figure_are_both_put_right(agent):
    out, sent = agent(
        calling({"id": "B-2041"}),
        calling({"order": "B-2041"}),
        {"content": "It cost $48.50."},
        {"content": "It cost $84.50."},
    )
    assert out.startswith("It cost $84.50.\n[consistent]")
    assert out in PAGE.read_text(encoding="utf-8")
    assert "'order' is a required property" in sent[2]
    assert "does not support $48.50" in sent[-1]


def test_a_model_that_insists_is_refused_and_its_figure_is_never_shown(agent):
    out, sent = agent(
        calling({"order": "B-9"}), {"content": "It cost $48.50."}, {"content": "It cost $48.50."}
    )
    assert sent[2] == "KeyError: 'B-9'"
    assert out.startswith("[not-sure] This answer was withheld")
    assert "48.50" not in out
