"""The stdio transport: one JSON-RPC message a line. Bytes that are not UTF-8 pass through as they are."""

import os
import select
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ledger.files import MAX_CONTENT, verbatim_text
from projections.events.encoding import bytes_of

# Room for the largest result that can be recorded, escaped, and sent as both text and structured content.
MAX_LINE = 4 * MAX_CONTENT

_CHUNK = 1 << 20
_EDGE = 1000
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Line:
    text: str
    # It was over the limit, and `text` is only its two ends.
    overlong: bool = False


def lines(descriptor: int, finished: Callable[[], bool] = lambda: False) -> Iterator[Line]:
    """The lines that are not blank, up to the end of the stream.

    Once `finished`, a pause ends it too, since some other process may keep the pipe open for ever.
    """
    held, overlong = bytearray(), False
    for chunk in _chunks(descriptor, finished):
        for number, piece in enumerate(chunk.split(b"\n")):
            if number:
                if text := verbatim_text(bytes(held)).strip(" \t\r"):
                    yield Line(text, overlong)
                held, overlong = bytearray(), False
            held += piece
            if overlong := overlong or len(held) > MAX_LINE:
                del held[_EDGE:-_EDGE]


def _chunks(descriptor: int, finished: Callable[[], bool]) -> Iterator[bytes]:
    while True:
        last = finished()
        try:
            if not select.select([descriptor], [], [], _POLL_SECONDS)[0]:
                if last:
                    break
                continue
            chunk = os.read(descriptor, _CHUNK)
        except OSError:
            break
        if not chunk:
            break
        yield chunk
    yield b"\n"


class Outlet:
    """Writes whole lines from any thread. Once the reader has gone, it drops them."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor: int | None = descriptor
        self._lock = threading.Lock()

    @property
    def closed(self) -> bool:
        return self._descriptor is None

    def send(self, message: str) -> None:
        # To JSON a bare carriage return is a space, but some readers would start another message at it.
        data = memoryview(bytes_of(message.replace("\r", " ") + "\n"))
        with self._lock:
            while data and self._descriptor is not None:
                try:
                    data = data[os.write(self._descriptor, data) :]
                except BlockingIOError:
                    select.select([], [self._descriptor], [])
                except OSError:
                    self._close()

    def close(self) -> None:
        with self._lock:
            self._close()

    def _close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None


def claim_stdio() -> tuple[int, Outlet]:
    """Take standard input and output for the protocol. Whatever else is printed goes to standard error."""
    sys.stdout.flush()
    source, sink = os.dup(0), os.dup(1)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return source, Outlet(sink)
