"""Listening, and the work that no request asks for: settling traces, the webhook and the schedule."""

import socket
import threading
from ipaddress import ip_address

import uvicorn

from ledger.errors import InputError, LedgerError
from ledger.http.app import application
from ledger.http.problems import LOGGER
from ledger.http.service import Service
from ledger.http.webhook import Poster

_SETTLE_SECONDS = 2.0
_GRACE_SECONDS = 30


def listen(host: str, port: int) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        cause = (getattr(error, "strerror", None) or str(error)).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Give another --host or --port."
        ) from None
    # Connections inherit it. Without it, a reply's body waits for the client to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Server(uvicorn.Server):
    def __init__(self, service: Service, listener: socket.socket) -> None:
        # There is no access log: paths hold runs' names, and an erasure could not reach it.
        config = uvicorn.Config(
            application(service),
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)
        self._service, self._listener = service, listener
        hook = service.settings.webhook
        self._poster = Poster(service.log, hook) if hook else None
        host, port = listener.getsockname()[:2]
        self.url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        self.is_local = ip_address(host).is_loopback

    def serve_until_stopped(self) -> None:
        """SIGINT, SIGTERM or `should_exit` stops it, once the requests in hand are answered."""
        threads = [threading.Thread(target=self._settle, name="claimledger-settler")]
        if self._poster:
            threads.append(threading.Thread(target=self._poster.post_until, args=[self._service.stopping]))
        pace = self._service.stopping, self._service.settings.schedule.seconds
        threads += [threading.Thread(target=each.ask_until, args=pace) for each in self._service.vouchers]
        for thread in threads:
            thread.start()
        try:
            self.run([self._listener])
        finally:
            self._service.stopping.set()
            for thread in threads:
                thread.join()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.stopping.set()
        await super().shutdown(sockets)

    def _settle(self) -> None:
        """Spans that are waiting when the server stops are in the log, and the next start takes them up."""
        service, settings, last_problem = self._service, self._service.settings, None
        while not service.stopping.wait(max(0.05, min(_SETTLE_SECONDS, settings.quiet / 2))):
            try:
                service.log.settle_traces(quiet=settings.quiet, patience=settings.patience)
                last_problem = None
            except Exception as error:
                if repr(error) != last_problem:
                    unexpected = not isinstance(error, LedgerError)
                    LOGGER.error("error: settling traces: %s", error, exc_info=unexpected)
                last_problem = repr(error)
