"""Where the values of an answer stand in its Markdown tables."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from projections.values.v1.readings import Value

_TABLE = re.compile(r"(?:^[ \t]{0,8}\|[^\n]*+\n?){3,}+", re.MULTILINE)
_CELL = re.compile(r"\|([^|\n]*+)")
_LONGEST_HEADING = 80


class Column(NamedTuple):
    # Where its table starts.
    table: int
    number: int
    heading: str


def columns(text: str, values: Sequence[Value]) -> dict[int, Column]:
    """By position among `values`, for those in the body of a table."""
    found: dict[int, Column] = {}
    starts = [value.start for value in values]
    for table in _TABLE.finditer(text) if "|" in text else ():
        body = text.index("\n", table.start())
        headings = [
            cell[1][:_LONGEST_HEADING].strip(" *") for cell in _CELL.finditer(text, table.start(), body)
        ]
        number, seen = -1, body
        for at in range(bisect_left(starts, body), bisect_left(starts, table.end())):
            if (line := text.rfind("\n", seen, starts[at])) >= 0:
                number, seen = -1, line
            number += text.count("|", seen, starts[at])
            seen = starts[at]
            if 0 <= number < len(headings):
                found[at] = Column(table.start(), number, headings[number])
    return found
