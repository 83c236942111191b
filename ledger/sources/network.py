"""Connections that go only where the address rule allows, and end by one deadline.

A name is looked up once, and the socket is opened to the very address that was checked. So a name that
answers differently the second time gains nothing.
"""

import socket
import ssl
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from functools import cache
from typing import Any

import httpcore
import httpx

from ledger.sources.addresses import may_connect
from ledger.sources.limits import Network


class AddressRefused(Exception):
    """Its argument is the address."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def left(self) -> float:
        """Raises TimeoutError once it has passed."""
        seconds = self._end - time.monotonic()
        if seconds <= 0:
            raise TimeoutError
        return seconds


class GuardedTransport(httpx.BaseTransport):
    """It sends no body, raises httpcore's errors, and takes no proxy, which would connect unchecked.

    httpx's own transport has no argument for the network backend of its pool.
    """

    def __init__(self, allowed: Sequence[Network], deadline: Deadline) -> None:
        self._pool = httpcore.ConnectionPool(_trust(), network_backend=_Backend(allowed, deadline))

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        target = httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
        got = self._pool.handle_request(httpcore.Request(request.method, target, headers=request.headers.raw))
        return httpx.Response(got.status, headers=got.headers, stream=_Body(got))

    def close(self) -> None:
        self._pool.close()


class _Body(httpx.SyncByteStream):
    def __init__(self, response: httpcore.Response) -> None:
        self._response = response

    def __iter__(self) -> Iterator[bytes]:
        return self._response.iter_stream()

    def close(self) -> None:
        self._response.close()


@cache
def _trust() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def resolve(host: str, port: int) -> list[str]:
    return [str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


class _Backend(httpcore.NetworkBackend):
    def __init__(self, allowed: Sequence[Network], deadline: Deadline) -> None:
        self._allowed, self._deadline = allowed, deadline

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.NetworkStream:
        found = self._addresses(host, port)
        addresses = list(dict.fromkeys(each for each in found if may_connect(each, self._allowed)))
        if not addresses:
            raise AddressRefused(found[0])
        for remaining, address in zip(range(len(addresses), 1, -1), addresses, strict=False):
            try:
                return self._connect(address, port, self._deadline.left() / remaining)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return self._connect(addresses[-1], port, self._deadline.left())

    def _connect(self, address: str, port: int, seconds: float) -> httpcore.NetworkStream:
        return _Stream(httpcore.SyncBackend().connect_tcp(address, port, seconds), self._deadline)

    def _addresses(self, host: str, port: int) -> list[str]:
        # The system's resolver takes no timeout, so it is left behind in a thread if it is too slow.
        answer: Future[list[str]] = Future()

        def look_up() -> None:
            try:
                answer.set_result(resolve(host, port))
            except (OSError, ValueError) as error:
                answer.set_exception(httpcore.ConnectError(f"{host} was not found: {error}"))

        threading.Thread(target=look_up, daemon=True).start()
        return answer.result(self._deadline.left())


class _Stream(httpcore.NetworkStream):
    """Each wait gets only the time that is left, so a server cannot hold us by sending a byte at a time."""

    def __init__(self, stream: httpcore.NetworkStream, deadline: Deadline) -> None:
        self._stream, self._deadline = stream, deadline

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, self._deadline.left())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, self._deadline.left())

    def close(self) -> None:
        self._stream.close()

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        secured = self._stream.start_tls(ssl_context, server_hostname, self._deadline.left())
        return _Stream(secured, self._deadline)

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
