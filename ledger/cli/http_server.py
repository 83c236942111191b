"""`serve`."""

import gc
import logging
import math
import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from ledger.api.ledger import connection_of
from ledger.cli.options import JsonOption, LedgerOption, for_recording
from ledger.cli.output import print_result, warn
from ledger.cli.source_options import AllowPrivate
from ledger.cli.timestamp import OwnRootOption
from ledger.errors import InputError
from ledger.rules.rules_file import rules_text
from ledger.sources.limits import CaptureLimits


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(self.format(record))


def serve(
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 7381,
    public_tiles: Annotated[
        bool, typer.Option("--public-tiles", help="Serve the checkpoint and the tiles without a token.")
    ] = False,
    max_bytes: Annotated[
        int, typer.Option(min=1, max=1 << 30, metavar="N", help="The largest request body, in bytes.")
    ] = 96 << 20,
    no_fetch: Annotated[bool, typer.Option("--no-fetch", help="Refuse whatever would fetch a URL.")] = False,
    allow_private: AllowPrivate = False,
    quiet: Annotated[
        float, typer.Option("--trace-quiet", metavar="SECONDS", help="Judge a trace after this long a pause.")
    ] = 10,
    patience: Annotated[
        float, typer.Option("--trace-patience", metavar="SECONDS", help="The same, if spans may be missing.")
    ] = 300,
    rules: Annotated[
        str | None, typer.Option(metavar="FILE", help="Rules to hold each trace to, after the fact.")
    ] = None,
    webhook: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="Post adverse verdicts here, signed with CLAIMLEDGER_WEBHOOK_SECRET."
        ),
    ] = None,
    tsa: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="Have this authority timestamp the log. Repeatable."),
    ] = None,
    tsa_root: OwnRootOption = None,
    witness: Annotated[
        list[str] | None,
        typer.Option(metavar="URL=VKEY", help="Have this witness cosign the log. Repeatable."),
    ] = None,
    every: Annotated[float, typer.Option(metavar="SECONDS", help="How often to ask each of those.")] = 3600,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Serve the ledger over HTTP, and print its address. Callers need a token from `token make`."""
    from ledger.http.schedule import Schedule
    from ledger.http.server import Server, listen
    from ledger.http.service import Service, Settings
    from ledger.http.webhook import SECRET, Webhook

    if no_fetch and allow_private:
        raise InputError("Give --no-fetch or --allow-private, not both.")
    if not 0 <= quiet <= patience < math.inf:
        raise InputError("Give --trace-quiet as 0 or more seconds, and --trace-patience as at least as many.")
    witnesses = [(url, key) for url, _, key in (each.partition("=") for each in witness or ())]
    if not all(key for _, key in witnesses):
        raise InputError("Give --witness as its address, = and its vkey or a file that holds that.")
    if not 0 < every < threading.TIMEOUT_MAX:
        raise InputError("Give --every as a number of seconds over 0.")
    fetching = None if no_fetch else CaptureLimits(allow_private=allow_private or None)
    settings = Settings(
        max_bytes=max_bytes,
        public_tiles=public_tiles,
        fetching=fetching,
        quiet=quiet,
        patience=patience,
        rules=None if rules is None else rules_text(Path(rules)),
        webhook=None if webhook is None else Webhook(webhook, os.environ.get(SECRET, "")),
        schedule=Schedule(tsa or (), tsa_root, witnesses, every),
    )
    logging.basicConfig(level=logging.WARNING, format="%(message)s", handlers=[_Warnings()])
    # Uvicorn raises the signal again when it has finished the requests in hand.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listen(host, port) as listener, for_recording(ledger) as log:
        # A key that is missing or locked should stop the start, and not the first request.
        connection_of(log).unlock()
        service = Service(log, settings)
        server = Server(service, listener)
        if all(token.revoked for token in service.tokens.all()):
            warn("There is no token yet. Make one with `claimledger token make NAME --role writer`.")
        if not server.is_local:
            warn("This is plain HTTP, and not on loopback. Put a proxy with TLS in front of it.")
        with suppress(KeyboardInterrupt):
            told = f"Serving {log.origin} at {server.url}"
            print_result(as_json, {"url": server.url, "origin": log.origin, "vkey": log.vkey}, told)
            sys.stdout.flush()
            _keep_responsive()
            server.serve_until_stopped()


def _keep_responsive() -> None:
    """So that a thread which is judging a heavy answer does not hold up the other requests."""
    # A request gives up the interpreter at each read and write, and waits this long to get it back.
    sys.setswitchinterval(0.0002)
    # A full collection stops every thread while it goes through all that the folds hold.
    gc.freeze()
    gc.set_threshold(*gc.get_threshold()[:2], 500)
