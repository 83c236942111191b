"""What a person made of a verdict. No rule reads it, and the verdict stays."""

from enum import StrEnum
from typing import ClassVar

from projections.events.base import Input, Text


class ReviewOutcome(StrEnum):
    CONFIRMED = "confirmed"
    FALSE_ALARM = "false-alarm"
    MISSED_ERROR = "missed-error"


class ReviewRecorded(Input):
    TYPE = "review.recorded"
    ADDED: ClassVar = {TYPE: None}

    # The index of the `verdict.issued`.
    verdict: int
    by: Text
    outcome: ReviewOutcome
    note: Text = ""
    # A note signed with the person's own key, and the server's word that it came with their token.
    signed: Text | None = None
    token: bool = False
