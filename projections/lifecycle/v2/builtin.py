"""The built-in assessor of version 1, which now also asks whether the source stands behind its words.

An altered quotation of three or more words is a `misquotation`, `high`. So is another figure in a sentence
with two thirds of the claim's words, but within 5% it is `low`. Another date there is `medium`:
`data_staleness` if the claim has figures, else `misquotation`. A negation in a sentence with nine tenths of
its words is a `source_contradiction`, `critical`. A plain reservation is a `selective_omission`: `high` if
the source denies or corrects the words, else `medium`.
"""

from collections import Counter
from functools import cache
from typing import NamedTuple

from projections.events.evidence import Reservation, ReservationKind, Support
from projections.events.lifecycle import Accepted, Assessor, Check, DeviationType, Severity
from projections.evidence.v1.tokens import Break
from projections.evidence.v2 import cues
from projections.evidence.v2.attestation import examine
from projections.evidence.v2.outline import Outline, Span
from projections.evidence.v2.prose import sentence_words
from projections.evidence.v2.remainder import cued
from projections.evidence.v2.surroundings import reservation_around, takes_back
from projections.lifecycle.v1 import builtin
from projections.lifecycle.v1.quotations import quotations
from projections.lifecycle.v1.sources import Source
from projections.lifecycle.v2.excerpts import excerpt_of, span_of
from projections.lifecycle.v2.sources import FOR_NOW

_OTHER_TIMES = frozenset(("will", "would", "was", "were", "had"))


class Reading(NamedTuple):
    deviations: list[Accepted]
    # The sentences that have the claim's words. Without a reservation, they support it.
    span: Span | None = None
    reservation: Reservation | None = None


def read(statement: str, source: Source, outline: Outline) -> Reading:
    examined = cache(lambda text: examine(source.capture, text))
    support, found = builtin.assess(statement, source, lambda _, text: examined(text).attested)
    own = examined(builtin.unframed(statement))
    span, reservation = own.span, own.reservation
    if support and not reservation and own.attested.status is not Support.SUPPORTED:
        span = span_of(outline, support)
        reservation = reservation_of(outline, span, statement) or _quotation_cut(
            outline, span, statement, source
        )
    deviations = [
        each.model_copy(update={"excerpt": excerpt_of(outline, held)})
        for each in found
        if _counts(each, statement, outline, held := span_of(outline, each.excerpt))
    ]
    if span and reservation and reservation.plain:
        deviations.append(_omission(outline, span, reservation))
    return Reading(deviations, span if support or reservation else None, reservation)


def reservation_of(outline: Outline, span: Span, said: str) -> Reservation | None:
    """For sentences that a claim does not repeat: what is around them, or a cue among their other words."""
    text = excerpt_of(outline, span).text
    told, unsaid = Counter(cues.flat_sentence(said).split()), []
    for word in cues.flat_sentence(text).split():
        told[word] -= 1
        unsaid.append(word if told[word] < 0 else ",")
    doubt = cued(f" {' '.join(unsaid)} ")
    # Whoever is quoted has been named, perhaps with another verb.
    if doubt and doubt.kind is not ReservationKind.ATTRIBUTION:
        return Reservation(kind=doubt.kind, block=span.first.block, text=text)
    around = reservation_around(outline, span)
    return around and around.model_copy(update={"plain": False})


def _quotation_cut(outline: Outline, span: Span, statement: str, source: Source) -> Reservation | None:
    """The speaker's clause goes on after the words that are quoted."""
    text = excerpt_of(outline, span).text
    words = sentence_words(text)
    for quotation in quotations(statement, source):
        ending = [word.key for word in sentence_words(quotation.words)[:-1]][-2:]
        for at in range(len(ending), len(words)):
            following = words[at]
            closed = following.before >= Break.CLAUSE or any(mark in following.gap for mark in "\"'”»」“")
            if [word.key for word in words[at - len(ending) : at]] == ending and not closed:
                return Reservation(kind=ReservationKind.QUALIFIER, block=span.first.block, text=text)
    return None


def _counts(finding: Accepted, statement: str, outline: Outline, span: Span) -> bool:
    """A sentence that the source takes back is not held against a claim, nor "not yet" against "will"."""
    if finding.check is Check.QUOTATION:
        return True
    if finding.check is Check.NEGATION and FOR_NOW.search(finding.excerpt.text):
        other = set(cues.flat_sentence(statement).split()) - set(outline.flat(span.first).split())
        if other & _OTHER_TIMES:
            return False
    return not takes_back(reservation_around(outline, span))


def _omission(outline: Outline, span: Span, reservation: Reservation) -> Accepted:
    return Accepted(
        assessor=Assessor.BUILT_IN,
        type=DeviationType.SELECTIVE_OMISSION,
        severity=Severity.HIGH if takes_back(reservation) else Severity.MEDIUM,
        excerpt=excerpt_of(outline, span),
        check=Check(reservation.kind.value),
        found=reservation.text,
    )
