"""Does a source state this claim? A cautious heuristic: what it cannot read is related or unknown."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from projections.events.evidence import Basis, Support
from projections.evidence.v1 import vocabulary as known
from projections.evidence.v1.alignment import Aligner, Alignment, Word, words
from projections.evidence.v1.captures import RecordedCapture
from projections.evidence.v1.context import CONTEXT, is_asserted, is_bound, is_narrowed
from projections.evidence.v1.parts import Attested
from projections.evidence.v1.terms import STOP_WORDS, claim_terms
from projections.evidence.v1.tokens import Kind, Token, rounds_to
from projections.unicode14 import LETTER, UPPER

# The bounds on one attestation: blocks and characters read, and steps of alignment.
_BLOCKS = 100
_CHARACTERS = 1_000_000
_STEPS = 1_000_000

_CAPITALISED = re.compile(f"[{UPPER}][{LETTER}]*+")
_BROKEN_WORD = re.compile(f"(?<=[{LETTER}])[-‐\xad]\n(?=[{LETTER}])")

_Reading = tuple[Support, Basis]
_QUALIFIED = (Support.RELATED, Basis.QUALIFIED)
_BEST_FIRST = (Support.SUPPORTED, Support.CONTRADICTED, Support.RELATED)


class Match(NamedTuple):
    """A place where the claim's words line up with a block's, and what its own sentence makes of them."""

    attested: Attested
    # The block's text as it was read, and its words.
    text: str
    passage: Sequence[Word]
    alignment: Alignment


def attest(capture: RecordedCapture, claim: str) -> Attested:
    return conclude(capture, claim, (match.attested for match in matches(capture, claim, words)))


def conclude(capture: RecordedCapture, claim: str, readings: Iterable[Attested]) -> Attested:
    """The best of the readings, the earliest among equals. With none, what a search can say."""
    wanted = claim_terms(claim)
    if not wanted or len(words(claim)) < 2:
        return Attested(Support.UNKNOWN, Basis.NO_TERMS)
    best: Attested | None = None
    for reading in readings:
        if reading.status is Support.SUPPORTED:
            return reading
        if best is None or _BEST_FIRST.index(reading.status) < _BEST_FIRST.index(best.status):
            best = reading
    if best:
        return best
    if nearest := capture.search.rank(wanted, 1):
        return Attested(Support.RELATED, Basis.SHARED_TERMS, nearest[0].block)
    if capture.captured.complete:
        return Attested(Support.UNSUPPORTED, Basis.NO_MATCH)
    return Attested(Support.UNKNOWN, Basis.INCOMPLETE)


def _candidates(capture: RecordedCapture, wanted: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The blocks to read. A hyphen that ends a line may or may not belong to its word, so both are tried."""
    characters = _CHARACTERS
    for block in capture.search.fullest(wanted, _BLOCKS):
        text = capture.blocks[block].text
        for reading in dict.fromkeys((text, _BROKEN_WORD.sub("", text))):
            if len(reading) <= characters:
                characters -= len(reading)
                yield block, reading


def matches(capture: RecordedCapture, claim: str, read: Callable[[str], list[Word]]) -> Iterator[Match]:
    """The likeliest blocks come first. `read` turns a text into its words, of which the claim needs one."""
    stated = read(claim)
    aligner = Aligner(stated, _STEPS)
    asks = "?" in stated[-1].gap
    capitalised = _CAPITALISED.match(claim)
    for block, text in _candidates(capture, claim_terms(claim)):
        passage = read(text)
        # The claim opens a sentence with a word that is no name, since the block gives it no capital.
        opens = capitalised is not None and capitalised[0] not in text
        for alignment in aligner.alignments(passage):
            reading = _compared(aligner, alignment)
            if reading is None:
                continue
            aligner.steps -= CONTEXT
            if not is_asserted(aligner, passage, alignment, asks) or (
                opens and is_narrowed(passage, alignment)
            ):
                reading = _QUALIFIED
            yield Match(Attested(*reading, block), text, passage, alignment)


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
    if close or is_bound([word for word, _ in pairs[max(figures[0] - 2, 0) : figures[0]]]):
        return _QUALIFIED
    return Support.CONTRADICTED, Basis.FIGURE_DIFFERS


def _figure_differs(ours: Word, theirs: Word) -> bool:
    if ours.token.kind is not Kind.FIGURE:
        return False
    unit_left_out = not ours.token.unit and theirs.token.unit != "%"
    return ours.text != theirs.text or not (unit_left_out or ours.token.unit == theirs.token.unit)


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
