"""What an adapter was set up with, and what it does when the ledger cannot record."""

import logging
import threading
from collections.abc import Callable
from typing import Literal, TypedDict, TypeVar, Unpack

from ledger.api.journal import Journal
from ledger.api.labels import Labels, pairs_of
from ledger.api.ledger import Ledger
from ledger.api.standing.answers import Callbacks
from ledger.errors import ConflictError, InputError, LedgerError, StorageError
from ledger.rules.rules_file import rules_text
from projections.events.conversation import GapNoted, Missing

T = TypeVar("T")

_LOGGER = logging.getLogger("claimledger")
_OUTAGE = GapNoted(missing=Missing.MESSAGE, detail="what happened while the ledger could not record")


class UngatedError(ConflictError):
    """The agent cannot be held to its rules, as it is set up. That stops it even where it is to go on."""


class Options(TypedDict, total=False):
    # As `Run.declare`, `Ledger.run` and `Run.answer` take them.
    rules: object
    labels: Labels
    callbacks: Callbacks
    # Give each tool a `_findings` argument, and file what the model writes there.
    findings: bool
    # With "go-on" the agent runs unrecorded and unchecked for as long as the ledger fails.
    on_error: Literal["fail", "go-on"]


class Recorder:
    def __init__(self, log: Ledger, **options: Unpack[Options]) -> None:
        if unknown := sorted(options.keys() - Options.__optional_keys__):
            raise InputError(f"There is no option {unknown[0]}. Use {', '.join(Options.__annotations__)}.")
        if options.get("on_error", "fail") not in ("fail", "go-on"):
            raise InputError('on_error is "fail" or "go-on".')
        self.log = log
        self.rules = rules_text(options["rules"]) if options.get("rules") is not None else None
        self.labels = dict(options.get("labels") or {})
        pairs_of(self.labels)
        self.callbacks = options.get("callbacks")
        self.findings = options.get("findings", False)
        self._goes_on = options.get("on_error") == "go-on"
        # The runs that are owed a gap.
        self._lost: dict[str, Journal] = {}
        self._noting = threading.Lock()

    def attempt(self, journal: Journal, work: Callable[[], T]) -> T | None:
        """None if the ledger failed and the agent is to go on."""
        try:
            self._note_gaps()
            return work()
        except LedgerError as error:
            if not self._goes_on or isinstance(error, UngatedError):
                raise
            _LOGGER.warning("The agent goes on without a record. %s", error)
            self._lost[journal.name] = journal
            return None

    def _note_gaps(self) -> None:
        with self._noting:
            for name, journal in list(self._lost.items()):
                try:
                    journal.commit(_OUTAGE)
                except StorageError:
                    raise
                except LedgerError as error:
                    # One run that takes no more, as an erased one does not, must not stop the others.
                    _LOGGER.warning("A gap could not be noted. %s", error)
                del self._lost[name]
