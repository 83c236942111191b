"""The person who approves, resolves or reviews, and what shows that it was them."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeVar

from ledger.api.content import as_name
from ledger.api.journal import Journal
from ledger.audit.decisions import decided
from ledger.errors import ConflictError, InputError
from ledger.files import StrPath
from ledger.log.keyfile import LocalKey
from ledger.log.note import FormatError, NoteSigner, Signer
from ledger.store.history import StoredHistory
from ledger.store.tables import Tables
from projections.events.encoding import text_of
from projections.events.lifecycle import StatementResolved
from projections.events.reviews import ReviewRecorded
from projections.events.standing import DecisionRecorded

D = TypeVar("D", DecisionRecorded, StatementResolved, ReviewRecorded)


@dataclass(frozen=True)
class Reviewer:
    """Give one as `by`, in place of a name, to sign the decision with the person's own Ed25519 key."""

    name: str
    signer: Signer | None = None
    # For a server: the note that the person signed elsewhere, and whether they came with their token.
    _signed: str | None = field(default=None, kw_only=True)
    _token: bool = field(default=False, kw_only=True)

    @classmethod
    def open(
        cls, name: str, key_file: StrPath, *, create: bool = False, passphrase: str | None = None
    ) -> Self:
        """With `create`, a missing key is made, and encrypted under any `passphrase`."""
        path, name = Path(key_file).expanduser(), as_name(name, "person's name")
        if create and not path.exists():
            LocalKey().save(path, passphrase)
        if not path.is_file():
            raise InputError(f"There is no key at {key_file}. Make one with `claimledger reviewer-key`.")
        return cls(name, LocalKey.load(path, passphrase))

    @property
    def vkey(self) -> str:
        """The public key, for an auditor's `--reviewer`. It must reach them by a route that they trust."""
        return str(self._note_signer().key)

    def _note_signer(self) -> NoteSigner:
        if self.signer is None:
            raise InputError(f"The reviewer {self.name!r} has no key.")
        return NoteSigner.named(re.sub(r"[^\w.@-]+", "-", self.name), self.signer)


def name_of(by: str | Reviewer) -> str:
    return by.name if isinstance(by, Reviewer) else by


def attributed(journal: Journal, by: str | Reviewer, body: D) -> D:
    if not isinstance(by, Reviewer):
        return body
    what, signed = decided(body), by._signed
    if by.signer or signed:
        if any(journal.as_recorded(text) != text for text in map(text_of, what.fields[1:])):
            raise ConflictError(
                "This ledger would redact part of those words, and so break the signature. Reword them."
            )
        leaf = journal.connection.read(lambda session: Tables(session).node(0, what.on))
        signed = signed or what.sign(leaf, by._note_signer())
        try:
            what.signer_of(signed, leaf)
        except FormatError as error:
            raise InputError(f"The signed note does not hold: {error}.") from None
        if journal.read(lambda history: _holds(history, body.TYPE, signed)):
            raise ConflictError(
                "That decision has been signed and recorded already. To repeat it, add a note."
            )
    return body.model_copy(update={"signed": signed, "token": by._token})


def _holds(history: StoredHistory, event_type: str, signed: str) -> bool:
    return any(getattr(event.body, "signed", None) == signed for event in history.events([event_type]))
