"""What the words around a number in an answer say of how it was arrived at."""

import re
from enum import Enum, Flag, auto

from projections import unicode14
from projections.events.quotes import ValueKind
from projections.values.v1.readings import Value


class Cue(Flag):
    TOTAL = auto()
    DIFFERENCE = auto()
    # A difference, or a word that leaves the direction open: "extra", "refund", "net".
    CHANGE = auto()
    WORKED_OUT = TOTAL | CHANGE
    # What is paid is often what is left of a price.
    PAYMENT = auto()
    SHARED = auto()
    AVERAGE = auto()
    YEARLY = auto()
    FROM_TODAY = auto()
    # An amount after a label, with no word of arithmetic: "Business: $240".
    LISTED_PRICE = auto()


class Part(Enum):
    """The part that an amount plays in a bill."""

    PLAIN = auto()
    TOTAL = auto()
    DEDUCTED = auto()
    RATE = auto()


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


_TOTAL = (
    r"total|totaal|\bsum\b|combined|together|overall|\bin all\b|gesamt|summe|zusammen|\bsom[am]|\bsuma\b"
    r"|razem|toplam|итог|всего|合計|合计|总|總|共|합계|총"
)
_DIFFERENCE = (
    r"diff?[eé]ren|verschil|remain|\bsav[ei]|\b(?:reste?|restant[a-z]*|left|short(?:fall)?|quedan?)\b"
    r"|разниц|остат|差|剩|残|차액"
)
_CHANGE = (
    rf"{_DIFFERENCE}|=|\b(?:leav|more|less|extra|addition|net\b|due\b|owe|refund|cheaper|higher|lower|increas"
    r"|decreas|come[s ]+to|brings?|mak(?:es|ing)|twice|doubl|tripl|both|after|minus|deduct|reduc|discount"
    r"|(?:up|down|grew|rose|fell|dropped) (?:by|[0-9$€£]| )"
    r"|profit|gain|loss|delta|variance|change\b|outstanding|erstatt|rembours|reembols|rimbors)"
)
_CUES = {
    Cue.TOTAL: _words(_TOTAL),
    Cue.DIFFERENCE: _words(_DIFFERENCE),
    Cue.CHANGE: _words(_CHANGE),
    Cue.PAYMENT: _words(r"\b(?:charg|pay|paid|balance|upgrad|credited|back\b|cover|zahl|pagar)"),
    Cue.SHARED: _words(r"\b(?:each|per|apiece|average|mean|split|half|divided|monthly|je|pro|cada)\b|[/÷]"),
    Cue.AVERAGE: _words(r"\b(?:averag|avg|mean\b|moyen|promedio|m[eé]dia\b)|schnitt|средн|平均|평균"),
    Cue.YEARLY: _words(r"\b(?:year|annual|yr\b|j[aä]hr|par an|año|anual)"),
    Cue.FROM_TODAY: _words(r"\b(?:ago|today|now|left|remain|overdue|late|away|since|until|due|old)\b"),
}
_CLAUSE_END = re.compile(r"\n|[.!?] |。")
_LABEL_END = re.compile(r"[:-][*_ ]*\Z")
# These look no further than the next figure on either side.
_IS_TOTAL = _words(rf"(?:{_TOTAL})[^0-9]*\Z")
_IS_DEDUCTED = _words(
    r"\b(?:discount|credit\b(?! card)|voucher|coupon|promo|rebate|gift|certificate|paid|deposit|minus|less"
    r"|rabatt|gutschein|remise|descuento|sconto)[^0-9]*\Z"
)
_DEDUCTED_AFTER = _words(r"[*_]* (?:off|discount|credit|voucher|coupon|rebate|gift|deposit|rabatt)\b")
_RATE_BEFORE = _words(r"(?:\bat|\bzu|[@×à]|\bx) ?[*_]*\Z")
_RATE_AFTER = _words(r"[*_]* ?(?:/|[×x] |(?:per|(?:for )?each|an?|pro|je|par|por)\b)")


def _clause(text: str, value: Value) -> tuple[str, str]:
    before = _CLAUSE_END.split(text[max(0, value.start - 100) : value.start])[-1]
    after = _CLAUSE_END.split(text[value.end : value.end + 25])[0]
    return unicode14.fold(before), unicode14.fold(after)


def cues(text: str, value: Value, heading: str) -> Cue:
    """`heading` is that of its column, if it is in a table."""
    before, after = _clause(text, value)
    words, found = f"{unicode14.fold(heading)} {before} {after}", Cue(0)
    for cue, pattern in _CUES.items():
        if pattern.search(words):
            found |= cue
    if (
        value.kind is ValueKind.MONEY
        and not found & (Cue.WORKED_OUT | Cue.PAYMENT)
        and _LABEL_END.search(before)
    ):
        found |= Cue.LISTED_PRICE
    return found


def part(text: str, value: Value) -> Part:
    if value.kind is ValueKind.MEASURE:
        return Part.RATE if _RATE_AFTER.match(text, value.end) else Part.PLAIN
    if value.kind is not ValueKind.MONEY:
        return Part.PLAIN
    before, after = _clause(text, value)
    if _IS_TOTAL.search(before):
        return Part.TOTAL
    if _IS_DEDUCTED.search(before[-30:]) or _DEDUCTED_AFTER.match(after):
        return Part.DEDUCTED
    return Part.RATE if _RATE_BEFORE.search(before) or _RATE_AFTER.match(after) else Part.PLAIN
