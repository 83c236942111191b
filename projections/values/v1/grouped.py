"""Numbers that are written in groups: telephone numbers, card numbers and IBANs."""

import re

from projections.events.quotes import ValueKind
from projections.values.v1 import numerals
from projections.values.v1.readings import Dialled, Name, Value

_ENDS = "(?![0-9A-Za-z%]|[-.,:/][0-9])"
_NORTH_AMERICAN = (
    r"(?:\+?1[-. ]?)?\([0-9]{3}\) ?[0-9]{3}[-. ][0-9]{4}"
    r"|(?:\+?1[-. ])?[0-9]{3}(?P<gap>[-. ])[0-9]{3}(?P=gap)[0-9]{4}"
)
_INTERNATIONAL = r"\+[1-9][0-9]{0,14}+(?:[- ]?\([0-9]{1,4}\) ?[0-9]{1,8}+)?(?:[- ][0-9]{1,10}+){0,6}"
# With a trunk prefix, which no amount has.
_NATIONAL = r"(?:\(0[0-9]{1,4}\) ?|0[1-9][0-9]{0,3} )[0-9]{2,8}+(?:[- ][0-9]{2,8}+){0,3}"
_TELEPHONE = re.compile(f"(?<![0-9A-Za-z])(?:{_NORTH_AMERICAN}|{_INTERNATIONAL}|{_NATIONAL}){_ENDS}")
_CARD = re.compile(f"[0-9]{{4}}(?:(?: [0-9]{{4}}){{2,4}}| [0-9]{{6}} [0-9]{{5}}){_ENDS}")
_IBAN = re.compile(
    "[A-Z]{2}[0-9]{2}(?: [A-Z]{4})?(?: (?![A-Z]{4})[0-9A-Z]{4}){2,7}(?: [0-9][0-9A-Z]{0,2})?" + _ENDS
)
_HOLDS_DATE = re.compile(" (?:19|20)[0-9]{2}-[01][0-9]-[0-3][0-9]")
_GROUP = re.compile("[0-9]+")
# A quick look, which most numbers fail.
_MAY_BE_GROUPED = re.compile(r"[0-9]{1,5}[-. )]{1,2}[0-9(]|[0-9]{8}|1\(")
_SHORTEST, _LONGEST = 9, 15


def iban(text: str, start: int) -> Value | None:
    found = _IBAN.match(text, start)
    if not found:
        return None
    return Value(start, found.end(), ValueKind.IDENTIFIER, (Name(found[0].replace(" ", "").lower()),))


def in_groups(text: str, at: int, floor: int) -> Value | None:
    """The number whose first digit is at `at`."""
    if not _MAY_BE_GROUPED.match(text, at):
        return None
    lead = at > floor and text[at - 1] in "+("
    found = (lead and _TELEPHONE.match(text, at - 1)) or _TELEPHONE.match(text, at)
    if found and not _HOLDS_DATE.search(found[0]):
        groups = _GROUP.findall(found[0].replace("(0)", " "))
        digits = "".join(groups)
        if _SHORTEST <= len(digits) <= _LONGEST:
            number = Dialled(digits, abroad=found[0][0] == "+" or (groups[0] == "1" and len(digits) == 11))
            return _value(found, number, groups)
    found = _CARD.match(text, at)
    return _value(found, Dialled(found[0].replace(" ", "")), found[0].split()) if found else None


def _value(found: re.Match[str], number: Dialled, groups: list[str]) -> Value:
    parts = []
    # With only spaces between them, the groups may as well be a row of numbers.
    for group in _GROUP.finditer(found[0]) if found[0].lstrip("+").replace(" ", "").isdigit() else ():
        numeral = numerals.in_digits(group[0], 0)
        assert numeral
        span = (found.start() + group.start(), found.start() + group.end())
        parts.append(Value(*span, ValueKind.NUMBER, numeral.readings, slight=numeral.readings[0].is_small()))
    return Value(*found.span(), ValueKind.IDENTIFIER, (number, Name("-".join(groups))), tuple(parts))
