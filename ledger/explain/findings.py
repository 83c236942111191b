"""What the values check said of each value, in words."""

from collections.abc import Iterable

from projections.events.quotes import Finding, ValueKind, ValueStatus
from projections.events.standing import Compared

# A verdict lists no more ties than this, so there may be further ones.
_MOST_TIES = 3
_FOUND = {
    ValueStatus.QUOTED: "{text} is in event {event}.",
    ValueStatus.ROUNDED: "{text} rounds a figure in event {event}.",
    ValueStatus.DERIVED: "{text} follows from {formula}.",
    ValueStatus.ECHOED: "{text} is only in event {event}, which repeats the model.",
    ValueStatus.ASIDE: "{text} is in an example, advice or suggested code, so it is not held to the record.",
}
_FOUND_IN_WORDS = {
    ValueKind.STATE: "{text} agrees with a field in event {event}.",
    ValueKind.ACTION: "{text} could have been done by the call in event {event}.",
}


def named(finding: Finding) -> str:
    """Words are put in quotation marks, since they would otherwise read as part of our sentence."""
    return f"“{finding.text}”" if finding.kind in _FOUND_IN_WORDS else finding.text


def with_status(findings: Iterable[Finding], status: ValueStatus) -> list[Finding]:
    """Each once, however often the answer repeats it."""
    return list({(f.text, f.field, f.holds): f for f in findings if f.status is status}.values())


def held(finding: Finding) -> str:
    """What the record has in place of a contradicted value, as in "price of lamp is 42.50"."""
    return f"{finding.field or 'the field'} is {finding.holds or 'empty'}"


def contradictions(findings: Iterable[Finding]) -> tuple[str, ...]:
    against = with_status(findings, ValueStatus.CONTRADICTED)
    return tuple(f"The record contradicts {named(each)}: {held(each)}." for each in against)


def held_for_user(finding: Finding) -> str:
    """Without the field's name, and so without a value that means nothing apart from it."""
    bare = (finding.holds or "null").lower() in ("true", "false", "yes", "no", "null", "none")
    return named(finding) if bare else f"{named(finding)} (it has {finding.holds})"


def ties(finding: Finding) -> str:
    more = " or more" if len(finding.ties) >= _MOST_TIES else ""
    return f"fits {len(finding.ties) + 1}{more} places equally"


def account_of(finding: Finding) -> str | None:
    """None for a value that a reason or a note tells of."""
    if finding.status not in _FOUND:
        return None
    in_words = _FOUND_IN_WORDS.get(finding.kind) if finding.status is ValueStatus.QUOTED else None
    event = finding.source and finding.source.event
    text = (in_words or _FOUND[finding.status]).format(
        text=named(finding), event=event, formula=finding.formula
    )
    return f"{text} It {ties(finding)}." if finding.ties else text


def basis(finding: Finding) -> str:
    """For a table of the values of a sentence that was held to one result."""
    if finding.status is ValueStatus.CONTRADICTED:
        return held(finding)
    if finding.status is ValueStatus.ECHOED:
        return "the result only repeats the call's arguments"
    if finding.status is ValueStatus.ASIDE:
        return "in an example, advice or suggested code"
    if finding.source:
        place = f"characters {finding.source.start} to {finding.source.end} of the result"
        return f"{place}; it {ties(finding)}" if finding.ties else place
    return "no call that could have done it" if finding.kind is ValueKind.ACTION else finding.formula or ""


def extent(compared: Compared) -> str:
    """A statement is a sentence, a list item or a table row."""
    of = f"{compared.of:,} statement{'' if compared.of == 1 else 's'}"
    return f"{compared.statements:,} of {of} had something to compare with the record"
