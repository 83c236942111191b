"""Loopback stand-ins for the pages that claims cite, and for a model's chat endpoint."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from ledger.sources.limits import CaptureLimits
from tests.support.server_thread import running

LOOPBACK = CaptureLimits(allow_private=["127.0.0.1"])

REPORT = """<h1>Harbour report</h1>
<p>The harbour handled 412 ships in 2024. Freight revenue rose 12% in 2024.</p>
<p>The new crane is not safe for use in high winds.</p>
<p>The harbour master said “we will reopen the north quay before winter”.</p>
<p>Passenger numbers doubled, but only on the island route.</p>"""
TRUE = "The harbour handled 412 ships in 2024."
WRONG = "The harbour handled 512 ships in 2024."
BEYOND = "Ferry travel is booming everywhere."
PASSENGERS = "Passenger numbers doubled, but only on the island route."


class StandIn(ThreadingHTTPServer):
    """Serves `pages`. Each POST gets the next of `replies`, and the last again when they run out.

    A page or a reply is text, a (status, text) pair, or a function that gives one.
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages = {"/report": REPORT}
        self.replies = []
        self.fetched = []
        self.asked = []

    def handle_error(self, request, client_address):
        """A client that has stopped waiting is part of some tests."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.fetched.append(self.path)
        self._send(self.server.pages.get(self.path, (404, "gone")), "text/html; charset=utf-8", str)

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.headers = self.headers
        self.server.asked.append({"path": self.path, "key": self.headers["Authorization"], **request})
        replies = self.server.replies
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        self._send(
            reply, "application/json", lambda text: json.dumps({"choices": [{"message": {"content": text}}]})
        )

    def _send(self, answer, media_type, wrap):
        answer = answer() if callable(answer) else answer
        status, text = answer if isinstance(answer, tuple) else (200, wrap(answer))
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.send_header("Retry-After", "0.001")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def standing_in():
    return running(StandIn())


def finding(**changes):
    return {
        "type": "selective_omission",
        "severity": "medium",
        "excerpt": PASSENGERS,
        "explanation": "The claim appears to leave out the limit to one route.",
    } | changes


def deviated(*findings):
    return json.dumps({"verdict": "deviated", "supporting_excerpt": None, "findings": findings})


def supported(excerpt):
    return json.dumps({"verdict": "supported", "supporting_excerpt": excerpt, "findings": []})
