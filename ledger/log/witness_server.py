"""A witness over HTTP, on the standard library alone. Requests are bounded in size, time and number."""

import re
import socket
import socketserver
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import Any

from ledger.errors import InputError, LedgerError
from ledger.log.witness import Witness
from ledger.log.witness_protocol import ADD_CHECKPOINT, MAX_MESSAGE, Reply

MAX_CONNECTIONS = 128
# For each request, however slowly its bytes come.
REQUEST_SECONDS = 30.0

_LATEST = re.compile(r"/([0-9a-f]{64})/checkpoint")


class WitnessServer(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = MAX_CONNECTIONS

    # Set once the port is ours, so that a port in use leaves no new witness's folder behind.
    witness: Witness

    def __init__(self, host: str, port: int, report: Callable[[str], None]) -> None:
        """Listens at once, on any free port if `port` is 0. `report` is given a line for each submission."""
        self.report = report
        self.deadlines: dict[Any, float] = {}
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except (OSError, TypeError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Choose another.") from None

    @property
    def url(self) -> str:
        host, port = self.socket.getsockname()[:2]
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    def verify_request(self, request: Any, client_address: Any) -> bool:
        self.deadlines[request] = time.monotonic() + REQUEST_SECONDS
        return len(self.deadlines) <= MAX_CONNECTIONS

    def close_request(self, request: Any) -> None:
        self.deadlines.pop(request, None)
        super().close_request(request)

    def service_actions(self) -> None:
        for connection, deadline in self.deadlines.copy().items():
            if deadline < time.monotonic():
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(error := sys.exception(), OSError):
            self.report(f"{client_address[0]} failed: {error!r}")


class _Handler(BaseHTTPRequestHandler):
    server: WitnessServer
    protocol_version = "HTTP/1.1"
    server_version = "claimledger-witness"
    sys_version = ""
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        lengths = self.headers.get_all("Content-Length", [])
        if self.path != ADD_CHECKPOINT:
            self._turn_away(404, f"A witness takes POST {ADD_CHECKPOINT}.")
        elif "Transfer-Encoding" in self.headers or not re.fullmatch("[0-9]{1,18}", ",".join(lengths)):
            self._turn_away(411, "Give one Content-Length.")
        elif int(lengths[0]) > MAX_MESSAGE:
            self._turn_away(413, f"A request is at most {MAX_MESSAGE} bytes.")
        elif len(request := self.rfile.read(int(lengths[0]))) < int(lengths[0]):
            self._turn_away(400, "The request was cut short.")
        else:
            reply = self._ask(lambda: self.server.witness.add_checkpoint(request))
            # A refused checkpoint that the log did sign can be the evidence of a fork.
            shown = request.partition(b"\n\n")[2][:1000] if reply.status in (200, 422) else reply.body
            self.server.report(f"{self.client_address[0]} {reply.status} {shown.decode(errors='replace')!r}")
            self._send(reply)

    def do_GET(self) -> None:
        if match := _LATEST.fullmatch(self.path):
            self.close_connection = True
            self._send(self._ask(lambda: self.server.witness.latest(match[1])))
        else:
            self._turn_away(405 if self.path == ADD_CHECKPOINT else 404, f"Use POST {ADD_CHECKPOINT}.")

    def log_message(self, format: str, *args: Any) -> None:
        """Submissions are reported with what they held, and nothing else is worth a line."""

    def _ask(self, question: Callable[[], Reply]) -> Reply:
        try:
            return question()
        except LedgerError as error:
            self.server.report(f"error: {error}")
            return Reply.refusal(503, "The witness cannot use its storage.")

    def _turn_away(self, status: int, reason: str) -> None:
        # The body is unread, and must not be taken for the next request.
        self.close_connection = True
        self._send(Reply.refusal(status, reason))

    def _send(self, reply: Reply) -> None:
        self.send_response(reply.status)
        self.send_header("Content-Type", reply.content_type)
        self.send_header("Content-Length", str(len(reply.body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        if self.close_connection:
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(reply.body)
        self.server.deadlines[self.request] = time.monotonic() + REQUEST_SECONDS
