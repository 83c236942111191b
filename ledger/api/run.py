"""A named sequence of events: the unit of replay, of disclosure and of erasure."""

from ledger.api.entailment.checking import Checking
from ledger.api.entailment.quotes import Quoting
from ledger.api.evidence.captures import Sourcing
from ledger.api.receipts import Recording
from ledger.api.standing.answering import Answering
from ledger.api.standing.calling import Calling
from projections import versions
from projections.events.runs import VersionsRaised


class Run(Answering, Calling, Checking, Quoting, Recording, Sourcing):
    """A conversation, a job or a set of sourced claims. Get one from `Ledger.run`.

    Each method that records returns only when its commit is on disk.
    """

    def raise_versions(self) -> tuple[str, ...]:
        """Judge the rest of this run under this release's latest rule sets, and give those that changed."""
        pinned = self._state(lambda fold: {f"{name}/{version}" for name, version in fold.versions.items()})
        newer = tuple(rules for rules in versions.latest() if rules not in pinned)
        if newer:
            self._commit(VersionsRaised(versions=newer))
        return newer
