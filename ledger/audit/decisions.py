"""Checks reviewers' signed notes, and counts people's decisions by what shows who made them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from ledger.audit.results import Decisions
from ledger.audit.source import Fault
from ledger.explain.decisions import DECISIONS, Decision, attribution
from ledger.log.decision_note import Decided
from ledger.log.note import FormatError, VerifierKey
from ledger.store.bodies import body_from
from projections.events.catalogue import NewerRelease
from projections.events.encoding import BadBody, bytes_of
from projections.events.lifecycle import StatementResolved
from projections.events.reviews import ReviewRecorded
from projections.events.standing import DecisionRecorded

TYPES = frozenset(model.TYPE for model in DECISIONS)

# An event's index, type and body.
Stored = tuple[int, str, bytes]


def decided(body: Decision) -> Decided:
    """What a signature on it covers."""
    match body:
        case ReviewRecorded():
            on, fields = body.verdict, [body.by, body.outcome, body.note]
        case DecisionRecorded():
            on, fields = body.call, [body.by, "approved" if body.approved else "declined", body.note]
            fields.append(body.answers or "")
        case StatementResolved():
            on, fields = body.seen or 0, [body.resolved_by, body.action, body.rationale, body.claim]
            changes = (body.corrected_statement, body.alternative_source_url, body.alternative_source_title)
            fields += [each or "" for each in changes]
    return Decided(body.TYPE, on, list(map(bytes_of, fields)))


def check_decisions(
    events: Iterable[Stored], leaf_of: Callable[[int], bytes | None], reviewers: Sequence[VerifierKey]
) -> Decisions | None:
    """`leaf_of` gives None only for an event that a proof does not hold. Raises Fault."""
    counts, notes, trusted = Counter[str](), set[str](), {key.public for key in reviewers}
    for index, event_type, stored in events:
        try:
            body = body_from(event_type, stored)
        except (BadBody, NewerRelease):
            continue  # Replay reports it.
        assert isinstance(body, DECISIONS)
        kind: str = attribution(body)
        if body.signed:
            what = decided(body)
            try:
                if not 0 <= what.on < index or body.signed in notes:
                    raise FormatError("it is a copy of an earlier one, or is about no earlier event")
                key = what.signer_of(body.signed, leaf_of(what.on))
            except FormatError as error:
                raise Fault(index, f"the reviewer's note does not hold: {error}") from None
            notes.add(body.signed)
            kind = "established" if key.public in trusted else kind
        counts[kind] += 1
    return Decisions(**counts) if counts else None


def unestablished(decisions: Decisions | None) -> list[str]:
    if decisions is None:
        return []
    parts = {
        "signed with a key that was not named (--reviewer)": decisions.signed,
        "made with a token, on the server's word": decisions.token,
        "with only a name": decisions.named,
    }
    listed = "; ".join(f"{count:,} {how}" for how, count in parts.items() if count)
    return [f"Who made these approvals, resolutions and reviews: {listed}."] if listed else []
