"""Dates and times that follow from one in the evidence: "tomorrow", or the same moment in another zone."""

import re
from collections import deque
from collections.abc import Container
from datetime import date, timedelta
from fractions import Fraction

from projections.values.v1 import units
from projections.values.v1.hedges import day_offsets
from projections.values.v1.readings import Clock, Day, Value
from projections.values.v1.search import CALENDAR, Term

# How many earlier messages lend their "tomorrow".
_MESSAGES = 3
# A date without a year is placed in a leap year, so that February 29 exists.
_SOME_YEAR = 2000

_TODAY = re.compile(
    r"(?:today|current[ _]?(?:date|time)|\bnow\b|heute|hoy)[^0-9\n]{0,24}\Z", re.ASCII | re.IGNORECASE
)
# Minutes ahead of UTC. A name that does not say whether it is summer has both.
_ZONES = {
    "EST": (-300,),
    "EDT": (-240,),
    "ET": (-300, -240),
    "Eastern": (-300, -240),
    "CST": (-360, 480),
    "CDT": (-300,),
    "CT": (-360, -300),
    "Central": (-360, -300),
    "MST": (-420,),
    "MDT": (-360,),
    "MT": (-420, -360),
    "Mountain": (-420, -360),
    "PST": (-480,),
    "PDT": (-420,),
    "PT": (-480, -420),
    "Pacific": (-480, -420),
    "BST": (60,),
    "CET": (60,),
    "MEZ": (60,),
    "CEST": (120,),
    "MESZ": (120,),
    "EET": (120,),
    "EEST": (180,),
    "IST": (330,),
    "SGT": (480,),
    "HKT": (480,),
    "JST": (540,),
    "KST": (540,),
    "AEST": (600,),
    "AEDT": (660,),
}
_ZONE = re.compile(r"[*_]* \(?([A-Z][A-Za-z]{1,7})\b", re.ASCII)


class Moments:
    def __init__(self, evidence: Container[str]) -> None:
        self._evidence = evidence
        self._offsets: deque[list[int]] = deque(maxlen=_MESSAGES)
        # The date that the evidence last called today's, with its year and without.
        self.today: list[Term] = []

    def hear(self, message: str) -> None:
        self._offsets.append(day_offsets(message))

    def note(self, text: str, value: Value) -> None:
        """Take in a date of the evidence."""
        day = value.readings[0]
        if isinstance(day, Day) and _TODAY.search(text, max(0, value.start - 40), value.start):
            self.today = [term for each in (day, day._replace(year=0)) if (term := day_term(each, True))]

    def offsets(self, answer: str) -> list[int]:
        return day_offsets(answer) + [days for said in self._offsets for days in said]

    def formula(self, text: str, value: Value, offsets: list[int]) -> str | None:
        first = value.readings[0]
        if isinstance(first, Day):
            return self._offset_date(first, offsets)
        zone = _ZONE.match(text, value.end)
        for clock in (each for each in value.readings if isinstance(each, Clock)):
            for ahead in _ZONES.get(zone[1], ()) if zone else ():
                hour, minute = divmod((clock.hour * 60 + clock.minute - ahead) % 1440, 60)
                if Clock(hour, minute).utc_key() in self._evidence:
                    shift = "{}{:02}:{:02}".format("+ " if ahead > 0 else "- ", *divmod(abs(ahead), 60))
                    return f"{hour:02}:{minute:02} UTC {shift}"
        return None

    def _offset_date(self, stated: Day, offsets: list[int]) -> str | None:
        if not (day := _date(stated)):
            return None
        for days in offsets:
            base = day - timedelta(days)
            origin = Day(stated.year and base.year, base.month, base.day)
            if origin.key() in self._evidence:
                length = "1 day" if abs(days) == 1 else f"{abs(days)} days"
                return f"{_label(origin)} {'+' if days > 0 else '-'} {length}"
        return None


def day_term(day: Day, supported: bool) -> Term | None:
    known = _date(day)
    return (
        Term(Fraction(known.toordinal() * units.DAY), CALENDAR, _label(day), supported=supported)
        if known
        else None
    )


def _date(day: Day) -> date | None:
    if day.year and not 1000 < day.year < 9000:
        return None
    try:
        return date(day.year or _SOME_YEAR, day.month, day.day)
    except ValueError:
        return None


def _label(day: Day) -> str:
    return f"{day.year}-{day.month:02}-{day.day:02}".removeprefix("0-")
