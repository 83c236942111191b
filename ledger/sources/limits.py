"""How much a capture may take, and where it may connect."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_network

from ledger.errors import InputError
from ledger.files import MAX_CONTENT

ALLOW_PRIVATE = "CLAIMLEDGER_ALLOW_PRIVATE"
MAX_BLOCKS = 200_000

Network = IPv4Network | IPv6Network


@dataclass(frozen=True, kw_only=True)
class CaptureLimits:
    # Seconds for a whole fetch, redirects included.
    timeout: float = 30
    # Bytes to read, counted after decompression. A longer source is captured in part.
    max_bytes: int = MAX_CONTENT
    max_blocks: int = MAX_BLOCKS
    max_redirects: int = 10
    # True allows every address that is not public, and a list such as ["10.2.0.0/16"] only those.
    # None leaves it to CLAIMLEDGER_ALLOW_PRIVATE, which holds 1 or such a list with commas.
    allow_private: bool | Sequence[str] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.timeout, int | float) or not 0 < self.timeout <= 86_400:
            raise InputError(f"The timeout is {self.timeout!r}. Give seconds, above 0 and up to 86,400.")
        ranges = (("max_bytes", 1, MAX_CONTENT), ("max_blocks", 1, MAX_BLOCKS), ("max_redirects", 0, 100))
        for name, low, high in ranges:
            value = getattr(self, name)
            if type(value) is not int or not low <= value <= high:
                raise InputError(f"{name} is {value!r}. Give a whole number from {low} to {high:,}.")
        self.allowed_networks()

    def allowed_networks(self) -> tuple[Network, ...]:
        allowed, where = self.allow_private, "allow_private"
        if allowed is None:
            setting, where = os.environ.get(ALLOW_PRIVATE, "").strip().lower(), ALLOW_PRIVATE
            allowed = _SWITCHES.get(setting, setting)
        if isinstance(allowed, bool):
            allowed = ("0.0.0.0/0", "::/0") if allowed else ()
        networks = allowed.split(",") if isinstance(allowed, str) else allowed
        try:
            return tuple(ip_network(network.strip(), strict=False) for network in networks)
        except (ValueError, TypeError, AttributeError):
            raise InputError(f"{where} is {allowed!r}. Give networks such as 10.2.0.0/16.") from None


_SWITCHES = dict.fromkeys(("1", "true", "yes"), True) | dict.fromkeys(("", "0", "false", "no"), False)
