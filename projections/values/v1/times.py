"""Times of day, on the 12-hour and the 24-hour clock."""

import re

from projections.events.quotes import ValueKind
from projections.values.v1.readings import Clock, Value

_HALF = r" ?(?P<half>[ap])(?:m|\. ?m\.?)(?![a-z])"
_HOUR = "(?P<hour>[0-9]{1,2})"
_MINUTE = "(?P<minute>[0-5][0-9])"
_SECOND = r"(?::(?P<second>[0-5][0-9])(?:[.,][0-9]{1,9}(?![0-9]))?)?"
# An offset is passed over: a time is compared as written. "-05:00" after a lone time would be a range.
_ZONE = r"(?:Z\b|\+[01][0-9]:?[0-5][0-9]|(?(second)-[01][0-9]:?[0-5][0-9](?![0-9:])|(?!)))?"
_FORMS = [
    re.compile(pattern, re.ASCII | re.IGNORECASE)
    for pattern in (
        rf"{_HOUR}(?:[:.]{_MINUTE}{_SECOND})?{_HALF}",
        rf"{_HOUR}:{_MINUTE}{_SECOND}{_ZONE}(?![0-9])(?: ?(?:h|hrs|uhr)\b)?",
        rf"{_HOUR}(?:\.{_MINUTE})? ?(?:uhr|o'clock)\b",
        rf"{_HOUR}(?:h| h ){_MINUTE}(?![0-9a-z]| m(?:in)?\b)",
        rf"{_HOUR}[時时点시](?: ?(?P<minute>[0-5]?[0-9])[分분])?(?![間间간])",
        # The start of "9-11 am".
        rf"{_HOUR}(?=(?: ?- ?| to )[0-9]{{1,2}}(?::[0-5][0-9])? ?[ap](?:m|\. ?m)(?![a-z]))",
    )
]
_MAY_BE_TIME = re.compile(r"[0-9]{1,2}(?:[:.h時时点시-]| ?[aApPuUoOht-])")
_NAMED = re.compile("(?:12(?::00)? ?)?(?:(noon|midday)|midnight)(?![a-z])", re.ASCII | re.IGNORECASE)


def time_of_day(text: str, at: int) -> Value | None:
    if named := _NAMED.match(text, at):
        clock = Clock(12 if named[1] else 0, 0)
        return Value(at, named.end(), ValueKind.TIME, (clock,), slight=not named[0].startswith("1"))
    if not _MAY_BE_TIME.match(text, at):
        return None
    for form in _FORMS:
        if (found := form.match(text, at)) and int(found["hour"]) <= 24:
            return Value(at, found.end(), ValueKind.TIME, _clocks(found.groupdict("")))
    return None


def _clocks(fields: dict[str, str]) -> tuple[Clock, ...]:
    hour, minute, second = (int(fields.get(field) or 0) for field in ("hour", "minute", "second"))
    if fields.get("half") and hour <= 12:
        hours = [hour % 12 + (12 if fields["half"] in "pP" else 0)]
    elif 1 <= hour <= 12 and not fields["hour"].startswith("0") and not fields.get("second"):
        # "7:30" may be in either half of the day. "07:30" is not.
        hours = [hour, (hour + 12) % 24]
    else:
        hours = [hour % 24]
    return tuple(Clock(each, minute, second) for each in hours)
