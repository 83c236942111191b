"""Tokens that mix digits with letters or joiners."""

import re

from projections import unicode14
from projections.events.quotes import ValueKind
from projections.values.v1 import dates, numerals
from projections.values.v1.readings import Name, Reading, Value

# Latin, Greek and Cyrillic. Scripts that are written without spaces would run into the numbers beside them.
LETTER = "A-Za-z\xb5\xc0-\xd6\xd8-\xf6\xf8-\u024f\u0370-\u052f"
_JOINER = "(?:[-./@]|_{1,4}+)"
# A longer token is read in lengths of this, which keeps the work on a blob linear.
_LONGEST = 300

_TOKEN = re.compile(f"[{LETTER}0-9]++(?:{_JOINER}[{LETTER}0-9]++)*+")
_LEAD_REVERSED = re.compile(f"(?:{_JOINER}?[{LETTER}]++)*+")
_GOES_ON = re.compile(f"{_JOINER}?[{LETTER}0-9]")
_HEX = "[0-9A-Fa-f]{1,4}+"
_ADDRESS = re.compile(
    f"(?<![0-9A-Za-z])(?:{_HEX}(?:::?{_HEX}){{3,31}}+|{_HEX}(?::{_HEX}){{0,2}}::{_HEX}(?::{_HEX})?)(?![0-9A-Za-z])"
)
_ADJECTIVE = re.compile(r"-(?:based|related|specific|only|compatible|enabled|like|style|powered|class)\Z")
# "Two P1s", "the A320s".
_PLURAL = re.compile("[A-Z][-A-Z0-9]*[0-9]s")
_MIXED = re.compile(f"(?=.*[0-9]).*[{LETTER}]")
_FIGURES = re.compile(r"[0-9]++(?:\.[0-9]++)?(?:[x/][0-9]++(?:\.[0-9]++)?)++(?:[KMGT]B|[cm]m|px)?")
_FIGURE = re.compile(r"[0-9.]+")
# A number with a unit that is not listed: "900rpm", "22.5C".
_MEASURED = re.compile(r"[0-9]++(?:[g-z][a-z]{1,3}|\.[0-9]++[A-Za-z]{1,4})")
# Ordinary words that happen to hold a digit.
_EVERYDAY = re.compile(
    r"24[/x]7|50[/-]50|[23]d|2fa|b2[bc]|p2p|1-on-1|i18n|co2|h2o|covid-19|x[0-9]"
    # Quarters and halves, mobile networks, percentiles, classes of HTTP status, and forms.
    r"|[qh][1-4](?:[-/][qh][1-4])?|[2-6]g(?:[-/](?:[2-6]g|lte))*+|lte/5g|p(?:50|75|90|95|99)|[1-5]xx|10-[kq]|8-k|w-[249]"
    # The names of standards.
    r"|utf-?(?:8|16)|base64|ipv[46]|mp[34]|md5|sha-?(?:1|256|512)|aes-?(?:128|256)|oauth2|wpa[23]|x86|k8s|s3|ec2|html5"
)


def token_start(text: str, digit: int, floor: int) -> int:
    """Where the token starts whose first digit this is."""
    lead = _LEAD_REVERSED.match(text[max(floor, digit - _LONGEST // 2) : digit][::-1])
    return digit - lead.end() if lead else digit


def goes_on(text: str, end: int) -> bool:
    """Whether more of the same token follows."""
    return _GOES_ON.match(text, end) is not None


def address(text: str, digit: int, floor: int) -> Value | None:
    """Groups of hex digits between colons: a MAC, IPv6 or fibre-channel address."""
    if ":" not in text[max(floor, digit - 4) : digit + 5]:
        return None
    lead = text[max(floor, digit - 24) : digit]
    start = digit - len(lead) + len(lead.rstrip("abcdefABCDEF:"))
    for at in range(start, digit + 1):
        if groups := _ADDRESS.match(text, at):
            return Value(at, groups.end(), ValueKind.IDENTIFIER, (Name(groups[0].lower()),))
    return None


def identifier(text: str, start: int) -> Value:
    token = _TOKEN.match(text, start, start + _LONGEST)
    assert token
    written = _ADJECTIVE.sub("", token[0])
    name = Name(unicode14.fold(written))
    readings: tuple[Reading, ...] = (name,)
    if _PLURAL.fullmatch(written):
        readings += (Name(name.text[:-1]),)
    if whole_date := dates.short_date(written):
        readings += whole_date
    return Value(
        start,
        start + len(written),
        ValueKind.IDENTIFIER,
        readings,
        _parts(written, start),
        slight=_EVERYDAY.fullmatch(name.text) is not None,
    )


def _parts(written: str, start: int) -> tuple[Value, ...]:
    """A slash may also stand between two identifiers, and a slash or an x between two numbers."""
    parts = []
    if _FIGURES.fullmatch(written):
        for figure in _FIGURE.finditer(written):
            if not (numeral := numerals.in_digits(figure[0], 0)):
                return ()
            span = (start + figure.start(), start + figure.end())
            # The 100 of "87/100" is the scale.
            small = numeral.readings[0].is_small() or written[figure.start() - 1 :] == "/100"
            parts.append(Value(*span, ValueKind.NUMBER, numeral.readings, slight=small))
    elif (measured := _MEASURED.fullmatch(written)) and (numeral := numerals.in_digits(written, 0)):
        parts.append(Value(start, start + measured.end(), ValueKind.MEASURE, numeral.readings))
    elif "/" in written and all(map(_MIXED.match, pieces := written.split("/"))):
        for piece in pieces:
            parts.append(
                Value(start, start + len(piece), ValueKind.IDENTIFIER, (Name(unicode14.fold(piece)),))
            )
            start += len(piece) + 1
    return tuple(parts)
