"""People's decisions: what shows who made each."""

from enum import StrEnum
from typing import TypeAlias

from projections.events.lifecycle import StatementResolved
from projections.events.reviews import ReviewRecorded
from projections.events.standing import DecisionRecorded

Decision: TypeAlias = DecisionRecorded | StatementResolved | ReviewRecorded
DECISIONS = (DecisionRecorded, StatementResolved, ReviewRecorded)


class Attribution(StrEnum):
    # With a key. Whose key it is, only someone who knows that key can say.
    SIGNED = "signed"
    # The server says that it came with the token of that name.
    TOKEN = "token"
    # Whoever recorded it typed the name.
    NAMED = "named"


# To follow the person's name.
ATTRIBUTED = {"signed": "signed with a key", "token": "by token", "named": "named only"}


def attribution(body: Decision) -> Attribution:
    return Attribution.SIGNED if body.signed else Attribution.TOKEN if body.token else Attribution.NAMED
