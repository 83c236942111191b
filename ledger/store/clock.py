"""The time of a commit. Times never fall, so one from a fast clock would hold all later ones at it."""

import logging
from datetime import datetime, timedelta

from ledger.errors import StorageError
from ledger.log.entry import CLOCK_MARGIN, now
from ledger.store.tables import Session

# A ledger may lie unused, so this is only a warning.
LEAP = timedelta(days=180)

_LOGGER = logging.getLogger("claimledger")


class Clock:
    def __init__(self) -> None:
        self._warned_of = ""

    def time_after(self, last: str, session: Session) -> str:
        """`last` is the time of the log's last entry."""
        theirs, ours = session.clock(), now()
        moment = datetime.fromisoformat(ours)
        if theirs and abs(moment - theirs) > CLOCK_MARGIN:
            raise StorageError(
                f"Nothing was written: this machine's clock says {ours[:19]}Z, and the database's"
                f" {theirs:%Y-%m-%dT%H:%M:%S}Z. They must agree within {CLOCK_MARGIN.seconds // 60} minutes."
                " Set the one that is wrong."
            )
        gap = moment - datetime.fromisoformat(last or ours)
        if gap < -CLOCK_MARGIN and last != self._warned_of:
            self._warned_of = last
            _LOGGER.warning(
                "The log is ahead of this machine's clock: its last entry is dated %s. New entries get that"
                " time until the clock reaches it.",
                last,
            )
        elif gap > LEAP and not theirs:
            _LOGGER.warning(
                "This machine's clock is %d days past the log's last entry. If it is wrong, set it now:"
                " no later entry can be dated before %s.",
                gap.days,
                ours,
            )
        return max(last, ours)
