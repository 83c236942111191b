"""What a server is made of: a ledger, its tokens and the operator's settings."""

import asyncio
import threading
from dataclasses import dataclass, field

from ledger.api.ledger import Ledger
from ledger.http.metrics import Metrics
from ledger.http.problems import ErrorCode, Refusal
from ledger.http.schedule import Schedule, vouchers
from ledger.http.tokens import Tokens
from ledger.http.webhook import Webhook
from ledger.sources.limits import CaptureLimits


@dataclass(frozen=True, kw_only=True)
class Settings:
    # Of a request's body, as sent and once decompressed. It leaves room for the largest source in base64.
    max_bytes: int = 96 << 20
    # Whether the checkpoint and the tiles need no token.
    public_tiles: bool = False
    # None if the server fetches nothing.
    fetching: CaptureLimits | None = None
    # As for `Ledger.settle_traces`.
    quiet: float = 10
    patience: float = 300
    # The text of the rules that traces are held to.
    rules: str | None = None
    # Where adverse verdicts are posted.
    webhook: Webhook | None = None
    schedule: Schedule = field(default_factory=Schedule)


class Service:
    def __init__(self, log: Ledger, settings: Settings) -> None:
        self.log, self.settings = log, settings
        self.tokens = Tokens(log.path)
        self.vouchers = vouchers(log, settings.schedule)
        self.metrics = Metrics(log, self.vouchers)
        self.stopping = threading.Event()
        # A report audits the whole ledger, so they take turns.
        self.reporting = asyncio.Lock()

    def fetching(self) -> CaptureLimits:
        """Whatever would fetch a URL asks here first."""
        if self.settings.fetching is None:
            raise Refusal(ErrorCode.FORBIDDEN, "This server fetches nothing: it was started with --no-fetch.")
        return self.settings.fetching
