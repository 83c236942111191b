"""Posts each adverse verdict, in the log's order and at least once, signed as Standard Webhooks lays down."""

import json
import threading
from base64 import b64decode
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import sha256

import httpx
from standardwebhooks import Webhook as Signer

from ledger.api.ledger import Ledger
from ledger.api.records import EventRecord
from ledger.errors import InputError, LedgerError
from ledger.files import read_text, write_atomically
from ledger.http.problems import LOGGER
from ledger.sources.addresses import url_problem
from projections.events.base import VERDICT, Verdict

SECRET = "CLAIMLEDGER_WEBHOOK_SECRET"

_TIMEOUT = 10
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 60
_SHORTEST_SECRET = 32


@dataclass(frozen=True)
class Webhook:
    url: str
    secret: str = field(repr=False)

    def __post_init__(self) -> None:
        if problem := url_problem(self.url):
            raise InputError(f"The webhook's address cannot be used: {problem}.")
        try:
            b64decode(self.secret.removeprefix("whsec_"), validate=True)
            sound = len(self.secret) >= _SHORTEST_SECRET
        except ValueError:
            sound = False
        if not sound:
            raise InputError(f"Set {SECRET} to 24 or more random bytes in base64: `openssl rand -base64 32`.")


class Poster:
    """It keeps its place in the ledger's folder. An address that is new to it starts at the log's end."""

    def __init__(self, log: Ledger, hook: Webhook) -> None:
        self._log, self._url, self._signer = log, hook.url, Signer(hook.secret)
        self._file = log.path / f"webhook-{sha256(hook.url.encode()).hexdigest()[:12]}.position"
        if not self._file.exists():
            self._keep(log.size - 1)
        try:
            self._done = int(read_text(self._file, limit=64))
        except ValueError:
            raise InputError(f"{self._file} must hold the index of the last event that was posted.") from None

    def post_until(self, stopping: threading.Event) -> None:
        pause = 0.0
        with httpx.Client(timeout=_TIMEOUT) as client:
            while not stopping.wait(pause):
                try:
                    for event in self._log.follow(self._done, types=VERDICT, timeout=0):
                        if stopping.is_set():
                            return
                        self._post(client, event)
                        self._done, pause = event.index, 0
                    pause = _FIRST_PAUSE
                except (httpx.HTTPError, LedgerError, OSError) as error:
                    pause = min(_LONGEST_PAUSE, max(_FIRST_PAUSE, 2 * pause))
                    # The address may hold a secret, and httpx puts it in its messages.
                    cause = (
                        error.response.status_code
                        if isinstance(error, httpx.HTTPStatusError)
                        else repr(error)
                    )
                    LOGGER.warning("The webhook failed (%s). It is tried again in %g s.", cause, pause)

    def _post(self, client: httpx.Client, event: EventRecord) -> None:
        verdict = event.body
        if not (isinstance(verdict, Verdict) and verdict.adverse):
            return
        data = {
            "origin": self._log.origin,
            "run": event.run,
            "index": event.index,
            "kind": verdict.kind,
            "outcome": verdict.outcome,
            "codes": list(dict.fromkeys(reason.code.value for reason in getattr(verdict, "reasons", ()))),
        }
        body = json.dumps({"type": "verdict.adverse", "timestamp": event.time, "data": data})
        name, now = f"{event.run}_{event.index}", datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": name,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(name, now, body),
        }
        client.post(self._url, content=body, headers=headers).raise_for_status()
        self._keep(event.index)

    def _keep(self, index: int) -> None:
        write_atomically(self._file, f"{index}\n".encode())
