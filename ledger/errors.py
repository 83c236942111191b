"""One family of errors. Each message names the cause and, where there is one, the remedy."""


class LedgerError(Exception):
    """The base of every error that claimledger raises."""

    exit_code = 2


class InputError(LedgerError, ValueError):
    """Bad usage or input. Nothing was written."""


class NotFoundError(InputError):
    """No such ledger, run, receipt, event or claim."""


class LimitError(InputError):
    """Over one of the documented limits."""


class ConflictError(InputError):
    """The record as it stands forbids this, as with a write to an erased run."""


class MissingExtraError(LedgerError):
    def __init__(self, extra: str) -> None:
        super().__init__(extra)
        self.extra = extra

    def __str__(self) -> str:
        return f'This needs the "{self.extra}" extra. In a clone, run: pip install ".[{self.extra}]"'


class CheckFailedError(LedgerError):
    """A check ran and failed."""

    exit_code = 1


class DamageError(CheckFailedError):
    """What is stored has been altered, cut back or damaged."""


class StorageError(LedgerError):
    """The machine failed us: a full disk, or a database that cannot be reached."""

    exit_code = 3
