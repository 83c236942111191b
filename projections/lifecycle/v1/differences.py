"""Where two sentences that say much the same differ in a figure, a date or a negation."""

import re
from dataclasses import dataclass
from fractions import Fraction

from projections.events.lifecycle import Check, DeviationType, Severity
from projections.evidence.v1 import vocabulary
from projections.evidence.v1.terms import STOP_WORDS, stem
from projections.evidence.v1.tokens import Break, Kind, Token, rounds_to, tokens
from projections.evidence.v1.vocabulary import word_set

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name: month.capitalize() for month in _MONTH_NAMES.split() for name in (month, month[:3])}
_MONTHS["sept"] = "September"
_YEAR = re.compile("1[0-9]{3}|2[01][0-9]{2}")
_VALUE = re.compile(r"-?[0-9]{1,40}(?:\.[0-9]{1,40})?")
_ROUGHLY = word_set("about around approximately approx roughly nearly almost some circa estimated ≈")
_ABOVE = word_set("over above more least exceeding exceeded exceeds after > ≥")
_BELOW = word_set("under below less fewer most up within before < ≤")
_QUALIFIERS = _ROUGHLY | _ABOVE | _BELOW
_NOT_NEGATING = frozenset(("only", "just", "least", "doubt", "more", "less", "fewer", "later"))
_MAX_FIGURES = 40


@dataclass(frozen=True, slots=True)
class Difference:
    check: Check
    type: DeviationType
    severity: Severity
    claimed: str
    found: str


@dataclass(frozen=True, slots=True)
class Figure:
    # "year", "month", "day", a currency sign, "%", or "" for a bare number.
    kind: str
    text: str
    # The two words before it, nearest first, and the word after it within its clause.
    before: tuple[str, str]
    after: str

    @property
    def is_date(self) -> bool:
        return self.kind in ("year", "month", "day")

    @property
    def value(self) -> Fraction | None:
        return Fraction(self.text) if _VALUE.fullmatch(self.text) else None

    @property
    def qualifier(self) -> str:
        """The word that makes it rough or a bound, as in "about 5", "more than 5" and "up to 5"."""
        near, far = self.before
        word = far if near == "than" or (far, near) == ("up", "to") else near
        return word if word in _QUALIFIERS else ""

    def __str__(self) -> str:
        whole, point, decimals = self.text.partition(".")
        digits = self.text if self.is_date or self.value is None else f"{int(whole):,}{point}{decimals}"
        sign, digits = ("-", digits.lstrip("-")) if self.text.startswith("-") else ("", digits)
        return sign + (digits if self.is_date else digits + "%" if self.kind == "%" else self.kind + digits)


class Sentence:
    def __init__(self, text: str) -> None:
        self.tokens = tokens(text)
        self.figures = [
            figure for at in range(len(self.tokens) - 1) if (figure := _figure(self.tokens, at)) is not None
        ][:_MAX_FIGURES]
        stems = [_content(token) for token in self.tokens]
        self.words = frozenset(filter(None, stems))
        self.doubtful = any(token.text in vocabulary.DOUBTS for token in self.tokens) or (
            "?" in self.tokens[-1].gap
        )
        # The words that a negation governs, in order, and those that stand somewhere without one.
        self.negated: list[str] = []
        plain: set[str] = set()
        pending = False
        for at, (token, word) in enumerate(zip(self.tokens, stems, strict=True)):
            pending = pending and token.before < Break.CLAUSE
            if token.kind is Kind.NEGATION:
                pending = self.tokens[at + 1].text not in _NOT_NEGATING
            elif word:
                (self.negated.append if pending else plain.add)(word)
                pending = False
        self.plain = frozenset(plain)

    def share_in(self, other: "Sentence") -> Fraction:
        """How many of its words, figures and function words aside, the other has."""
        return Fraction(len(self.words & other.words), len(self.words) or 1)

    def has(self, figure: Figure) -> bool:
        return any(_agrees(figure, own) for own in self.figures)


def figure_differences(claim: Sentence, source: Sentence) -> list[tuple[Figure, Difference]]:
    """The claim's figures in whose place the source has another. Other dates explain other figures."""
    spare = [each for each in source.figures if not any(_agrees(own, each) for own in claim.figures)]
    found = []
    for figure in claim.figures:
        rivals = [each for each in spare if _same_place(figure, each)]
        if not source.has(figure) and rivals and not _between(figure, rivals):
            rival = next((each for each in rivals if each.before[0] == figure.before[0]), rivals[0])
            found.append((figure, _difference(claim, figure, rival)))
    return [each for each in found if each[0].is_date] or found


def negation_difference(claim: Sentence, source: Sentence) -> Difference | None:
    """One of them negates a word that the other has plainly, and nothing else is negated in only one."""
    ours = [word for word in claim.negated if word not in source.negated]
    theirs = [word for word in source.negated if word not in claim.negated]
    if len(ours) == 1 and not theirs and ours[0] in source.plain:
        senses = "negated", "affirmed"
    elif not ours and sum(word in claim.plain and word not in source.plain for word in theirs) == 1:
        senses = "affirmed", "negated"
    else:
        return None
    return Difference(Check.NEGATION, DeviationType.SOURCE_CONTRADICTION, Severity.CRITICAL, *senses)


def _content(token: Token) -> str:
    text = token.text
    if token.kind is not Kind.WORD or text in STOP_WORDS or text in _MONTHS or text in _QUALIFIERS:
        return ""
    return "" if text.startswith("'") or text in vocabulary.FILLERS else stem(text[:40])


def _figure(found: list[Token], at: int) -> Figure | None:
    token, following = found[at], found[at + 1]
    near, far = (found[at - back] if at >= back else found[-1] for back in (1, 2))
    after = following.text if following.before < Break.CLAUSE else ""
    before = near.text, far.text
    if token.text in _MONTHS:
        # "May" and "march" are also verbs.
        dated = Kind.FIGURE in (near.kind, following.kind) or near.text in ("in", "since", "until", "last")
        return Figure("month", _MONTHS[token.text], before, after) if dated else None
    if token.kind is not Kind.FIGURE:
        return None
    kind = token.unit
    if not kind and _YEAR.fullmatch(token.text) and not _counts(near, following):
        kind = "year"
    elif not kind and len(token.text) <= 2 and (near.text in _MONTHS or after in _MONTHS):
        kind = "day"
    return Figure(kind, token.text, before, after)


def _counts(before: Token, following: Token) -> bool:
    """Whether a number that could be a year is a count, as in "employs 2,000 people"."""
    dating = before.text in ("in", "since", "until", "by", "the", "of", "a", "") or before.text in _MONTHS
    return (
        not dating
        and before.kind is Kind.WORD
        and following.before < Break.CLAUSE
        and bool(_content(following))
    )


def _agrees(claimed: Figure, found: Figure) -> bool:
    """Whether the source's figure could be what the claim's says. In doubt, it could."""
    if claimed.text == found.text:
        return not (claimed.kind and found.kind and claimed.kind != found.kind)
    ours, theirs = claimed.value, found.value
    if ours is None or theirs is None or claimed.kind != found.kind:
        return False
    if not claimed.kind and not _same_place(claimed, found):
        return _rounds(found, claimed)
    # "Over 12" leaves room for 36, but does not bear out "over 36".
    side = _ABOVE if ours > theirs else _BELOW
    if found.qualifier in side and claimed.qualifier not in side:
        return True
    if claimed.qualifier in (_BELOW if ours > theirs else _ABOVE):
        return True
    for figure, bound, other in ((claimed, ours, theirs), (found, theirs, ours)):
        if figure.qualifier in _ROUGHLY and abs(bound - other) <= (5 if figure.is_date else abs(bound) / 10):
            return True
    if claimed.is_date:
        return False
    # A table may be in thousands or millions, and a scale may be written in a way that is not read.
    small, large = sorted((abs(ours), abs(theirs)))
    if claimed.kind != "%" and small < 10**6 <= large and any(small * 1000**n == large for n in (1, 2, 3, 4)):
        return True
    return _rounds(found, claimed) or _rounds(claimed, found)


def _rounds(exact: Figure, rounded: Figure) -> bool:
    """Trailing zeros count as rounding only after a word such as "about", or in millions."""
    loose = rounded.qualifier in _ROUGHLY or len(rounded.text) > 6
    ours, theirs = exact.value, rounded.value
    to_a_unit = ours is not None and theirs is not None and 2 * abs(ours - theirs) <= 1
    return rounds_to(exact.text, rounded.text) and (loose or to_a_unit)


def _same_place(claimed: Figure, found: Figure) -> bool:
    if claimed.kind != found.kind:
        return False
    same_after = stem(claimed.after[:40]) == stem(found.after[:40])
    if claimed.is_date:
        return (
            claimed.before[0] == found.before[0]
            or (same_after and bool(claimed.after))
            or claimed.kind != "year"
        )
    if claimed.kind:
        return True
    # A bare number is known by what it counts, since 5 miles are 8 kilometres.
    counted = claimed.after and claimed.after not in STOP_WORDS
    return same_after and (bool(counted) or claimed.before[0] == found.before[0])


def _between(figure: Figure, rivals: list[Figure]) -> bool:
    """Whether it lies within what may be a range."""
    values = [value for each in rivals if (value := each.value) is not None]
    return figure.value is not None and len(values) > 1 and min(values) <= figure.value <= max(values)


def _difference(claim: Sentence, claimed: Figure, found: Figure) -> Difference:
    if claimed.is_date:
        has_data = any(not each.is_date for each in claim.figures)
        kind = DeviationType.DATA_STALENESS if has_data else DeviationType.MISQUOTATION
        return Difference(Check.DATE, kind, Severity.MEDIUM, str(claimed), str(found))
    ours, theirs = claimed.value, found.value
    close = ours is not None and theirs is not None and abs(ours - theirs) * 20 <= abs(theirs)
    severity = Severity.LOW if close else Severity.HIGH
    return Difference(Check.FIGURE, DeviationType.MISQUOTATION, severity, str(claimed), str(found))
