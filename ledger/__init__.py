"""claimledger: a signed audit ledger for AI agents, whose verdicts anyone can recompute.

The names here are the public API, and nothing else is. Each is imported when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ledger.api.ledger import Ledger as Ledger

_MODULES = {
    "ledger.api.ledger": "Ledger",
    "ledger.api.run": "Run",
    "ledger.api.recording": "Receipt",
    "ledger.api.listing": "EventRecord RunSummary VerdictRecord",
    "ledger.api.auditing": "verify replay",
    "ledger.log.note": "Signer",
    "ledger.errors": "LedgerError InputError NotFoundError LimitError ConflictError MissingExtraError"
    " CheckFailedError DamageError StorageError",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'ledger' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return __all__
