"""The status that a claim's assessors lead to: the built-in one, people now and before, and any model."""

from collections.abc import Callable, Sequence

from projections.events.base import Body, Event
from projections.events.evidence import Reservation, ReservationKind
from projections.events.lifecycle import (
    CUT_OFF,
    REFUSED,
    Assessor,
    ClaimStatus,
    Excerpt,
    Exchange,
    Fault,
    Rejected,
    StatusGiven,
)
from projections.evidence.v1.captures import read_capture
from projections.evidence.v2.outline import Outline
from projections.evidence.v2.prose import visible
from projections.evidence.v2.surroundings import reservation_around
from projections.lifecycle.v1.assessment import Assessment, located
from projections.lifecycle.v1.excerpts import squeezed
from projections.lifecycle.v1.replies import Opinion
from projections.lifecycle.v1.sources import Source
from projections.lifecycle.v2 import builtin
from projections.lifecycle.v2.excerpts import excerpt_of, passages, span_of
from projections.lifecycle.v2.moves import View
from projections.lifecycle.v2.sources import read_source

EventAt = Callable[[int], Event[Body] | None]


def judge(
    undecided: StatusGiven,
    statement: str,
    source: Source,
    exchange: Exchange | None,
    views: Sequence[View],
    event_at: EventAt,
) -> StatusGiven:
    outline = Outline(source.capture)
    deviations, span, reservation = builtin.read(statement, source, outline)
    whole, supporter = Assessment(deviations), ""
    if span and not reservation:
        whole.support, whole.supported_by = excerpt_of(outline, span), Assessor.BUILT_IN
    for view in reversed(views):
        heard = _person(view, source, outline, event_at, earlier=view.index != undecided.of)
        supporter = view.by if heard.support and not whole.support else supporter
        _add(whole, heard, outline, view.by)
    if exchange:
        heard = _model(exchange, source)
        if heard.support and not whole.support:
            span = span if reservation else span_of(outline, heard.support)
            if reservation := reservation or _reservation_on(heard.support, statement, outline):
                heard.rejected.append(
                    Rejected(assessor=Assessor.MODEL, fault=Fault.RESERVED, support=heard.support.text)
                )
        _add(whole, heard, outline, "")
    verdict = whole.verdict(undecided)
    if verdict.status is ClaimStatus.UNVERIFIED:
        to_read = passages(outline, source, statement, span)
        return verdict.model_copy(update={"passages": to_read, "reservation": reservation})
    return verdict.model_copy(update={"supporter": supporter}) if verdict.support else verdict


def _add(whole: Assessment, heard: Assessment, outline: Outline, by: str) -> None:
    for finding in heard.deviations:
        excerpt = excerpt_of(outline, span_of(outline, finding.excerpt))
        if (widened := finding.model_copy(update={"excerpt": excerpt, "by": by})) not in whole.deviations:
            whole.deviations.append(widened)
    whole.rejected += heard.rejected
    if heard.support and not whole.support:
        whole.support = excerpt_of(outline, span_of(outline, heard.support))
        whole.supported_by = heard.supported_by


def _person(view: View, source: Source, outline: Outline, event_at: EventAt, *, earlier: bool) -> Assessment:
    """An earlier finding stands while its excerpt does, and support while all that is around it does too."""
    heard = Assessment()
    heard.hear(Assessor.PERSON, Opinion(view.support, view.findings), source, must_hedge=False)
    if not earlier:
        return heard
    missing = [each for each in heard.rejected if each.finding and each.fault is Fault.EXCERPT_NOT_FOUND]
    complete = source.capture.captured.complete
    heard.rejected = (
        [] if complete else [each.model_copy(update={"fault": Fault.NOT_CAPTURED}) for each in missing]
    )
    if heard.support and view.support:
        then = read_capture(event_at, view.source)
        if then is None or (
            then.blocks != source.capture.blocks
            and _setting(view.support, read_source(then)) != _setting(view.support, source)
        ):
            heard.support = None
    return heard


def _setting(words: str, source: Source) -> list[str] | None:
    found, outline = located(words, source), Outline(source.capture)
    if isinstance(found, Fault):
        return None
    span = span_of(outline, found)
    excerpt, around = excerpt_of(outline, span), reservation_around(outline, span)
    return [
        squeezed(text)
        for text in (excerpt.before, excerpt.text, excerpt.after, around.text if around else "")
    ]


def _model(exchange: Exchange, source: Source) -> Assessment:
    heard = Assessment()
    for start, fault in ((REFUSED, Fault.REFUSED), (CUT_OFF, Fault.CUT_OFF)):
        if exchange.reply is None and (exchange.error or "").startswith(start):
            return Assessment(rejected=[Rejected(assessor=Assessor.MODEL, fault=fault)])
    heard.hear_model(exchange, source)
    return heard


def _reservation_on(support: Excerpt, statement: str, outline: Outline) -> Reservation | None:
    span = span_of(outline, support)
    text = excerpt_of(outline, span).text
    if "~~" in text and squeezed(visible(support.text)) not in squeezed(visible(text)):
        return Reservation(kind=ReservationKind.CORRECTION, block=support.block, text=text)
    return builtin.reservation_of(outline, span, f"{statement} {support.text}")
