"""`Ledger.claims`: the life of a sourced claim."""

from typing import TYPE_CHECKING

from ledger.api.ledger_base import LedgerBase

if TYPE_CHECKING:
    from ledger.api.lifecycle.claims import Claims


class SourcedClaims(LedgerBase):
    @property
    def claims(self) -> "Claims":
        """Submit, verify, list and resolve claims that cite a source."""
        from ledger.api.lifecycle.claims import Claims

        return Claims(self)
