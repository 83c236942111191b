"""The built-in assessor: quotations, figures, dates and negation. When in doubt it says nothing."""

import re
from fractions import Fraction
from itertools import islice

from projections.events.evidence import Support
from projections.events.lifecycle import Accepted, Assessor, Check, DeviationType, Excerpt, Severity
from projections.evidence.v1 import vocabulary
from projections.evidence.v1.parts import Attest
from projections.evidence.v1.sentences import MAX_SENTENCE, sentences
from projections.evidence.v1.tokens import Kind
from projections.lifecycle.v1.differences import Difference, Sentence, figure_differences, negation_difference
from projections.lifecycle.v1.quotations import (
    DOCUMENTS,
    REPORTING,
    Quotation,
    misquoted,
    quotations,
    unquoted,
)
from projections.lifecycle.v1.sources import Source
from projections.unicode14 import LETTER, UPPER

# The share of a claim's words that a sentence must have to be held against it.
_SAME_SUBJECT = Fraction(2, 3)
_SAME_WORDS = Fraction(9, 10)
_CANDIDATES = 12
_MAX_SENTENCES = 10
_DOCUMENT = "(?:source|report|article|paper|study|page|document)"
_FRAME = re.compile(
    f"According to (?:the|this) {_DOCUMENT}, "
    f"|(?:The|This) {_DOCUMENT} (?:says|states|notes|reports|finds|found) that "
)
_NAME = re.compile(f"(?<= )[{UPPER}][{LETTER}]*+")


def assess(statement: str, source: Source, attest: Attest) -> tuple[Excerpt | None, list[Accepted]]:
    """The excerpt that supports a claim, or its deviations, or neither."""
    quoted = quotations(statement, source)
    findings = [
        _finding(Difference(Check.QUOTATION, DeviationType.MISQUOTATION, Severity.HIGH, each.words, ""), near)
        for each in quoted
        if each.found is None and (near := misquoted(statement, each.words, source))
    ]
    statement = unframed(statement)
    if not findings and all(each.found for each in quoted):
        support = _stated(statement, source, attest) or _quoted(statement, quoted)
        if support:
            return support, []
    for part in islice(sentences(statement), _MAX_SENTENCES):
        findings += differences(part, source, attest)
    return None, list(dict.fromkeys(findings))


def unframed(statement: str) -> str:
    """Without an opening such as "The report says that"."""
    frame = _FRAME.match(statement)
    return statement[frame.end() :] if frame else statement


def _stated(statement: str, source: Source, attest: Attest) -> Excerpt | None:
    status, _, block = attest(source.capture, statement)
    if status is not Support.SUPPORTED or block is None:
        return None
    claim = source.parse(statement)
    places = [at for at in source.nearest(statement, _CANDIDATES) if source.sentences[at].block == block]
    for place in places:
        found = source.parsed(place)
        if (
            claim.words <= found.words
            and found.negated == claim.negated
            and all(map(found.has, claim.figures))
        ):
            return source.sentences[place]
    # It runs over several sentences.
    verbatim, text = source.excerpts.locate(statement), source.capture.blocks[block].text
    if verbatim and verbatim.block == block:
        return verbatim
    if places and len(text) > MAX_SENTENCE:
        return source.sentences[places[0]]
    return Excerpt(block=block, text=text[:MAX_SENTENCE])


def _quoted(statement: str, quoted: list[Quotation]) -> Excerpt | None:
    """A claim that only reports a quotation, whose speaker the source names in the same sentence."""
    if len(quoted) != 1 or (excerpt := quoted[0].found) is None:
        return None
    claim, frame, found = Sentence(statement), Sentence(unquoted(statement)), Sentence(excerpt.text)
    own = {token.text for token in claim.tokens}
    plain = not found.doubtful and not any(
        token.text in vocabulary.HEDGES and token.text not in own for token in found.tokens
    )
    negations = [sum(token.kind is Kind.NEGATION for token in each.tokens) for each in (frame, claim, found)]
    named = claim.words - REPORTING - DOCUMENTS <= found.words and all(map(found.has, claim.figures))
    # Words of the frame that do more than report could put the quotation in another light.
    reports = not frame.words or not REPORTING.isdisjoint(frame.words)
    return excerpt if plain and named and reports and negations == [0, negations[2], negations[2]] else None


def differences(text: str, source: Source, attest: Attest) -> list[Accepted]:
    claim = source.parse(text)
    if not claim.words or claim.doubtful:
        return []
    # One word in common says too little, unless the whole sentence lines up, as "The price is 25" does.
    if len(claim.words) == 1 and attest(source.capture, text).status is not Support.CONTRADICTED:
        return []
    places = source.nearest(text, _CANDIDATES)
    candidates = [(place, source.parsed(place)) for place in places]
    if not candidates:
        return []
    place, best = max(
        candidates, key=lambda each: (claim.share_in(each[1]), sum(map(each[1].has, claim.figures)))
    )
    share, excerpt = claim.share_in(best), source.sentences[place]
    # A sentence that lacks one of the claim's names may be about something else.
    names = Sentence(" ".join(_NAME.findall(text))).words
    if share < _SAME_SUBJECT or best.doubtful or not names <= Sentence(source.around(place, 1)).words:
        return []
    rivals = [each for _, each in candidates if each is not best and claim.share_in(each) * 3 >= share * 2]
    negation = negation_difference(claim, best)
    if negation is None:
        return [
            _finding(difference, excerpt)
            for figure, difference in figure_differences(claim, best)
            if not any(rival.has(figure) and len(rival.words & claim.words) > 1 for rival in rivals)
        ]
    agreeing = (
        each for each in rivals if claim.share_in(each) == share and not negation_difference(claim, each)
    )
    if share >= _SAME_WORDS and all(map(best.has, claim.figures)) and not any(agreeing):
        return [_finding(negation, excerpt)]
    return []


def _finding(difference: Difference, excerpt: Excerpt) -> Accepted:
    return Accepted(
        assessor=Assessor.BUILT_IN,
        type=difference.type,
        severity=difference.severity,
        excerpt=excerpt,
        check=difference.check,
        claimed=difference.claimed,
        found=difference.found,
    )
