"""Has the log timestamped and cosigned at intervals, and knows when that has stopped working."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from ledger.api.ledger import Ledger
from ledger.errors import LedgerError
from ledger.http.problems import LOGGER
from ledger.log.witness_client import check_witness_address
from ledger.log.witness_keys import read_witness_key

_RETRY_SECONDS = 60
_TIMEOUT = 15


@dataclass(frozen=True)
class Schedule:
    # Addresses.
    authorities: Sequence[str] = ()
    tsa_root: str | None = None
    # Each one's address and vkey.
    witnesses: Sequence[tuple[str, str]] = ()
    seconds: float = 3600

    def __post_init__(self) -> None:
        """A mistake in these should stop the start."""
        for url, key in self.witnesses:
            check_witness_address(url)
            read_witness_key(key)
        if self.authorities:
            from ledger.log.timestamp import check_authority_address, read_roots

            for url in self.authorities:
                check_authority_address(url)
            if self.tsa_root:
                read_roots(self.tsa_root)


@dataclass
class Voucher:
    """An authority or a witness, and how asking it has gone."""

    kind: str
    url: str
    ask: Callable[[], object]
    problem: str | None = None
    # In Unix time. 0 until it has answered.
    succeeded: float = 0

    def working(self) -> bool:
        return self.problem is None

    def ask_until(self, stopping: threading.Event, seconds: float) -> None:
        """It is asked even if the log has not grown, so that a failure shows before it matters."""
        while not stopping.is_set():
            try:
                self.ask()
                if self.problem:
                    LOGGER.warning("The %s at %s answers again.", self.kind, self.url)
                self.problem, self.succeeded = None, time.time()
            except Exception as error:
                if repr(error) != self.problem:
                    unexpected = not isinstance(error, LedgerError)
                    LOGGER.error(
                        "error: the %s has stopped working: %s", self.kind, error, exc_info=unexpected
                    )
                self.problem = repr(error)
            stopping.wait(min(seconds, _RETRY_SECONDS) if self.problem else seconds)


def vouchers(log: Ledger, schedule: Schedule) -> list[Voucher]:
    stamp = partial(log.timestamp, tsa_root=schedule.tsa_root, timeout=_TIMEOUT)
    return [
        *(Voucher("timestamp authority", url, partial(stamp, url)) for url in schedule.authorities),
        *(
            Voucher("witness", url, partial(log.cosign, url, key, timeout=_TIMEOUT))
            for url, key in schedule.witnesses
        ),
    ]
