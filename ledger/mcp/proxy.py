"""Runs a server behind the relay, and sees that it does not outlive its client."""

import os
import signal
import subprocess
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Sequence

from ledger.errors import InputError
from ledger.log.keyfile import PASSPHRASE_VARIABLE
from ledger.mcp.relay import Relay
from ledger.mcp.session import Session
from ledger.mcp.wire import Line, Outlet, lines
from ledger.store.directory import Directory

# After the client has gone: for open calls to finish, then for each step of stopping the server.
_DRAIN_SECONDS = 60
_GRACE_SECONDS = 2
_POLL_SECONDS = 0.02

_SECRETS = (
    PASSPHRASE_VARIABLE,
    "CLAIMLEDGER_NEW_PASSPHRASE",
    "CLAIMLEDGER_MODEL_KEY",
    "CLAIMLEDGER_REVIEWER_PASSPHRASE",
    "CLAIMLEDGER_WEBHOOK_SECRET",
)
_DATABASE_SECRETS = ("PGPASSWORD", "PGPASSFILE")
_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


def run_proxy(session: Session, command: Sequence[str], source: int, client: Outlet) -> int:
    """Relay until either side ends, and give the code to exit with. Call it on the main thread."""
    signals: list[int] = []
    for number in _SIGNALS:
        # One that is ignored, as under nohup, stays so for the server too.
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, lambda received, _: signals.append(received))
    (its_input, to_server), (from_server, its_output) = os.pipe(), os.pipe()
    try:
        # It stays in our process group, so a client that kills the group leaves nothing behind.
        process = subprocess.Popen(command, stdin=its_input, stdout=its_output, env=_environment(session))
    except OSError as error:
        raise InputError(
            f"{command[0]}: {error.strerror}. Give the command that starts the server."
        ) from None
    os.close(its_input)
    os.close(its_output)
    server, gone = Outlet(to_server), threading.Event()
    relay = Relay(session, client, server)
    upstream = _Pump(_until(gone, lines(source, gone.is_set)), relay.from_client, session, server.close)
    downstream = _Pump(lines(from_server, gone.is_set), relay.from_server, session)

    def over() -> bool:
        return bool(signals) or process.poll() is not None or not downstream.is_alive()

    _wait(lambda: over() or not upstream.is_alive() or client.closed)
    _wait(lambda: over() or not relay.busy or client.closed, _DRAIN_SECONDS)
    stopped = _stop(process, signals)
    gone.set()
    # A process that the server started may hold its pipes and never let go.
    upstream.join(_GRACE_SECONDS)
    downstream.join(_GRACE_SECONDS if signals else _DRAIN_SECONDS)
    code = process.returncode
    ended = f"The server was ended by signal {-code}" if code < 0 else f"The server exited with code {code}"
    if code and not stopped:
        session.warn(f"{ended}.")
    relay.close(f"{ended} before it answered.")
    if signals:
        return 128 + signals[0]
    if upstream.broken or downstream.broken:
        return 3
    return 0 if stopped else 128 - code if code < 0 else code


def _environment(session: Session) -> dict[str, str]:
    """The server is what is being audited, so it gets nothing with which to write to the ledger."""
    in_database = Directory(session.log.path).settings().database is not None
    withheld = (*_SECRETS, *(_DATABASE_SECRETS if in_database else ()))
    return {name: value for name, value in os.environ.items() if name not in withheld}


class _Pump(threading.Thread):
    """Hands one side's lines to the relay."""

    def __init__(
        self,
        incoming: Iterable[Line],
        take: Callable[[Line], None],
        session: Session,
        then: Callable[[], None] = lambda: None,
    ) -> None:
        super().__init__(daemon=True)
        self._incoming, self._take, self._warn, self._then = incoming, take, session.warn, then
        self.broken = False
        self.start()

    def run(self) -> None:
        try:
            for line in self._incoming:
                self._take(line)
        except Exception:
            self.broken = True
            self._warn(traceback.format_exc().rstrip())
        finally:
            self._then()


def _until(gone: threading.Event, incoming: Iterable[Line]) -> Iterable[Line]:
    for line in incoming:
        if gone.is_set():
            return
        yield line


def _wait(done: Callable[[], bool], seconds: float = float("inf")) -> bool:
    deadline = time.monotonic() + seconds
    while not (finished := done()) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return finished


def _stop(process: "subprocess.Popen[bytes]", signals: list[int]) -> bool:
    """Let it exit, then ask it to, then kill it. Gives whether it had to be asked."""
    _wait(lambda: process.poll() is not None or bool(signals), _GRACE_SECONDS)
    if process.poll() is not None:
        return False
    process.send_signal(signals[0] if signals else signal.SIGTERM)
    if not _wait(lambda: process.poll() is not None, _GRACE_SECONDS):
        process.kill()
        process.wait()
    return True
