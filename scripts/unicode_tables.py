"""Write projections/unicode14/tables.py. Needs Python 3.11, which ships Unicode 14."""

import sys
import textwrap
import unicodedata
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

CLASSES: dict[str, Callable[[str], bool]] = {
    "LETTER": lambda category: category[0] == "L",
    "UPPER": lambda category: category in ("Lu", "Lt"),
    "MARK": lambda category: category[0] == "M",
    "DIGIT": lambda category: category == "Nd",
    "CURRENCY": lambda category: category == "Sc",
    "UNASSIGNED": lambda category: category == "Cn",
}


def ranges(member: Callable[[str], bool]) -> str:
    found = []
    for inside, run in groupby(range(0x110000), lambda point: member(unicodedata.category(chr(point)))):
        if inside:
            points = list(run)
            found.append(f"{points[0]:X}-{points[-1]:X}" if len(points) > 1 else f"{points[0]:X}")
    return " ".join(found)


def tables() -> str:
    parts = ['"""Code point ranges of Unicode 14, in hex. Written by scripts/unicode_tables.py."""']
    for name, member in CLASSES.items():
        lines = textwrap.fill(ranges(member), 110, break_on_hyphens=False)
        parts.append(f'{name} = """\n{lines}\n"""')
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    if unicodedata.unidata_version != "14.0.0":
        sys.exit(f"This Python has Unicode {unicodedata.unidata_version}. Use Python 3.11.")
    (Path(__file__).parent.parent / "projections/unicode14/tables.py").write_text(tables(), encoding="ascii")
