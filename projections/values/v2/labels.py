"""The ways in which an answer may name the thing that a short text of a record stands for."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache

from projections.values.v1.readings import Day
from projections.values.v2 import vocabulary
from projections.values.v2.figures import Setting, figures_in
from projections.values.v2.words import is_capital, stem, stems

# The stems of its words. A date is its key alone.
Label = tuple[str, ...]

LONGEST = 8
# These open a label that is one word of a name: one that must have its capital, and one that need not.
PROPER, COMMON = "^", "~"
# This opens the label of a short number, which names a thing only as "#412".
NUMBERED = "#"
_MONTH = re.compile("([12][0-9]{3})-(0[1-9]|1[0-2])")
_NO_NAMES = vocabulary.FUNCTION | vocabulary.TRUE | vocabulary.FALSE | vocabulary.NULL


@lru_cache(1 << 14)
def labels_of(text: str) -> tuple[Label, ...]:
    days = [each.value.readings[0] for each in figures_in(text, "", False, Setting())[:1]]
    if days and isinstance(day := days[0], Day):
        return _of_day(day)
    whole = stems(text)
    if month := _MONTH.fullmatch(text):
        return (whole, *_of_day(Day(int(month[1]), int(month[2]), 0)))
    if len(digits := text.removeprefix("#")) < 4 and digits.isascii() and digits.isdigit():
        return ((NUMBERED, digits),)
    if len(whole) > LONGEST or all(word in _NO_NAMES or (word.isdigit() and len(word) < 4) for word in whole):
        return ()
    labels = [whole] if len("".join(whole)) > 1 else []
    words = text.split(" ")
    if 1 < len(words) <= 4 and all(map(is_capital, words)):
        names = [stem(word) for word in words if len(word) > 2 and stem(word) not in _NO_NAMES]
        # "Smart Watch" is also written as one word.
        labels += [("".join(whole),)]
        labels += [(PROPER, name) for name in names] + [(COMMON, name) for name in names[-1:]]
    return tuple(labels)


def _of_day(day: Day) -> tuple[Label, ...]:
    labels: list[Label] = [(each.key(),) for each in (day, day._replace(year=0), day._replace(day=0))]
    if day.month and not day.day:
        labels.append((PROPER, vocabulary.MONTHS[day.month - 1]))
    with suppress(ValueError):
        labels.append((vocabulary.WEEKDAYS[date(*day).weekday()],))
    return tuple(dict.fromkeys(labels))
