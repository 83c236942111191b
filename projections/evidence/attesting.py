"""Does a source state this claim? A cautious heuristic: what it cannot read is related or unknown."""

import re
from collections.abc import Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from projections.events.evidence import Basis, Support
from projections.evidence import vocabulary as known
from projections.evidence.alignment import Aligner, Alignment, Word, words
from projections.evidence.captures import RecordedCapture
from projections.evidence.terms import STOP_WORDS, claim_terms
from projections.evidence.tokens import Break, Kind, Token, rounds_to
from projections.unicode14 import LETTER, UPPER

# The bounds on one attestation: blocks and characters read, steps of alignment, and words of context.
_BLOCKS = 100
_CHARACTERS = 1_000_000
_STEPS = 1_000_000
_CONTEXT = 150

_CAPITALISED = re.compile(f"[{UPPER}][{LETTER}]*+")

_Reading = tuple[Support, Basis]
_QUALIFIED = (Support.RELATED, Basis.QUALIFIED)
_BEST_FIRST = (Support.SUPPORTED, Support.CONTRADICTED, Support.RELATED)


class Attested(NamedTuple):
    status: Support
    basis: Basis
    block: int | None = None


def attest(capture: RecordedCapture, claim: str) -> Attested:
    wanted, stated = claim_terms(claim), words(claim)
    if not wanted or len(stated) < 2:
        return Attested(Support.UNKNOWN, Basis.NO_TERMS)
    if read := _best_reading(capture, claim, wanted, stated):
        return read
    if nearest := capture.search.rank(wanted, 1):
        return Attested(Support.RELATED, Basis.SHARED_TERMS, nearest[0].block)
    if capture.captured.complete:
        return Attested(Support.UNSUPPORTED, Basis.NO_MATCH)
    return Attested(Support.UNKNOWN, Basis.INCOMPLETE)


def _best_reading(
    capture: RecordedCapture, claim: str, wanted: Sequence[str], stated: Sequence[Word]
) -> Attested | None:
    aligner, characters = Aligner(stated, _STEPS), _CHARACTERS
    asks = "?" in stated[-1].gap
    capitalised = _CAPITALISED.match(claim)
    best: Attested | None = None
    for block in capture.search.fullest(wanted, _BLOCKS):
        text = capture.blocks[block].text
        if len(text) > characters:
            continue
        characters -= len(text)
        passage = words(text)
        # The claim opens a sentence with a word that is no name, since the block gives it no capital.
        opens = capitalised is not None and capitalised[0] not in text
        for alignment in aligner.alignments(passage):
            reading = _compared(aligner, alignment)
            if reading is None:
                continue
            aligner.steps -= _CONTEXT
            if not _asserted(aligner, passage, alignment, asks) or (opens and _narrowed(passage, alignment)):
                reading = _QUALIFIED
            if best is None or _BEST_FIRST.index(reading[0]) < _BEST_FIRST.index(best.status):
                best = Attested(*reading, block)
            if best.status is Support.SUPPORTED:
                return best
    return best


def _compared(aligner: Aligner, alignment: Alignment) -> _Reading | None:
    """What the words that line up say of the claim. None if they differ in too many ways to tell."""
    pairs = alignment.pairs
    figures = [i for i, (ours, theirs) in enumerate(pairs) if _figure_differs(ours, theirs)]
    negations = [i for i, (ours, theirs) in enumerate(pairs) if len(ours.negations) != len(theirs.negations)]
    if not figures and not negations:
        return _agreement(aligner, alignment)
    has_subject = any(ours.token.kind is Kind.WORD and ours.text not in STOP_WORDS for ours, _ in pairs)
    if len(figures) + len(negations) > 1 or len(pairs) < 2 or not has_subject:
        return None
    # "Is not a fast language" does not deny "is a language", and "is not 5" does not deny "is not 6".
    if negations:
        narrower = alignment.skipped and pairs[negations[0]][1].negations and aligner.names_a_thing
        return _QUALIFIED if narrower else (Support.CONTRADICTED, Basis.NEGATION_DIFFERS)
    ours, theirs = (word.token for word in pairs[figures[0]])
    # In "Plan 2 costs 40" the first figure says what the statement is about.
    is_label = figures[0] == 1 and any(word.token.kind is Kind.FIGURE for word, _ in pairs[2:])
    if is_label or (ours.unit and ours.unit != theirs.unit) or any(word.negations for word, _ in pairs):
        return None
    close = rounds_to(theirs.text, ours.text) or rounds_to(ours.text, theirs.text)
    if close or _bounds([word for word, _ in pairs[max(figures[0] - 2, 0) : figures[0]]]):
        return _QUALIFIED
    return Support.CONTRADICTED, Basis.FIGURE_DIFFERS


def _figure_differs(ours: Word, theirs: Word) -> bool:
    if ours.token.kind is not Kind.FIGURE:
        return False
    unit_left_out = not ours.token.unit and theirs.token.unit != "%"
    return ours.text != theirs.text or not (unit_left_out or ours.token.unit == theirs.token.unit)


def _bounds(leading: Sequence[Word]) -> bool:
    """Whether the two words before a figure make it a bound or an estimate."""
    texts = tuple(word.text for word in leading)
    return texts in known.BOUND_PAIRS or not known.BOUNDS.isdisjoint(texts)


def _respelled(ours: Token, theirs: Token) -> bool:
    """Equal figures with other zeros. With no unit they may be versions or codes: 3.10 is not 3.1."""
    return bool(ours.written and theirs.written) and ours.written != theirs.written and not theirs.unit


def _agreement(aligner: Aligner, alignment: Alignment) -> _Reading:
    pairs = alignment.pairs
    for number, (ours, theirs) in enumerate(pairs):
        # Another tense or number says something else, "never" more than "not", and "the" more than "a".
        if ours.text != theirs.text and not (ours.negations and ours.key == "use"):
            return _QUALIFIED
        if ours.negations != theirs.negations and (ours.negations, theirs.negations) != (
            ("not",),
            ("never",),
        ):
            return _QUALIFIED
        if _respelled(ours.token, theirs.token):
            return _QUALIFIED
        if number and ours.article == "the" and theirs.article != "the":
            return _QUALIFIED
    skipped = [word for word in alignment.skipped if word.text not in known.FILLERS]
    if (
        alignment.skipped
        and any(ours.negations for ours, _ in pairs)
        and (aligner.names_a_thing or not skipped)
    ):
        return _QUALIFIED
    rephrased = bool(skipped) or alignment.stop - alignment.start < len(pairs)
    if rephrased and aligner.verb is not None:
        return Support.SUPPORTED, Basis.USES if pairs[aligner.verb][0].text in known.USE else Basis.IS_A
    same = not alignment.skipped and all(ours.article == theirs.article for ours, theirs in pairs[1:])
    return Support.SUPPORTED, Basis.VERBATIM if same else Basis.NEAR_VERBATIM


def _asserted(aligner: Aligner, passage: Sequence[Word], alignment: Alignment, asks: bool) -> bool:
    """Whether the rest of the sentence leaves those words standing as a plain statement."""
    start, stop = alignment.start, alignment.stop
    earlier = range(start, max(start - _CONTEXT, 0), -1)
    before = [passage[i - 1] for i in takewhile(lambda i: passage[i].before < Break.LINE, earlier)]
    later = (passage[i] for i in range(stop, len(passage)))
    after = list(islice(takewhile(lambda word: word.before < Break.LINE, later), _CONTEXT))
    clause = list(takewhile(lambda word: word.before < Break.CLAUSE and word.text != "but", after))
    if "?" in passage[stop + len(after)].gap and not asks:
        return False
    leading = [*before, *alignment.skipped]
    if any(word.text in known.DOUBTS for word in [*leading, *after]):
        return False
    if any(_negates(word) for word in [*leading, *clause]):
        return False
    if after and after[-1].text in known.ATTRIBUTIONS:
        return False
    if any(word.text in known.HEDGES for word in leading) or any(
        word.text in known.LIMITS for word in clause
    ):
        return False
    return _starts_cleanly(aligner, passage[start], before) and _ends_cleanly(
        aligner, passage[stop - 1], clause
    )


def _narrowed(passage: Sequence[Word], alignment: Alignment) -> bool:
    """Whether the subject has a modifier in front: "freight revenue rose" does not say "Revenue rose"."""
    first = passage[alignment.start]
    if not alignment.start or first.article or first.before >= Break.CLAUSE:
        return False
    previous = passage[alignment.start - 1]
    return previous.token.kind is Kind.WORD and previous.text not in known.CONJUNCTIONS | known.REPORTS


def _negates(word: Word) -> bool:
    return bool(word.negations) or word.token.kind is Kind.NEGATION


def _starts_cleanly(aligner: Aligner, first: Word, before: Sequence[Word]) -> bool:
    """Not in the middle of a compound, a figure or a subject: "the rival of X is" says nothing of X."""
    if first.before >= Break.CLAUSE or not before:
        return True
    previous = before[0]
    if first.before is Break.JOINED or previous.text in known.PRIVATIVES:
        return False
    if first.token.kind is Kind.FIGURE and (_bounds(before[:2][::-1]) or previous.key == first.key):
        return False
    if previous.text in known.PREPOSITIONS:
        return previous.text != "of" and aligner.verb is None
    return aligner.verb is None or bool(first.article) or previous.text in known.CONJUNCTIONS


def _ends_cleanly(aligner: Aligner, last: Word, clause: Sequence[Word]) -> bool:
    """Nor may it stop short: "is a game engine" does not say "is a game"."""
    if not clause:
        return True
    following = clause[0]
    if following.before is Break.JOINED or following.text == "'s":
        return False
    if last.token.kind is Kind.FIGURE:
        is_range = following.text == "to" and [word.key for word in clause[1:2]] == [last.key]
        return following.key != last.key and not is_range
    if not aligner.names_a_thing:
        return True
    ends_phrase = following.text in known.HANGING | known.PARTICIPLES or following.text.endswith("ed")
    return ends_phrase and following.text not in known.RELATIONS
