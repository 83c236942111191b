"""The sentences shown for a recorded status. They are in no verdict, so they can improve freely."""

from projections.events.evidence import ReservationKind, SourceCaptured
from projections.events.lifecycle import (
    Accepted,
    Assessor,
    Check,
    ClaimStatus,
    Fault,
    Rejected,
    StatementAssessed,
    StatusGiven,
)
from projections.lifecycle.v1 import reply_object

_EXPLANATIONS = {
    Check.QUOTATION: "The quotation “{claimed}” does not appear to be in the source.",
    Check.FIGURE: "The claim gives {claimed} where the source appears to give {found}.",
    Check.DATE: "The claim gives the date {claimed} where the source appears to give {found}.",
    Check.NEGATION: "What is {claimed} in the claim appears to be {found} in the source.",
    Check.QUALIFIER: "The claim appears to leave out a limit that the source sets: “{found}”",
    Check.ATTRIBUTION: "The claim appears to give as fact what the source gives as someone's word: “{found}”",
    Check.CONTRAST: "The claim appears to leave out what the source sets against it: “{found}”",
    Check.DENIAL: "The source has these words, but appears to deny or doubt them: “{found}”",
    Check.CORRECTION: "The source has these words, but appears to correct them: “{found}”",
}
_RESERVATIONS = {
    ReservationKind.QUALIFIER: "may limit",
    ReservationKind.ATTRIBUTION: "may only be reporting",
    ReservationKind.CONTRAST: "may set something against",
    ReservationKind.DENIAL: "may deny or doubt",
    ReservationKind.CORRECTION: "may correct",
}
_FAULTS = {
    Fault.NO_EXCERPT: "it has no excerpt",
    Fault.EXCERPT_TOO_SHORT: "its excerpt is too short to show anything",
    Fault.EXCERPT_NOT_FOUND: "its excerpt is not in the source",
    Fault.NOT_HEDGED: 'its explanation is not hedged with words such as "appears to" or "may"',
    Fault.RESERVED: "the source may not stand behind its excerpt",
}


def explanation(finding: Accepted) -> str:
    if finding.check is None:
        return finding.explanation
    return _EXPLANATIONS[finding.check].format(claimed=finding.claimed, found=finding.found)


def assessor_name(assessor: Assessor, asked: StatementAssessed) -> str:
    if assessor is Assessor.PERSON and asked.person:
        return asked.person.by
    if assessor is Assessor.MODEL and asked.exchange:
        return f"the model {asked.exchange.model}"
    return "the built-in assessor"


def failure(captured: SourceCaptured) -> str:
    return f"{captured.failure}: {captured.error}" if captured.error else f"{captured.failure}"


def notes(verdict: StatusGiven, asked: StatementAssessed, captured: SourceCaptured | None) -> str:
    if verdict.status is ClaimStatus.SOURCE_UNAVAILABLE:
        return f"The source could not be captured{f' ({failure(captured)})' if captured else ''}."
    said = []
    if verdict.supported_by:
        name = verdict.supporter or assessor_name(verdict.supported_by, asked)
        said.append(f"The excerpt appears to support the claim, says {name}.")
    elif verdict.deviations:
        names = dict.fromkeys(each.by or assessor_name(each.assessor, asked) for each in verdict.deviations)
        said.append(f"Flagged by {' and '.join(names)}.")
        if any(each.by for each in verdict.deviations):
            said.append("A person's finding stands until its excerpt changes or a person withdraws it.")
    elif held := verdict.reservation:
        said.append(
            f"The source {_RESERVATIONS[held.kind]} these words, so a person should read it: “{held.text}”"
        )
    elif not verdict.rejected and asked.exchange:
        said.append(
            f"Neither the built-in assessor nor {assessor_name(Assessor.MODEL, asked)} could judge it."
        )
    elif not verdict.rejected:
        said.append("The built-in assessor could not judge it. A model or a person may be able to.")
    said += dict.fromkeys(_rejection(each, asked) for each in verdict.rejected)
    if asked.withdraws:
        said.append(f"{assessor_name(Assessor.PERSON, asked)} withdrew what people had found.")
    if asked.copy_at is not None:
        said.append("A supplied copy was read, and the address was not fetched.")
    if captured and captured.losses:
        said.append(f"Only part of the source was captured ({', '.join(captured.losses)}).")
    return " ".join(said)


def _rejection(rejected: Rejected, asked: StatementAssessed) -> str:
    name = assessor_name(rejected.assessor, asked)
    if rejected.fault is Fault.NOT_CAPTURED:
        return "A person's earlier finding may rest on a part of the source that was not captured."
    if rejected.fault in (Fault.UNREACHABLE, Fault.REFUSED, Fault.CUT_OFF):
        return f"No opinion came from {name} ({asked.exchange and asked.exchange.error})."
    if rejected.fault is Fault.MALFORMED_REPLY:
        is_json = reply_object(asked.exchange.reply or "") is not None if asked.exchange else False
        why = (
            "its verdict or findings are missing or at odds" if is_json else "it is not one whole JSON object"
        )
        return f"The reply from {name} is malformed: {why}."
    what = f"A finding of {rejected.finding.type}" if rejected.finding else "Support"
    return f"{what} from {name} was rejected: {_FAULTS[rejected.fault]}."
