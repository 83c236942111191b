r"""Character classes fixed at Unicode 14.

Each Python ships another version of Unicode, so `\w`, `\d`, `\b`, `\s`, `re.IGNORECASE` and `str.isalpha`
can disagree between them. Rule sets use these classes instead, as in `f"[{LETTER}{DIGIT}]+"`, or `re.ASCII`.
"""

import re
import unicodedata
from functools import cache

from projections.unicode14 import tables


def _class(table: str) -> str:
    return "".join(
        "-".join(re.escape(chr(int(end, 16))) for end in span.split("-")) for span in table.split()
    )


LETTER = _class(tables.LETTER)
UPPER = _class(tables.UPPER)
MARK = _class(tables.MARK)
DIGIT = _class(tables.DIGIT)
CURRENCY = _class(tables.CURRENCY)
SPACE = "\t\n\x0b\x0c\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"


@cache
def _unassigned() -> re.Pattern[str]:
    return re.compile(f"[{_class(tables.UNASSIGNED)}]")


@cache
def _other_digits() -> re.Pattern[str]:
    return re.compile(f"(?![0-9])[{DIGIT}]")


def pin(text: str) -> str:
    """Replace each character that Unicode 14 lacks with U+FFFD. Positions are kept."""
    return text if text.isascii() else _unassigned().sub("\ufffd", text)


def fold(text: str) -> str:
    """NFKC, then case folding. Unicode never changes either for characters that it has assigned."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", pin(text)).casefold()


def ascii_digits(text: str) -> str:
    """Write the decimal digits of every script as 0 to 9. Positions are kept."""
    return text if text.isascii() else _other_digits().sub(lambda m: str(unicodedata.decimal(m[0])), text)
