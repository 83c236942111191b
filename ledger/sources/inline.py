"""Text within a line of HTML, written so that what a reader sees apart stays apart.

Struck words become `~~5~~` and a footnote mark `[^1]`, as in Markdown. A power is written in raised digits.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

_STRIKING = frozenset(("del", "s", "strike"))
_STRUCK = re.compile(r"text-decoration(?:-line)?\s*:[^;]*line-through", re.IGNORECASE)
_SHIFTED = re.compile(r"vertical-align\s*:\s*(sup|sub)", re.IGNORECASE)
# These leave a number whole, as in `<b>1</b>2`. What a class does to any other element is not known.
_FORMATTING = frozenset(("b", "em", "font", "i", "mark", "nobr", "strong", "u", "wbr"))
_NOTE = re.compile(r"[\[(]?((?:note )?[0-9]{1,3}(?: ?[,–-] ?[0-9]{1,3}){0,5}|[a-z]|[*†‡§]{1,3})[\])]?,?")
_ORDINAL = re.compile("st|nd|rd|th|e|er|re|ème|[oaºª]")
_INTEGER = re.compile("[-+−–]?[0-9]+")
_DIGITS = {
    "sup": str.maketrans("0123456789-−–+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺"),
    "sub": str.maketrans("0123456789-−–+", "₀₁₂₃₄₅₆₇₈₉₋₋₋₊"),
}
# A raised or linked element with more pieces of text than this is no mark.
_MOST_PIECES = 20


@dataclass(slots=True)
class _Element:
    # Where its text starts among the pieces, and in which line.
    start: int
    line: int
    struck: bool
    # "sup", "sub" or "".
    shift: str
    apart: bool
    # It leads to a place in the same page.
    anchor: bool
    # It is a link, lies in one or holds one.
    linked: bool


class Line:
    """It is told of each element's start and end, and of the text between."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._number = 0
        self._open = [_Element(0, 0, False, "", False, False, False)]
        self._apart = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        parent, style = self._open[-1], attributes.get("style", "")
        shifted = _SHIFTED.search(style)
        plain = not style and (tag in _FORMATTING or (tag == "span" and "class" not in attributes))
        element = _Element(
            start=len(self._pieces),
            line=self._number,
            struck=parent.struck or tag in _STRIKING or bool(_STRUCK.search(style)),
            shift=tag if tag in _DIGITS else shifted[1].lower() if shifted else "",
            apart=not plain,
            anchor=tag == "a" and "#" in attributes.get("href", ""),
            linked=tag == "a" or (parent.anchor and len(self._pieces) == parent.start),
        )
        self._apart |= element.apart
        self._open.append(element)

    def end(self) -> None:
        if len(self._open) == 1:
            return
        element = self._open.pop()
        self._apart |= element.apart
        self._open[-1].linked |= element.linked and not element.shift
        whole = element.line == self._number and 0 < len(self._pieces) - element.start <= _MOST_PIECES
        if whole and (element.shift or element.anchor):
            before = self._pieces[element.start - 1][-1] if element.start else " "
            if marked := _marked(element, "".join(self._pieces[element.start :]).strip(), before):
                self._pieces[element.start :] = [marked + " " * self._pieces[-1].endswith(" ")]

    def add(self, text: str) -> None:
        if not text:
            return
        last = self._pieces[-1] if self._pieces else " "
        if self._open[-1].struck and text.strip():
            words = text.strip()
            text = (
                f"{text[: text.index(words)] or ' '}~~{words.replace('~', '∼')}~~{text[len(text.rstrip()) :]}"
            )
        elif (self._apart and last[-1].isdigit() and text[0].isdigit()) or (
            last.endswith("~~") and text[0] not in " \n.,;:!?)"
        ):
            text = f" {text}"
        self._pieces.append(text)
        self._apart = False

    def take(self) -> str:
        text = "".join(self._pieces)
        self._pieces.clear()
        self._number += 1
        return text


def _marked(element: _Element, text: str, before: str) -> str | None:
    """The text of a raised, lowered or linked element, if it would otherwise be misread."""
    note = _NOTE.fullmatch(text)
    if element.shift == "sup":
        if note and (element.linked or text[0] == "["):
            return f"[^{note[1].replace(' ', '')}]"
        if _INTEGER.fullmatch(text):
            return text.translate(_DIGITS["sup"])
        runs_on = text[:1].isdigit() or (
            before.isdigit() and text[:1] not in "[" and not _ORDINAL.fullmatch(text)
        )
        return f"^{text}" if runs_on and (text[0].isalnum() or text[0] in "-−.") else None
    if element.shift == "sub":
        return text.translate(_DIGITS["sub"]) if before.isdigit() and _INTEGER.fullmatch(text) else None
    # A link that is joined to the word before it, or is in brackets.
    joined = before.isalnum() or before in ".,;:!?”"
    return f"[^{note[1].replace(' ', '')}]" if note and (joined or text[0] == "[") else None
