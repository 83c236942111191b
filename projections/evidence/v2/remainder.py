"""What a claim leaves out of the sentence that it repeats.

Almost any words can narrow a statement, so what is left out is a qualifier unless it is of a kind known to be
harmless, such as a further clause after ", and".
"""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from projections.events.evidence import ReservationKind
from projections.evidence.v1 import vocabulary as known
from projections.evidence.v1.alignment import Word
from projections.evidence.v1.tokens import Break, Kind
from projections.evidence.v1.vocabulary import word_set
from projections.evidence.v2 import cues

_CONNECTIVES = word_set(
    """and but so yet also however moreover furthermore meanwhile therefore thus indeed nevertheless
    additionally finally first second third overall note fact reality truth actually correction update"""
)
_CONNECTING_PHRASES = word_set("in_addition in_fact in_short in_reality as_result for_example for_instance")
_TITLES = known.ABBREVIATIONS | word_set("captain professor president sir dame doctor judge senator")
_OPENS_A_CONDITION = known.PREPOSITIONS | word_set("when whenever where once while given without assuming")
_OPENS_AN_ADDITION = word_set("which who whose including making bringing up down compared")
_SUBJECTS = word_set("it he she they we its his her their our there")


class Doubt(NamedTuple):
    kind: ReservationKind
    plain: bool = False


class Remainder(NamedTuple):
    lead: Sequence[Word]
    # The words that line up with the claim's, and those that it skips among them.
    repeated: Sequence[Word]
    skipped: Sequence[Word]
    tail: Sequence[Word]


def doubt_in(left: Remainder) -> Doubt | None:
    lead = () if _only_connects(left.lead) else left.lead
    if doubt := cued(", ".join(cues.flat(part) for part in (lead, left.skipped, left.tail))):
        return doubt
    if lead and (left.repeated[0].before is Break.LINE or ":" in left.repeated[0].gap):
        label = f"{cues.flat(lead)}, "
        if cues.DENYING_HEAD.search(label) or cues.QUALIFYING_HEAD.search(label):
            return Doubt(ReservationKind.QUALIFIER)
    aside_narrows = any(
        word.before >= Break.CLAUSE and word.text in _OPENS_A_CONDITION for word in left.skipped
    )
    if aside_narrows or not _lead_is_apart(lead, left.repeated[0]) or not _tail_is_apart(left):
        return Doubt(ReservationKind.QUALIFIER)
    return None


def cued(unsaid: str) -> Doubt | None:
    """The gravest cue in flat text that a claim leaves out."""
    if cues.DENIAL.search(unsaid):
        # "It is not a myth" and "nobody denies" turn the cue round.
        rest = cues.DENIAL.sub(" ", unsaid).split()
        return Doubt(ReservationKind.DENIAL, plain=known.NEGATIONS.isdisjoint(rest))
    if cues.LIMIT.search(unsaid):
        return Doubt(ReservationKind.QUALIFIER, plain=True)
    if cues.CONTRAST.search(unsaid):
        return Doubt(ReservationKind.CONTRAST)
    if cues.ATTRIBUTION.search(unsaid):
        return Doubt(ReservationKind.ATTRIBUTION, plain=bool(cues.INTERESTED.search(unsaid)))
    return None


def _only_connects(lead: Sequence[Word]) -> bool:
    """As "However," does, or a list's number."""
    texts = [word.text for word in lead if word.token.kind is not Kind.FIGURE or len(word.text) > 2]
    plain = not any(word.negations for word in lead)
    return plain and (_CONNECTIVES.issuperset(texts) or "_".join(texts) in _CONNECTING_PHRASES)


def _lead_is_apart(lead: Sequence[Word], first: Word) -> bool:
    """A title, a label, another cell or a clause of its own, under no condition such as "In mice,"."""
    if not lead or (len(lead) == 1 and lead[0].text in _TITLES):
        return True
    if lead[0].text in _OPENS_A_CONDITION or (len(lead) == 1 and lead[0].token.kind is Kind.FIGURE):
        return False
    joined = lead[-1].text == "and" and "," in lead[-1].gap
    return joined or first.before >= Break.LINE or any(mark in first.gap for mark in ";:|")


def _tail_is_apart(left: Remainder) -> bool:
    if not left.tail:
        return True
    following, after = left.tail[0], left.tail[1:2]
    # In "is a model, not a gauge" the negation is of something else.
    if any(word.negations for word in left.tail[1:]) or cues.REMARK.search(cues.flat(left.tail)):
        return False
    if following.before >= Break.LINE or any(mark in following.gap for mark in ";|"):
        return following.text not in _OPENS_A_CONDITION
    set_off = following.before is Break.CLAUSE
    if following.text == "and" and after:
        if after[0].token.kind is Kind.FIGURE:
            return False
        # In "safe and effective in mice" the end belongs to both.
        narrowed = any(word.text in _OPENS_A_CONDITION for word in takewhile(_in_clause, left.tail[1:]))
        return set_off or bool(after[0].article) or after[0].text in _SUBJECTS or not narrowed
    if set_off and (following.article in ("a", "an") or following.text in _OPENS_AN_ADDITION):
        return following.text != "up" or [word.text for word in after] != ["to"]
    # More about the Y of "X is a Y" or "X uses Y" leaves that true.
    verb = next((at for at, word in enumerate(left.repeated[:-1]) if word.text in known.RELATIONS), None)
    if not verb or any(
        word.text in known.HANGING for word in (left.repeated[verb - 1], *left.repeated[verb + 1 :])
    ):
        return False
    if left.repeated[verb].text in known.USE:
        return following.text == "for" or following.text not in _OPENS_A_CONDITION
    described = any(word.article in ("a", "an") for word in (*left.skipped[:1], left.repeated[verb + 1]))
    return described and following.text not in _OPENS_A_CONDITION


def _in_clause(word: Word) -> bool:
    return word.before < Break.CLAUSE
