"""Does a source state this claim, and stand behind it?

With a reservation the claim is `related`. Its basis is `cut_off` if the reason is in the same sentence, and
`taken_back` if it is elsewhere. A sentence that is denied or corrected contradicts nothing.
"""

from bisect import bisect_right
from typing import NamedTuple

from projections.events.evidence import Basis, BlockKind, Reservation, ReservationKind, Support
from projections.evidence.v1 import vocabulary as known
from projections.evidence.v1.alignment import Word
from projections.evidence.v1.attestation import Match, conclude, matches
from projections.evidence.v1.captures import RecordedCapture
from projections.evidence.v1.context import CONTEXT
from projections.evidence.v1.parts import Attested
from projections.evidence.v1.tokens import Break
from projections.evidence.v2.outline import Outline, Place, Span
from projections.evidence.v2.prose import Prose
from projections.evidence.v2.remainder import Doubt, Remainder, doubt_in
from projections.evidence.v2.surroundings import gravity, reservation_around, takes_back

# How many places of each status are weighed, and how many more blocks are read once one supports the claim.
_PLACES = 10
_FURTHER_BLOCKS = 12


class Examined(NamedTuple):
    attested: Attested
    # The sentences that line up with the claim, if they decided.
    span: Span | None = None
    # Why they do not support it, though they have its words.
    reservation: Reservation | None = None


class _Reader:
    """Reads the claim and then each block, and keeps the latest, to which any match belongs."""

    def __init__(self) -> None:
        self.latest = Prose("")
        self.blocks_left: int | None = None

    def __call__(self, text: str) -> list[Word]:
        if self.blocks_left is not None:
            self.blocks_left -= 1
            text = text if self.blocks_left >= 0 else ""
        self.latest = Prose(text)
        return self.latest.words


def examine(capture: RecordedCapture, claim: str) -> Examined:
    outline, read = Outline(capture), _Reader()
    found: list[Examined] = []
    weighed = dict.fromkeys(Support, 0)
    for match in matches(capture, claim, read) if len(Prose(claim).words) > 1 else ():
        weighed[match.attested.status] += 1
        if weighed[match.attested.status] <= _PLACES:
            found.append(_weighed(outline, claim, match, read.latest))
            if found[-1].attested.status is Support.SUPPORTED and read.blocks_left is None:
                read.blocks_left = _FURTHER_BLOCKS
    attested = conclude(capture, claim, (each.attested for each in found))
    decided = next((each for each in found if each.attested == attested), Examined(attested))
    reserved = [each for each in found if each.reservation]
    gravest = max(
        reserved, key=lambda each: (each.reservation and gravity(each.reservation)) or (), default=None
    )
    if attested.status is Support.SUPPORTED:
        return _unless_undone(outline, decided, gravest, found)
    # A sentence that has the claim's very words says more than one that has other figures.
    return gravest or decided


def _unless_undone(
    outline: Outline, support: Examined, gravest: Examined | None, found: list[Examined]
) -> Examined:
    """A headline may repeat what the text takes back, and the next sentence may give another figure."""
    assert support.span
    if gravest and gravest.reservation and gravest.reservation.plain:
        # The page says it both ways, so a person has to choose.
        return gravest._replace(reservation=gravest.reservation.model_copy(update={"plain": False}))
    following = next(outline.after(support.span.last), None)
    listed = following is None or outline.kind(following.block) in (BlockKind.LIST_ITEM, BlockKind.TABLE_ROW)
    for each in found:
        if (
            each.attested.status is Support.CONTRADICTED
            and each.span
            and each.span.first == following
            and not listed
        ):
            text = outline.text(each.span.first)
            reservation = Reservation(kind=ReservationKind.CONTRAST, block=each.span.first.block, text=text)
            return Examined(
                Attested(Support.RELATED, Basis.TAKEN_BACK, support.attested.block), support.span, reservation
            )
    return support


def _weighed(outline: Outline, claim: str, match: Match, prose: Prose) -> Examined:
    attested, (span, left) = match.attested, _placed(outline, match, prose)
    if attested.status is Support.RELATED and not _repeats(match, left):
        return Examined(attested, span)
    around, within = reservation_around(outline, span), None
    if doubt := doubt_in(left) or _in_anothers_voice(outline, claim, span):
        text = " ".join(map(outline.text, outline.within(span)))
        within = Reservation(kind=doubt.kind, block=span.first.block, text=text, plain=doubt.plain)
    if attested.status is Support.CONTRADICTED:
        withdrawn = takes_back(around) or takes_back(within)
        return Examined(
            Attested(Support.RELATED, Basis.TAKEN_BACK, attested.block) if withdrawn else attested, span
        )
    reservation = max(filter(None, (within, around)), key=gravity, default=None)
    if reservation is None:
        return Examined(attested, span)
    basis = Basis.CUT_OFF if reservation is within else Basis.TAKEN_BACK
    return Examined(Attested(Support.RELATED, basis, attested.block), span, reservation)


def _placed(outline: Outline, match: Match, prose: Prose) -> tuple[Span, Remainder]:
    block, (start, stop) = match.attested.block or 0, (match.alignment.start, match.alignment.stop)
    first, last = (bisect_right(prose.starts, at) - 1 for at in (start, stop - 1))
    end = prose.starts[last + 1] if last + 1 < len(prose.starts) else len(prose.words) - 1
    left = Remainder(
        lead=prose.words[max(prose.starts[first], start - CONTEXT) : start],
        repeated=[theirs for _, theirs in match.alignment.pairs],
        skipped=match.alignment.skipped,
        tail=prose.words[stop : min(end, stop + CONTEXT)],
    )
    # With its broken words joined, a block may have one part fewer or more.
    most = len(outline.sentences(block)) - 1
    return Span(Place(block, min(first, most)), Place(block, min(last, most))), left


def _repeats(match: Match, left: Remainder) -> bool:
    """Whether the source has the claim's very words, from the start of a clause."""
    same = all(
        (ours.text, ours.negations) == (theirs.text, theirs.negations)
        for ours, theirs in match.alignment.pairs
    )
    opens = not left.lead or left.repeated[0].before >= Break.CLAUSE
    return same and (opens or left.lead[-1].text in known.CONJUNCTIONS | known.REPORTS | known.ATTRIBUTIONS)


def _in_anothers_voice(outline: Outline, claim: str, span: Span) -> Doubt | None:
    """The sentence is within a quotation, and the claim has no quote marks."""
    sentences = outline.sentences(span.first.block)
    opening = "".join(sentences[: span.first.sentence]) + sentences[span.first.sentence][:1]
    quoted = opening.count('"') % 2 or opening.count("“") > opening.count("”")
    if (quoted or outline.kind(span.first.block) is BlockKind.QUOTE) and not any(
        mark in claim for mark in '"“”'
    ):
        return Doubt(ReservationKind.ATTRIBUTION)
    return None
