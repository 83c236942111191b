"""What the rest of a source makes of a sentence: what follows it, what stands over it, and corrections."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from projections.events.evidence import BlockKind, Reservation
from projections.events.evidence import ReservationKind as Kind
from projections.evidence.v1.terms import claim_terms, terms
from projections.evidence.v2 import cues
from projections.evidence.v2.outline import Outline, Place, Span
from projections.evidence.v2.prose import visible
from projections.evidence.v2.remainder import cued
from projections.unicode14 import fold

# How far it reads: sentences after, blocks back to a heading or to a title in plain text, and notices.
_FOLLOWING = 3
_SECTION = 200
_UNDER_A_TITLE = 8
_NOTICES = 30
# How many sentences of a notice are read.
_NOTICE_LENGTH = 20

_CORRECTION_TERMS = claim_terms(cues.CORRECTION_WORDS)
_MAY_CORRECT = re.compile("|".join(cues.CORRECTION_WORDS.split()))
_SMALL_PRINT = claim_terms("only except excluding unless assuming")
_STARRED = re.compile(r"^[^*]+[^* ][*†‡][.,]?(?: |\Z)")
_MARK = re.compile(r"\[\^[^\[\] ]{1,30}\]")
# "/html/body/h2[3]" and "line 3, h2".
_LEVEL = re.compile(r"[/ ]h([1-6])(?:\[[0-9]+\])?\Z")
_FIGURE = re.compile(" (-?[0-9][0-9.]*)(?= )")
_LISTED = (BlockKind.LIST_ITEM, BlockKind.QUOTE, BlockKind.TABLE_ROW)

_Found = Iterator[tuple[Kind, Place, bool]]


def reservation_around(outline: Outline, span: Span) -> Reservation | None:
    """The gravest: a plain one, then a denial or a correction, then the nearest."""
    found = chain(
        _following(outline, span),
        _lead_in(outline, span.first),
        _headings(outline, span.first),
        _footnotes(outline, span.last),
        _notices(outline, span),
    )
    reservations = [
        Reservation(kind=kind, block=place.block, text=outline.text(place), plain=plain)
        for kind, place, plain in found
    ]
    return max(reservations, key=gravity, default=None)


def takes_back(reservation: Reservation | None) -> bool:
    """Whether the source may not mean the sentence at all, so that it cannot contradict a claim either."""
    return reservation is not None and reservation.kind in (Kind.DENIAL, Kind.CORRECTION)


def gravity(reservation: Reservation) -> tuple[bool, bool]:
    return reservation.plain, takes_back(reservation)


def _following(outline: Outline, span: Span) -> _Found:
    own = outline.flat(span.last)
    for distance, place in enumerate(islice(outline.after(span.last), _FOLLOWING)):
        text, adjoins = outline.flat(place), distance == 0
        if cues.DENIAL_OF_THE_LAST.search(text):
            # Further off, it may be said of a sentence between. That is likely if each has a paragraph.
            if adjoins or place.block == span.last.block or place == (span.last.block + 1, 0):
                yield Kind.DENIAL, place, adjoins
            return
        if cues.CORRECTION.search(text):
            if adjoins and (
                cues.ERROR.search(text) or (text.startswith(" , update , ") and _refigures(own, text))
            ):
                yield Kind.CORRECTION, place, False
            return
        if cues.NEXT_MYTH.search(text) or (place.block != span.last.block and outline.is_title(place.block)):
            return
        if adjoins and (kind := _bearing(own, text, outline.text(span.last), outline.text(place))):
            yield kind, place, bool(cues.CONTRAST_WITH_THE_LAST.search(text))


def _bearing(own: str, following: str, own_written: str, following_written: str) -> Kind | None:
    """How the next sentence may bear on this one, short of denying it."""
    if any(cue.search(following) for cue in (cues.OPENS_IN_CONTRAST, cues.DOUBT_OF_THE_LAST, cues.DENIAL)):
        return Kind.CONTRAST
    if cues.LIMIT_ON_THE_LAST.search(following):
        return Kind.QUALIFIER
    if cues.SOURCE_OF_THE_LAST.search(following):
        return Kind.ATTRIBUTION
    lesser_share = " only " in following and "%" in own_written and "%" in following_written
    return (
        Kind.CONTRAST
        if _refigures(own, following) and (lesser_share or cues.REVISION.search(following))
        else None
    )


def _refigures(own: str, other: str) -> bool:
    """Whether each has a figure that the other lacks."""
    ours, theirs = (set(_FIGURE.findall(text)) for text in (own, other))
    return bool(ours - theirs) and bool(theirs - ours)


def _footnotes(outline: Outline, last: Place) -> _Found:
    """Small print. Most numbered notes only name a source, so one counts only if its words hold back."""
    text = outline.text(last)
    if _STARRED.search(text):
        yield Kind.QUALIFIER, last, False
    for mark in _MARK.findall(text)[:_FOLLOWING]:
        for block in outline.capture.search.fullest([*terms(mark), *_SMALL_PRINT], _NOTICES):
            note = Place(block, 0)
            if outline.capture.blocks[block].text.startswith(f"{mark}:") and (
                doubt := cued(outline.flat(note))
            ):
                yield doubt.kind, note, False


def _lead_in(outline: Outline, first: Place) -> _Found:
    """The sentence that introduces it or its list, and the first row of its table."""
    start = first
    if (kind := outline.kind(first.block)) in _LISTED:
        block = first.block
        while block > max(0, first.block - _SECTION) and outline.kind(block - 1) is kind:
            block -= 1
        start = Place(block, 0)
        if (
            kind is BlockKind.TABLE_ROW
            and block < first.block
            and cues.DENYING_HEAD.search(outline.flat(start))
        ):
            yield Kind.DENIAL, start, False
    for place in dict.fromkeys(chain(islice(outline.before(first), 1), islice(outline.before(start), 1))):
        text = outline.flat(place)
        if not (
            outline.text(place).endswith(":")
            or cues.POINTS_AHEAD.search(text)
            or cues.ONLY_MYTHS.search(text)
        ):
            continue
        if cues.DENYING_HEAD.search(text) or cues.DENIAL.search(text):
            if not cues.IN_TRUTH.search(outline.flat(first)):
                yield Kind.DENIAL, place, bool(cues.ONLY_MYTHS.search(text))
        elif cues.ATTRIBUTION.search(text):
            yield Kind.ATTRIBUTION, place, False
        elif cues.QUALIFYING_HEAD.search(text) or cues.LIMIT.search(text):
            yield Kind.QUALIFIER, place, False


def _headings(outline: Outline, first: Place) -> _Found:
    if cues.IN_TRUTH.search(outline.flat(Place(first.block, 0))):
        return
    for block in _blocks_over(outline, first.block):
        place = Place(block, 0)
        text = outline.flat(place)
        if cues.IN_TRUTH.search(text) and not cues.DENYING_HEAD.search(text):
            return
        if cues.DENYING_HEAD.search(text):
            between = range(block + 1, first.block + 1)
            listed = all(outline.kind(each) is BlockKind.LIST_ITEM for each in between)
            directly = first.sentence == 0 and (len(between) == 1 or listed)
            yield Kind.DENIAL, place, directly and bool(cues.ONLY_MYTHS.search(text))
        elif outline.kind(block) is BlockKind.HEADING and cues.QUALIFYING_HEAD.search(text):
            yield Kind.QUALIFIER, place, False


def _blocks_over(outline: Outline, block: int) -> Iterator[int]:
    """The headings whose sections hold a block, the nearest first. A level of 0 is not known."""
    level, titled = _level(outline, block) or 7, False
    for earlier in range(block - 1, max(-1, block - _SECTION), -1):
        if outline.kind(earlier) is BlockKind.HEADING:
            if (found := _level(outline, earlier)) < level:
                yield earlier
                level = found
            if not level:
                return
        elif level == 7 and not titled and block - earlier <= _UNDER_A_TITLE:
            # Nothing marks where a title in plain text stops applying, unless its myth has been answered.
            titled = bool(cues.DENIAL_OF_THE_LAST.search(outline.flat(Place(earlier, 0))))
            if not titled and outline.is_title(earlier):
                titled = True
                yield earlier


def _level(outline: Outline, block: int) -> int:
    heading = outline.capture.blocks[block]
    if found := _LEVEL.search(heading.place):
        return int(found[1])
    return len(heading.text[:6]) - len(heading.text[:6].lstrip("#"))


def _notices(outline: Outline, span: Span) -> _Found:
    """Corrections anywhere that are about the same thing, and a retraction of the whole."""
    own = " ".join(visible(outline.text(place)) for place in outline.within(span))
    subject = {term for term in claim_terms(own) if term[0] not in "0123456789"}
    for block in outline.capture.search.fullest(_CORRECTION_TERMS, _NOTICES):
        left = _NOTICES
        for place in (Place(block, number) for number in range(len(outline.sentences(block)))):
            if span.first <= place <= span.last or not _MAY_CORRECT.search(fold(outline.text(place))):
                continue
            if cues.RETRACTION.search(outline.flat(place)):
                yield Kind.CORRECTION, place, False
            elif left and cues.CORRECTION.search(outline.flat(place)):
                notice = _notice_at(outline, place)
                if notice.first <= span.first <= notice.last:
                    continue
                left -= 1
                text = " ".join(map(outline.text, islice(outline.within(notice), _NOTICE_LENGTH)))
                flat = cues.flat_sentence(text)
                if 2 * len(subject.intersection(terms(text))) < max(len(subject), 1):
                    continue
                # A notice that has the sentence's own figures may be telling how it came to be right.
                replaced = _refigures(cues.flat_sentence(own), flat)
                if replaced or cues.ERROR.search(flat):
                    adjoins = next(outline.after(span.last), None) == place
                    yield Kind.CORRECTION, place, replaced and adjoins and bool(cues.ERROR.search(flat))


def _notice_at(outline: Outline, place: Place) -> Span:
    """To the end of its paragraph, or of the next if it is only a title."""
    block = place.block
    if outline.is_title(block) and block + 1 < len(outline.capture.blocks):
        block += 1
    return Span(place, Place(block, len(outline.sentences(block)) - 1))
