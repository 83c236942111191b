"""Whether the result of a tool that asked a model is that model's words, or data that the tool then got.

A wrong "yes" flags a true figure, and a wrong "no" lets an invented one support itself. So it leans to "yes".
"""

import re
from collections.abc import Iterable

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")


def repeats(result: str, replies: Iterable[str], arguments: str) -> bool:
    served, given = _words(result), _words(arguments)
    # The figures of the call's own arguments are a model's words already, wherever they come back.
    figures = {each for each in served - given if each[0].isdigit()}
    for wrote in filter(None, map(_words, replies)):
        # Rows share their columns' names with a query, so words count only where there is no figure.
        excerpt = not figures and 2 * len(served & wrote) > min(len(served), len(wrote))
        if figures & wrote or wrote <= served or excerpt:
            return True
    return False


def _words(text: str) -> set[str]:
    """A figure is known by its significant digits, since a tool may parse "1,250.50" and give 1250.5."""
    plain = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", text).casefold()
    words = _WORD.findall(plain)
    return {re.sub("[.,]", "", each).strip("0") or "0" if each[0].isdigit() else each for each in words}
