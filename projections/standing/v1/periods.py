"""Periods written in ISO 8601, as spans of seconds."""

import re
from dataclasses import dataclass
from datetime import date

from projections.exactjson import Json, Number

_MOMENT = re.compile(
    r"(\d{4})(?:-Q([1-4])|-(\d\d)(?:-(\d\d)"
    r"(?:[T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:[.,]\d{1,12})?)?(?:Z|([+-])(\d\d)(?::?(\d\d))?)?)?)?)?",
    re.ASCII,
)
_DAY = 86_400


@dataclass(frozen=True, slots=True)
class Span:
    """From the first second of `first` to the last of `last`. An end that is None is open."""

    text: str
    start: int | None
    end: int | None

    def holds(self, other: "Span") -> bool:
        """An end that `other` leaves open asks for nothing."""
        late = self.start is not None and other.start is not None and other.start < self.start
        early = self.end is not None and other.end is not None and other.end > self.end
        before = self.start is not None and other.end is not None and other.end < self.start
        after = self.end is not None and other.start is not None and other.start > self.end
        return not (late or early or before or after)


def span_of(value: Json) -> Span | None:
    """A year, quarter, month, day or time; two of them joined by a slash; or `{"from", "to"}`."""
    if isinstance(value, dict):
        return span_between(value.get("from"), value.get("to"))
    if isinstance(value, str) and "/" in value:
        first, _, last = value.partition("/")
        return span_between(first, last)
    return span_between(value, value)


def span_between(first: Json, last: Json) -> Span | None:
    """None if either end cannot be read, or they are in the wrong order."""
    opening, closing = _moment(first), _moment(last)
    if (first is not None and not opening) or (last is not None and not closing):
        return None
    if opening and closing:
        text = opening[0] if opening[0] == closing[0] else f"{opening[0]}/{closing[0]}"
        return Span(text, opening[1], closing[2]) if opening[1] <= closing[2] else None
    if opening:
        return Span(f"{opening[0]}/..", opening[1], None)
    return Span(f"../{closing[0]}", None, closing[2]) if closing else None


def _moment(value: Json) -> tuple[str, int, int] | None:
    """Its spelling, first second and last second. A time with no offset is taken as UTC."""
    text = value.text if isinstance(value, Number) else value
    match = _MOMENT.fullmatch(text) if isinstance(text, str) else None
    if not match:
        return None
    year, quarter, month, day, hour, minute, second, sign, hours, minutes = match.groups()
    first_month = 3 * int(quarter) - 2 if quarter else int(month or 1)
    try:
        start = date(int(year), first_month, int(day or 1)).toordinal() * _DAY
        if hour:
            offset = (int(hours or 0) * 60 + int(minutes or 0)) * (-60 if sign == "-" else 60)
            start += int(hour) * 3600 + int(minute) * 60 + int(second or 0) - offset
            return match[0], start, start
        if day:
            return match[0], start, start + _DAY - 1
        following = first_month + (3 if quarter else 1 if month else 12)
        if following > 12:
            return match[0], start, (date(int(year), 12, 31).toordinal() + 1) * _DAY - 1
        return match[0], start, date(int(year), following, 1).toordinal() * _DAY - 1
    except ValueError:
        return None
