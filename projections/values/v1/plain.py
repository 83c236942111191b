"""A text as the scanner reads it, with the way back to places in the original.

Escapes are decoded, and look-alike digits, signs and spaces become ASCII. In JSON the punctuation between
values becomes BREAK, so that `[1,234]` is two numbers and `1.234` is never a German thousand.
"""

import re
from bisect import bisect_right

from projections import exactjson, unicode14

BREAK = "\x1f"

_LOOK_ALIKES = {
    **{point: point - 0xFEE0 for point in range(0xFF01, 0xFF5F)},
    **dict.fromkeys(map(ord, "\xa0\u2002\u2003\u2007\u2008\u2009\u200a\u202f\u3000"), ord(" ")),
    **dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2212\ufe63"), ord("-")),
    **str.maketrans("\u2019\u02bc\u066b\u066c\u066a\uffe5\uffe1\uffe6\u03bc\u00ba", "''.,%¥£₩µ°"),
}
_STRUCTURE = str.maketrans(",:[", BREAK * 3)
# A key without its digits holds no value, and still tells the unit of the number after it.
_BLANK_DIGITS = str.maketrans("0123456789", " " * 10)
# A key such as "address1" names a field. One such as "ORD-2210" or "card_77120" is data.
_FIELD = re.compile(r'"[a-z](?:[^0-9]++|[0-9]{1,4}+(?![0-9]))*+')
_STRING = re.compile(r'("(?:[^"\\]++|\\.)*+"?)', re.DOTALL)
_OPENS_AS_JSON = re.compile(r'[\ufeff \t\r\n]*+[\[{"]')
_JSON_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])')
# Models write arithmetic in LaTeX.
_LATEX = {"times": "×", "cdot": "×", "div": "÷", "approx": "≈", ",}": ","}
_MARKDOWN_ESCAPE = re.compile(r"\\(?:[_$%.-]|(?:times|cdot|div|approx)(?![A-Za-z]))|(?<=[0-9])\{,\}")
# An image or a key, whose stray digits would support any small number.
_BASE64 = re.compile(r"(?<![A-Za-z0-9+/_-])(?:[A-Za-z0-9+/_-]{60,}+(?:\r?\n)?)++")
_LEAST_BASE64 = 200
_MEANINGS = {"b": " ", "f": " ", "n": "\n", "r": "\r", "t": "\t", **_LATEX}


class Plain:
    def __init__(self, original: str, *, keys: bool = True, cut: bool = False) -> None:
        """Without `keys`, the field names of a JSON text are blanked. `cut` says that its end is missing."""
        # For each round of decoding: where each escape ends afterwards, and how many characters are gone.
        self._rounds: list[tuple[list[int], list[int]]] = []
        self.cut = cut
        text = original
        if _OPENS_AS_JSON.match(text):
            if cut or _is_json(text):
                text = _marked(text, keys)
            text = self._decoded(text, _JSON_ESCAPE)
        # Results often hold JSON within a string, which is escaped twice.
        if '\\"' in text or '{"' in text:
            text = self._decoded(text, _JSON_ESCAPE)
        text = self._decoded(text, _MARKDOWN_ESCAPE)
        text = _BASE64.sub(_blanked, text)
        self.text = text if text.isascii() else unicode14.ascii_digits(text).translate(_LOOK_ALIKES)

    def original(self, position: int) -> int:
        for ends, removed in reversed(self._rounds):
            if escapes := bisect_right(ends, position):
                position += removed[escapes - 1]
        return position

    def _decoded(self, text: str, escapes: re.Pattern[str]) -> str:
        if "\\" not in text and "{,}" not in text:
            return text
        ends: list[int] = []
        removed: list[int] = []

        def character(escape: re.Match[str]) -> str:
            code = escape[0][1:]
            removed.append(len(code) + (removed[-1] if removed else 0))
            ends.append(escape.end() - removed[-1])
            return chr(int(code[1:], 16)) if code[0] == "u" else _MEANINGS.get(code, code)

        self._rounds.append((ends, removed))
        return escapes.sub(character, text)


def _blanked(run: re.Match[str]) -> str:
    """A long path has the same characters, but more joiners."""
    text = run[0]
    joiners = sum(map(text.count, "+/_-"))
    encoded = len(text) >= _LEAST_BASE64 and 12 * joiners < len(text) and text.lower() != text != text.upper()
    return " " * len(text) if encoded else text


def _is_json(text: str) -> bool:
    try:
        exactjson.loads(text)
    except exactjson.NotJson:
        return False
    return True


def _marked(text: str, keys: bool) -> str:
    # Strings are at the odd places.
    pieces = _STRING.split(text)
    if not keys:
        for at in range(1, len(pieces), 2):
            if pieces[at + 1].lstrip(" \t\r\n").startswith(":") and _FIELD.fullmatch(pieces[at]):
                pieces[at] = pieces[at].translate(_BLANK_DIGITS)
    pieces[::2] = [piece.translate(_STRUCTURE) for piece in pieces[::2]]
    return "".join(pieces)
