"""Whether the words around a passage leave it standing as a plain statement."""

from collections.abc import Sequence
from itertools import islice, takewhile

from projections.evidence.v1 import vocabulary as known
from projections.evidence.v1.alignment import Aligner, Alignment, Word
from projections.evidence.v1.tokens import Break, Kind

# How many words are read on each side.
CONTEXT = 150


def is_asserted(aligner: Aligner, passage: Sequence[Word], alignment: Alignment, asks: bool) -> bool:
    """Whether the rest of the sentence leaves those words standing as a plain statement."""
    start, stop = alignment.start, alignment.stop
    earlier = range(start, max(start - CONTEXT, 0), -1)
    before = [passage[i - 1] for i in takewhile(lambda i: passage[i].before < Break.LINE, earlier)]
    later = (passage[i] for i in range(stop, len(passage)))
    after = list(islice(takewhile(lambda word: word.before < Break.LINE, later), CONTEXT))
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


def is_narrowed(passage: Sequence[Word], alignment: Alignment) -> bool:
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
    if first.token.kind is Kind.FIGURE and (is_bound(before[:2][::-1]) or previous.key == first.key):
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


def is_bound(leading: Sequence[Word]) -> bool:
    """Whether the two words before a figure make it a bound or an estimate."""
    texts = tuple(word.text for word in leading)
    return texts in known.BOUND_PAIRS or not known.BOUNDS.isdisjoint(texts)
